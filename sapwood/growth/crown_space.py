"""The room that attractors leave for a tree to grow in, as a lattice of their density."""

from typing import NamedTuple

import numpy as np

from .. import _core
from ..util.arrays import Array, Doubles, Floats, bounds

_MOST_CELLS = 2_000_000
_MARGIN = 3


class Space(NamedTuple):
    room: Floats  # indexed by z, y, x
    origin: Doubles
    spacing: float

    def centres(self, cells: Array) -> Floats:
        places = np.column_stack(np.unravel_index(cells, self.room.shape)[::-1])
        return (self.origin + places * self.spacing).astype(np.float32)

    def nearest(self, values: Array, points: Floats, outside: float) -> Array:
        """Of values by cell, those at the points."""
        places = np.rint((points - self.origin) / self.spacing)[:, ::-1]
        clipped = places.clip(0, np.subtract(values.shape, 1))
        found = values[tuple(clipped.astype(np.intp).T)]
        return np.where((places == clipped).all(axis=1), found, outside)


def blurred(values: Array) -> Array:
    """By a binomial kernel of five cells. The margin keeps it from wrapping round."""
    for axis in (0, 1, 2, 0, 1, 2):
        values = (np.roll(values, 1, axis) + np.roll(values, -1, axis) + 2 * values) / 4
    return values


def of(points: Floats, finest: float) -> Space:
    """1 where the points are as dense as is usual among them, and about half that at their edge."""
    low, high = bounds(points)
    spacing = max(0.8 * _core.point_spacing(points), finest)
    while np.prod((high - low) / spacing + 2 * _MARGIN + 2) > _MOST_CELLS:
        spacing *= 1.25
    origin = low - _MARGIN * spacing
    x, y, z = np.rint((points - origin) / spacing).astype(np.intp).T
    shape = tuple(int(each.max()) + _MARGIN + 1 for each in (z, y, x))
    cells = np.ravel_multi_index((z, y, x), shape)
    counts = np.bincount(cells, minlength=np.prod(shape)).astype(np.float32)
    density = blurred(counts.reshape(shape))
    return Space(np.minimum(density / np.median(density.ravel()[cells]), 1), origin, spacing)
