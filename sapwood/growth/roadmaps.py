"""Builds roadmaps: over a surface, or through the space round obstacles."""

from dataclasses import replace

import numpy as np

from .. import _core
from ..geometry import networks, planes
from ..geometry.barriers import Barrier, Roadmap, is_clear
from ..geometry.surfaces import Surface
from ..util.arrays import Array, Floats, bounds, rows, unit
from ..util.randomness import uniform
from ..util.work import Work

MAX_WAYPOINTS = 3_000_000
_SURFACE_NEIGHBOURS, _SPACE_NEIGHBOURS = 8, 14
_AMBIENT, _BRIDGING_ROUNDS = 3000, 4


def _random_offsets(count: int, seed: int) -> Array:
    """In the cube from -1 to 1."""
    return 2 * uniform(3 * count, seed).reshape(-1, 3) - 1


def _rims(surface: Surface, places: Floats, step: float) -> tuple[Array, Array]:
    """Points on sharp edges, and directions fanning round them. Links are straight, so without
    these none could pass an edge. They are the closest points to probes that lie beyond an edge."""
    probes = places + unit(_random_offsets(len(places), 1)) * step
    closest = surface.closest_points(probes, 1.1 * step)
    away = closest.away(probes)
    is_rim = np.abs(np.einsum("ij,ij->i", away, closest.normals)) < 0.93
    return closest.places[is_rim], away[is_rim]


def over(
    surface: Surface, step: float, offset: float, both_sides: bool, gap: float
) -> Work[Roadmap]:
    """A roadmap on the outside of a solid; or on a sheet's upper side, or both its sides."""
    count = max(round(surface.area / step**2), 16)
    if count > MAX_WAYPOINTS:
        least = (surface.area / MAX_WAYPOINTS) ** 0.5
        raise ValueError(f"Step is too short for a surface of this size: the least is {least:.3g}")
    places, normals = surface.cover(count)
    rim_places, rim_normals = _rims(surface, places[:: 1 + (count > 20_000)], step)
    if len(rim_places):  # once more, only where there are edges, so that they are well covered
        more_places, more_normals = _rims(surface, np.repeat(rim_places, 3, axis=0), step)
        rim_places = np.concatenate([rim_places, more_places])
        rim_normals = np.concatenate([rim_normals, more_normals])
    yield 0.2
    is_outside = ~surface.holds(rim_places + rim_normals * offset)
    sides = [(places, normals), (rim_places[is_outside], rim_normals[is_outside])]
    if not surface.is_one_skin:
        sides[:1] = [
            _open_side(surface, places, way * normals, offset, both_sides) for way in (1, -1)
        ]
    places, normals = (np.concatenate(each).astype(np.float32) for each in zip(*sides, strict=True))
    points = (places + normals * offset).astype(np.float32)
    roadmap = Roadmap(points, np.empty((0, 2), np.int32), step, normals)
    yield 0.3
    links = networks.neighbour_links(roadmap.lifted, _SURFACE_NEIGHBOURS)
    yield 0.5
    roadmap = Roadmap(points, surface.open_links(points, links), step, normals, offset)
    return _bridged(_across_gaps(roadmap, surface, gap) if gap else roadmap, surface)


def _across_gaps(roadmap: Roadmap, surface: Surface, gap: float) -> Roadmap:
    """Adds links through the open air, to where a shoot that leaves the surface would land."""
    points = roadmap.points
    probes = points + unit(roadmap.normals + _random_offsets(len(points), 5)) * gap
    starts = np.arange(len(points), dtype=np.int32)
    # Few probes land anywhere, and only those need the slower search for a waypoint.
    starts = starts[np.isfinite(surface.closest_points(probes, gap / 2).distances)]
    pairs = np.column_stack([starts, roadmap.nearest(probes[starts])])
    lengths = networks.link_lengths(points, pairs)
    first, second = (rows(points, ends) for ends in pairs.T)
    airiness = surface.closest_points((first + second) / 2, gap).distances
    is_span = (lengths <= gap + 2 * roadmap.step) & (airiness > roadmap.height + 0.2 * lengths)
    pairs = pairs[is_span & ~surface.blocks(first, second)]
    return replace(roadmap, links=np.concatenate([roadmap.links, pairs]))


def _bridged(roadmap: Roadmap, surface: Surface) -> Roadmap:
    """Links small components to the largest. They form where waypoints spread at a tight bend."""
    points, lifted, links = roadmap.points, roadmap.lifted, roadmap.links
    for _ in range(_BRIDGING_ROUNDS):
        groups = _core.label_groups(links, len(points))
        sizes = np.bincount(groups)
        is_main = groups == sizes.argmax()
        if is_main.all():
            break
        # A waypoint with no link at all is inside the mesh.
        rest = np.flatnonzero(~is_main & (sizes[groups] > 1))
        main = np.flatnonzero(is_main)
        pairs = np.column_stack([rest, main[_core.nearest_points(lifted[main], lifted[rest])]])
        pairs = pairs[networks.link_lengths(lifted, pairs) < 2 * (roadmap.step + roadmap.height)]
        pairs = pairs[~surface.blocks_links(points, pairs)]
        if not len(pairs):
            break
        links = np.concatenate([links, pairs.astype(np.int32)])
    return replace(roadmap, links=links)


def _open_side(
    surface: Surface, places: Floats, normals: Array, offset: float, both_sides: bool
) -> tuple[Array, Array]:
    is_open = ~surface.holds(places + normals * offset)
    if not both_sides:
        is_open &= (normals @ (0.001, -0.01, 1) > 0) | surface.holds(places - normals * offset)
    return places[is_open], normals[is_open]


def around(barrier: Barrier, goals: Floats, wood: Floats, step: float) -> Roadmap:
    """A roadmap that is dense among the goals (its first waypoints), and sparse round them."""
    low, high = bounds(np.concatenate([goals, wood]))
    middle, half = (low + high) / 2, (high - low) / 2 + 3 * (step + barrier.clearance)
    near, far = _random_offsets(_AMBIENT, 2) * half, _random_offsets(_AMBIENT, 3) * 1.6 * half.max()
    ambient = middle + np.concatenate([near, far])
    # Nothing grows into the ground to get under an obstacle, unless the plant is down there.
    ambient = ambient[ambient[:, 2] >= low[2]]
    closest = barrier.surface.closest_points(ambient)
    skin = closest.places + closest.away(ambient) * (1.3 * barrier.clearance + step / 2)
    among = np.repeat(goals, 3, axis=0) + _random_offsets(3 * len(goals), 4) * 3 * step
    others = np.concatenate([among, ambient, skin[skin[:, 2] >= low[2]]])
    if (normal := planes.normal_of(np.concatenate([goals, wood]))) is not None:
        others = planes.projected(others, wood[0], normal)
    points = np.concatenate([goals, others[is_clear(barrier, others)]]).astype(np.float32)
    links = networks.neighbour_links(points, _SPACE_NEIGHBOURS)
    return Roadmap(points, links, step, np.zeros_like(points)).clear_of(barrier)
