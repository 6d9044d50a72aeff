"""Moves arrays into and out of the attributes of curves and meshes."""

import zlib
from typing import Any

import numpy as np

from sapwood.util.arrays import Array

# By numpy kind and number of columns: Blender's type, and the name of its value.
_TYPES = {
    ("f", 1): ("FLOAT", "value"),
    ("f", 2): ("FLOAT2", "vector"),
    ("f", 3): ("FLOAT_VECTOR", "vector"),
    ("f", 4): ("FLOAT_COLOR", "color"),
    ("i", 1): ("INT", "value"),
    ("b", 1): ("BOOLEAN", "value"),
}


def _type(name: str, values: Array) -> tuple[str, str]:
    if name.endswith("_rotation"):
        return "QUATERNION", "value"
    return _TYPES[values.dtype.kind, values.shape[1] if values.ndim > 1 else 1]


def write(data: Any, name: str, domain: str, values: Array) -> None:
    data_type, field = _type(name, values)
    attribute = data.attributes.get(name)
    if attribute and (attribute.data_type, attribute.domain) != (data_type, domain):
        data.attributes.remove(attribute)
        attribute = None
    (attribute or data.attributes.new(name, data_type, domain)).data.foreach_set(
        field, values.ravel()
    )


def read(data: Any, name: str, domain: str, count: int, dtype: type, columns: int) -> Array:
    """Zeros, if there is no such attribute."""
    values: Array = np.zeros((count, columns) if columns > 1 else count, dtype)
    data_type, field = _type(name, values)
    attribute = data.attributes.get(name)
    if count and attribute and (attribute.data_type, attribute.domain) == (data_type, domain):
        attribute.data.foreach_get(field, values.ravel())
    return values


def checksum(*arrays: Array) -> str:
    total = 0
    for array in arrays:
        total = zlib.crc32(array.tobytes(), total)
    return f"{total:08x}"
