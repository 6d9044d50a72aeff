"""The routes by which limbs reach all of a crown, round its holes and any obstacles."""

import itertools
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .. import _core
from ..geometry import networks
from ..geometry.barriers import blocked, is_clear
from ..skeleton import Skeleton
from ..util.arrays import Doubles, Floats, Ints, Mask, bounds, diagonal, norms, rows
from ..util.randomness import stream, uniform
from . import crown_space

# This many attractors are enough to lead limbs to every part of a crown.
_MOST_GOALS = 2000
_CELLS_ACROSS, _NEIGHBOURS = 36, 14
# What a metre of limb costs outside the crown and in a hole of it, if one inside costs 1.
_OPEN_AIR_COST, _HOLE_COST = 3.5, 16.0
# The weight of the way back to the root. Lower makes limbs share more of their way.
_PATH_WEIGHT, _STEMS_PATH_WEIGHT = 0.62, 0.9
# Limbs rise by at least this slope from the trunk's top to the crown.
_LEAST_RISE = 0.5
_DIRECTIONS = [each for each in itertools.product((-1, 0, 1), repeat=3) if each > (0, 0, 0)]


class Routes(NamedTuple):
    """A tree of waypoints, parents first."""

    points: Floats
    parents: Ints
    distances: Doubles  # from the root
    is_goal: Mask
    # The share of its longest route that a crown has grown when it gets to each.
    arrivals: Doubles
    fork_height: float  # the Z at which the trunk ends


def _pieces(is_inside: Mask) -> Ints:
    """By cell, a number from 1 that all of a connected piece shares; 0 outside."""
    cells = np.arange(is_inside.size, dtype=np.int32).reshape(is_inside.shape)
    pairs = [
        np.column_stack([cells[is_linked], np.roll(cells, 1, axis)[is_linked]])
        for axis in range(3)
        for is_linked in [is_inside & np.roll(is_inside, 1, axis)]
    ]
    labels = _core.label_groups(np.concatenate(pairs), cells.size).reshape(cells.shape)
    return (labels + 1) * is_inside


def _last_seen(pieces: Ints, way: tuple[int, ...]) -> Ints:
    """By cell, the first piece that is met by looking this way. It doubles its range each time."""
    seen, span = pieces.copy(), 1
    while span < max(pieces.shape):
        near, far = (
            tuple(
                slice(max(sign * step * span, 0), min(sign * step * span, 0) or None)
                for step in way
            )
            for sign in (-1, 1)
        )
        seen[near] = np.where(seen[near] > 0, seen[near], seen[far])
        span *= 2
    return seen


def _costs(room: Floats) -> Floats:
    """By cell. A hole lies between two parts of one piece, and a closed shell has none."""
    pieces = _pieces(room > 0.25)
    between = np.zeros(room.shape, np.int32)
    for way in _DIRECTIONS:
        ahead = _last_seen(pieces, way)
        between += (ahead > 0) & (ahead == _last_seen(pieces, tuple(-each for each in way)))
    outside = np.where(between > 0, _HOLE_COST, _OPEN_AIR_COST)
    is_enclosed = between == len(_DIRECTIONS)
    costs = np.where(is_enclosed, 1, outside).astype(np.float32)
    # The rim is dear too, so that limbs keep to the middle.
    return np.maximum(costs, crown_space.blurred(costs))


def _fork_height(cloud: Floats, stock: Skeleton) -> float:
    """Under the crown, and lower if its base is far to the side. Under an obstacle, a trunk has to
    find its way from the root."""
    roots = stock.positions
    offsets = cloud - rows(roots, _core.nearest_points(roots, cloud))
    base = np.quantile(offsets[:, 2], 0.005)
    fork = np.quantile(offsets[:, 2] - _LEAST_RISE * norms(offsets[:, :2]), 0.005)
    rise = np.array([0, 0, max(fork, 0.35 * base, 0)], np.float32)
    is_blocked = blocked(stock.barriers, roots + 0.01 * rise, roots + 1.3 * rise).any()
    return float(roots[0, 2] + rise[2] * (not is_blocked))


def _starts(stock: Skeleton, fork_height: float) -> tuple[Floats, Doubles]:
    """Where routes can start, and how far that is from the root."""
    if (stock.parents >= 0).any():
        is_open = ~stock.is_bare | stock.is_tip
        return stock.positions[is_open], stock.root_distances[is_open]
    tops = stock.positions.copy()
    if fork_height > tops[0, 2]:
        tops[:, 2] = np.maximum(tops[:, 2], fork_height)
    return tops, (tops - stock.positions)[:, 2].astype(np.float64)


def _open_air(round_these: Floats, seed: int) -> Floats:
    """One point in each cell of a coarse lattice."""
    low, high = bounds(round_these)
    cell = 1.3 * diagonal(round_these) / _CELLS_ACROSS or 1.0
    counts = ((high - low) / cell).astype(np.intp) + 2
    corners = np.indices(tuple(counts)).reshape(3, -1).T
    shifts = uniform(corners.size, stream(seed, "open air")).reshape(-1, 3)
    return (low + (corners + 0.7 * shifts - (0.7, 0.7, 0)) * cell).astype(np.float32)


def _arrivals(parents: Ints, distances: Doubles, points: Floats) -> Doubles:
    """All parts of the crown are finished together, as those of a free tree are."""
    farthest = _core.max_beyond(parents, distances)
    near = _core.nearest_points(points, points, min(8, len(points)))
    for _ in range(2):
        farthest = farthest[near].max(axis=1)
    farthest = np.maximum(farthest[near].mean(axis=1), 0.45 * distances.max())
    return np.minimum(distances / np.maximum(farthest, 1e-30), 1)


def of(cloud: Floats, stock: Skeleton, has_stems: bool, seed: int) -> Routes:
    has_trunk = not (has_stems or (stock.parents >= 0).any())
    fork_height = _fork_height(cloud, stock) if has_trunk else float(stock.positions[0, 2])
    starts, start_distances = _starts(stock, fork_height)
    space = crown_space.of(cloud, (diagonal(cloud) or 1) / _CELLS_ACROSS)
    costs = _costs(space.room)
    goals = rows(cloud, _core.shuffle(len(cloud), stream(seed, "calls"))[:_MOST_GOALS])
    air = _open_air(np.concatenate([cloud, starts]), seed)
    air = air[space.nearest(space.room, air, 0) < 0.25]
    for each in stock.barriers:
        wide = replace(each, clearance=each.clearance + diagonal(cloud) / _CELLS_ACROSS)
        goals, air = goals[is_clear(each, goals)], air[is_clear(wide, air)]
    points = np.concatenate([starts, goals, air])
    links = networks.bridged(points, networks.neighbour_links(points, _NEIGHBOURS), 0)
    links = links[~blocked(stock.barriers, rows(points, links[:, 0]), rows(points, links[:, 1]))]
    spans, lengths = _core.measure_links(points, links)
    ends = rows(points, links[:, 0])
    prices = np.sum(
        [space.nearest(costs, ends + spans * at, _OPEN_AIR_COST) for at in (0.2, 0.5, 0.8)], axis=0
    )
    # Limbs seldom grow downward.
    both_ways = (
        prices[:, None] / 3 * (lengths[:, None] + 0.6 * np.maximum(spans[:, 2:] * (-1, 1), 0))
    )
    start_costs = np.full(len(points), np.inf)
    weight = _STEMS_PATH_WEIGHT if has_stems else _PATH_WEIGHT
    start_costs[: len(starts)] = weight * start_distances
    targets = len(starts) + np.arange(len(goals), dtype=np.int32)
    before, order, _ = _core.route(
        links, lengths, both_ways.astype(np.float32), start_costs, targets, weight, 0, np.inf
    )
    order = np.concatenate([np.arange(len(starts)), order[order >= 0]])
    numbers = np.full(len(points) + 1, -1, np.int32)
    numbers[order] = np.arange(len(order))
    parents, points = numbers[before[order]], rows(points, order)
    parents[: len(starts)] = -1
    steps = _core.segment_lengths(parents, points)
    steps[: len(starts)] = start_distances
    distances = _core.sum_from_root(parents, steps)
    is_goal = (order >= len(starts)) & (order < len(starts) + len(goals))
    return Routes(
        points, parents, distances, is_goal, _arrivals(parents, distances, points), fork_height
    )
