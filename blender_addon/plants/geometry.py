"""Writes a result into a plant's datablocks, and reads it back."""

from typing import Any, NamedTuple

from sapwood import stages
from sapwood.meshing.combining import combine
from sapwood.meshing.curves import Curves
from sapwood.meshing.instances import Stored, separate
from sapwood.meshing.stored_surface import StoredSurface, surface_of
from sapwood.util.arrays import checksum

from ..scene import curves, leaf_forms, tables, thick_wood

# Checksums: of all that the Curves holds; and of the instances, on the blocks that they tint.
_LIMBS, _TINTS = "sapwood_limbs", "sapwood_tints"


class LaidOut(NamedTuple):
    """A result, ready to be written. It holds no Blender data, so any thread can make it."""

    stored: Stored
    surface: StoredSurface | None
    checksum: str  # as `curves.checksum` will be
    limbs_checksum: str

    @classmethod
    def of(cls, value: stages.Value, last: "LaidOut | None" = None) -> "LaidOut":
        """What has not changed since the `last` is not made again."""
        stored = separate(value, last and last.stored.wood)
        for name in tables.INPUTS:
            getattr(stored, name).checksum  # noqa: B018 - so that the main thread need not
        limbs = stored.limbs
        if last and limbs.points is last.stored.limbs.points:
            surface, own, by_point = last.surface, last.checksum, last.limbs_checksum.split()[0]
        else:
            surface = surface_of(limbs, last and last.surface)
            own, by_point = curves.checksum_once_written(limbs), checksum(*limbs.points.values())
        rest = checksum(limbs.sizes, *limbs.curves.values(), *(limbs.close_up or [0])[1:])
        recipe = limbs.close_up and limbs.close_up.recipe
        return cls(stored, surface, own, f"{by_point} {rest} {limbs.kinds} {recipe}")


def has_instances(data: Any) -> bool:
    """A plant of format 1 has its leaves among its curves."""
    return data.sapwood.instances is not None and data.sapwood.prototypes is not None


def is_whole(data: Any) -> bool:
    """Not in format 1, nor after a part was deleted, nor if an undo has mixed two cooks."""
    if not (has_instances(data) and tables.are_as_written(data)):
        return False
    return all(each.get(_TINTS) == data.get(_TINTS) for each in leaf_forms.tinted_blocks(data))


def write(plants: list[Any], laid_out: LaidOut) -> Any:
    """The plants share one Curves datablock. Returns it, since it may be a new one."""
    data, stored = plants[0].data, laid_out.stored
    is_forced = not data.sapwood.stamp  # as after a thaw
    if is_forced or data.get(_LIMBS) != laid_out.limbs_checksum:
        data = curves.write(data, stored.limbs)
        data[_LIMBS] = laid_out.limbs_checksum
    for name in tables.INPUTS:
        if name in stored.tables_in_use:
            tables.write(data, name, getattr(stored, name), is_forced)
        else:
            tables.remove(data, name)
    leaf_forms.write(data, stored)
    for block in (data, *leaf_forms.tinted_blocks(data)):
        block[_TINTS] = stored.instances.checksum
    if stored.limbs.close_up:
        thick_wood.write(data, laid_out.surface, laid_out.checksum, is_forced)
    else:
        thick_wood.remove(data)
    for plant in plants:
        follow(plant, plants[0])
    return data


def follow(plant: Any, leader: Any) -> None:
    """Points the plant's modifier at its parts. Linked duplicates show their leader's materials."""
    thick_wood.follow(plant)
    if has_instances(plant.data):
        tables.follow(plant)
        leaf_forms.follow(plant, leader)


def remove_parts(data: Any) -> None:
    for name in tables.INPUTS:
        tables.remove(data, name)
    leaf_forms.remove(data)
    thick_wood.remove(data)


def read_stored(data: Any) -> Stored:
    """With any edits by hand."""
    instances, wood, leaves = (
        tables.read(data, name) for name in ("instances", "spray_wood", "spray_leaves")
    )
    return Stored(curves.read(data), leaf_forms.read(data), instances, wood, leaves)


def read(data: Any) -> Curves:
    """With every spray made real."""
    return combine(read_stored(data)) if has_instances(data) else curves.read(data)
