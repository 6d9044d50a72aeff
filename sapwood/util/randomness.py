"""Seeded randomness that is the same on every platform and in every numpy."""

import hashlib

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
    return _core.smooth_noise(points.astype(np.float64, copy=False), seed)
