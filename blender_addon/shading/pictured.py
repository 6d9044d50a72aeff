"""The built-in bark and leaf, with an artist's pictures."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from bpy.types import Image, Material

from sapwood.util.pictures import LUMINANCE, Picture

from ..node_builder import Builder
from ..node_maths import Socket, dot, maximum
from . import bark, foliage, materials

# On such a material: how often its pictures repeat. Its texture nodes are named by their roles.
REPEATS = "sapwood_repeats"
_ROLES = ("color", "normal", "roughness")


class Look(NamedTuple):
    """What a material is to show."""

    is_bark: bool
    images: Mapping[str, Image]  # by role
    pictures: Mapping[str, Picture]
    repeats: tuple[int, int] = (1, 1)

    @property
    def key(self) -> str:
        return f"{[(role, each.digest) for role, each in self.pictures.items()]} {self.repeats}"


def _recolored(b: Builder, color: Socket, picture: Picture) -> Socket:
    """As `Picture.recolored`."""
    mean, weights = picture.mean_color, tuple(LUMINANCE.tolist())
    share = dot(color, weights) / max(float(LUMINANCE @ mean), 1e-3)
    return maximum((bark.tint(b) - mean) * share + color, (0, 0, 0))


def _shader(look: Look, b: Builder) -> Socket:
    at = bark.attribute(b, "UVMap") * (*look.repeats, 1)
    maps = {role: b.add("ShaderNodeTexImage", {0: at}, name=role) for role in look.images}
    color = _recolored(b, maps["color"], look.pictures["color"])
    if look.is_bark:
        return bark.pictured_shader(b, color, maps)
    return foliage.shader(b, (color, maps["color"].beside("Alpha")))


def is_pictured(material: Material | None) -> bool:
    return material is not None and materials.TAG in material and REPEATS in material


def _textures(material: Material | None) -> dict[str, Any]:
    nodes = material.node_tree.nodes if material and is_pictured(material) else ()
    return {node.name: node for node in nodes if node.name in _ROLES and node.type == "TEX_IMAGE"}


def images_of(material: Material | None) -> dict[str, Image]:
    return {role: node.image for role, node in _textures(material).items() if node.image}


def material_for(look: Look, held: Material | None) -> Material:
    """`held` is the one in use. It stays, with any edits, if it was made for these pictures."""
    if held is None or held.library or not str(held.get(materials.TAG, "")).endswith(look.key):
        name = "Pictured Bark" if look.is_bark else "Pictured Leaf"
        solid_color = tuple(min(2.4 * each, 0.9) for each in look.pictures["color"].mean_color)
        held = materials.built(name, solid_color, partial(_shader, look), look.key)
        held[REPEATS] = look.repeats[0]
    # An Image may have been deleted, or be another copy of the same picture.
    for role, node in _textures(held).items():
        if (image := look.images.get(role)) and node.image != image:
            node.image = image
    for image in (each for each in look.images.values() if each != look.images["color"]):
        # Another colour space would discard what has been painted and not saved.
        if not (image.is_dirty or image.library or image.colorspace_settings.is_data):
            image.colorspace_settings.is_data = True
    return held
