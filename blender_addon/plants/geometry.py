"""Writes a result into a plant's datablocks, and reads it back."""

from typing import Any

from sapwood import stages
from sapwood.meshing import instances as layout
from sapwood.meshing.curves import Curves

from ..scene import curves, instances, thick_wood

_STAMP = "sapwood_stamp"


def set_stamp(data: Any, stamp: str) -> None:
    data.sapwood.stamp = stamp
    for block in instances.blocks(data):
        block[_STAMP] = stamp


def is_whole(data: Any) -> bool:
    """Not in format 1, nor after a part was deleted, nor if an undo has mixed two cooks."""
    stamp = data.sapwood.stamp
    return instances.exist(data) and all(
        block.get(_STAMP, stamp) == stamp for block in instances.blocks(data)
    )


def write(plants: list[Any], value: stages.Value) -> Any:
    """The plants share one Curves datablock. Returns it, since it may be a new one."""
    return write_apart(plants, *layout.separate(value))


def write_apart(plants: list[Any], wood: Curves, points: layout.Instances) -> Any:
    data = curves.write(plants[0].data, wood)
    instances.write(data, points)
    thick_wood.invalidate(data, wood)
    for plant in plants:
        thick_wood.follow(plant)
        instances.follow(plant, plants[0])
    return data


def read(data: Any) -> Curves:
    """With any edits by hand. A plant of format 1 has its leaves among its curves."""
    wood = curves.read(data)
    return layout.combine(wood, instances.read(data)) if instances.exist(data) else wood
