"""A tree's sizes as a forester takes them, and how they compare with those of measured trees."""

from typing import NamedTuple

import numpy as np

from ..skeleton import Skeleton
from ..util.arrays import Array

_BREAST_HEIGHT = 1.3
# Measured trees count as peers if their trunk is within this share, and if there are this many.
_PEER_SHARE, _FEWEST_PEERS = 0.2, 15


class Measures(NamedTuple):
    trunk: float  # its diameter; of several stems, that of one with their whole cross-section
    height: float
    crown: float  # its mean width


def measures_of(tree: Skeleton) -> Measures:
    """Of one upright tree in metres. A low one's trunk is taken at a quarter of its height."""
    heights = tree.positions[:, 2] - tree.positions[0, 2]
    level = min(_BREAST_HEIGHT, heights.max() / 4)
    is_stem = (heights >= level) & (heights[tree.parents_or_self] < level)
    is_stem &= tree.root_distances < 3 * level
    trunk = 2 * np.sqrt(np.square(tree.radii[is_stem]).sum())
    crown = np.ptp(tree.positions[:, :2], axis=0).mean()
    return Measures(float(trunk), float(heights.max()), float(crown))


def among_peers(own: Measures, measured: Array) -> Array | None:
    """Whether the height and the crown lie between the 5th and 95th percentile of measured trees
    of that trunk, or None if there are too few. `measured` has a row of `Measures` for each."""
    peers = measured[np.abs(measured[:, 0] - own.trunk) <= _PEER_SHARE * own.trunk, 1:]
    if len(peers) < _FEWEST_PEERS:
        return None
    low, high = np.nanquantile(peers, (0.05, 0.95), axis=0)
    return (low <= own[1:]) & (own[1:] <= high)
