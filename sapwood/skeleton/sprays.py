"""Finds a skeleton's sprays, and the few of them that can stand for all. See docs/sprays.md.

Only the wood decides, so the twigs stay as they are while leaves come and go.
"""

from dataclasses import dataclass

import numpy as np

from .. import _core
from ..util.arrays import Floats, Ints, Mask, renumbering, rows
from ..util.randomness import stream
from .rebuilding import with_attributes
from .skeleton import Skeleton
from .spray_recipe import STAYS_WHOLE

# With fewer sprays than this for each prototype, instances would save little.
_LEAST_COPIES = 8
# Clusters are fitted to a sample of this many sprays for each prototype.
_FITTED_COPIES = 40
# A spray's longest path is at most this share of the plant's, so a young tree has small ones.
_LONGEST_SHARE = 0.12
# Wood that is this many times as thick as the mean is no twig, though it may be a short stump.
_STOUTEST = 3
# As a share of the longest spray: how far leaves may reach beyond their wood.
_LEAF_REACH = 0.35


@dataclass(frozen=True, eq=False)
class Sprays:
    owners: Ints  # by node: its spray, or -1
    # By spray: its first node, and the turn and scale that put its prototype there.
    firsts: Ints
    rotations: Floats
    scales: Floats
    shapes: Ints  # which prototype
    # By prototype. Its own spray may have stayed whole, and so is told apart.
    model_firsts: Ints
    model_rotations: Floats
    models: Ints  # by node: the prototype that it is in, or -1
    internode: float

    def __len__(self) -> int:
        return len(self.firsts)


def kept_whole(tree: Skeleton, is_whole: Mask) -> Skeleton:
    """These nodes, and those that were kept already, will be in no spray."""
    return with_attributes(tree, **{STAYS_WHOLE: is_whole | (tree.attribute(STAYS_WHOLE) > 0)})


def _fixed_nodes(tree: Skeleton) -> Mask:
    is_fixed = tree.radii > _STOUTEST * tree.radii.mean(dtype=np.float64)
    is_fixed[tree.joins] = True
    for name in tree.attributes.keys() & {"bare", "pinned", STAYS_WHOLE}:
        is_fixed |= tree.attributes[name] > 0
    return is_fixed


def _is_clear(tree: Skeleton, bases: Floats, reaches: Floats) -> Mask:
    """Of walls, cutters and clipped faces, however the prototype that stands there is turned."""
    is_clear = np.ones(len(bases), bool)
    walls = [(each.surface, each.clearance) for each in tree.barriers]
    for surface, clearance in (*walls, *((each, 0) for each in tree.outlines)):
        limit = float(reaches.max()) + clearance
        is_clear &= surface.closest_points(bases, limit).distances > reaches + clearance
    return is_clear


def sprays_of(tree: Skeleton) -> Sprays | None:
    """None without a Sprays node, or if there are too few to pay."""
    if (recipe := tree.sprays) is None:
        return None
    internode = float(tree.segment_lengths.mean())
    length = min(recipe.internodes * internode, _LONGEST_SHARE * float(tree.root_distances.max()))
    if not 1e-12 < length < 1e12:
        return None
    dead = tree.attribute("dead").reshape(len(tree), -1)[:, 0].astype(np.float32)
    owners, paths, firsts, rotations, sizes, lengths, features = _core.find_sprays(
        tree.parents, tree.positions, tree.radii, dead, _fixed_nodes(tree), length
    )
    if len(firsts) < _LEAST_COPIES * recipe.prototypes:
        return None
    # Large sprays show most, so they are drawn most often. The draws are by id, so that a small
    # change to the tree leaves most clusters as they were.
    weights = np.sqrt(lengths)
    draws = _core.uniform_by_key(rows(tree.ids, firsts), stream(recipe.seed, "sprays"))
    order = np.argsort(draws / weights, kind="stable").astype(np.int32)
    fitted = min(len(order), _FITTED_COPIES * recipe.prototypes)
    models = np.empty_like(order)
    models[order] = order[
        _core.cluster_sprays(rows(features, order), weights[order], fitted, recipe.prototypes)
    ]
    scales = sizes / sizes[models]
    reaches = scales * paths[firsts[models]] + np.float32(_LEAF_REACH * length)
    bases = rows(tree.positions, tree.parents[firsts])
    kept = np.flatnonzero(_is_clear(tree, bases, reaches)).astype(np.int32)
    if len(kept) < _LEAST_COPIES * recipe.prototypes:
        return None
    used, shapes = np.unique(models[kept], return_inverse=True)
    return Sprays(
        rows(renumbering(kept, len(firsts)), owners),
        firsts[kept],
        rows(rotations, kept),
        scales[kept],
        shapes.astype(np.int32),
        firsts[used],
        rows(rotations, used),
        rows(renumbering(used, len(firsts)), owners),
        internode,
    )
