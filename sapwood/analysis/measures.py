"""Figures that tell whether a skeleton looks like a plant."""

import numpy as np

from ..skeleton import Skeleton
from ..util.arrays import Array, Doubles, unit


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
