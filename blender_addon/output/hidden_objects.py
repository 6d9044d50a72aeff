"""Objects that hold data for a plant's modifier.

They belong to the plant's Curves datablock, and are in no scene. A duplicate shares them until
either plant changes. Their scale is zero, so they are not seen when Append puts them in a scene.
"""

import bpy
from bpy.types import Object

OURS = "sapwood_instances"
# On a rest shape: the same pose as a render has it.
RENDERED = "sapwood_rendered"
_SETTINGS = (
    *("instances", "prototypes", "thick_wood", "rest_shape"),
    *("spray_wood", "spray_leaves", "shed_wood", "falling_leaves", "bones", "skin_cache"),
)


def new(name: str, data: bpy.types.Mesh | bpy.types.Curves | None = None) -> Object:
    made = bpy.data.objects.new(name, data or bpy.data.meshes.new(name))
    made[OURS], made.scale = True, (0, 0, 0)
    return made


def copy(original: Object) -> Object:
    made = original.copy()
    made.data = original.data.copy()
    return made


def is_shared(data: bpy.types.Curves, setting: str) -> bool:
    holder = getattr(data.sapwood, setting)
    others = (each for each in bpy.data.hair_curves if each != data and each.users)
    return bool(holder.library) or any(getattr(each.sapwood, setting) == holder for each in others)


def remove(objects: list[Object]) -> None:
    # Make Instances Real leaves other objects using a prototype's mesh.
    bpy.data.batch_remove([*objects, *(each.data for each in objects if each.data.users == 1)])


def own(data: bpy.types.Curves, setting: str, name: str) -> Object:
    """The datablock's object, to be filled anew. So one that is shared need not be copied."""
    if getattr(data.sapwood, setting) is None or is_shared(data, setting):
        setattr(data.sapwood, setting, new(name))
    return getattr(data.sapwood, setting)


def release(data: bpy.types.Curves, setting: str) -> None:
    if holder := getattr(data.sapwood, setting):
        if not is_shared(data, setting):
            remove([holder])
        setattr(data.sapwood, setting, None)


def take_out_of_scenes(collections: list[bpy.types.Collection], objects: list[Object]) -> None:
    """Append links whatever an object depends on into the scene. These are hidden too."""
    ours = [each.sapwood for each in bpy.data.hair_curves if not each.library]
    hidden = {getattr(each, setting) for each in ours for setting in _SETTINGS}
    hidden.update(member for each in ours if each.prototypes for member in each.prototypes.objects)
    hidden.update(each.rest_shape.get(RENDERED) for each in ours if each.rest_shape)
    hidden.update(collections, objects, *(each.objects for each in collections))
    hidden.discard(None)
    scenes = (scene.collection for scene in bpy.data.scenes if hidden)
    for collection in (each for top in scenes for each in (top, *top.children_recursive)):
        if OURS in collection or collection.library:
            continue
        for members in (collection.objects, collection.children):
            for block in hidden.intersection(members):
                members.unlink(block)
