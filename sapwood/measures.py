"""Figures that tell whether a skeleton looks like a plant."""

import numpy as np

from . import _core
from .arrays import Array, Doubles, Floats, rows, unit
from .skeleton import Skeleton


def _angles(skeleton: Skeleton, nodes: Array, others: Array) -> Doubles:
    directions = unit(skeleton.segments.astype(np.float64))
    cosines = np.einsum("ij,ij->i", directions[nodes], directions[others])
    return np.degrees(np.arccos(np.clip(cosines, -1, 1)))


def fork_angles(skeleton: Skeleton) -> Doubles:
    """Degrees between each side branch's first segment and the thickest child's."""
    sides = np.flatnonzero(skeleton.starts_side_branch(skeleton.main_children))
    return _angles(skeleton, sides, skeleton.main_children[skeleton.parents[sides]])


def turn_angles(skeleton: Skeleton) -> Doubles:
    """Degrees between each segment and the next along its limb."""
    inner = np.flatnonzero((skeleton.parents >= 0) & ~skeleton.is_tip)
    return _angles(skeleton, inner, skeleton.main_children[inner])


def stub_share(skeleton: Skeleton) -> float:
    """The share of tips that are a single segment off a fork."""
    return float((skeleton.child_counts[skeleton.parents_or_self[skeleton.is_tip]] > 1).mean())


def offsets_from_wood(skeleton: Skeleton, points: Floats) -> tuple[Array, Floats]:
    """For each point, the node that ends the nearest segment, and the way from that segment to it.

    The nearest is taken to be the one with the nearest middle, which suits even segments.
    """
    middles: Array = skeleton.positions - skeleton.segments / 2
    nodes = _core.nearest_points(middles, points)
    along, offsets = rows(skeleton.segments, nodes), points - rows(skeleton.positions, nodes)
    squares = np.maximum(np.einsum("ij,ij->i", along, along), 1e-30)
    back = np.clip(np.einsum("ij,ij->i", offsets, along) / squares, -1, 0)
    return nodes, offsets - along * back[:, None]
