"""A preset's own materials and leaf objects, which are in a .blend beside its graph."""

from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from sapwood.util.atomic_write import replacing

from .. import undo
from ..geonodes import skin
from ..geonodes.leaf_nodes import LAYER_NAMES
from ..plant.plant import Plant
from ..shading import materials
from . import preset_library

_PICKS = [f"{name} {kind}" for name in LAYER_NAMES.values() for kind in ("Object", "Collection")]
_SLOTS = ("Bark", "Leaves")
# The object in that file whose custom properties point at them all.
_INDEX = "Sapwood Look"


def _path(preset: str) -> Path:
    return preset_library.path_of(preset).with_suffix(".blend")


def picks_of(own: Object) -> dict[str, Any]:
    """The artist's leaf objects and collections, by the modifier's input."""
    return {name: each for name in _PICKS if (each := skin.get_input(own, name))}


def save(preset: str, plant: Plant) -> None:
    slots = zip(_SLOTS, (each.material for each in plant.object.material_slots), strict=False)
    found = {name: each for name, each in slots if each and not materials.is_as_built(each)}
    found |= picks_of(plant.object)
    if not found:
        delete(preset)
        return
    index = bpy.data.objects.new(_INDEX, None)
    try:
        for name, each in found.items():
            index[name] = each
        with replacing(_path(preset)) as draft:
            bpy.data.libraries.write(str(draft), {index}, path_remap="ABSOLUTE", compress=True)
    finally:
        bpy.data.objects.remove(index)


def delete(preset: str) -> None:
    _path(preset).unlink(missing_ok=True)


def apply(preset: str, plant: Plant) -> None:
    """What the preset has no say in stays as it is."""
    if not (preset_library.is_own(preset) and _path(preset).exists()):
        return
    undo.require_full_read()
    libraries = set(bpy.data.libraries)
    load: Any = bpy.data.libraries.load
    with load(str(_path(preset))) as (stored, loaded):
        loaded.objects = [each for each in stored.objects if each.startswith(_INDEX)][:1]
    found = dict(loaded.objects[0].items())
    read = [e for e in set(bpy.data.libraries) - libraries if Path(e.filepath) == _path(preset)]
    bpy.data.batch_remove([*loaded.objects, *read])
    before = {slot.material for own in plant.objects for slot in own.material_slots}
    for own in plant.objects:
        for name in found.keys() & _PICKS:
            skin.set_input(own, name, found[name])
        for name, slot in zip(_SLOTS, own.material_slots, strict=False):
            slot.material = found.get(name, slot.material)
        skin.copy_material_slots(own)
    in_use = {slot.material for own in plant.objects for slot in own.material_slots}
    for old in filter(None, before - in_use):
        if not (old.library or materials.is_as_built(old)):
            old.use_fake_user = True  # or a save might drop it


def copy_picks(source: Object, target: Object) -> None:
    for name in _PICKS:
        skin.set_input(target, name, skin.get_input(source, name))
