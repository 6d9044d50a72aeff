"""Finds the posts and beams of a surface, and the way round them.

On a post, the cheapest path is a helix once links that run round it are made cheaper: with a
discount of k, its angle to the post has the sine k.
"""

from typing import NamedTuple

import numpy as np

from .. import _core
from ..geometry.surfaces import Surface
from ..util.arrays import Array, Floats, eased, norms, rows, unit

_NEIGHBOURS, _MOST_SAMPLES = 20, 200_000
# An axis has two directions, and the one that is nearer to this counts.
_FORWARD = np.array([0.31, 0.53, 1])


class Posts(NamedTuple):
    surface: Surface
    places: Floats
    axes: Array  # of unit length on a post, and zero on a wall

    @classmethod
    def of(cls, surface: Surface, width: float) -> "Posts":
        """Up to this wide. Round a post, the normals cancel, and all cross its axis."""
        count = int(np.clip(surface.area * (3.5 / width) ** 2, 200, _MOST_SAMPLES))
        places, normals = surface.cover(count)
        near = normals[_core.nearest_points(places, places, min(_NEIGHBOURS, len(places)))]
        crossings = np.cross(normals[:, None], near)
        signs = np.sign(np.einsum("ijk,k->ij", crossings, _FORWARD))
        axes = np.einsum("ijk,ij->ik", crossings, signs) / near.shape[1]
        is_thin = eased(1 - norms(near.mean(axis=1)), 0.35, 0.55) * eased(norms(axes), 0.1, 0.25)
        return cls(surface, places, unit(axes) * is_thin[:, None])

    def winding_directions(self, points: Floats) -> Array:
        """At points just off the surface: anticlockwise, seen from above an upright post."""
        axes = rows(self.axes, _core.nearest_points(self.places, points))
        near = np.flatnonzero(axes.any(axis=1))
        away = self.surface.closest_points(points[near]).away(points[near])
        axes[near] = np.cross(axes[near], away)
        return axes.astype(np.float32)
