"""Edits by hand, and what becomes of them when Freeze is turned off."""

from contextlib import suppress

import bpy
from bpy.types import Object

from .. import undo
from ..geonodes import motion
from ..output import children, curves
from ..plant.plant import Plant
from ..plant.settings import THAWED


def _has_edited_curves(plant: Plant) -> bool:
    written = plant.settings.checksum
    return bool(written) and written != curves.checksum(plant.data)


def was_edited(plant: Plant) -> bool:
    return _has_edited_curves(plant) or children.was_edited(plant)


def _hidden_copy(original: Object) -> Object:
    """It has no graph, and so never regrows."""
    copy = original.copy()
    copy.name, copy.data, copy.hide_render = f"{original.name} Edited", original.data.copy(), True
    copy.sapwood.graph = copy.sapwood.source_hint = copy.sapwood.output = None
    if modifier := motion.MODIFIER.find(copy):
        copy.modifiers.remove(modifier)
    children.show(Plant(copy, [copy]))
    for collection in original.users_collection:
        collection.objects.link(copy)
    for layer in (layer for scene in bpy.data.scenes for layer in scene.view_layers):
        with suppress(RuntimeError):  # it is not in that layer
            copy.hide_set(True, view_layer=layer)
    return copy


def keep_edits(plant: Plant) -> None:
    """If it has just been thawed."""
    if not (plant.data.pop(THAWED, False) and was_edited(plant)):
        return
    undo.require_full_read()
    edited = [plant.objects[0]] * _has_edited_curves(plant)
    edited += children.of(plant)[: children.was_edited(plant)]
    names = " and ".join(f"'{_hidden_copy(each).name}'" for each in edited)
    plant.cook.notice = f"Your edits are kept in {names}, hidden"
    plant.settings.forget_stamps()
