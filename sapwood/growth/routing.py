"""Grows a skeleton along a roadmap. docs/growth.md states the rule."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from .. import _core
from ..geometry.barriers import Roadmap, blocked
from ..skeleton import Skeleton, smoothing
from ..skeleton.clearance import off_their_roots
from ..skeleton.rebuilding import append_nodes, with_attributes
from ..util.arrays import Array, Floats, Ints, Vector, dots, rows
from ..util.randomness import stream

_ENTRANCES = 6


@dataclass(frozen=True)
class Rule:
    kill_distance: float
    fork_angle: float = 60.0
    tropism: Vector = (0, 0, 0)
    noise: float = 0.0
    reach: float = math.inf
    seed: int = 0
    # Gives the tropism at points, in place of `tropism`.
    tropisms: Callable[[Floats], Array] | None = None

    @property
    def path_weight(self) -> float:
        return math.sin(math.radians(90 - self.fork_angle))

    def costs(self, spans: Array, lengths: Array, middles: Array | None = None) -> Floats:
        """Each link's forward and backward cost: lower along the tropism, and with some noise."""
        if self.tropisms and middles is not None:
            along = dots(spans, self.tropisms(middles))
        else:
            x, y, z = np.array(self.tropism, np.float32)
            along = spans[:, 0] * x + spans[:, 1] * y + spans[:, 2] * z
        return _core.price_links(lengths, along / 2, self.noise, stream(self.seed, "links"))


def entrances(stock: Skeleton, roadmap: Roadmap, sites: Array) -> Ints:
    """Unblocked links, as pairs of an index into `sites` and a waypoint near that node."""
    lift = stock.normals[sites] * roadmap.step / 2
    near = roadmap.nearest(rows(stock.positions, sites) + lift, _ENTRANCES)
    pairs = np.column_stack([np.repeat(np.arange(len(sites)), near.shape[1]), near.ravel()])
    nodes, ends = sites[pairs[:, 0]], rows(roadmap.points, pairs[:, 1])
    starts = off_their_roots(rows(stock.positions, nodes), ends, stock.parents[nodes] < 0)
    return pairs.astype(np.int32).compress(~blocked(stock.barriers, starts, ends), 0)


def extend(stock: Skeleton, roadmap: Roadmap, goals: Array, targets: Ints, rule: Rule) -> Skeleton:
    """Grows `stock` toward its attractors at the indices `goals`, whose waypoints are `targets`."""
    sites, count = np.flatnonzero(~stock.is_bare), len(roadmap.points)
    waypoints, numbers = roadmap.search_order, np.arange(count + len(sites), dtype=np.int32)
    numbers[waypoints] = np.arange(count)
    points = np.concatenate([rows(roadmap.points, waypoints), rows(stock.positions, sites)])
    entering = entrances(stock, roadmap, sites) + np.array([count, 0], "i4")
    links = rows(numbers, np.concatenate([roadmap.links, entering]).ravel()).reshape(-1, 2)
    spans, lengths = _core.measure_links(points, links)
    middles = rows(points, links[:, 0]) + spans / 2 if rule.tropisms else None
    costs = rule.costs(spans, lengths, middles)
    start_costs = np.append(np.full(count, np.inf), rule.path_weight * stock.root_distances[sites])
    shuffled = _core.shuffle(len(targets), stream(rule.seed, "targets"))
    parents, order, reached = _core.route(
        links, lengths, costs, start_costs, numbers[targets[shuffled]],
        rule.path_weight, rule.kill_distance, rule.reach,
    )  # fmt: skip
    order = order[order >= 0]
    nodes = np.full(len(points) + 1, -1, np.int32)
    nodes[count:-1], nodes[order] = sites, len(stock) + np.arange(len(order))
    reached_by = stock.reached_by.copy()
    reached_by[goals[shuffled]] = nodes[reached]
    grown = _with_shoots(
        stock, rows(points, order), nodes[parents[order]], rows(roadmap.normals, waypoints[order])
    )
    pieces = np.ones(len(grown), np.intp)
    pieces[len(stock) :] = np.clip(grown.segment_lengths[len(stock) :] / roadmap.step, 1, 1000)
    return smoothing.split(replace(grown, reached_by=reached_by), pieces)


def _with_shoots(stock: Skeleton, positions: Floats, parents: Ints, normals: Floats) -> Skeleton:
    old = len(stock)
    all_parents = np.append(np.full(old, -1), parents).astype(np.int32)
    own = np.append(np.arange(old, dtype=np.float64), np.zeros(len(parents)))
    origins = _core.sum_from_root(all_parents, own).astype(np.intp)
    grown = append_nodes(stock, positions, parents, origins[old:])
    is_new = np.arange(len(grown)) >= old
    birth = grown.birth + _core.sum_from_root(all_parents, is_new.astype(np.float64))
    times = stock.times[origins] + _core.sum_from_root(all_parents, grown.segment_lengths * is_new)
    grown = with_attributes(replace(grown, birth=birth.astype(np.int32)), time=times.astype("f"))
    if not normals.any():
        return grown
    return with_attributes(grown, normal=np.concatenate([stock.normals, normals]))
