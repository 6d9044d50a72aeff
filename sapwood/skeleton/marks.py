"""Finds the nodes that a hand edit was made on, after the plant has changed."""

import numpy as np

from .. import _core
from ..util.arrays import Array, diagonal, indices_of, norms
from .skeleton import Skeleton

# As shares of the plant's size: how far a node may have moved, and how far away another may stand
# in for it.
_MOVED, _STAND_IN = 0.12, 0.04


def places_of(tree: Skeleton, nodes: Array) -> Array:
    """Rows of a position and a radius."""
    return np.column_stack([tree.positions[nodes], tree.radii[nodes]])


def find_nodes(tree: Skeleton, ids: Array, places: Array) -> Array:
    """The node of the same id, if that is still near; else the nearest of a like radius; or -1."""
    size, points = diagonal(tree.positions), places[:, :3].astype(np.float32)
    nodes = indices_of(tree.ids, ids)
    is_lost = (nodes < 0) | (norms(tree.positions[nodes] - points) > _MOVED * size)
    nodes[is_lost] = -1
    octaves = np.round(np.log2(np.maximum(places[:, 3], 1e-30)))
    for octave in np.unique(octaves[is_lost]):
        own = np.flatnonzero(is_lost & (octaves == octave))
        alike = np.flatnonzero(
            (tree.radii > 2 ** (octave - 1.5)) & (tree.radii < 2 ** (octave + 1.5))
        )
        if len(alike):
            nearest = alike[_core.nearest_points(tree.positions[alike], points[own])]
            is_near = norms(tree.positions[nearest] - points[own]) <= _STAND_IN * size
            nodes[own[is_near]] = nearest[is_near]
    return nodes
