"""Where several roots stand on a terrain."""

import numpy as np

from .. import _core
from ..geometry.surfaces import Surface
from ..util.arrays import Floats
from ..util.randomness import stream

_SAMPLES_PER_ROOT = 200
# Lloyd iterations: few, so that the roots share the crown fairly but are not regularly spaced.
_CENTRING_ROUNDS = 2
_DROP_ROUNDS = 24


def under(cloud: Floats, terrain: Surface, count: int, seed: int) -> Floats:
    """Root positions on the terrain, each with a similar share of the points above it."""
    sample = _core.shuffle(len(cloud), stream(seed, "roots"))[: count * _SAMPLES_PER_ROOT]
    projected = cloud[sample] * np.array([1, 1, 0], np.float32)
    spots = projected[:count]
    for _ in range(_CENTRING_ROUNDS):
        owners = _core.nearest_points(spots, projected)
        sums = np.column_stack([np.bincount(owners, column, len(spots)) for column in projected.T])
        centres = sums / np.maximum(np.bincount(owners, minlength=len(spots)), 1)[:, None]
        spots = projected[_core.nearest_points(projected, centres.astype(np.float32))]
    spots[:, 2] = cloud[:, 2].min()
    for _ in range(_DROP_ROUNDS):  # on a slope, the nearest point is not yet the one below
        spots[:, 2] = terrain.closest_points(spots).places[:, 2]
    return np.unique(terrain.closest_points(spots).places, axis=0)
