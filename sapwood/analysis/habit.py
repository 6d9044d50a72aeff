"""Measures of a tree's habit that do not depend on its size. docs/years.md has their real ranges.

A limb runs from a fork to a tip, always into the child that carries the most wood. Lengths are
shares of the crown's size, which is three times the wood's RMS distance from its centre.
"""

from typing import NamedTuple

import numpy as np

from .. import _core
from ..skeleton import Skeleton
from ..util.arrays import Array, norms, unit

__all__ = ["habit_of"]

_SHORTEST, _SHORTEST_FORKED, _SHORTEST_MAIN = 0.04, 0.08, 0.25


class Habit(NamedTuple):
    curl: float  # 1 if a limb's bends continue as an arc, -1 if they zigzag
    wander: float  # degrees between strides of a tenth, along the main limbs
    kink: float  # how much sharper their sharp bends are than their usual ones
    fork_radius: float  # at their inner forks, the thinner child's over the thicker's
    fork_load: float  # and the same for the wood that each carries
    spread: float  # the crown's width over the trunk's diameter
    outer_tips: float  # the share of tips in the outer third of their hull


class _Limbs:
    def __init__(self, tree: Skeleton) -> None:
        self.tree, self.paths = tree, tree.root_distances
        lengths, middles = tree.segment_lengths, tree.positions - tree.segments / 2
        offsets = middles - np.average(middles, axis=0, weights=lengths)
        self.size = 3 * float(np.sqrt(np.average(norms(offsets) ** 2, weights=lengths)))
        self.loads = tree.sum_beyond(lengths)
        self.onward = _core.main_children(tree.parents, self.loads, self.loads)
        nodes, starts = _core.split_limbs(tree.parents, self.onward)
        spans = (self.paths[nodes[starts[1:] - 1]] - self.paths[nodes[starts[:-1]]]) / self.size
        self.all = [
            (nodes[starts[i] : starts[i + 1]], spans[i]) for i in np.flatnonzero(spans >= _SHORTEST)
        ]
        self.main = [limb for limb, span in self.all if span >= _SHORTEST_MAIN]

    def strides(self, limb: Array, share: float) -> Array:
        paths = self.paths[limb]
        stops = np.arange(paths[0], paths[-1], share * self.size)
        places = [np.interp(stops, paths, column) for column in self.tree.positions[limb].T]
        return unit(np.diff(places).T)

    def turns(self, share: float) -> Array:
        cosines = [_successive_cosines(self.strides(limb, share)) for limb in self.main]
        return np.degrees(np.arccos(np.concatenate(cosines)))

    def radius(self, limb: Array, start: float, end: float) -> float:
        stops = self.paths[limb[0]] + np.linspace(start, end, 7)
        return float(np.median(np.interp(stops, self.paths[limb[1:]], self.tree.radii[limb[1:]])))

    def forks(self) -> Array:
        """A row of two ratios for each."""
        hosts: dict[int, Array] = {}
        for limb in self.main:
            is_inner = self.paths[limb] < self.paths[limb[[0, -1]]].mean()
            hosts |= {limb[i]: limb[i:] for i in np.flatnonzero(is_inner)[1:]}
        found = []
        for side, span in self.all:
            if span >= _SHORTEST_FORKED and (host := hosts.get(side[0])) is not None:
                thin, thick = sorted(
                    self.radius(each, self.size / 100, self.size / 25) for each in (side, host)
                )
                found.append((thin / thick, self.loads[side[1]] / self.loads[host[1]]))
        return np.array(found)


def _successive_cosines(directions: Array) -> Array:
    return np.sum(directions[1:] * directions[:-1], axis=1).clip(-1, 1)


def _outer_share(tips: Array) -> float:
    heights, turns = np.linspace(-1, 1, 300), np.arange(300) * 2.399963
    rings = np.sqrt(1 - heights**2)
    reaches = (tips - tips.mean(axis=0)) @ np.array(
        [rings * np.cos(turns), rings * np.sin(turns), heights]
    )
    return float(np.mean((reaches > 2 / 3 * reaches.max(axis=0)).any(axis=1)))


def habit_of(tree: Skeleton) -> Habit:
    """Of one upright tree."""
    if len(tree) < 3 or tree.plant_ids.any():
        raise ValueError("skeleton must be one tree")
    limbs = _Limbs(tree)
    if len(limbs.main) < 2 or not len(forks := limbs.forks()):
        raise ValueError("skeleton has too few limbs to measure")
    bends = (unit(np.diff(limbs.strides(limb, 0.02), axis=0)) for limb in limbs.main)
    x, y, z = tree.positions.T
    width = np.mean([np.ptp(each) for each in (x, y, (x + y) / 2**0.5, (x - y) / 2**0.5)])
    trunk = next(limb for limb, _ in limbs.all if limb[0] == 0)
    sharp, usual = np.percentile(limbs.turns(0.05), (90, 50))
    return Habit(
        curl=float(np.concatenate([_successive_cosines(each) for each in bends]).mean()),
        wander=float(np.median(limbs.turns(0.1))),
        kink=float(sharp / usual),
        fork_radius=float(np.median(forks[:, 0])),
        fork_load=float(np.median(forks[:, 1])),
        spread=float(width / 2 / limbs.radius(trunk, 0.05 * np.ptp(z), 0.15 * np.ptp(z))),
        outer_tips=_outer_share(tree.positions[[limb[-1] for limb, _ in limbs.all]]),
    )
