"""Writes arrays into a Curves datablock."""

import zlib
from typing import Any

import numpy as np

from sapwood.arrays import Array
from sapwood.curves import Curves

from .. import versions

# By numpy kind and number of columns: Blender's type, and the name of its value.
_TYPES = {
    ("f", 1): ("FLOAT", "value"),
    ("f", 2): ("FLOAT2", "vector"),
    ("f", 3): ("FLOAT_VECTOR", "vector"),
    ("f", 4): ("FLOAT_COLOR", "color"),
    ("i", 1): ("INT", "value"),
    ("b", 1): ("BOOLEAN", "value"),
}


def _sizes(data: Any) -> Array:
    offsets = np.zeros(len(data.curves) + 1, np.int32)
    if len(data.curves):
        data.curve_offset_data.foreach_get("value", offsets)
    return np.diff(offsets)


def _write_attribute(data: Any, name: str, domain: str, values: Array) -> None:
    data_type, field = _TYPES[values.dtype.kind, values.shape[1] if values.ndim > 1 else 1]
    if name.endswith("_rotation"):
        data_type, field = "QUATERNION", "value"
    attribute = data.attributes.get(name)
    if attribute and (attribute.data_type, attribute.domain) != (data_type, domain):
        data.attributes.remove(attribute)
        attribute = None
    (attribute or data.attributes.new(name, data_type, domain)).data.foreach_set(
        field, values.ravel()
    )


def write(data: Any, curves: Curves) -> Any:
    """Returns the datablock, which on Blender 4.2 may be a new one that has taken its place."""
    if not np.array_equal(_sizes(data), curves.sizes):
        data = versions.emptied_curves(data) if len(data.curves) else data
        data.add_curves(curves.sizes.tolist())
    for domain, attributes in (("POINT", curves.points), ("CURVE", curves.curves)):
        for name, values in attributes.items():
            _write_attribute(data, name, domain, values)
    data.update_tag()
    return data


def _read(data: Any, name: str, field: str, columns: int) -> Array:
    values = np.zeros((len(data.points), columns), np.float32)
    if len(values) and name in data.attributes:
        data.attributes[name].data.foreach_get(field, values.ravel())
    return values


def positions(data: Any) -> Array:
    return _read(data, "position", "vector", 3)


def checksum(data: Any) -> str:
    """Changes when the artist moves, adds, deletes or fattens points."""
    radii = _read(data, "radius", "value", 1)
    return f"{zlib.crc32(radii.tobytes(), zlib.crc32(positions(data).tobytes())):08x}"
