"""An endless pattern of points on the plane, which is even at every density.

Cells are halved again and again. Each empty one gets the best of a few random points: the one
farthest from those round it. That distance is its gap, and the points with the widest gaps are
evenly spread however many are taken. A point depends only on the seed and on where it is.
"""

import math
from typing import NamedTuple

import numpy as np

from .. import _core
from ..util.arrays import Array, Doubles, Ints
from ..util.randomness import stream

_TOP_LEVEL, _TRIES = 41, 6
# Cells beyond the wanted box. Nothing farther out can change a point within it.
_MARGIN = 10
_AROUND = np.array([(i, j) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j]).T
# In cells. Finer levels add hardly any gap as wide as this.
_LEAST_GAP = 0.9
# Measured: the area for each point, over the square of the least gap among them.
AREA_A_SPOT = 1.98
_MOST_CELLS = 8_000_000


class Spots(NamedTuple):
    places: Doubles  # X and Y
    gaps: Doubles
    ids: Ints  # random, and so good as keys for more random numbers

    def only(self, chosen: Array) -> "Spots":
        return Spots(self.places[chosen], self.gaps[chosen], self.ids[chosen])


def _best_in(cells: Array, near: Array, level: int, seed: int) -> Spots:
    """`near` has the points round each cell, in cells from its corner."""
    keys = ((cells[:, 0] << 16) + (cells[:, 1] & 0xFFFF)).astype(np.int32)
    xs, ys = np.ascontiguousarray(near.transpose(2, 1, 0), np.float32)
    places, squares = np.zeros((len(keys), 2)), np.zeros(len(keys))
    for attempt in range(_TRIES):
        x, y = (_core.uniform_by_key(keys, stream(seed, f"{a} {level} {attempt}")) for a in "xy")
        own = ((xs - x.astype(np.float32)) ** 2 + (ys - y.astype(np.float32)) ** 2).min(axis=0)
        places = np.where((own > squares)[:, None], np.column_stack([x, y]), places)
        squares = np.maximum(squares, own)
    ids = (2**31 * _core.uniform_by_key(keys, stream(seed, f"id {level}"))).astype(np.int32)
    return Spots((cells + places) * 2.0**level, np.sqrt(squares) * 2.0**level, ids)


def _refined(coarse: Spots, low: Array, high: Array, level: int, seed: int) -> Spots:
    first = np.floor(low / 2.0**level).astype(np.int64) - _MARGIN
    shape = np.floor(high / 2.0**level).astype(np.int64) + _MARGIN + 1 - first
    cells = np.floor(coarse.places / 2.0**level).astype(np.int64) - first
    found = [coarse.only(np.flatnonzero(((cells >= 0) & (cells < shape)).all(axis=1)))]
    grid = np.full((*shape, 2), -1e9)
    # No two cells of one turn touch, so they can all be filled at once.
    for parity in ((0, 0), (1, 1), (0, 1), (1, 0)):
        places = found[-1].places / 2.0**level - first
        grid[tuple(places.astype(np.intp).T)] = places
        start = 1 + (first + 1 + parity) % 2
        cells = start + 2 * np.argwhere(grid[start[0] : -1 : 2, start[1] : -1 : 2, 0] < 0)
        near = grid[cells[:, :1] + _AROUND[0], cells[:, 1:] + _AROUND[1]] - cells[:, None]
        found.append(_best_in(cells + first, near, level, seed))
    return Spots(*map(np.concatenate, zip(*found, strict=True)))


def _finest(gap: float) -> int:
    return math.floor(math.log2(gap / _LEAST_GAP))


def can_cover(box: Array, gap: float) -> bool:
    low, high = box
    return bool(np.prod((high - low) / 2.0 ** _finest(gap) + 2 * _MARGIN) <= _MOST_CELLS)


def within(box: Array, gap: float, seed: int) -> Spots:
    """Those between its two corners that have at least this gap."""
    low, high = box
    spots = Spots(np.empty((0, 2)), np.empty(0), np.empty(0, np.int32))
    for level in range(max(_TOP_LEVEL, _finest(gap)), _finest(gap) - 1, -1):
        spots = _refined(spots, low, high, level, seed)
    is_inside = ((spots.places >= low) & (spots.places <= high)).all(axis=1)
    return spots.only(is_inside & (spots.gaps >= gap))
