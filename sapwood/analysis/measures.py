"""A skeleton's fork angles, height, diameter and volume."""

import numpy as np

from ..skeleton import Skeleton
from ..util.arrays import Doubles, dots, unit


def fork_angles(skeleton: Skeleton) -> Doubles:
    """Degrees between each side branch's first segment and the thickest child's."""
    sides = np.flatnonzero(skeleton.starts_side_branch(skeleton.main_children))
    directions = unit(skeleton.segments.astype(np.float64))
    cosines = dots(directions[sides], directions[skeleton.main_children[skeleton.parents[sides]]])
    return np.degrees(np.arccos(np.clip(cosines, -1, 1)))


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
