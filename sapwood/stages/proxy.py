"""The stage that lightens a heavy plant while a slider is dragged. No saved graph holds it."""

from dataclasses import replace

import numpy as np

from .. import _core
from ..skeleton import Skeleton
from ..skeleton.rebuilding import keep_nodes
from ..util.arrays import Mask
from . import parameters as p
from .declaration import Context, Stage

_MOST_NODES, MOST_LEAVES = 6000, 10_000
_STRIDE = 3


def _main_wood(tree: Skeleton) -> Mask:
    """The ways to a random share of the tips, with every few nodes of each unforked stretch."""
    share = 0.7 * _MOST_NODES / len(tree)
    is_end = tree.is_tip & ((_core.uniform_by_key(tree.ids, 0) < share) | tree.is_bare)
    is_way = tree.sum_beyond(is_end | tree.is_pinned) > 0
    onward = np.bincount(tree.parents[is_way] + 1, minlength=len(tree) + 1)[1:]
    depths = tree.sum_from_root(is_way).astype(np.int32)
    is_stout = tree.radii > tree.segment_lengths  # a trunk's flare is in few segments
    return is_way & ((onward != 1) | (depths % _STRIDE == 0) | is_stout)


class Proxy(Stage):
    """Drops most twigs, and the shed wood. The leaves that stay keep their places and sizes."""

    placed: float = p.factor(1, "Placed", "The share of the whole plant's leaves that it is given")

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        leaves, share = skeleton.foliage, MOST_LEAVES / max(len(skeleton.foliage), 1)
        leaves = leaves.subset(np.flatnonzero(leaves.lots < share)) if share < 1 else leaves
        # The viewport shows the leaves with low lots, and these are few enough already.
        leaves = replace(leaves, lots=leaves.lots * np.float32(self.placed))
        is_heavy = len(skeleton) > 2 * _MOST_NODES
        kept = _main_wood(skeleton) if is_heavy else None
        light = replace(skeleton, foliage=leaves, shed=None)
        if kept is None:
            return light
        return keep_nodes(replace(light, joins=light.joins[kept[light.joins].all(axis=1)]), kept)
