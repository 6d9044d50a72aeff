"""Shed wood as points for Blender, which shows it only while Growth plays a tree's life."""

import numpy as np

from .. import _core
from ..skeleton import Skeleton
from ..skeleton.history import ShedWood
from ..skeleton.sprays import Sprays
from ..util.arrays import Array, Ints, Mask, indices_of, rows
from . import curves
from .curves import Batch, LimbPoints
from .tables import NO_TABLE, Table

# With Sprays, about this share of the shed nodes is kept, and at least this many.
_KEPT_SHARE, _LEAST_KEPT = 0.35, 5000
# The leaves on what is kept make up for the rest, in each of so many parts of the tree's life.
_PERIODS, _LARGEST_LEAF = 12, 1.8


def _branches(tree: Skeleton, shed: ShedWood) -> tuple[Skeleton, Array, Array]:
    """Each shed branch gets a root of its own, at the node that it grew from. Also returns each
    node's row of `shed`, and each root's node of the tree, or -1."""
    above = indices_of(shed.ids, shed.parent_ids)
    firsts = np.flatnonzero(above < 0)
    count, seats = len(firsts), indices_of(tree.ids, shed.parent_ids[firsts])
    parents = np.append(np.full(count, -1), above + count).astype(np.int32)
    parents[count + firsts] = np.arange(count)
    own = np.append(firsts, np.arange(len(shed)))
    steps = np.concatenate([rows(tree.positions, seats), shed.segments]).astype(np.float64)
    positions = _core.sum_from_root(parents, steps).astype(np.float32)
    return Skeleton(positions, parents, shed.radii[own], np.zeros_like(parents)), own, seats


def _most_visible(branches: Skeleton, limbs: LimbPoints, times: Array, count: int) -> Mask:
    """By point: the limbs that were longest for the size that the tree had when they fell."""
    firsts = limbs.nodes[limbs.starts + 1]
    scores = np.zeros(len(branches))
    scores[firsts] = (branches.tip_distances + branches.segment_lengths)[firsts] / times[firsts]
    scores = _core.max_beyond(branches.parents, scores)[firsts]
    order = np.argsort(-scores, kind="stable")
    last = min(int(np.searchsorted(np.cumsum(limbs.sizes[order] - 1), count)), len(order) - 1)
    return np.repeat(scores >= scores[order[last]], limbs.sizes)


def _leaf_gains(times: Array, is_kept: Mask) -> Array:
    """By point: how much larger its leaves must be."""
    periods = (times * (_PERIODS / (times.max() or 1))).astype(np.intp)
    ratios = np.bincount(periods) / np.maximum(np.bincount(periods, is_kept), 1)
    return np.clip(np.sqrt(ratios), 1, _LARGEST_LEAF)[periods] - 1


def table_of(tree: Skeleton, anchors: Ints, sprays: Sprays | None = None) -> Table:
    """One point for each node of each limb. `anchors` has the point of the wood for each node."""
    if not (shed := tree.shed):
        return NO_TABLE
    branches, own, seats = _branches(tree, shed)
    limbs = LimbPoints.of(branches)
    is_kept = seats[branches.plant_ids[limbs.nodes]] >= 0
    gains = np.zeros(len(branches), np.float32)
    if sprays:
        count = max(int(_KEPT_SHARE * len(shed)), _LEAST_KEPT)
        is_kept &= _most_visible(branches, limbs, shed.shed_times[own], count)
        gains[limbs.own] = _leaf_gains(shed.times[own[limbs.own]], is_kept)
    if not is_kept.any():
        return NO_TABLE
    limbs = limbs.only(is_kept)
    if sprays:
        is_fork = np.bincount(limbs.nodes[limbs.starts], minlength=len(branches)) > 0
        limbs = limbs.only(limbs.bends(branches, is_fork[limbs.nodes], 3 * sprays.internode))
    sources = own[limbs.own]
    times = shed.times[sources]
    times[limbs.starts] -= np.float32(tree.times.max() / 300)
    values = {
        "position": rows(branches.positions, limbs.nodes),
        "radius": shed.radii[sources],
        "node": np.repeat(np.arange(len(limbs.sizes), dtype=np.int32), limbs.sizes),
        "anchor": anchors[seats[branches.plant_ids[limbs.nodes]]],
        "root_distance": branches.root_distances[limbs.nodes],
        "growth_time": curves.as_growth(tree, np.maximum(times, 0)),
        "leaf_gain": gains[limbs.own],
        "shed_time": curves.as_growth(tree, shed.shed_times[sources]),
    }
    return Table.of([Batch(limbs.sizes, values)])
