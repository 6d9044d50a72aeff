"""Point clouds that the tests and the benchmarks share."""

from typing import Any, NamedTuple

import numpy as np

import sapwood
from sapwood.util.arrays import Floats, unit


class Scene(NamedTuple):
    attractors: Floats
    roots: Floats
    spacing: float

    def grow(self, reach_in_steps: float, threads: int = 1, **rule: Any) -> sapwood.Skeleton:
        step = self.spacing / 2
        rule |= {"step": step, "influence_distance": reach_in_steps * step, "threads": threads}
        return sapwood.grow(self.attractors, self.roots, **rule)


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


def two_balls(count: int, distance: float) -> Scene:
    near, far = ball(count // 2), ball(count // 2, 1).attractors
    far[:, 0] += distance
    return near._replace(attractors=np.concatenate([near.attractors, far]))


def with_outlier(count: int, distance: float) -> Scene:
    scene = ball(count)
    scene.attractors[0, 0] += distance
    return scene


def copies(count: int) -> Scene:
    """Of the ball's middle."""
    scene = ball(count)
    scene.attractors[:] = (0, 0, 1.2)
    return scene
