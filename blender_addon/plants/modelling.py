"""Makes triangles of a plant as it stands: edited by hand, frozen or split off, it is all one."""

from typing import Any

import numpy as np

from sapwood import meshing
from sapwood.geometry.rotations import rotated
from sapwood.meshing.curves import Curves
from sapwood.util.arrays import Array, unit

from ..geonodes import skin
from ..scene import curves, own_leaves


def _turned_to(eye: Array, layout: Curves) -> Array:
    """The leaves' rotations, with those that face the camera turned the shortest way to it."""
    rest = layout.curves["leaf_rotation"]
    places = layout.points["position"][np.cumsum(layout.sizes) - layout.sizes]
    normals = rotated(rest, np.array([0, 0, 1.0]))
    halfway = unit(normals + unit(eye - places))
    w, axis = np.sum(normals * halfway, axis=1, keepdims=True), np.cross(normals, halfway)
    turned = np.column_stack([
        w[:, 0] * rest[:, 0] - np.sum(axis * rest[:, 1:], axis=1),
        w * rest[:, 1:] + rest[:, :1] * axis + np.cross(axis, rest[:, 1:]),
    ])  # fmt: skip
    return np.where(layout.curves["faces_camera"][:, None], turned, rest).astype(np.float32)


def levels(
    plant: Any, settings: meshing.Settings, count: int = 1
) -> tuple[list[meshing.Model], list[Any]]:
    """Returns the levels of detail, and the materials that their triangles number."""
    layout = curves.read(plant.data)
    if layout.curves["faces_camera"].any() and (camera := skin.get_input(plant, "Camera")):
        eye = plant.matrix_world.inverted_safe() @ camera.matrix_world.translation
        layout.curves["leaf_rotation"] = _turned_to(np.array(eye), layout)
    materials = [skin.get_input(plant, f"{part} Material") for part in ("Bark", "Leaf")]
    forms = own_leaves.forms(plant, materials)
    return meshing.levels(layout, settings, count, forms), materials
