"""How a plant moves on a frame after which it has other points, so that a renderer can blur it.
Each is found from the plant a moment later."""

import numpy as np

from .. import _core
from ..geometry import rotations
from ..meshing.leaves import Leaves
from ..meshing.tables import Table
from ..util.arrays import Array, rows

_ODD = np.uint64(0x9E3779B97F4A7C15)


def leaf_ids(points: Table) -> Array:
    """From what neither wind nor Growth changes. Those that are alike in that go by order."""
    keys = np.zeros(len(points), np.uint64)
    for name in ("leaf_lot", "root_distance", "layer", "birth", "branch_order"):
        keys = (keys + points[name].view(np.uint32)) * _ODD
    order = np.argsort(keys, kind="stable")
    keys[order] += (np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])).astype("u8")
    return (keys * _ODD >> np.uint64(1)).astype(np.int64)


def of_leaves(now: Leaves, ids: Array, later: Table, seconds: float) -> tuple[Array, Array]:
    """Their velocities, and how they turn in degrees a second. One that is gone stands still."""
    _, own, others = np.intersect1d(ids, leaf_ids(later), True, return_indices=True)
    shifts, turns = np.zeros((2, len(now), 3), np.float32)
    shifts[own] = rows(later["position"], others) - rows(now.positions, own)
    between = rotations.product(
        rows(later["leaf_rotation"], others), rotations.inverted(rows(now.rotations, own))
    )
    turns[own] = 2 * between[:, 1:] * np.sign(between[:, :1])
    return shifts / seconds, np.degrees(turns) / seconds


def of_vertices(now: Array, later: Array, seconds: float, most: float) -> Array:
    """Each goes to the nearest. One that would be faster than `most` is gone, and stands still."""
    if not (len(now) and len(later)):
        return np.zeros_like(now)
    nearest = later if len(later) == len(now) else rows(later, _core.nearest_points(later, now))
    velocities = (nearest - now) / seconds
    return velocities * (np.abs(velocities).max(axis=1, keepdims=True) < most)
