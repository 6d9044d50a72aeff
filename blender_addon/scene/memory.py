"""Blender crashes when an allocation fails, so a large request is tried out first."""

import numpy as np


def check(size: int, what: str, cure: str) -> None:
    """The trial block is never touched, so it costs no time."""
    try:
        np.empty(size, np.uint8)
    except MemoryError:
        raise ValueError(
            f"{what} needs {size / 1e9:.1f} GB, and Blender cannot get that much: {cure}"
        ) from None
