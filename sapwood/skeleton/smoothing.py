"""Decimates, smooths or subdivides segments. Forks, joins, tips and roots are never lost."""

import numpy as np

from .. import _core
from ..util import checks
from ..util.arrays import Array, Mask, norms, rows, unit
from .clearance import crossing
from .rebuilding import fresh_ids, keep_nodes, move_nodes, rebuild, with_attributes
from .skeleton import Skeleton


def decimate(skeleton: Skeleton, stride: int, only: Mask) -> Skeleton:
    """Keeps one node in `stride` between forks."""
    depths = skeleton.sum_from_root(skeleton.parents >= 0)
    is_needed = (skeleton.child_counts != 1) | skeleton.is_joined | (skeleton.parents < 0)
    kept = is_needed | (depths % stride == 0) | np.logical_not(only)
    while True:
        fewer = keep_nodes(skeleton, kept)
        crossers = np.flatnonzero(kept)[crossing(fewer, fewer.positions, np.arange(len(fewer)))]
        if kept[skeleton.parents[crossers]].all():
            return fewer
        kept[skeleton.parents[crossers]] = True


def relax(
    skeleton: Skeleton, passes: int, heavy_passes: int = 12, only: Mask | bool = True
) -> Skeleton:
    """Pulls each node toward the line between its neighbours along the limb.

    Heavy limbs get up to `heavy_passes` more: a twig's wiggle would crumple a thick tube.
    """
    extra = np.minimum(np.sqrt(skeleton.tip_counts) / 3, heavy_passes).astype(np.int32)
    counts = (np.maximum(passes + extra, 0) * (~skeleton.is_pinned & only)).astype(np.int32)
    positions = _core.relax(skeleton.parents, skeleton.leading_children, counts, skeleton.positions)
    return move_nodes(skeleton, positions)


def _pieces_of(skeleton: Skeleton, pieces: Array) -> tuple[Array, Array, Array]:
    """For each new node, its old one and the fraction back toward that one's parent; and for
    each old node, its new index."""
    counts = np.where(skeleton.parents < 0, 1, pieces)
    new_nodes = np.cumsum(counts) - 1
    checks.room_for(int(new_nodes[-1]) + 1, checks.MAX_NODES, "nodes")
    sources = np.repeat(np.arange(len(skeleton)), counts)
    back = (new_nodes[sources] - np.arange(len(sources))) / counts[sources]
    return sources, back.astype(np.float32), new_nodes


def split(skeleton: Skeleton, pieces: Array) -> Skeleton:
    """Cuts each segment into its number of straight pieces."""
    sources, back, new_nodes = _pieces_of(skeleton, pieces)
    is_first = np.diff(sources, prepend=-1) > 0
    parents = np.where(is_first, new_nodes[skeleton.parents[sources]], np.arange(len(sources)) - 1)
    parents[skeleton.parents[sources] < 0] = -1
    ids = skeleton.ids[sources]
    ids[back > 0] = fresh_ids(skeleton, len(sources) - len(skeleton))
    return with_attributes(rebuild(skeleton, sources, parents, new_nodes, back), id=ids)


def subdivide(skeleton: Skeleton, pieces: int, only: Mask | bool = True) -> Skeleton:
    """Cuts each segment into `pieces` along a cubic that passes through the old nodes."""
    counts = np.where(only, np.full(len(skeleton), pieces), 1)
    finer, (sources, back, _) = split(skeleton, counts), _pieces_of(skeleton, counts)
    directions = unit(skeleton.segments)
    onward = np.where(skeleton.is_tip, np.arange(len(skeleton)), skeleton.leading_children)
    tangents = unit(directions + rows(directions, onward))
    own = rows(directions, sources)
    is_side = skeleton.starts_side_branch(skeleton.leading_children)[sources, None]
    leaving = np.where(is_side, own, rows(tangents, skeleton.parents_or_self[sources])) - own
    arriving = rows(tangents, sources) - own
    t = 1 - back[:, None]
    bulge = t * (1 - t) * ((1 - t) * leaving - t * arriving)
    return move_nodes(finer, finer.positions + bulge * norms(skeleton.segments)[sources, None])
