"""Blender's Convert to Mesh keeps only the limbs. This puts the twigs and the leaves back."""

from contextlib import suppress

import bpy
from bpy.types import Object

from sapwood.meshing.settings import Settings

from .. import undo
from ..editing.preset_looks import PICKS
from ..geonodes import skin
from ..plant.plant import Plant
from . import mesh_copies

# On a plant, by name: what the conversion takes from it.
_BEFORE = "sapwood_before_converting"


def remember(own: Object) -> None:
    """A plant that is half grown, or has the artist's modifiers, is left as Blender converts it."""
    picks = {name: each.name for name in PICKS if (each := skin.get_input(own, name))}
    is_plain = skin.get_input(own, "Growth") == 1 and not mesh_copies.artists_modifiers(own)
    wanted = {"Curves": own.data.name, **picks} if is_plain else {}
    if dict(own.get(_BEFORE, {})) != wanted:
        own[_BEFORE] = wanted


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
    for own in [e for e in bpy.data.objects if e.type == "MESH" and _BEFORE in e and not e.library]:
        undo.require_full_read()
        names = dict(own[_BEFORE])
        del own[_BEFORE]
        own.sapwood.graph = None
        _complete(own, names)
