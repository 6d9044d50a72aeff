"""Blender's Convert to Mesh keeps only the limbs. This puts the twigs and the leaves back."""

from contextlib import suppress

import bpy
from bpy.types import Object

from sapwood.meshing.settings import Settings

from .. import undo, versions
from ..editing.preset_looks import picks_of
from ..geonodes import bind, skin
from ..plant.plant import Plant
from . import mesh_copies

# On a plant, by name: what the conversion takes from it.
_BEFORE = "sapwood_before_converting"


def _remember(own: Object) -> None:
    """One that is bound, half grown or modified by the artist is left as Blender converts it."""
    picks = {name: each.name for name, each in picks_of(own).items()}
    keyed = {each.data_path for each in versions.fcurves(own)}
    is_grown = skin.get_input(own, "Growth") == 1
    is_grown &= skin.MODIFIER.input_path(own, "Growth") not in keyed
    is_plain = is_grown and not (mesh_copies.artists_modifiers(own) or bind.MODIFIER.find(own))
    wanted = {"Curves": own.data.name, **picks} if is_plain else {}
    if dict(own.get(_BEFORE, {})) != wanted:
        own[_BEFORE] = wanted


def is_due(own: Object) -> bool:
    return own.type == "MESH" and _BEFORE in own


def _complete(own: Object, names: dict[str, str]) -> None:
    if (curves := bpy.data.hair_curves.get(names.pop("Curves", ""))) is None:
        return
    plant = Plant(stand_in := bpy.data.objects.new(own.name, curves), [stand_in])
    try:
        skin.ensure(stand_in)
        for name, picked in names.items():
            blocks = bpy.data.objects if name.endswith("Object") else bpy.data.collections
            skin.set_input(stand_in, name, blocks.get(picked))
        with suppress(ValueError):  # it is too large for one mesh, or has not grown
            limbs, own.data = own.data, mesh_copies.plain_mesh(plant, Settings())
            if not limbs.users:
                bpy.data.meshes.remove(limbs)
    finally:
        bpy.data.objects.remove(stand_in)


def complete_all() -> None:
    """Parts that were split off a plant count too."""
    for own in [each for each in bpy.data.objects if is_due(each) and not each.library]:
        undo.require_full_read()
        names = dict(own[_BEFORE])
        del own[_BEFORE]
        own.sapwood.graph = None
        _complete(own, names)
    for own in bpy.data.objects:
        if own.type == "CURVES" and not own.library and skin.find(own):
            _remember(own)
