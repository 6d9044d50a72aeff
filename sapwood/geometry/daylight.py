"""Which parts of a surface are out of doors."""

import numpy as np

from ..util.arrays import Array, Mask, diagonal, nearby_in_a_row, rows, unit
from .surfaces import Surface

# The zenith, four steep directions and five low ones. None is parallel to a wall along an axis.
_TO_THE_SKY = unit(
    np.array([
        (0.01, 0.02, 1), (3, 2, 6), (-2, 3, 6), (-3, -2, 6), (2, -3, 6),
        (10, 1, 3), (2, 10, 3), (-9, 5, 3), (-7, -7, 3), (4, -9, 3),
    ])
)  # fmt: skip


def sees_the_sky(surface: Surface, points: Array) -> Mask:
    """Whether the place nearest to each point does."""
    size, hidden = diagonal(surface.vertices), nearby_in_a_row(points, diagonal(points) / 50 or 1)
    places = np.empty_like(points)
    places[hidden] = surface.closest_points(rows(points, hidden)).places
    clear = 1e-4 * size + 1e-5 * float(np.abs(surface.vertices).max())
    for way in _TO_THE_SKY:
        starts = rows(places, hidden) + way * clear
        hidden = hidden[surface.blocks(starts, starts + way * size)]
    is_open = np.ones(len(points), bool)
    is_open[hidden] = False
    return is_open
