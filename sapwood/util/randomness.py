"""Seeded randomness that is the same on every platform and in every numpy."""

import hashlib
import itertools

import numpy as np

from .. import _core
from . import checks
from .arrays import Array, Doubles


def stream(seed: int, purpose: str) -> int:
    """A separate seed for each purpose, so that one stage's draws never affect another's."""
    text = f"{purpose}:{checks.whole('seed', seed)}"
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), "little")


def uniform(count: int, seed: int) -> Doubles:
    return _core.uniform_by_key(np.arange(count, dtype=np.int32), seed)


def smooth_noise(points: Array, seed: int) -> Doubles:
    """Value noise in [0, 1), with features one unit across. Its standard deviation is 0.18."""
    shifted = np.clip(points + uniform(3, seed), -1e9, 1e9)
    cells = np.floor(shifted)
    fraction = shifted - cells
    eased = (fraction * fraction * (3 - 2 * fraction)).T
    weights = (1 - eased, eased)
    strides = np.array([1, 1291, 1291**2])
    base = cells.astype(np.int64) @ strides
    total = np.zeros(len(points))
    for x, y, z in itertools.product((0, 1), repeat=3):
        keys = (base + strides @ (x, y, z)).astype(np.int32)
        total += _core.uniform_by_key(keys, seed) * weights[x][0] * weights[y][1] * weights[z][2]
    return total
