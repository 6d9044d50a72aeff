"""How high the ground is."""

import numpy as np

from ..util.arrays import Array, Doubles
from .mesh import Mesh


def heights(ground: Mesh | None, points: Array, reach: float) -> Doubles:
    """Of the ground's top within `reach` above or below each point, or else the point's own."""
    own = points[:, 2].astype(np.float64)
    if ground is None or not len(points):
        return own

    def is_crossed(low: Array, high: Array) -> Array:
        assert ground is not None
        ends = (np.column_stack([points[:, :2], height]) for height in (low, high))
        return ground.surface.blocks(*ends)

    low, high = own - reach, own + reach
    is_found = is_crossed(low, high)
    for _ in range(16):
        middle = (low + high) / 2
        is_above = is_crossed(middle, high)
        low, high = np.where(is_above, middle, low), np.where(is_above, high, middle)
    return np.where(is_found, (low + high) / 2, own)
