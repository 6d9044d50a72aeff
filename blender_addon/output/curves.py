"""Moves arrays into and out of a Curves datablock."""

import bpy
import numpy as np

from sapwood.meshing.age_marks import CloseUp
from sapwood.meshing.curves import CURVE_ATTRIBUTES, OPTIONAL_BY_CURVE, POINT_ATTRIBUTES, Curves
from sapwood.meshing.stored_wood import WOOD_BY_POINT
from sapwood.skeleton.strand_recipe import StrandRecipe
from sapwood.util import arrays
from sapwood.util.arrays import Array

from .. import versions
from . import attributes

_CLOSE_UP = "sapwood_close_up"
# These are the same all along a limb, and so are stored once for each.
BY_LIMB = ("branch_order", "plant_id")
_SOMETIMES = ("leaf_span", "internode", "covered", "wood_points")


def _sizes(data: bpy.types.Curves) -> Array:
    offsets = np.zeros(len(data.curves) + 1, np.int32)
    if len(data.curves):
        data.curve_offset_data.foreach_get("value", offsets)
    return np.diff(offsets)


def _write_close_up(data: bpy.types.Curves, close_up: CloseUp | None) -> None:
    if close_up is None:
        data.pop(_CLOSE_UP, None)
    else:
        marks = np.column_stack(close_up[1:]).ravel().tolist()
        data[_CLOSE_UP] = {"recipe": close_up.recipe._asdict(), "marks": marks}


def close_up(data: bpy.types.Curves) -> CloseUp | None:
    if (saved := data.get(_CLOSE_UP)) is None:
        return None
    marks = np.array(list(saved["marks"])).reshape(-1, 6)
    nodes, rest = marks[:, 0].astype(np.int32), marks[:, 1:].astype(np.float32)
    return CloseUp(StrandRecipe(**saved["recipe"].to_dict()), nodes, rest[:, :3], *rest[:, 3:].T)


def write(data: bpy.types.Curves, curves: Curves) -> bpy.types.Curves:
    """Returns the datablock, which on Blender 4.2 may be a new one that has taken its place."""
    if not np.array_equal(_sizes(data), curves.sizes):
        data = versions.emptied_curves(data) if len(data.curves) else data
        if len(curves.sizes):
            data.add_curves(curves.sizes.tolist())
    for name in {*OPTIONAL_BY_CURVE, *_SOMETIMES} - {*curves.points, *curves.curves}:
        attributes.remove(data, name)
    if len(curves.sizes):
        points, starts = dict(curves.points), np.cumsum(curves.sizes) - curves.sizes
        by_limb = {name: points.pop(name)[starts] for name in BY_LIMB}
        attributes.write_points(data, points, curves.kinds)
        for name, values in (curves.curves | by_limb).items():
            attributes.write(data, name, "CURVE", values)
    _write_close_up(data, curves.close_up)
    data.update_tag()
    return data


def _by_point(data: bpy.types.Curves, name: str) -> Array:
    return attributes.read(data, name, "POINT", len(data.points), *POINT_ATTRIBUTES[name])


def read(data: bpy.types.Curves) -> Curves:
    """With any edits by hand."""
    count, sizes = len(data.curves), _sizes(data)
    points, kinds = attributes.read_points(
        data, len(data.points), {**POINT_ATTRIBUTES, **WOOD_BY_POINT}
    )
    for name in BY_LIMB:
        points[name] = np.repeat(attributes.read(data, name, "CURVE", count, np.int32, 1), sizes)
    optional = {name: each for name, each in OPTIONAL_BY_CURVE.items() if name in data.attributes}
    return Curves(
        sizes,
        points,
        {
            name: attributes.read(data, name, "CURVE", count, *layout)
            for name, layout in (CURVE_ATTRIBUTES | optional).items()
        },
        kinds,
        close_up(data),
    )


def positions(data: bpy.types.Curves) -> Array:
    return _by_point(data, "position")


def checksum(data: bpy.types.Curves) -> str:
    """Changes when the artist moves, adds, deletes or fattens points."""
    return arrays.checksum(positions(data), _by_point(data, "radius"))
