"""What lies and grows under a forest, by the light that its canopy lets through."""

from typing import NamedTuple

import numpy as np

from ..util.arrays import Array, Floats, bounds, eased
from ..util.randomness import smooth_noise
from .obstacles import Obstacles

# From the largest to the smallest. A sapling is a young tree, and the others are these presets.
KINDS = ("SAPLING", "FALLEN_WOOD", "BRAMBLE", "FERN", "MEADOW_GRASS", "LEAF_LITTER")
PRESETS = KINDS[1:]
SAPLING_AGE = 6
# By kind, in metres: how far it keeps from an obstacle.
_MARGINS = np.array([1.2, 2.5, 1.5, 0.55, 0.1, 0])
_FINEST_CELL, _MOST_CELLS = 0.4, 200_000
# The optical depth of one crown. A closed canopy lets about a tenth of the light through.
_CROWN_DEPTH = 1.7


class Floor(NamedTuple):
    """A level grid of square cells, row by row. Nothing grows on its border."""

    places: Floats
    light: Floats  # from 0 to 1
    densities: Floats  # a column for each kind, in plants a square metre
    first_variant: int  # the kinds follow each other in the plan's variants
    metre: float


def _blurred(values: Array, radius: float) -> Array:
    """Three running means each way, which is nearly a Gaussian as wide as a disc of that radius."""
    half = max(round(radius / 2), 0)
    for _ in range(6):
        sums = np.cumsum(np.pad(values, ((half + 1, half), (0, 0))), axis=0)
        values = ((sums[2 * half + 1 :] - sums[: -2 * half - 1]) / (2 * half + 1)).T
    return values


def _densities(light: Array, cover: Array, places: Array, seed: int) -> Array:
    """`cover` is the light's shortfall over a wide area, and `places` are in metres."""

    def patches(size: float, number: int, least: float) -> Array:
        return eased(smooth_noise(places / size, seed + number), least, least + 0.16)

    shade = 1 - eased(light, 0.2, 0.42)
    edge = eased(cover, 0.12, 0.3) * (1 - eased(cover, 0.5, 0.68))
    is_wooded = eased(cover, 0.02, 0.1)
    return is_wooded[:, None] * np.column_stack(
        [
            0.035 * (0.2 + eased(light, 0.12, 0.3)) * eased(cover, 0.4, 0.6) * patches(11, 0, 0.4),
            0.009 * eased(cover, 0.5, 0.7),
            0.2 * edge * patches(5, 1, 0.3),
            0.95 * shade * patches(7, 2, 0.38),
            11 * eased(light + 0.12 * patches(2.5, 3, 0.45), 0.26, 0.5),
            7 * (1 - eased(light, 0.35, 0.6)),
        ]
    )


def floor_under(
    trees: Array, radii: Array, obstacles: Obstacles | None, metre: float, seed: int, first: int
) -> Floor:
    """`trees` are their places, and `radii` those of their crowns."""
    radius = float(np.sqrt(np.mean(np.square(radii))))
    low, high = np.array(bounds(trees[:, :2])) + np.array([[-4], [4]]) * radius
    cell = max(_FINEST_CELL * metre, float(np.prod(high - low) / _MOST_CELLS) ** 0.5)
    columns, rows = np.ceil((high - low) / cell).astype(np.intp) + 1
    x, y = np.rint((trees[:, :2] - low) / cell).astype(np.intp).T
    crowns = np.bincount(y * columns + x, np.pi * np.square(radii / cell), rows * columns)
    depths = (_blurred(crowns.reshape(rows, columns), e * radius / cell) for e in (0.9, 2.2))
    near, wide = (np.exp(-_CROWN_DEPTH * each.ravel()) for each in depths)
    light = 0.8 * near + 0.2 * wide  # some comes in from the side
    y, x = np.divmod(np.arange(rows * columns), columns)
    places = np.column_stack([low[0] + cell * x, low[1] + cell * y, 0 * x])
    densities = _densities(light, 1 - wide, places / metre, seed >> 1)
    densities[(x % (columns - 1) == 0) | (y % (rows - 1) == 0)] = 0
    if obstacles:
        margins = _MARGINS * metre + 0.4 * cell
        densities *= obstacles.gaps(places, 1.1 * margins.max())[:, None] > margins
    return Floor(places.astype("f"), light.astype("f"), densities.astype("f"), first, metre)
