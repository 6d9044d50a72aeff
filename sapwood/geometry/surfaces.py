"""A mesh's triangles, indexed once for scattering and for every query."""

import math
from typing import NamedTuple

import numpy as np

from .. import _core
from ..util.arrays import Array, Floats, Ints, Mask, norms, unit


class ClosestPoints(NamedTuple):
    """For each of some points, the nearest point of a surface."""

    places: Floats
    normals: Floats  # of the triangles, outward if the mesh has an inside
    triangles: Ints
    distances: Array  # infinite if beyond the limit, and then the other fields are invalid

    def away(self, points: Array) -> Array:
        """Unit vectors toward the points. Beyond an edge they fan out round it."""
        return np.where(self.distances[:, None] > 0, unit(points - self.places), self.normals)


def _single(points: Array) -> Floats:
    return points.astype(np.float32, copy=False)


class Surface:
    def __init__(self, vertices: Floats, triangles: Ints) -> None:
        self.vertices, self.triangles = vertices, triangles
        self.handle, self.area, has_inside, is_one_skin = _core.surface_create(vertices, triangles)
        self.has_inside, self.is_one_skin = bool(has_inside), bool(is_one_skin)

    def closest_points(self, points: Array, limit: float = math.inf) -> ClosestPoints:
        """A limit makes it faster."""
        places, normals, triangles = _core.surface_closest_points(
            self.handle, _single(points), limit
        )
        distances = np.where(triangles < 0, np.inf, norms(_single(points) - places))
        return ClosestPoints(places, normals, triangles, distances)

    def holds(self, points: Array) -> Mask:
        return _core.surface_holds(self.handle, _single(points))

    def blocks(self, starts: Array, ends: Array) -> Mask:
        """Whether each segment crosses or touches it."""
        return _core.surface_blocks(self.handle, _single(starts), _single(ends))

    def cover(self, count: int) -> tuple[Floats, Floats]:
        """Points spread evenly by area, and their normals."""
        return _core.surface_cover(self.handle, count)
