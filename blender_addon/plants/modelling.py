"""Makes triangles of a plant as it stands: edited by hand, frozen or split off, it is all one."""

from typing import Any

import numpy as np

from sapwood import meshing
from sapwood.geometry import rotations
from sapwood.meshing.curves import Curves
from sapwood.util.arrays import Array

from ..geonodes import skin
from ..scene import own_leaves
from ..shading import released_bark
from . import geometry


def _turned_to(eye: Array, layout: Curves) -> Array:
    """The leaves' rotations, with those that face the camera turned to it."""
    rest = layout.curves["leaf_rotation"]
    places = layout.points["position"][np.cumsum(layout.sizes) - layout.sizes]
    turned = rotations.facing(rest, eye - places)
    return np.where(layout.curves["faces_camera"][:, None], turned, rest).astype(np.float32)


def levels(
    plant: Any, settings: meshing.Settings, count: int = 1
) -> tuple[list[meshing.Model], list[Any]]:
    """Returns the levels of detail, and the materials that their triangles number."""
    layout = geometry.read(plant.data)
    if layout.curves["faces_camera"].any() and (camera := skin.get_input(plant, "Camera")):
        eye = plant.matrix_world.inverted_safe() @ camera.matrix_world.translation
        layout.curves["leaf_rotation"] = _turned_to(np.array(eye), layout)
    materials = [skin.get_input(plant, f"{part} Material") for part in ("Bark", "Leaf")]
    released_bark.adapt(materials[0])
    forms = own_leaves.forms(plant, materials)
    return meshing.levels(layout, settings, count, forms), materials
