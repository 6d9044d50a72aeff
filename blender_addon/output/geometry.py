"""Writes a result into a plant's datablocks, and reads it back."""

import bpy

from sapwood.meshing.instances import Stored
from sapwood.meshing.layout import Layout

from ..plant.forest import ORDER
from ..plant.plant import Plant
from . import curves, leaf_forms, skin_caches, tables, thick_wood, wind_bones, wind_inputs

# Checksums: of all that the Curves holds; and of the instances, on the blocks that they tint.
_LIMBS, _TINTS = "sapwood_limbs", "sapwood_tints"


def _has_parts(data: bpy.types.Curves) -> bool:
    return bool(data.sapwood.instances and data.sapwood.prototypes)


def is_whole(data: bpy.types.Curves) -> bool:
    """Not after a part was deleted, nor if an undo has mixed two cooks."""
    if not (_has_parts(data) and tables.are_as_written(data)):
        return False
    return all(each.get(_TINTS) == data.get(_TINTS) for each in leaf_forms.tinted_blocks(data))


def write(plant: Plant, layout: Layout) -> None:
    stored, is_forced = layout.stored, not plant.settings.stamp  # as after a thaw
    if is_forced or plant.data.get(_LIMBS) != layout.limbs_checksum:
        curves.write(plant.data, stored.limbs)[_LIMBS] = layout.limbs_checksum
        wind_bones.forget(plant.data)
        skin_caches.forget(plant.data)
    data = plant.data
    for name in tables.INPUTS:
        if name in layout.tables_in_use:
            tables.write(data, name, getattr(stored, name), is_forced)
        else:
            tables.remove(data, name)
    leaf_forms.write(data, stored)
    for block in (data, *leaf_forms.tinted_blocks(data)):
        block[_TINTS] = stored.instances.checksum
    if stored.limbs.close_up:
        thick_wood.write(data, layout.surface, layout.shape_checksum, is_forced)
    else:
        thick_wood.remove(data)
    link_parts(plant)


def link_parts(plant: Plant) -> None:
    """Points the modifier of each of its objects at its hidden objects."""
    thick_wood.link(plant)
    if _has_parts(plant.data):
        tables.link(plant)
        leaf_forms.link(plant)
        stamp = f"{plant.data.get(_LIMBS)} {plant.data.get(_TINTS)}"
        wind_bones.update(plant, stamp, read_stored)
        skin_caches.update(plant, f"{plant.data.get(_LIMBS)} {plant.data.get(thick_wood.STAMP)}")
    for each in plant.objects if ORDER not in plant.object else ():
        wind_inputs.update(each)


def remove_parts(data: bpy.types.Curves) -> None:
    for name in tables.INPUTS:
        tables.remove(data, name)
    leaf_forms.remove(data)
    thick_wood.remove(data)
    wind_bones.remove(data)
    skin_caches.remove(data)


def read_stored(data: bpy.types.Curves) -> Stored:
    """With any edits by hand."""
    instances, wood, leaves = (
        tables.read(data, name) for name in ("instances", "spray_wood", "spray_leaves")
    )
    return Stored(curves.read(data), leaf_forms.read(data), instances, wood, leaves)
