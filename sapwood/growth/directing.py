"""Where a plant may grow: on a surface, round obstacles, up to a cutter, clear of neighbours."""

import math
import weakref
from dataclasses import replace

import numpy as np

from .. import _core
from ..geometry import Points
from ..geometry.barriers import LIFT, Barrier, Roadmap, is_clear
from ..geometry.surfaces import Surface
from ..skeleton import Record, Skeleton, smoothing
from ..skeleton.clearance import crossing, uncrossed
from ..skeleton.rebuilding import cut_back, with_attributes
from ..util.arrays import Array, Ints, Mask, nearby_in_a_row, norms, rows, unit
from ..util.work import Work
from . import roadmaps, routing
from .routing import Rule

# The last roadmap over each surface, since most tweaks leave it as it is.
_roadmaps: weakref.WeakKeyDictionary[Surface, tuple[object, Roadmap]] = weakref.WeakKeyDictionary()


def _roadmap(
    surface: Surface, step: float, offset: float, both_sides: bool, gap: float
) -> Work[Roadmap]:
    # Rounded down in steps, so that dragging the offset keeps the same roadmap and branches.
    height = offset if offset > 2 * step else math.ldexp(step, math.frexp(offset / step)[1] - 1)
    key = (step, height, both_sides, gap)
    known = _roadmaps.get(surface)
    if known is None or known[0] != key:
        known = _roadmaps[surface] = key, (yield from roadmaps.over(surface, *key))
    return known[1]


def _waypoints_of(points: Array, surface: Surface, roadmap: Roadmap) -> Ints:
    """Each point's waypoint: on its own side of a wall, or on either side of a sheet."""
    order = nearby_in_a_row(points, 8 * roadmap.step)
    closest = surface.closest_points(rows(points, order))
    away, offset = closest.normals, roadmap.height
    if not surface.is_one_skin:
        is_back = (order % 2 == 1) | surface.holds(closest.places + away * offset)
        is_back &= ~surface.holds(closest.places - away * offset)
        away = np.where(is_back[:, None], -away, away)
    found = np.empty(len(points), np.int32)
    found[order] = roadmap.nearest(closest.places + away * (offset + LIFT * roadmap.step))
    return found


def _with_roots_on(roots: Skeleton, host: Barrier) -> Skeleton:
    """Moves a root to the nearest waypoint if it is in or on the surface, or cannot link to it."""
    assert host.roadmap is not None
    lone = np.flatnonzero((roots.parents < 0) & roots.is_tip)
    has_link = np.isin(np.arange(len(lone)), routing.entrances(roots, host.roadmap, lone)[:, 0])
    moving = lone[~(has_link & is_clear(host, roots.positions[lone]))]
    if not len(moving):
        return roots
    positions = roots.positions.copy()
    positions[moving] = host.roadmap.points[host.roadmap.nearest(positions[moving])]
    return replace(roots, positions=positions)


def _raised(skeleton: Skeleton, first_new: int, rise: float) -> Skeleton:
    """Lifts the nodes that were laid on waypoints the rest of the way to the offset."""
    wanted = skeleton.positions.copy()
    wanted[first_new:] += unit(skeleton.normals[first_new:]) * rise
    return replace(skeleton, positions=uncrossed(skeleton, wanted))


def without(skeleton: Skeleton, is_cut: Mask) -> Skeleton:
    """Cuts these nodes and their descendants. Their attractors are then unreached."""
    kept = (skeleton.sum_from_root(is_cut & (skeleton.parents >= 0)) == 0) | (skeleton.parents < 0)
    reached_by = np.where(kept[skeleton.reached_by], skeleton.reached_by, -1).astype(np.int32)
    return cut_back(replace(skeleton, reached_by=reached_by), kept)


def _crosses_a_barrier(skeleton: Skeleton) -> Mask:
    nodes = crossing(skeleton, skeleton.positions, np.arange(len(skeleton)))
    return np.bincount(nodes, minlength=len(skeleton)) > 0


def crossers(skeleton: Skeleton, surface: Surface) -> Mask:
    """The nodes whose segments pass through it."""
    return _crosses_a_barrier(replace(skeleton, barriers=(Barrier(surface, 0),)))


def without_joins_through(skeleton: Skeleton, surface: Surface) -> Skeleton:
    is_open = ~surface.blocks_links(skeleton.positions, skeleton.joins)
    return replace(skeleton, joins=skeleton.joins[is_open])


def _clipped(skeleton: Skeleton, barrier: Barrier, is_cut: Mask) -> Skeleton:
    """Cuts the skeleton back to its own side of the barrier, and adds that to its barriers."""
    left = without(skeleton, is_cut | crossers(skeleton, barrier.surface))
    left = replace(without_joins_through(left, barrier.surface), barriers=(*left.barriers, barrier))
    return with_attributes(left, bare=left.is_bare & ~left.is_tip)


def cling(
    roots: Skeleton,
    attractors: Points,
    surface: Surface,
    rule: Rule,
    *,
    step: float,
    offset: float,
    both_sides: bool,
    gap: float,
) -> Work[Skeleton]:
    """Grows over the surface, `offset` above it, toward the attractors' nearest points on it."""
    roadmap = yield from _roadmap(surface, step, offset, both_sides, gap)
    host = Barrier(surface, offset, roadmap)
    stock = _with_roots_on(_clipped(roots, host, np.zeros(len(roots), bool)), host)
    if attractors not in roadmap.targets:
        roadmap.targets[attractors] = _waypoints_of(attractors.positions, surface, roadmap)
    yield 0.7
    cloud, known = attractors.positions, len(stock.attractors)
    stock = replace(
        stock,
        attractors=np.concatenate([stock.attractors, cloud]),
        reached_by=np.append(stock.reached_by, np.full(len(cloud), -1, np.int32)),
    )
    grown = routing.extend(
        stock, roadmap, known + np.arange(len(cloud)), roadmap.targets[attractors], rule
    )
    grown = _raised(grown, len(stock), offset - roadmap.height)
    reached_by = grown.reached_by[known:]
    record = Record(
        cloud, stock.positions, step, rule.kill_distance, rule.reach, roadmaps.MAX_WAYPOINTS, 0,
        "all_reached" if (reached_by >= 0).all() else "out_of_reach",
        int(grown.birth.max()), grown.birth, reached_by,
    )  # fmt: skip
    return replace(grown, record=record, stop=record.stop)


def avoid(
    skeleton: Skeleton, obstacles: Surface, clearance: float, rule: Rule, step: float
) -> Work[Skeleton]:
    """Cuts what runs into the obstacles, and regrows round them to the lost attractors."""
    barrier = Barrier(obstacles, clearance)
    # A root may stand right against an obstacle, or on one.
    needed = np.minimum(skeleton.root_distances / 4, clearance)
    is_cut = obstacles.closest_points(skeleton.positions, clearance).distances < needed
    is_cut |= obstacles.holds(skeleton.positions)
    roots = skeleton.positions[skeleton.parents < 0]
    if is_cut[skeleton.parents == 0].all() and obstacles.holds(roots).all():
        raise ValueError("The root is inside an obstacle")
    stock = _clipped(skeleton, barrier, is_cut)
    if len(stock) == len(skeleton):
        return stock
    # A branch that now leads nowhere would end in a stump that points at the obstacle.
    is_end = np.isin(stock.ids, skeleton.ids[skeleton.is_tip])
    stock = without(stock, stock.sum_beyond(is_end | stock.is_bare | stock.is_pinned) == 0)
    stock = with_attributes(stock, bare=stock.is_bare & ~stock.is_tip)
    goals = np.flatnonzero((stock.reached_by < 0) & (skeleton.reached_by >= 0))
    yield 0.1
    host = next((each for each in skeleton.barriers if each.roadmap), None)
    places = stock.attractors[goals]
    if host and host.roadmap:
        roadmap = host.roadmap
        targets = _waypoints_of(places, host.surface, roadmap)
    else:
        is_free = is_clear(barrier, places)
        goals, targets = goals[is_free], np.arange(is_free.sum(), dtype=np.int32)
        roadmap = roadmaps.around(barrier, places[is_free], stock.positions, step)
    for each in stock.barriers:
        roadmap = roadmap if each is (host or barrier) else roadmap.clear_of(each)
    yield 0.7
    grown = routing.extend(stock, roadmap, goals, targets, rule)
    return smoothing.relax(grown, 2, only=~np.isin(grown.ids, stock.ids))


def cleared(skeleton: Skeleton) -> Skeleton:
    """Cuts new wood off at the barriers stored on the skeleton."""
    return without(skeleton, _crosses_a_barrier(skeleton)) if skeleton.barriers else skeleton


def cut(skeleton: Skeleton, cutter: Surface) -> Skeleton:
    """Removes what passes through the cutter or lies in it, with its descendants."""
    left = without(skeleton, crossers(skeleton, cutter) | cutter.holds(skeleton.positions))
    return without_joins_through(left, cutter)


def _to_other_plants(points: Array, plants: Array, queries: Array, own: Array) -> Array:
    """From each query to the nearest point of a plant that is not its own.

    Two numbers differ in some bit, so one search for each bit and value covers every pair.
    """
    distances = np.full(len(queries), np.inf)
    for bit in range(int(plants.max()).bit_length()):
        for value in (0, 1):
            others, asking = points[plants >> bit & 1 != value], own >> bit & 1 == value
            if len(others):
                found = others[_core.nearest_points(others, queries[asking])]
                distances[asking] = np.minimum(distances[asking], norms(found - queries[asking]))
    return distances


def without_border_attractors(roots: Skeleton, cloud: Array, gap: float) -> Array:
    """Without the attractors that lie about equally near to two plants."""
    nearest = _core.nearest_points(roots.positions, cloud)
    to_other = _to_other_plants(roots.positions, roots.plant_ids, cloud, roots.plant_ids[nearest])
    is_own = to_other - norms(cloud - roots.positions[nearest]) > gap / 2
    return cloud[is_own] if is_own.any() else cloud


def kept_apart(skeleton: Skeleton, gap: float, first_new: int) -> Skeleton:
    """Cuts the new wood that comes within `gap` of another plant."""
    positions, plants = skeleton.positions, skeleton.plant_ids
    is_cut = _to_other_plants(positions, plants, positions, plants) < gap
    return without(skeleton, is_cut & (np.arange(len(skeleton)) >= first_new))
