"""Gives a plant that has Wind its bones. They follow from what is stored, so a frozen or an old
plant gets them too, and one without Wind has none."""

from collections.abc import Callable
from dataclasses import replace

import bpy
import numpy as np

from sapwood.meshing.instances import Stored
from sapwood.meshing.limbs import Limbs
from sapwood.meshing.tables import NO_TABLE, Table
from sapwood.util.arrays import Array, rows
from sapwood.wind import bones, loads
from sapwood.wind.beams import Beams

from .. import units
from ..geonodes import wind
from ..geonodes.wind_attributes import BONE, ROCKING
from ..plant.plant import Plant
from . import attributes, tables

_COUNT = 1000
# On the Curves: what they were made from; and its trunk's rate and lean, which a forest reads.
_MADE_FROM, TRUNK = "sapwood_bones_made_from", "sapwood_trunk"


def _walk(own: bones.Bones) -> tuple[Table, Array]:
    """The table, and each point's row."""
    entries, exits = own.walk()
    order, ways = np.empty(2 * len(entries), np.intp), np.ones(2 * len(entries))
    order[entries] = order[exits] = np.arange(len(entries))
    ways[exits] = -1
    columns = {
        "position": own.pivots,
        "from_parent": own.pivots - rows(own.pivots, own.parents.clip(0)),
        "give": own.gives,
        "rate": own.rates,
        "phase": own.phases,
        "entry": entries,
    }
    columns = {name: rows(each, order) for name, each in columns.items()} | {"way": ways}
    return Table({n: e.astype(np.float32) for n, e in columns.items()}), entries[own.by_point]


def _write(data: bpy.types.Curves, stored: Stored) -> None:
    wood, table = stored.limbs, NO_TABLE
    is_limb = np.repeat(wood.sizes > 1, wood.sizes)
    by_point, data[TRUNK] = np.zeros(len(is_limb), np.int32), (1.0, 0.0)
    if is_limb.any():
        written = wood.points | {"position": wood.points["written_position"]}
        carried = loads.of_stored(stored, wood.points["point_id"][is_limb])
        beams = Beams(Limbs.of(replace(wood, points=written)), carried, units.metre())
        own = bones.bones_of(beams, _COUNT, moves_all=True)
        table, by_point[is_limb] = _walk(own)
        rocking = np.zeros((len(is_limb), 3), np.float32)
        rocking[is_limb, :2] = rows(bones.rocking_of(beams, own), own.by_point)
        rocking[:, 2] = wood.points["point_id"] * 0.618 % 1
        attributes.write(data, ROCKING, "CURVE", rows(rocking, np.cumsum(wood.sizes) - 1))
        data[TRUNK] = float(beams.rates[beams.limbs.girths.argmax()]), beams.lean
        attributes.write(data, BONE, "POINT", by_point)
    tables.write(data, "bones", table, is_forced=False)
    data.update_tag()


def remove(data: bpy.types.Curves) -> None:
    tables.remove(data, "bones")
    for name in (BONE, ROCKING):
        attributes.remove(data, name)
    data.pop(_MADE_FROM, None)


def update(plant: Plant, stamp: str, read: Callable[[bpy.types.Curves], Stored]) -> None:
    """`stamp` stands for all that is stored."""
    data, stamp = plant.data, f"{stamp} {units.metre()} {wind.MODIFIER.version}"
    if data.library or plant.object.mode != "OBJECT":
        return
    if not any(map(wind.is_in_use, plant.objects)):
        if _MADE_FROM in data:
            remove(data)
    elif data.get(_MADE_FROM) != stamp or not tables.is_as_written(data, "bones"):
        _write(data, read(data))
        data[_MADE_FROM] = stamp
    for each in plant.objects:
        wind.MODIFIER.set_input(each, "Bones", plant.settings.bones)


def forget(data: bpy.types.Curves) -> None:
    """Its curves were written anew, and so have lost their bones."""
    if _MADE_FROM in data:
        data[_MADE_FROM] = ""
