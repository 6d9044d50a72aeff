"""Fewer, calmer or more segments. Forks, joins, tips and roots are never lost."""

from dataclasses import replace

import numpy as np

from .arrays import norms, rows, unit
from .rebuilding import fresh_ids, keep_nodes, move_nodes, rebuild
from .skeleton import Skeleton


def decimate(skeleton: Skeleton, stride: int) -> Skeleton:
    """Keeps one node in `stride` between forks."""
    depths = skeleton.sum_from_root(skeleton.parents >= 0)
    is_needed = (skeleton.child_counts != 1) | skeleton.is_joined
    return keep_nodes(skeleton, is_needed | (depths % stride == 0))


def relax(skeleton: Skeleton, passes: int, heavy_passes: int = 12) -> Skeleton:
    """Pulls each node toward the line between its neighbours along the limb.

    Heavy limbs get up to `heavy_passes` more: a twig's wiggle would crumple a thick tube.
    """
    moving = np.flatnonzero((skeleton.parents >= 0) & ~skeleton.is_tip)
    extra = np.minimum(np.sqrt(skeleton.tip_counts) / 3, heavy_passes)
    positions = skeleton.positions.copy()
    for done in range(passes + heavy_passes):
        if done >= passes:
            moving = moving[extra[moving] >= done - passes + 1]
        before = rows(positions, skeleton.parents[moving])
        after = rows(positions, skeleton.leading_children[moving])
        positions[moving] = rows(positions, moving) / 2 + (before + after) / 4
    return move_nodes(skeleton, positions)


def subdivide(skeleton: Skeleton, pieces: int) -> Skeleton:
    """Cuts each segment into `pieces` along a cubic that passes through the old nodes."""
    counts = np.where(skeleton.parents < 0, 1, pieces)
    heirs = np.cumsum(counts) - 1
    sources = np.repeat(np.arange(len(skeleton)), counts)
    index = np.arange(len(sources))
    still_to_go = heirs[sources] - index
    above = skeleton.parents_or_self[sources]
    parents = np.where(still_to_go == pieces - 1, heirs[above], index - 1)
    parents[skeleton.parents[sources] < 0] = -1
    back = (still_to_go / pieces).astype(np.float32)
    finer = rebuild(skeleton, sources, parents, heirs, back)

    ids = skeleton.ids[sources]
    ids[still_to_go > 0] = fresh_ids(skeleton, len(sources) - len(skeleton))
    directions = unit(skeleton.segments)
    onward = np.where(skeleton.is_tip, np.arange(len(skeleton)), skeleton.leading_children)
    tangents = unit(directions + rows(directions, onward))
    own = rows(directions, sources)
    is_side = skeleton.starts_side_branch(skeleton.leading_children)[sources, None]
    leaving = np.where(is_side, own, rows(tangents, above)) - own
    arriving = rows(tangents, sources) - own
    t = 1 - back[:, None]
    bulge = t * (1 - t) * ((1 - t) * leaving - t * arriving)
    return replace(
        finer,
        positions=finer.positions + bulge * norms(skeleton.segments)[sources, None],
        attributes={**finer.attributes, "id": ids},
    )
