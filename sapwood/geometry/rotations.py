"""Rotations as unit quaternions, w first. Arguments broadcast against each other."""

import numpy as np

from ..util.arrays import Array


def rotated(quaternions: Array, vectors: Array) -> Array:
    """Unit quaternions, w first. The two broadcast against each other."""
    w, axis = quaternions[..., :1], quaternions[..., 1:]
    return vectors + 2 * np.cross(axis, np.cross(axis, vectors) + w * vectors)
