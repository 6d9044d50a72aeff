"""Keeps moved nodes clear of the barriers stored on a skeleton."""

import numpy as np

from ..geometry import planes
from ..geometry.barriers import Barrier, blocked
from ..geometry.surfaces import ClosestPoints
from ..util.arrays import Array, Floats, Mask, any_by_row, dots, norms, rows
from .skeleton import Skeleton


def off_their_roots(starts: Array, ends: Array, is_root: Mask) -> Array:
    """Moves, in place, the starts that are roots a little way on: a root may stand on a barrier."""
    own = np.flatnonzero(is_root)
    starts[own] = starts[own] + (ends[own] - starts[own]) * np.array([0.01])
    return starts


def crossing(skeleton: Skeleton, positions: Array, nodes: Array) -> Array:
    """Those of the nodes whose segment crosses a barrier."""
    nodes = nodes[skeleton.parents[nodes] >= 0]
    parents = skeleton.parents[nodes]
    starts, ends = rows(positions, parents), rows(positions, nodes)
    starts = off_their_roots(starts, ends, skeleton.parents[parents] < 0)
    return nodes[blocked(skeleton.barriers, starts, ends)]


def _limited(old: Floats, wanted: Array, room: Array) -> Array:
    shifts = wanted - old
    return old + shifts * np.minimum(room / np.maximum(norms(shifts), 1e-30), 1)[:, None]


def _kept_on(barrier: Barrier, skeleton: Skeleton, wanted: Array) -> Array:
    assert barrier.roadmap is not None
    step, old = barrier.roadmap.step, skeleton.positions
    wanted = _limited(old, wanted, np.full(len(old), step))
    normals = skeleton.normals
    nodes = np.flatnonzero(any_by_row(normals != 0) & any_by_row(wanted != old))
    moved = rows(wanted, nodes)
    closest = barrier.surface.closest_points(moved, 2 * (step + barrier.clearance))
    away = closest.away(moved)
    # Cutting a corner may have taken a node under the surface; it goes back to its own side.
    is_under = dots(away, rows(normals, nodes)) < 0
    away[is_under] *= -1
    is_near = np.isfinite(closest.distances)
    wanted[nodes[is_near]] = (closest.places + away * barrier.clearance).compress(is_near, 0)
    return wanted


def _kept_off(barrier: Barrier, skeleton: Skeleton, wanted: Array) -> Array:
    """Near an obstacle a node moves less, so what went round it is not dragged back through."""
    old, lengths = skeleton.positions, skeleton.segment_lengths
    limit = barrier.clearance + float(norms(wanted - old).max())
    before = barrier.surface.closest_points(old, limit).distances
    wanted = _limited(
        old, wanted, np.maximum(before - barrier.clearance, np.minimum(lengths, 0.9 * before))
    )
    closest = barrier.surface.closest_points(wanted, barrier.clearance)
    gaps = np.minimum(before + lengths, barrier.clearance) * (skeleton.parents >= 0)
    near = np.flatnonzero(closest.distances < gaps)
    closest = ClosestPoints(*(rows(each, near) for each in closest))
    wanted[near] = closest.places + closest.away(rows(wanted, near)) * gaps[near, None]
    return wanted


def kept_clear(skeleton: Skeleton, wanted: Array) -> Floats:
    """Positions near those wanted at which no segment crosses. The old ones must be clear."""
    normal = planes.normal_of(np.concatenate([skeleton.positions, wanted]))
    for barrier in skeleton.barriers:
        wanted = (_kept_on if barrier.roadmap else _kept_off)(barrier, skeleton, wanted)
    if normal is not None and not any(each.roadmap for each in skeleton.barriers):
        wanted = planes.projected(wanted, skeleton.positions[0], normal)  # flat growth stays flat
    return uncrossed(skeleton, wanted)


def uncrossed(skeleton: Skeleton, wanted: Array) -> Floats:
    """Each node is where it is wanted; or where it was, if a segment would cross."""
    old = skeleton.positions
    positions = np.where(skeleton.is_pinned[:, None], old, wanted).astype(np.float32)
    has_moved = has_changed = any_by_row(positions != old)
    while has_changed.any():
        suspects = np.flatnonzero(has_changed | has_changed[skeleton.parents_or_self])
        nodes = crossing(skeleton, positions, suspects)
        has_changed = np.zeros(len(old), bool)
        has_changed[nodes] = has_changed[skeleton.parents[nodes]] = True
        has_changed &= has_moved
        positions[has_changed], has_moved = old[has_changed], has_moved & ~has_changed
    return positions
