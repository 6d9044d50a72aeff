"""Cuts a skeleton into two parts that can be put together again.

Where a branch leaves a node of the other part, it starts from a stub: a root that stands for that
node. The attribute `cut` has a number at the node, and its negative at the stub.
"""

import zlib
from dataclasses import replace

import numpy as np

from ..util.arrays import Mask, indices_of, renumbering
from .rebuilding import move_nodes, rebuild, reordered, restricted, with_attributes
from .skeleton import Skeleton


def _part(tree: Skeleton, is_own: Mask, takes_unreached: bool) -> Skeleton:
    is_stub = ~is_own & (np.bincount(tree.parents_or_self, is_own, len(tree)) > 0)
    is_stub[0] |= not is_own.any()  # a skeleton cannot be empty
    sources = np.flatnonzero(is_own | is_stub)
    parents = np.where(is_stub, -1, tree.parents)
    sources = sources[np.argsort(parents[sources] >= 0, kind="stable")]
    cuts = tree.attributes["cut"]
    tree = with_attributes(tree, cut=np.where(is_stub, -np.abs(cuts), cuts))
    return reordered(restricted(tree, is_own, takes_unreached), sources, parents)


def parts(tree: Skeleton, is_selected: Mask) -> tuple[Skeleton, Skeleton]:
    """The selected nodes, and the rest. Joins between the two are lost."""
    is_parted = is_selected != is_selected[tree.parents_or_self]
    is_host = np.bincount(tree.parents_or_self, is_parted, len(tree)) > 0
    is_host[0] = True
    # Numbered from the shape, so that parts of other skeletons do not match.
    first = 1 + zlib.crc32(tree.positions.tobytes() + is_selected.tobytes()) % 2**30
    old = tree.attribute("cut", np.zeros(1, np.int32))
    cuts = np.where(is_host & (old == 0), first + np.cumsum(is_host), old).astype(np.int32)
    tree = with_attributes(tree, cut=cuts, id=tree.ids, time=tree.times)
    return _part(tree, is_selected, False), _part(tree, ~is_selected, True)


def rejoined(tree: Skeleton) -> Skeleton:
    """Puts each stub's branches back on its node, and moves them as that has been moved."""
    if (cuts := tree.attributes.get("cut")) is None:
        return tree
    own = np.arange(len(tree))
    stubs = np.flatnonzero((cuts < 0) & (tree.parents < 0))
    hosts = indices_of(cuts, -cuts[stubs])
    stubs, hosts = stubs[hosts >= 0], hosts[hosts >= 0]
    stand_ins = np.append(own, [-1])
    stand_ins[stubs] = hosts
    parents = stand_ins[tree.parents]
    shifts = tree.positions[stand_ins[:-1]] - tree.positions
    # Sums up to the root, over twice as many nodes in each round.
    above = np.where(parents < 0, own, parents)
    depths, shifts = 1 * (parents >= 0), shifts[tree.parents_or_self] * (parents >= 0)[:, None]
    for _ in range(len(tree).bit_length()):
        depths, shifts, above = depths + depths[above], shifts + shifts[above], above[above]
    if (parents[above] >= 0).any():
        raise ValueError("Its two skeletons hang on each other, so neither has a root")
    kept = np.flatnonzero(stand_ins[:-1] == own)
    sources = kept[np.argsort(depths[kept], kind="stable")]
    new_nodes = renumbering(sources, len(tree))
    whole = rebuild(tree, sources, new_nodes[parents[sources]], new_nodes[stand_ins[:-1]])
    loose = move_nodes(
        replace(whole, barriers=(), attributes={}), whole.positions + shifts[sources]
    )
    return replace(loose, barriers=whole.barriers, attributes=whole.attributes)
