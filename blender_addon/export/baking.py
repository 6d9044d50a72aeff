"""Bakes an artist's own materials into pictures, with Cycles, in a scene that is thrown away."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Object

from sapwood import assets
from sapwood.assets import OwnLook
from sapwood.assets.bark import maps_of
from sapwood.meshing.leaves import Form
from sapwood.meshing.mesh_attributes import with_built_in_attributes
from sapwood.meshing.settings import Settings
from sapwood.meshing.whole_plant import WholePlant
from sapwood.util.arrays import Array, eased

from .. import units, versions
from ..node_builder import Builder
from ..output import attributes, meshes, modelling, wind_inputs
from ..plant.plant import Plant
from ..shading.materials import TAG

_LEAF_PIXELS = 256
_OVERLAP = 8  # bark is baked an eighth further, which is faded into its start


class _Studio:
    """A square with the material, above a white one that shows what the sun gets through."""

    def __init__(self, made: list[ID]) -> None:
        self.made = made
        self.scene = self._own(bpy.data.scenes.new(".Sapwood Bake"))
        self.scene.render.engine = "CYCLES"
        self.scene.cycles.samples, self.scene.cycles.use_denoising = 2, False
        sun = self._own(bpy.data.lights.new("Sun", "SUN"))
        sun.energy, sun.angle = np.pi, 0
        self._add(sun)
        self.sample, self.below = (
            self._add(self._own(bpy.data.meshes.new("Square"))) for _ in "ab"
        )
        self.below.location.z = -0.1
        self.white = self._own(bpy.data.materials.new("White"))
        versions.shader_tree(self.white).nodes.clear()
        b = Builder(self.white.node_tree)
        b.node("ShaderNodeOutputMaterial", {0: b.add("ShaderNodeBsdfDiffuse")})

    def _own(self, block: ID) -> Any:
        self.made.append(block)
        return block

    def _add(self, data: Any) -> Any:
        added = self._own(bpy.data.objects.new(".Sapwood Bake", data))
        self.scene.collection.objects.link(added)
        return added

    def show(self, material: bpy.types.Material, tint: Array, span: float) -> None:
        """The squares reach from 0 to `span`, in space and in UVs."""
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
        for square, own in ((self.sample, self._own(material.copy())), (self.below, self.white)):
            mesh = square.data
            meshes.set_faces(
                mesh, np.pad(corners * span, ((0, 0), (0, 1))), np.arange(4, dtype="i4")[None]
            )
            attributes.write(mesh, "UVMap", "CORNER", corners * span)
            attributes.write(mesh, "Baked", "CORNER", corners)
            attributes.write(mesh, "tint", "POINT", np.tile(tint.astype("f4"), (4, 1)))
            mesh.update(calc_edges=True)
            meshes.finish(mesh, "tint")
            mesh.materials.clear()
            mesh.materials.append(own)

    def baked(self, square: Object, size: int, **choices: Any) -> Array:
        image = self._own(bpy.data.images.new(".Sapwood Bake", size, size, float_buffer=True))
        nodes = versions.shader_tree(square.data.materials[0]).nodes
        nodes.active = target = nodes.new("ShaderNodeTexImage")
        target.image, layer = image, self.scene.view_layers[0]
        layer.update()
        for each in (self.sample, self.below):
            each.select_set(each == square, view_layer=layer)
        chosen = {"active_object": square, "object": square, "selected_objects": [square]}
        with bpy.context.temp_override(scene=self.scene, view_layer=layer, **chosen):
            bpy.ops.object.bake(uv_layer="Baked", margin=0, **choices)
        nodes.remove(target)
        pixels = np.empty((size, size, 4), np.float32)
        image.pixels.foreach_get(pixels.ravel())
        return pixels[..., :3]

    def color(self, size: int) -> Array:
        return self.baked(self.sample, size, type="DIFFUSE", pass_filter={"COLOR"})


@contextmanager
def _studio() -> Iterator[_Studio]:
    if not bpy.app.build_options.cycles or "cycles" not in bpy.context.preferences.addons:
        raise ValueError("Baking your own materials needs Cycles: turn it on in the Preferences")
    made: list[ID] = []
    try:
        yield _Studio(made)
    except RuntimeError as error:
        raise ValueError(f"A material could not be baked: {error}") from None
    finally:
        bpy.data.batch_remove(made)


def _tiling(image: Array, size: int) -> Array:
    """A texture that tiles already is unchanged."""
    for _ in range(2):
        extra = image[size:]
        shares = eased(np.linspace(0, 1, len(extra), dtype=np.float32), 0, 1)[:, None, None]
        start = extra + (image[: len(extra)] - extra) * shares
        image = np.concatenate([start, image[len(extra) : size]]).swapaxes(0, 1)
    return image


def _bark(
    studio: _Studio, material: bpy.types.Material, tint: Array, size: int
) -> tuple[dict[str, Array], Array]:
    """Its maps, and a small picture of its colour for the twigs on cards."""
    wide = size + size // _OVERLAP
    studio.show(material, tint, wide / size)
    color = _tiling(studio.color(wide), size)
    rough, normals = (
        _tiling(studio.baked(studio.sample, wide, type=each), size)
        for each in ("ROUGHNESS", "NORMAL")
    )
    picks = np.arange(_LEAF_PIXELS) * size // _LEAF_PIXELS
    small = np.pad(color[picks][:, picks], ((0, 0), (0, 0), (0, 1)), constant_values=1)
    return maps_of(color, rough[..., 0], 2 * normals - 1), small


def _leaf(studio: _Studio, material: bpy.types.Material, tint: Array) -> Array:
    studio.show(material, tint, 1)
    light = studio.baked(studio.below, _LEAF_PIXELS, type="DIFFUSE", pass_filter={"DIRECT"})
    alpha = np.clip(1 - light.mean(axis=2, keepdims=True), 0, 1)
    return np.dstack([studio.color(_LEAF_PIXELS) / np.maximum(alpha, 0.05), alpha])


def _own_look(
    materials: Sequence[bpy.types.Material], forms: Sequence[Form], plant: WholePlant, size: int
) -> OwnLook:
    """`materials` are the bark, the leaf and then those of the forms. `size` is the bark's."""
    own = {index: each for index, each in enumerate(materials) if each and TAG not in each}
    if not (own and len(plant.wood.sizes)):
        return OwnLook(forms)
    wood, leaves = plant.wood.points["tint"], plant.leaves["tint"]
    bark, images = None, {}
    with _studio() as studio:
        for index, material in own.items():
            if index == 0:
                bark, images[0] = _bark(studio, material, wood[0], size)
            elif len(leaves):
                images[index] = _leaf(studio, material, leaves.mean(axis=0))
    return OwnLook(forms, images, bark)


def asset(plant: Plant, settings: Settings, has_attributes: bool = False) -> assets.Asset:
    """With textures, which are baked from the artist's own materials where it has any."""
    whole, forms, materials = modelling.read(plant)
    look = _own_look(materials, forms, whole, settings.texture_size // 2)
    whole = with_built_in_attributes(whole) if has_attributes else whole
    breeze = wind_inputs.breeze(plant.object) if settings.bones else None
    return assets.asset(whole, settings, look, breeze, units.metre())
