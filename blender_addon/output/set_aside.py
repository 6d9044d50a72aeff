"""An output that the artist has worked on stays, empty, while the plant has another form."""

from typing import Any

import bpy
from bpy.types import ID, Object

from .. import versions
from ..geonodes import motion, plain_curves
from ..shading import plain_materials

_SET_ASIDE = "sapwood_is_set_aside"
# Of an object's and a Curve's settings: ours, and those that follow from others.
_NOT_THE_ARTISTS = (
    *("name", "parent", "matrix", "dimensions", "active_", "tag", "use_extra_user", "sapwood"),
    *("texspace", "bevel_resolution", "use_fill_caps", "eval_time"),
)


def is_used_elsewhere(outputs: list[Object]) -> bool:
    """An object's count of users leaves out modifiers, constraints and particles."""
    ours = {*outputs, *(each.parent for each in outputs)}
    users = set().union(*bpy.data.user_map(subset=outputs).values()) - ours
    return not all(isinstance(each, bpy.types.Collection | bpy.types.Scene) for each in users)


def _settings(own: ID) -> list[object]:
    names = (each.identifier for each in own.bl_rna.properties if not each.is_readonly)
    wanted = (each for each in names if not each.startswith(_NOT_THE_ARTISTS))
    values = [getattr(own, each) for each in wanted]
    return [each[:] if hasattr(each, "__len__") else each for each in values]


def has_artists_work(child: Object, form: str) -> bool:
    data: Any = child.data
    ours = {motion.MODIFIER.find(child), plain_curves.MODIFIER.find(child)}
    keys = [each for each in (*child.keys(), *data.keys()) if not each.startswith("sapwood")]
    fresh: dict[ID, ID] = {child: bpy.data.objects.new(".Sapwood", data)}
    if child.type == "CURVE":
        curve = fresh[data] = bpy.data.curves.new(".Sapwood", "CURVE")
        curve.dimensions, curve.bevel_depth = "3D", 1
    is_changed = any(_settings(own) != _settings(new) for own, new in fresh.items())
    bpy.data.batch_remove(list(fresh.values()))
    return bool(
        is_changed
        or keys
        or form.title() not in child.name
        or set(child.modifiers) - ours
        or child.constraints
        or child.animation_data
        or data.animation_data
        or child.users_collection != child.parent.users_collection
        or any(each.link == "OBJECT" for each in child.material_slots)
        or not all(plain_materials.is_ours(data, index) for index in range(len(data.materials)))
        or is_used_elsewhere([child])
    )


def keep(child: Object) -> None:
    child[_SET_ASIDE] = True
    if child.data.users > 1:
        child.data = child.data.copy()
    data: Any = child.data
    if child.type == "MESH":
        data.clear_geometry()
    elif child.type == "CURVE":
        data.splines.clear()
    else:
        versions.emptied_curves(data)


def take(own: Object, kind: str) -> Object | None:
    """The plant's earlier output of this type of object."""
    kept = (each for each in own.children if _SET_ASIDE in each and each.users_collection)
    if found := next((each for each in kept if each.type == kind), None):
        del found[_SET_ASIDE]
    return found
