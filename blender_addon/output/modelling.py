"""Reads a plant as it stands for the mesher: edited by hand, frozen or split off, it is all one."""

from typing import NamedTuple

import bpy
import numpy as np

from sapwood.geometry import rotations
from sapwood.meshing.combining import combine
from sapwood.meshing.leaves import Form
from sapwood.meshing.whole_plant import WholePlant

from ..geonodes import skin
from ..plant.plant import Plant
from ..sources import own_leaves
from . import geometry


class Modelled(NamedTuple):
    whole: WholePlant
    forms: list[Form]  # the artist's own leaves
    materials: list[bpy.types.Material]  # as triangles number them


def looks(plant: Plant) -> tuple[list[Form], list[bpy.types.Material]]:
    materials = [skin.get_input(plant.object, f"{part} Material") for part in ("Bark", "Leaf")]
    return own_leaves.forms(plant.object, materials), materials


def read(plant: Plant) -> Modelled:
    whole = combine(geometry.read_stored(plant.data))
    leaves, faces_camera = whole.leaves.columns, whole.leaves["faces_camera"][:, None]
    if faces_camera.any() and (camera := skin.get_input(plant.object, "Camera")):
        eye = plant.object.matrix_world.inverted_safe() @ camera.matrix_world.translation
        turned = rotations.facing(leaves["leaf_rotation"], np.array(eye) - leaves["position"])
        np.copyto(leaves["leaf_rotation"], turned, "unsafe", faces_camera)
    return Modelled(whole, *looks(plant))
