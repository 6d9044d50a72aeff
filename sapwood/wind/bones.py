"""Beams as rigid bones, which turn and so never stretch."""

from dataclasses import dataclass

import numpy as np

from .. import _core
from ..util.arrays import Array, Doubles, Ints, first_marked, rows
from .beams import Beams

# A limb is halved at most this many times.
_HALVINGS = 6
_WAVE_LENGTH = 5  # in metres, of the ripple that runs down hanging wood
# How far a reference wind turns a bare spray, one in leaf, and a blade or a copy.
_BARE, _LEAFY, _ATTACHED = 0.05, 0.22, 0.45


@dataclass(frozen=True, eq=False)
class Bones:
    """Bone 0 is the ground, and a parent comes before its children."""

    parents: Ints
    pivots: Array  # in the plant's units
    joints: Array  # the point that ends its first segment
    gives: Doubles  # as `Beams.gives`, but against its parent
    rates: Doubles
    phases: Doubles
    by_point: Ints

    def walk(self) -> tuple[Array, Array]:
        """For each, the steps of a walk round the tree at which it is entered and left."""
        sizes = 2 * _core.sum_beyond(self.parents, np.ones(len(self.parents)))
        order = np.argsort(self.parents, kind="stable")
        before = np.cumsum(sizes[order]) - sizes[order]
        skipped = np.empty(len(sizes))
        skipped[order] = before - before[np.searchsorted(self.parents[order], self.parents[order])]
        entries = _core.sum_from_root(self.parents, skipped + (self.parents >= 0))
        return entries.astype(np.intp), (entries + sizes - 1).astype(np.intp)


def _priorities(beams: Beams) -> Array:
    """By point: the worth of a joint before it. A limb's first is worth most, then the one that
    halves it, and so on. No season changes this, so no joint comes or goes with one."""
    limbs = beams.limbs
    distances = _core.sum_from_root(limbs.parents, beams.lengths)
    reaches = _core.max_beyond(limbs.parents, distances) - distances + beams.lengths
    scores = beams.is_free * beams.lengths / np.maximum(reaches, 1e-30)
    scores *= np.cbrt(beams.lasting_areas)
    totals = np.bincount(limbs.owners, scores)
    before = np.cumsum(scores) - scores
    before -= before[limbs.offsets[:-1]][limbs.owners]
    marks = (before / np.maximum(totals, 1e-30)[limbs.owners] * 2**_HALVINGS).astype(np.int64)
    crossed = marks ^ np.roll(marks, 1)
    worths = np.where(crossed > 0, 2.0 ** np.frexp(crossed)[1] / 2 ** (_HALVINGS + 1), 0)
    is_first = beams.is_free & ~np.roll(beams.is_free, 1)
    return np.where(is_first, 1, worths) * totals[limbs.owners] * beams.is_free


def _joints(beams: Beams, count: int, moves_all: bool) -> Array:
    priorities = _priorities(beams)
    order = np.argsort(-priorities, kind="stable")[: np.count_nonzero(priorities)]
    firsts: Array = np.unique(beams.roots[order], return_index=True)[1] if moves_all else order[:0]
    return np.union1d(order[:count], order[firsts])


def bones_of(beams: Beams, count: int, moves_all: bool = False) -> Bones:
    """At most `count`; or with `moves_all`, as many more as give each plant of a bed one."""
    limbs, joints = beams.limbs, _joints(beams, count - 1, moves_all)
    numbers = np.zeros(len(limbs.radii) + 1, np.int32)
    numbers[joints] = 1 + np.arange(len(joints))
    by_point = numbers[first_marked(limbs.parents, numbers[:-1] > 0)]
    parents = np.append(np.int32(-1), by_point[joints - 1])
    joints = np.append(0, joints)
    owners = limbs.owners[joints]
    # A bone turns as its own stretch of the limb does on average.
    weights = beams.lengths * (limbs.owners == owners[by_point]) * (by_point > 0)
    *sums, lengths = (np.bincount(by_point, weights * each) for each in (*beams.gives.T, 1))
    totals = np.column_stack(sums) / np.maximum(lengths, 1e-30)[:, None]
    lots = _core.uniform_by_key(limbs.nodes[limbs.offsets[owners] + 1], 0)
    phases = 2 * np.pi * (lots - beams.hanging_lengths[joints] / _WAVE_LENGTH)
    ends = limbs.offsets[1:][is_join := limbs.anchors[:, 1] >= 0] - 1
    by_point[ends] = by_point[limbs.anchors[is_join, 1]]
    gives, pivots = (
        totals - rows(totals, parents.clip(0)),
        rows(limbs.positions, (joints - 1).clip(0)),
    )
    return Bones(parents, pivots, joints, gives, beams.rates[owners], phases, by_point)


def rocking_of(beams: Beams, bones: Bones) -> Doubles:
    """By bone, of the sprays and blades on its limb: their rate, and how far a reference wind turns
    them. The wind modifier applies these, since they have no wood that could bend."""
    loads, count = beams.loads, len(beams.limbs.sizes)
    owners, limbs = beams.limbs.owners[loads.points], beams.limbs.owners[bones.joints]
    reaches = np.linalg.norm(loads.centres / beams.metre - beams.places[loads.points], axis=1)
    weights = loads.areas * (loads.is_attached | (loads.volumes > 0))
    totals = np.maximum(np.bincount(owners, weights, count), 1e-30)
    reach, attached = (
        np.bincount(owners, weights * e, count) / totals for e in (reaches, loads.is_attached)
    )
    # In steps, so that leaves which grow with a keyed Season seldom change it.
    rates = 0.8 * 2 ** (np.round(-np.log2(np.maximum(reach, 0.1))) / 2)
    sprays = _BARE + (_LEAFY - _BARE) * beams.leafiness[beams.limbs.offsets[limbs]]
    return np.column_stack([rates[limbs], sprays + (_ATTACHED - sprays) * attached[limbs]])
