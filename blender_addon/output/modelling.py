"""Reads a plant as it stands for the mesher: edited by hand, frozen or split off, it is all one."""

from typing import NamedTuple

import bpy
import numpy as np

from sapwood.geometry import rotations
from sapwood.meshing.combining import combine
from sapwood.meshing.leaves import Form
from sapwood.meshing.whole_plant import WholePlant
from sapwood.skeleton.bark import BarkPictures
from sapwood.util.pictures import Picture

from ..geonodes import skin
from ..nodes import images
from ..plant.plant import Plant
from ..shading import pictured
from ..sources import own_leaves
from . import geometry


class Modelled(NamedTuple):
    whole: WholePlant
    forms: list[Form]  # the artist's own leaves
    materials: list[bpy.types.Material]  # as triangles number them


def looks(plant: Plant) -> tuple[list[Form], list[bpy.types.Material]]:
    materials = [skin.get_input(plant.object, f"{part} Material") for part in ("Bark", "Leaf")]
    return own_leaves.forms(plant.object, materials), materials


def _pictures(material: bpy.types.Material) -> dict[str, Picture]:
    found = {role: images.picture_of(each) for role, each in pictured.images_of(material).items()}
    if empty := next((each for each in found.values() if each and each.is_empty), None):
        raise ValueError(f"The picture {empty.name!r} is missing, or cannot be read")
    return {role: each for role, each in found.items() if each}


def read(plant: Plant) -> Modelled:
    whole = combine(geometry.read_stored(plant.data))
    leaves, faces_camera = whole.leaves.columns, whole.leaves["faces_camera"][:, None]
    if faces_camera.any() and (camera := skin.get_input(plant.object, "Camera")):
        eye = plant.object.matrix_world.inverted_safe() @ camera.matrix_world.translation
        turned = rotations.facing(leaves["leaf_rotation"], np.array(eye) - leaves["position"])
        np.copyto(leaves["leaf_rotation"], turned, "unsafe", faces_camera)
    forms, materials = looks(plant)
    bark, leaf = map(_pictures, materials[:2])
    if "color" in bark:
        maps = bark.get("normal"), bark.get("roughness")
        whole = whole._replace(
            bark_pictures=BarkPictures(bark["color"], *maps, materials[0][pictured.REPEATS])
        )
    return Modelled(whole._replace(leaf_picture=leaf.get("color")), forms, materials)
