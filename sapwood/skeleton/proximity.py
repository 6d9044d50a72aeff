"""How far points lie from the wood."""

import numpy as np

from .. import _core
from ..util.arrays import Array, Floats, dots, rows
from .skeleton import Skeleton


def offsets_from_wood(skeleton: Skeleton, points: Floats) -> tuple[Array, Array]:
    """For each point, the node that ends the nearest segment, and the way from that segment to it.

    The nearest is taken to be the one with the nearest middle, which suits even segments.
    """
    middles: Array = skeleton.positions - skeleton.segments / 2
    nodes = _core.nearest_points(middles, points)
    along, offsets = rows(skeleton.segments, nodes), points - rows(skeleton.positions, nodes)
    squares = np.maximum(dots(along, along), 1e-30)
    back = np.clip(dots(offsets, along) / squares, -1, 0)
    return nodes, offsets - along * back[:, None]


def shares_back(skeleton: Skeleton, nodes: Array, points: Floats) -> Floats:
    """Where each point lies along its node's segment: 0 at the node, and 1 at its parent."""
    segments, offsets = rows(skeleton.segments, nodes), rows(skeleton.positions, nodes) - points
    squares = dots(segments, segments)
    return np.clip(dots(offsets, segments), 0, squares) / (squares + 1e-30)
