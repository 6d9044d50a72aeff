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


def height(skeleton: Skeleton) -> float:
    """Of the tallest plant, above its root."""
    return float((skeleton.positions[:, 2] - skeleton.at_root(skeleton.positions[:, 2])).max())


def diameter_at(skeleton: Skeleton, rise: float) -> float | None:
    """Of the thickest stem that passes this height above its root."""
    rises = skeleton.positions[:, 2] - skeleton.at_root(skeleton.positions[:, 2])
    crossing = np.flatnonzero((rises >= rise) & (rises[skeleton.parents_or_self] < rise))
    return 2 * float(skeleton.radii[crossing].max()) if len(crossing) else None


def wood_volume(skeleton: Skeleton) -> float:
    return float(np.pi * np.sum(np.square(skeleton.radii, dtype=float) * skeleton.segment_lengths))
