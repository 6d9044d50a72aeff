"""Fits wood into a number of triangles. One tolerance, a length, decides which twigs and
rings are removed and how many sides are left; a search finds the tolerance."""

import math
from dataclasses import replace

import numpy as np

from .. import _core
from ..util.arrays import Array, Ints, Mask, diagonal, norms, rows
from ..util.randomness import uniform
from .limbs import Limbs

# A limb is removed if it and its descendants cover less than a square this many tolerances wide.
_LEAST_PATCH = 2.5
_CLOSE_ENOUGH, _MOST_TRIES = 0.01, 40


def _bends(limbs: Limbs) -> Array:
    """How far each point lies off the chord that would replace it. Every second point is
    measured against its neighbours, every fourth against those two away, and so on."""
    points = np.arange(len(limbs.radii))
    ranks = points - limbs.offsets[limbs.owners]
    before = points - (ranks & -ranks)
    after = np.minimum(points + (ranks & -ranks), limbs.offsets[limbs.owners + 1] - 1)
    shape = np.column_stack([limbs.positions, 2 * limbs.radii]).astype(np.float64)
    chords, offsets = rows(shape, after) - rows(shape, before), shape - rows(shape, before)
    shares = np.einsum("ij,ij->i", offsets, chords) / np.maximum(norms(chords) ** 2, 1e-60)
    return norms(offsets - chords * np.clip(shares, 0, 1)[:, None])


def patches_of(limbs: Limbs) -> Array:
    """The side of a square as large as each limb and its descendants, seen from the side."""
    hosts = np.where(limbs.anchors < 0, -1, limbs.owners[limbs.anchors]).astype(np.int32)
    areas = np.bincount(limbs.owners, 2 * limbs.radii * limbs.lengths) * (
        1 + uniform(len(hosts), 0) / 50
    )
    patches = np.sqrt(_core.sum_beyond(hosts[:, 0], areas))
    patches[np.argmax(patches)] = np.inf
    return patches


def _with_hosts(limbs: Limbs, has_limb: Mask) -> Mask:
    """A join needs the limbs at both its ends."""
    while True:
        is_held = has_limb[limbs.owners[limbs.anchors]] | (limbs.anchors < 0)
        has_hosts = is_held[:, 0] & is_held[:, 1]
        if has_hosts[has_limb].all():
            return has_limb
        has_limb = has_limb & has_hosts


def largest(limbs: Limbs, count: int) -> Limbs:
    """About this many limbs, with all their points: a quick first cut."""
    patches = patches_of(limbs)
    has_limb = patches >= np.sort(patches)[-min(max(count, 1), len(patches))]
    return limbs.subset(_with_hosts(limbs, has_limb), np.ones(len(limbs.radii), bool))


class _Reducer:
    def __init__(self, limbs: Limbs) -> None:
        self.limbs, self.bends, self.patches = limbs, _bends(limbs), patches_of(limbs)
        # Wood that clings must not cut through the corners that it goes round.
        self.clearances = np.where(limbs.is_clinging, limbs.radii.max(), np.inf)
        # Without dither, all twigs would gain a side at once, and the count would jump.
        self.dither = uniform(len(limbs.sizes), 1)

    def least_triangles(self, tolerance: float) -> int:
        """Far quicker than `at`: a limb has at least two points and three sides."""
        return 12 * int(np.count_nonzero(self.patches >= _LEAST_PATCH * tolerance))

    def at(self, tolerance: float) -> tuple[Limbs, Ints]:
        limbs = self.limbs
        has_limb = _with_hosts(limbs, self.patches >= _LEAST_PATCH * tolerance)
        ideal = math.pi * np.sqrt(2 * limbs.girths * limbs.radii.max() / tolerance)
        sides = np.clip(ideal + self.dither, 3, 64).astype(np.int32)[has_limb]
        kept = limbs.subset(has_limb, self.bends > np.minimum(tolerance / 2, self.clearances))
        # A polygon is narrower than its circle, and would thin the silhouette.
        widening = np.pi / (sides * np.sin(np.pi / sides))
        return replace(kept, radii=(kept.radii * widening[kept.owners]).astype(np.float32)), sides


def within(
    limbs: Limbs, triangles: int, is_welded: bool, is_limit: bool = False
) -> tuple[Limbs, Ints]:
    """The limbs and sides whose mesh comes nearest to this many triangles; from below, if it
    `is_limit`."""
    reducer, size = _Reducer(limbs), diagonal(limbs.positions) or 1
    low, high = math.log(size) - 25, math.log(size) + 2
    best, least_miss = reducer.at(math.exp(high)), math.inf
    for _ in range(_MOST_TRIES):
        middle = (low + high) / 2
        if reducer.least_triangles(math.exp(middle)) > 2 * triangles + 12:
            low = middle
            continue
        kept, sides = reducer.at(math.exp(middle))
        miss = kept.count(sides, is_welded) / triangles - 1
        if abs(miss) <= least_miss and not (is_limit and miss > 0):
            best, least_miss = (kept, sides), abs(miss)
        if least_miss < _CLOSE_ENOUGH:
            break
        low, high = (middle, high) if miss > 0 else (low, middle)
    return best
