"""Makes triangles of a plant as it stands: edited by hand, frozen or split off, it is all one."""

from typing import Any, NamedTuple

import numpy as np

from sapwood import assets, meshing
from sapwood.geometry import rotations
from sapwood.meshing.curves import Curves, Part
from sapwood.meshing.mesh_attributes import with_built_in_attributes
from sapwood.util.arrays import Array

from ..geonodes import skin
from ..scene import baking, own_leaves
from ..shading import released_bark
from . import geometry


def _turned_to(eye: Array, layout: Curves) -> Array:
    """The leaves' rotations, with those that face the camera turned to it."""
    rest = layout.curves["leaf_rotation"]
    places = layout.points["position"][np.cumsum(layout.sizes) - layout.sizes]
    turned = rotations.facing(rest, eye - places)
    return np.where(layout.curves["faces_camera"][:, None], turned, rest).astype(np.float32)


class Modelled(NamedTuple):
    curves: Curves
    forms: list[meshing.Form]  # the artist's own leaves
    materials: list[Any]  # as triangles number them


def looks(plant: Any) -> tuple[list[meshing.Form], list[Any]]:
    materials = [skin.get_input(plant, f"{part} Material") for part in ("Bark", "Leaf")]
    released_bark.adapt(materials[0])
    return own_leaves.forms(plant, materials), materials


def read(plant: Any) -> Modelled:
    layout = geometry.read(plant.data)
    if layout.curves["faces_camera"].any() and (camera := skin.get_input(plant, "Camera")):
        eye = plant.matrix_world.inverted_safe() @ camera.matrix_world.translation
        layout.curves["leaf_rotation"] = _turned_to(np.array(eye), layout)
    return Modelled(layout, *looks(plant))


def drafts(
    curves: Curves,
    forms: list[meshing.Form],
    settings: meshing.Settings,
    count: int = 1,
    is_anchored: bool = False,
) -> list[meshing.Draft]:
    return meshing.drafts(with_built_in_attributes(curves, is_anchored), settings, count, forms)


def levels(
    plant: Any, settings: meshing.Settings, count: int = 1, is_anchored: bool = False
) -> tuple[list[meshing.Draft], list[Any]]:
    """Returns the levels of detail, and the materials that their triangles number."""
    curves, forms, materials = read(plant)
    return drafts(curves, forms, settings, count, is_anchored), materials


def asset(plant: Any, settings: assets.Settings, has_attributes: bool = False) -> assets.Asset:
    """With textures, which are baked from the artist's own materials where it has any."""
    curves, forms, materials = read(plant)
    if Part.LIMB not in curves.curves["part"]:
        raise ValueError("Nothing has grown, so there is no mesh to make")
    look = baking.own_look(materials, forms, curves, settings.texture_size // 2)
    return assets.asset(
        with_built_in_attributes(curves) if has_attributes else curves, settings, look
    )
