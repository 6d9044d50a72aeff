"""Old age. Past its prime a tree changes ever more slowly, so the core's years stand for more and
more real ones, and what they leave out goes into girth and into the loss of boughs."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .. import _core
from ..skeleton import Skeleton
from ..skeleton.rebuilding import cut_back, with_attributes
from ..util.arrays import first_marked
from ..util.randomness import stream

# However old a tree is, the core grows it for at most this share of its prime past that.
_LATE_SHARE = 0.4
# Leaves are hung by the age of their shoots, so this many last years stay single ones.
_LEAFY_YEARS = 8
# A bough carries between these shares of its tree's tips.
_BOUGH_SHARES = (0.004, 0.07)
# The oldest tree has lost this share of its boughs.
_MOST_LOST = 0.55


class Life(NamedTuple):
    prime: int
    pruned_at: int = 0

    @property
    def late_years(self) -> float:
        return _LATE_SHARE * self.prime

    def slowed(self, age: float) -> float:
        """The core's year at this age."""
        late = max(age - self.prime, 0)
        return age - late + late * self.late_years / (late + self.late_years)

    def years_grown(self, age: int) -> int:
        """A pruned tree grows back as a young one does."""
        if not 0 < self.pruned_at < age:
            return round(self.slowed(age))
        regrown = min(age - self.pruned_at, math.ceil(self.late_years))
        return max(round(self.slowed(age)), round(self.slowed(self.pruned_at)) + regrown)

    def since_pruning(self, age: int) -> int:
        return age - self.pruned_at * (self.pruned_at < age)

    def girth(self, age: int) -> float:
        """By how much the trunk is stouter than the core grew it."""
        return math.sqrt(math.sqrt(max(age / self.years_grown(age), 1)))

    def dated(self, tree: Skeleton, age: int) -> Skeleton:
        """With real years in place of the core's."""
        grown = self.years_grown(age)
        if grown >= age:
            return tree
        recent = max(grown - _LEAFY_YEARS, 1)
        young = min(self.prime, recent - 1)
        real = np.interp(
            np.arange(grown), (0, young, recent, grown), (0, young, recent + age - grown, age)
        )
        years = np.rint(real).astype(np.int32).take(tree.attributes["year"], mode="clip")
        return with_attributes(replace(tree, birth=years), year=years)


def declined(tree: Skeleton, lateness: float, seed: int) -> Skeleton:
    """`lateness` is how many primes ago its prime was. Boughs die one after another, high ones
    first. A dead one loses its twigs, and in time all but a stump."""
    if lateness <= 0:
        return tree
    shares = tree.tip_counts / tree.at_root(tree.tip_counts)
    is_small = (shares < _BOUGH_SHARES[1]) & (tree.sum_beyond(tree.is_pinned) == 0)
    is_first = is_small & ~is_small[tree.parents_or_self] & (shares > _BOUGH_SHARES[0])
    # A leader stays, or a conifer would lose its top.
    firsts = np.flatnonzero(
        is_first & (tree.sum_from_root(tree.starts_side_branch(tree.leading_children)) > 0)
    )
    if not len(firsts):
        return tree
    tops = _core.max_beyond(tree.parents, tree.positions[:, 2] - tree.at_root(tree.positions[:, 2]))
    draws = _core.uniform_by_key(tree.ids[firsts], stream(seed, "decline"))
    firsts = firsts[np.argsort(draws - 0.9 * tops[firsts] / (tops.max() or 1), kind="stable")]
    turns = (np.cumsum(shares[firsts]) - shares[firsts] / 2) / shares[firsts].sum()
    # By a bough's first node: above 0 once it has died, and 1 for one that died long ago.
    decay = np.zeros(len(tree))
    decay[firsts] = np.clip((_MOST_LOST * lateness / (lateness + 1.5) - turns) / 0.45, 0, 1)
    owners = first_marked(tree.parents, decay > 0)
    is_lost = decay[owners] > 0
    thinnest = tree.radii[owners] * (0.22 + 0.6 * decay[owners] * decay[owners])
    has_fallen = tree.sum_from_root(is_lost & (tree.radii < thinnest)) > 0
    return cut_back(with_attributes(tree, dead=tree.attributes["dead"] | is_lost), ~has_fallen)
