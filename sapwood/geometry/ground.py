"""How high the ground is."""

import numpy as np

from ..util.arrays import Array, Doubles, bounds
from .mesh import Mesh


def _top_within(ground: Mesh, points: Array, low: Array, high: Array, halvings: int) -> Doubles:
    """NaN where there is no ground between the two heights."""

    def is_crossed(low: Array, high: Array) -> Array:
        ends = (np.column_stack([points[:, :2], height]) for height in (low, high))
        return ground.surface.blocks(*ends)

    is_found = is_crossed(low, high)
    for _ in range(halvings):
        middle = (low + high) / 2
        is_above = is_crossed(middle, high)
        low, high = np.where(is_above, middle, low), np.where(is_above, high, middle)
    return np.where(is_found, (low + high) / 2, np.nan)


def heights(ground: Mesh | None, points: Array, reach: float) -> Doubles:
    """Of the ground's top within `reach` above or below each point, or else the point's own."""
    own = points[:, 2].astype(np.float64)
    if ground is None or not len(points):
        return own
    found = _top_within(ground, points, own - reach, own + reach, 16)
    return np.where(np.isnan(found), own, found)


def dropped(ground: Mesh, points: Array) -> Doubles:
    """The points, moved up or down onto the ground. One that is off it gets a height of NaN."""
    low, high = bounds(ground.vertices)
    margin, ones = 1e-3 * float((high - low).max()), np.ones(len(points))
    found = _top_within(ground, points, ones * (low[2] - margin), ones * (high[2] + margin), 20)
    return np.column_stack([points[:, :2], found])


def laid_on(ground: Mesh, path: Array) -> Doubles:
    """Raises ValueError unless all of the path is over the ground."""
    points = dropped(ground, path)
    if (share := np.isnan(points[:, 2]).mean()) > 0:
        how = "The path is" if share == 1 else f"{max(share, 0.01):.0%} of the path is"
        raise ValueError(f"{how} off the terrain: move it over the terrain, or pick another")
    return points
