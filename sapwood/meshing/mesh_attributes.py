"""Hands a plant's built-in attributes to the mesher, which carries only custom ones."""

from dataclasses import replace

import numpy as np

from ..geometry.attributes import AttributeKind
from ..util.arrays import Array, indices_of
from .curves import Curves
from .tables import Table
from .whole_plant import WholePlant

_KINDS = {
    **dict.fromkeys(("birth", "branch_order", "plant_id", "limb_id"), AttributeKind.ID),
    "root_distance": AttributeKind.LENGTH,
    "growth_time": AttributeKind.NUMBER,
}
_ANCHOR_KINDS = {
    "anchor": AttributeKind.ID,
    **dict.fromkeys(("anchor_back", "leaf_lot"), AttributeKind.NUMBER),
}


def anchors_of(nodes: Array, wood: Curves) -> Array:
    """The point that ends each node's segment. A fork is in several limbs, and ends a segment in
    only one. A root ends none."""
    is_start = np.zeros(wood.sizes.sum(), bool)
    is_start[np.cumsum(wood.sizes) - wood.sizes] = True
    points = np.argsort(is_start, kind="stable").astype(np.int32)
    if not len(points):
        return np.zeros(len(nodes), np.int32)
    return points[indices_of(wood.points["node"][points], nodes)]


def with_built_in_attributes(plant: WholePlant, is_anchored: bool = False) -> WholePlant:
    """`limb_id` numbers the limbs, and a leaf has that of its twig. An anchored mesh can follow
    the curves as they move."""
    wood, leaves = plant.wood, plant.leaves
    anchors, kinds = anchors_of(leaves["node"], wood), {**wood.kinds, **_KINDS}
    owners = np.repeat(np.arange(len(wood.sizes), dtype=np.int32), wood.sizes)
    points: dict[str, Array] = {"limb_id": owners}
    columns: dict[str, Array] = {"limb_id": owners[anchors]}
    if is_anchored:
        zeros, kinds = np.zeros(len(owners), np.float32), kinds | _ANCHOR_KINDS
        points |= {"anchor": np.arange(len(owners), dtype=np.int32)}
        points |= {"anchor_back": zeros, "leaf_lot": zeros}
        columns |= {"anchor": anchors, "anchor_back": wood.shares_back(anchors, leaves["position"])}
        # Above 0, which tells a leaf from wood.
        columns["leaf_lot"] = np.maximum(leaves["leaf_lot"], np.float32(1e-7))
    columns = {name: leaves[name] for name in (*leaves.columns, *kinds)} | columns
    wood = replace(wood, points=wood.points | points, kinds=kinds)
    return plant._replace(wood=wood, leaves=Table(columns, kinds))
