"""The crown as a cloud, which gives normals and ambient occlusion."""

import numpy as np

from ..util.arrays import Array, bounds, rows, unit
from .pieces import Pieces

_CELLS, _MARGIN = 40, 5
_DARKEST, _OPEN = 0.65, 0.7  # the least that it gives, and the light from which it gives 1
# The share of the sky's light that comes from each side, along and against each axis.
_LIGHT = ((0.14, 0.14), (0.14, 0.14), (0.4, 0.04))


def _blurred(grid: Array, times: int) -> Array:
    for axis in (0, 1, 2) * times:
        grid = (np.roll(grid, 1, axis) + 2 * grid + np.roll(grid, -1, axis)) / 4
    return grid


class Crown:
    def __init__(self, pieces: Pieces) -> None:
        low, high = bounds(pieces.centres)
        self._cell = (float((high - low).max()) or 1) / (_CELLS - 2 * _MARGIN - 1)
        self._low, self._middle = low - _MARGIN * self._cell, (low + high) / 2
        self._extent = np.maximum(high - low, self._cell)
        cells = np.rint((pieces.centres - self._low) / self._cell).astype(np.intp)
        shape = (_CELLS,) * 3
        depths = np.bincount(np.ravel_multi_index(tuple(cells.T), shape), pieces.areas, _CELLS**3)
        depths = _blurred(depths.reshape(shape) / self._cell**2, 1)
        light = np.zeros(shape)
        for axis, (ahead, behind) in enumerate(_LIGHT):
            passed = np.cumsum(depths, axis) - depths / 2
            left = depths.sum(axis, keepdims=True) - passed
            # Leaves clump and are translucent, so light falls off more slowly than by Beer's law.
            light += ahead / (1 + left) ** 2 + behind / (1 + passed) ** 2
        self._light = _blurred(light, 1)[..., None]
        self._outward = -np.moveaxis(
            np.array(np.gradient(_blurred(np.sqrt(depths), 8))), 0, 3
        ).copy()
        self._outward /= np.abs(self._outward).max() or 1

    def _sampled(self, grid: Array, points: Array) -> Array:
        at = np.clip((points - self._low) / self._cell, 0, _CELLS - 1.001)
        below, total = at.astype(np.intp), np.zeros((len(points), grid.shape[3]))
        strides, (x, y, z) = (_CELLS**2, _CELLS, 1), ((1 - e, e) for e in (at - below).T.copy())
        cells = below @ strides
        for i, j, k in np.ndindex(2, 2, 2):
            corners = rows(grid.reshape(_CELLS**3, -1), cells + np.dot((i, j, k), strides))
            total += corners * (x[i] * y[j] * z[k])[:, None]
        return total

    def occlusion(self, points: Array) -> Array:
        """A column: 1 in the open, and less in the crown's shade."""
        return _DARKEST + (1 - _DARKEST) * np.minimum(self._sampled(self._light, points) / _OPEN, 1)

    def normals(self, points: Array) -> Array:
        radial = (points - self._middle) / self._extent
        return unit(2 * self._sampled(self._outward, points) + radial + (0, 0, 0.3))
