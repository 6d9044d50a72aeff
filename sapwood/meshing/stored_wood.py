"""A plant's wood as Blender stores it: limbs as curves, sprays' prototypes and shed branches."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..skeleton import Skeleton, sway
from ..skeleton.layers import attached_leaves
from ..skeleton.sprays import Sprays, sprays_of
from ..util.arrays import Array, Floats, Ints, Mask, rows
from . import curves, shed_limbs, spray_leaves, spray_wood
from .age_marks import close_up_of
from .curves import Batch, Curves, Layout, LimbPoints
from .tables import NO_TABLE, Table

WOOD_BY_POINT: Layout = {
    **curves.POINT_ATTRIBUTES,
    # A point's index and position when it was written, which edits by hand leave as they are.
    "point_id": (np.int32, 1),
    "written_position": (np.float32, 3),
}
# Wood up to this many times thinner than the trunk keeps all its points, which its surface follows.
_STOUT = 10
# What a skeleton's wood is made of. Leaves change none of them.
_WOOD_FIELDS = ("positions", "parents", "radii", "birth", "joins", "shed", "barriers", "outlines")


def _have_one_load(*trees: Skeleton) -> bool:
    """Blades and copies change how their wood sways."""
    first, second = (each.foliage for each in trees)
    return first is second or not (len(attached_leaves(first)) or len(attached_leaves(second)))


@dataclass(frozen=True, eq=False)
class StoredWood:
    skeleton: Skeleton
    limbs: Curves
    # By node: the point of the limbs that ends its stretch of wood, or that carries its spray.
    anchors: Ints
    sprays: Sprays | None
    swaying: Floats

    @cached_property
    def spray_instances(self) -> Batch | None:
        tree, sprays = self.skeleton, self.sprays
        return spray_wood.instances(tree, sprays, self.anchors[sprays.firsts]) if sprays else None

    @cached_property
    def prototypes(self) -> Table:
        tree, sprays = self.skeleton, self.sprays
        return spray_wood.prototypes(tree, sprays, self.swaying) if sprays else NO_TABLE

    @cached_property
    def shed(self) -> Table:
        return shed_limbs.table_of(self.skeleton, self.anchors, self.sprays)

    def is_wood_of(self, other: Skeleton) -> bool:
        """Stages hand on the arrays that they leave alone, so this compares no values."""
        own = self.skeleton
        return (
            all(getattr(own, name) is getattr(other, name) for name in _WOOD_FIELDS)
            and (own.strands, own.sprays, own.kinds) == (other.strands, other.sprays, other.kinds)
            and _have_one_load(own, other)
            and own.attributes.keys() == other.attributes.keys()
            and all(each is other.attributes[name] for name, each in own.attributes.items())
        )


def stacked_wood(batches: list[Batch]) -> Curves:
    wood = curves.stacked(batches, WOOD_BY_POINT)
    wood.points["point_id"] = np.arange(len(wood.points["node"]), dtype=np.int32)
    wood.points["written_position"] = wood.points["position"]
    return wood


def _needed_points(tree: Skeleton, limbs: LimbPoints, sprays: Sprays, marks: Array) -> Mask:
    """Those where a limb bends, forks, ends or carries something. `marks` are more such nodes."""
    is_needed = tree.is_bare.astype(bool)
    if tree.strands:
        is_needed |= tree.radii > tree.radii.max() / _STOUT
    for nodes in (tree.parents[sprays.firsts], limbs.nodes[limbs.starts], tree.joins, marks):
        is_needed[nodes] = True
    return limbs.bends(tree, is_needed[limbs.nodes], sprays.internode)


def _anchors(count: int, limbs: LimbPoints, is_kept: Mask) -> Ints:
    """A fork is in several limbs, and ends a segment in only one. A root ends none."""
    following = np.cumsum(is_kept, dtype=np.int32) - is_kept
    anchors, is_end = np.full(count, -1, np.int32), np.ones(len(is_kept), bool)
    is_end[limbs.starts] = False
    anchors[limbs.nodes] = following
    anchors[limbs.nodes[is_end]] = following[is_end]
    return anchors


def wood_of(tree: Skeleton, last: StoredWood | None = None) -> StoredWood:
    """The `last`, if that is this tree's too."""
    if tree.sprays and not spray_leaves.can_be_instanced(tree):
        tree = replace(tree, sprays=None)
    if last and last.is_wood_of(tree):
        return last
    limbs, sprays, close_up = LimbPoints.of(tree), sprays_of(tree), close_up_of(tree)
    swaying, is_kept = sway.at_nodes(tree), np.ones(len(limbs.nodes), bool)
    if sprays:
        limbs = limbs.only(rows(sprays.owners, limbs.own) < 0)
        marks = close_up.nodes if close_up else np.empty(0, np.int32)
        is_kept = _needed_points(tree, limbs, sprays, marks)
    anchors = _anchors(len(tree), limbs, is_kept)
    kept = limbs.only(is_kept) if sprays else limbs
    wood = stacked_wood([kept.batch(tree, swaying), curves.joins(tree, swaying)])
    wood = replace(wood, close_up=close_up)
    if sprays:
        wood.curves["internode"] = np.full(len(wood.sizes), sprays.internode, np.float32)
        spray_anchors = np.append(anchors[tree.parents[sprays.firsts]], np.int32(-1))
        anchors = np.maximum(anchors, rows(spray_anchors, sprays.owners))
    return StoredWood(tree, wood, anchors, sprays, swaying)
