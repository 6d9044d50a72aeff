"""A mesh's triangles, indexed once for scattering and for every query."""

import math
from typing import NamedTuple

import numpy as np

from .. import _core
from ..util.arrays import Array, Floats, Ints, Mask, norms, rows, unit

# For hashing a vertex's coordinates.
_ODD_NUMBERS = (0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9)


class ClosestPoints(NamedTuple):
    """For each of some points, the nearest point of a surface."""

    places: Floats
    normals: Floats  # of the triangles, outward if the mesh has an inside
    triangles: Ints
    distances: Array  # infinite if beyond the limit, and then the other fields are invalid

    def away(self, points: Array) -> Array:
        """Unit vectors toward the points. Beyond an edge they fan out round it."""
        away, touching = unit(points - self.places), np.flatnonzero(self.distances == 0)
        away[touching] = rows(self.normals, touching)
        return away


def _single(points: Array) -> Floats:
    return points.astype(np.float32, copy=False)


def _repeated(vertices: Floats, triangles: Ints) -> Array:
    """The triangles that lie on earlier ones, if most of some piece's do. Where two solids only
    touch, the faces between them must cancel."""
    bits = np.ascontiguousarray(vertices + 0, np.float32).view(np.uint32).astype(np.uint64)
    keys = (bits * np.array(_ODD_NUMBERS, np.uint64)).sum(axis=1)
    keys = (keys ^ keys >> np.uint64(31)) * np.uint64(_ODD_NUMBERS[0])
    sums = keys[triangles].sum(axis=1)
    _, first, twins, uses = np.unique(sums, True, True, True)
    if (uses == 1).all():
        return np.empty(0, np.intp)
    welds = np.unique(keys, return_inverse=True)[1].astype(np.int32)[triangles]
    pieces = _core.label_groups(welds[:, [0, 1, 0, 2]].reshape(-1, 2), len(keys))[welds[:, 0]]
    is_two_sided = np.bincount(pieces, uses[twins] > 1) > 0.9 * np.bincount(pieces)
    return np.flatnonzero(is_two_sided[pieces] & (first[twins] != np.arange(len(sums))))


class Surface:
    def __init__(self, vertices: Floats, triangles: Ints) -> None:
        self.vertices, self.triangles = vertices, triangles
        self.handle, self.area, has_inside, is_one_skin = _core.surface_create(vertices, triangles)
        if not is_one_skin and len(repeats := _repeated(vertices, triangles)):
            # The two sides of a face would cancel, and enclose nothing. Each keeps its number.
            single = triangles.copy()
            single[repeats] = single[repeats, :1]
            self.handle, self.area, has_inside, is_one_skin = _core.surface_create(vertices, single)
        self.has_inside, self.is_one_skin = bool(has_inside), bool(is_one_skin)

    def __reduce__(self) -> tuple[type, tuple[Floats, Ints]]:
        return Surface, (self.vertices, self.triangles)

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

    def blocks_links(self, points: Array, links: Array) -> Mask:
        return self.blocks(rows(points, links[:, 0]), rows(points, links[:, 1]))

    def open_links(self, points: Floats, links: Array, room: float = 0) -> Ints:
        """Those that do not cross or touch it, and whose middle is `room` or more from it."""
        links = links.astype(np.int32, copy=False)
        return links.compress(_core.surface_opens(self.handle, _single(points), links, room), 0)

    def cover(self, count: int) -> tuple[Floats, Floats]:
        """Points spread evenly by area, and their normals."""
        return _core.surface_cover(self.handle, count)
