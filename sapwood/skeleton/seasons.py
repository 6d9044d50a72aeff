"""How a deciduous tree's leaves open, turn and fall. A season runs from 0 to 1."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..util.arrays import Array, Vector, eased
from .foliage import Foliage

SUMMER = 0.5
_SPRING_GREEN = (0.2, 0.34, 0.03)
WITHERED = (0.16, 0.075, 0.025)


class LeafSeason(NamedTuple):
    """What blossom, fruit and fallen leaves need to know of the leaves, even in winter."""

    season: float
    shape: str
    size: float
    autumn_color: Vector
    is_evergreen: bool
    design: str = ""
    petal_fall: float = 0  # from 0 to 1: how fast its blossom is dropping

    @property
    def leaf_fall(self) -> float:
        """From 0 to 1: how fast its leaves are dropping."""
        return float(eased(self.season, 0.68, 0.8) * eased(-self.season, -0.96, -0.88)) * (
            not self.is_evergreen
        )


def _progress(season: float | Array, start: Array, length: float) -> Array:
    return np.clip((season - start) / length, 0, 1)


def _toward(colors: Array, goal: Array | Vector, shares: Array) -> Array:
    if not shares.any():
        return colors
    goals, mixed = np.asarray(goal).T, np.empty_like(colors)
    for index, own in enumerate(colors.T):  # faster than by rows of three
        mixed[:, index] = own + np.subtract(goals[index], own, dtype=np.float64) * shares
    return mixed


def in_season(
    leaves: Foliage, season: float | Array, lateness: Array, autumn_color: Vector
) -> Foliage:
    """`lateness`, from 0 to 1, is how late each leaf is in all of its year."""
    opened = _progress(season, 0.04 + 0.08 * lateness, 0.16)
    colors = _toward(
        leaves.colors, _SPRING_GREEN, 0.7 - 0.7 * _progress(season, 0.16 + 0.06 * lateness, 0.22)
    )
    if (turned := _progress(season, 0.56 + 0.14 * lateness, 0.09)).any():
        # Leaves that were lighter in summer are lighter in autumn too.
        brightness = sum(leaves.colors.T)
        autumn = np.outer(autumn_color, brightness / (np.mean(brightness) or 1)).clip(0, 1)
        colors = _toward(colors, autumn.T, turned)
    colors = _toward(colors, WITHERED, 0.6 * _progress(season, 0.78 + 0.1 * lateness, 0.1))
    randoms = leaves.randoms * 1000
    falls_at = 0.76 + 0.2 * (0.6 * lateness + 0.4 * (randoms - np.floor(randoms)))
    changed = replace(leaves, sizes=(leaves.sizes * opened).astype(np.float32), colors=colors)
    is_on = (opened > 0) & (season < falls_at)
    return changed if is_on.all() else changed.subset(np.flatnonzero(is_on))


class Life(NamedTuple):
    """The seasons at which a blade or a flower opens, turns and falls. It may live through the
    winter. One that falls when it opens stands until the new growth replaces it."""

    opens: float
    turns: float
    falls: float

    def at(self, season: float | Array, lateness: Array) -> tuple[Array, Array]:
        """Each one's share of its size, or 0 if it is not there; and how far it has turned."""
        length = (self.falls - self.opens) % 1 or 1
        age = (season - self.opens - 0.05 * lateness) % 1
        sizes = eased(age, 0, min(0.18, length / 3))
        sizes = 0.3 + 0.7 * sizes if length == 1 else sizes * (age < length - 0.05)
        turns = (self.turns - self.opens) % 1 or 1
        return sizes, eased(age, turns, turns + 0.1)
