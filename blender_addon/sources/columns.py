"""Reads one field of many items at once."""

from typing import Any

import numpy as np

from sapwood.util.arrays import Array


def column(items: Any, field: str, dtype: type, width: int = 1) -> Array:
    """The dtype must be Blender's own, or this is a hundred times slower."""
    values: Array = np.empty(len(items) * width, dtype)
    items.foreach_get(field, values)
    return values.reshape(-1, width)
