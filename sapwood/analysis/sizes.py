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
    if len(peers) < _FEWEST_PEERS or np.isnan(peers).all(axis=0).any():
        return None
    low, high = np.nanquantile(peers, (0.05, 0.95), axis=0)
    return (low <= own[1:]) & (own[1:] <= high)


def usual_sizes(measured: Array, trunks: Array) -> Array:
    """Rows of `Measures` at these trunks: a line through the logarithms of the nearest trees."""
    logs, rows = np.log(measured), []
    for trunk in np.log(trunks):
        row = [trunk]
        for column in (1, 2):
            known = logs[np.isfinite(logs[:, column])]
            gaps = known[:, 0] - trunk
            reach = max(np.quantile(np.abs(gaps), 0.3), 0.35)
            weights = np.sqrt(np.exp(-np.square(gaps / reach)))
            # The slope is drawn toward the usual one, so that trees of one size are enough.
            terms = np.vstack([np.column_stack([weights, weights * gaps]), (0, 0.3)])
            row.append(
                np.linalg.lstsq(terms, np.append(weights * known[:, column], 0.18), rcond=None)[0][
                    0
                ]
            )
        rows.append(row)
    return np.exp(rows)
