"""Surfaces that a plant must not cross, and the networks of waypoints that lead past them."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from .. import _core
from ..util.arrays import Array, Floats, Ints, Mask, nearby_in_a_row, rows
from .surfaces import Surface

# Waypoints are lifted this many steps for neighbour searches, to separate a thin wall's sides.
LIFT = 0.6
_FITS_IN_CACHE = 50_000


@dataclass(frozen=True, eq=False)
class Roadmap:
    points: Floats
    links: Ints
    step: float
    # Away from the surface; zero in open space.
    normals: Floats
    # How far above the surface the waypoints lie.
    height: float = 0.0
    # For a cloud of attractors, the waypoint of each.
    targets: weakref.WeakKeyDictionary[object, Ints] = field(
        default_factory=weakref.WeakKeyDictionary, init=False
    )

    @cached_property
    def lifted(self) -> Floats:
        return (self.points + self.normals * (LIFT * self.step)).astype(np.float32)

    @cached_property
    def _linked(self) -> tuple[Ints, Floats]:
        linked = np.flatnonzero(np.bincount(self.links.ravel())).astype(np.int32)
        return linked, rows(self.lifted, linked)

    @cached_property
    def search_order(self) -> Array:
        """Its waypoints with neighbours together, which makes a large search twice as fast."""
        if len(self.points) <= _FITS_IN_CACHE:
            return np.arange(len(self.points))
        return nearby_in_a_row(self.points, 3 * self.step)

    def nearest(self, points: Array, count: int = 0) -> Ints:
        """The nearest waypoint that has links, for each point; or a row of `count`."""
        linked, lifted = self._linked
        if not len(linked):
            raise ValueError("There is no room to grow: lower the offset or the clearance")
        found = _core.nearest_points(lifted, points.astype(np.float32), min(count, len(linked)))
        return linked[found]

    def clear_of(self, barrier: "Barrier") -> "Roadmap":
        """Without the links that cross the barrier, or come too near it."""
        is_free = is_clear(barrier, self.points).take(self.links)
        links = self.links.compress(is_free[:, 0] & is_free[:, 1], 0)
        room = 0.7 * barrier.clearance
        return replace(self, links=barrier.surface.open_links(self.points, links, room))


def is_clear(barrier: "Barrier", points: Array) -> Mask:
    is_near = np.isfinite(barrier.surface.closest_points(points, barrier.clearance).distances)
    return ~is_near & ~barrier.surface.holds(points)


@dataclass(frozen=True, eq=False)
class Barrier:
    surface: Surface
    clearance: float
    # Only for a surface that is grown on: the plant then stays exactly at the clearance.
    roadmap: Roadmap | None = None


def blocked(barriers: Sequence[Barrier], starts: Array, ends: Array) -> Mask:
    found = np.zeros(len(starts), bool)
    for barrier in barriers:
        found |= barrier.surface.blocks(starts, ends)
    return found
