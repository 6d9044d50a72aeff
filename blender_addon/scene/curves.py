"""Moves arrays into and out of a Curves datablock."""

from typing import Any

import numpy as np

from sapwood.meshing.curves import CURVE_ATTRIBUTES, POINT_ATTRIBUTES, Curves
from sapwood.util.arrays import Array

from .. import versions
from . import attributes


def _sizes(data: Any) -> Array:
    offsets = np.zeros(len(data.curves) + 1, np.int32)
    if len(data.curves):
        data.curve_offset_data.foreach_get("value", offsets)
    return np.diff(offsets)


def write(data: Any, curves: Curves) -> Any:
    """Returns the datablock, which on Blender 4.2 may be a new one that has taken its place."""
    if not np.array_equal(_sizes(data), curves.sizes):
        data = versions.emptied_curves(data) if len(data.curves) else data
        data.add_curves(curves.sizes.tolist())
    for domain, columns in (("POINT", curves.points), ("CURVE", curves.curves)):
        for name, values in columns.items():
            attributes.write(data, name, domain, values)
    data.update_tag()
    return data


def _by_point(data: Any, name: str) -> Array:
    return attributes.read(data, name, "POINT", len(data.points), *POINT_ATTRIBUTES[name])


def read(data: Any) -> Curves:
    """With any edits by hand."""
    count = len(data.curves)
    return Curves(
        _sizes(data),
        {name: _by_point(data, name) for name in POINT_ATTRIBUTES},
        {
            name: attributes.read(data, name, "CURVE", count, *layout)
            for name, layout in CURVE_ATTRIBUTES.items()
        },
    )


def positions(data: Any) -> Array:
    return _by_point(data, "position")


def checksum(data: Any) -> str:
    """Changes when the artist moves, adds, deletes or fattens points."""
    return attributes.checksum(positions(data), _by_point(data, "radius"))
