"""Plants that particle systems instance.

Blender gives a particle only an object's own kind of geometry, and none of its instances. So such
a plant keeps its curves, which render as bare wood, and its mesh output is the whole plant.
"""

from typing import Any

import bpy
from bpy.types import Object

from ..geonodes import skin
from . import children


def _instanced(settings: bpy.types.ParticleSettings) -> list[Object]:
    if settings.render_type == "COLLECTION" and settings.instance_collection:
        return list(settings.instance_collection.all_objects)
    return [settings.instance_object] if settings.render_type == "OBJECT" else []


def users(plant: Object) -> list[bpy.types.ParticleSettings]:
    """The particle settings that instance the plant itself."""
    return [each for each in bpy.data.particles if each.users and plant in _instanced(each)]


def keep_curves_of_instanced() -> None:
    used = {each for settings in bpy.data.particles for each in _instanced(settings)}
    for each in bpy.data.objects if bpy.data.particles else ():
        if each.type == "CURVES" and each.library is None:
            skin.set_input(each, "Keep Curves", each in used)


def hand_over(plant: Object) -> None:
    """Makes the particles instance the plant's output in its place."""
    output: Any = children.child_of(plant)
    for settings in users(plant):
        if settings.render_type == "OBJECT":
            settings.instance_object = output
            continue
        # The artist's own collection stays as it is.
        members = [output if each == plant else each for each in _instanced(settings)]
        collection = bpy.data.collections.new(f"{settings.instance_collection.name} Meshes")
        for member in dict.fromkeys(each for each in members if not each.sapwood.is_handle):
            collection.objects.link(member)
        settings.instance_collection = collection
