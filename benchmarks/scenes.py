"""Point clouds that the tests and the benchmarks share."""

from typing import NamedTuple

import numpy as np

from sapwood.arrays import Floats, unit


class Scene(NamedTuple):
    attractors: Floats
    roots: Floats
    spacing: float


def ball(count: int, seed: int = 0) -> Scene:
    random = np.random.default_rng(seed)
    points = unit(random.normal(size=(count, 3))) * np.cbrt(random.random((count, 1)))
    spacing = (4 / 3 * np.pi / count) ** (1 / 3)
    roots = np.array([[0, 0, 0.25]], np.float32)
    return Scene((points + np.array([0, 0, 1.2])).astype(np.float32), roots, spacing)


def shell(count: int, seed: int = 0) -> Scene:
    points = unit(np.random.default_rng(seed).normal(size=(count, 3)))
    roots = np.array([[0, 0, -1]], np.float32)
    return Scene(points.astype(np.float32), roots, (4 * np.pi / count) ** 0.5)
