"""Figures that tell whether a skeleton looks like a plant."""

import numpy as np

from sapwood.util.arrays import dots, unit


def turn_angles(skeleton):
    """Degrees between each segment and the next along its limb."""
    inner = np.flatnonzero((skeleton.parents >= 0) & ~skeleton.is_tip)
    directions = unit(skeleton.segments.astype(np.float64))
    cosines = dots(directions[inner], directions[skeleton.main_children[inner]])
    return np.degrees(np.arccos(np.clip(cosines, -1, 1)))


def stub_share(skeleton):
    """The share of tips that are a single segment off a fork."""
    return float((skeleton.child_counts[skeleton.parents_or_self[skeleton.is_tip]] > 1).mean())
