"""Hands a plant's built-in attributes to the mesher, which carries only custom ones."""

from dataclasses import replace

import numpy as np

from ..geometry.attributes import AttributeKind
from ..util.arrays import Array, indices_of
from .curves import Curves, Part

_KINDS = {
    **dict.fromkeys(("birth", "branch_order", "plant_id", "limb_id"), AttributeKind.ID),
    "root_distance": AttributeKind.LENGTH,
    "growth_time": AttributeKind.NUMBER,
}
_ANCHOR_KINDS = {
    "anchor": AttributeKind.ID,
    **dict.fromkeys(("anchor_back", "leaf_lot"), AttributeKind.NUMBER),
}


def _anchors(curves: Curves) -> Array:
    """For each point of the wood itself, and for each leaf the point that ends its segment."""
    nodes = curves.points["node"]
    is_wood = np.repeat(curves.curves["part"] == Part.LIMB, curves.sizes)
    is_start = np.zeros(len(nodes), bool)
    is_start[(np.cumsum(curves.sizes) - curves.sizes)[curves.sizes > 0]] = True
    # A fork is in several limbs, and ends a segment in only one. A root ends none.
    wood = np.append(np.flatnonzero(is_wood & ~is_start), np.flatnonzero(is_wood & is_start))
    anchors = np.arange(len(nodes), dtype=np.int32)
    if len(wood):
        anchors[~is_wood] = wood[indices_of(nodes[wood], nodes[~is_wood])]
    return anchors


def with_built_in_attributes(curves: Curves, is_anchored: bool = False) -> Curves:
    """`limb_id` numbers the limbs, and a leaf has that of its twig. An anchored mesh can follow
    the curves as they move."""
    anchors = _anchors(curves)
    owners = np.repeat(np.arange(len(curves.sizes), dtype=np.int32), curves.sizes)
    points, kinds = curves.points | {"limb_id": owners[anchors]}, {**curves.kinds, **_KINDS}
    if is_anchored:
        back = curves.shares_back(anchors, points["position"])
        # Above 0 on leaves, and 0 on wood.
        lots = (curves.curves["leaf_lot"] + np.float32(1e-6)) * (curves.curves["part"] == Part.LEAF)
        points |= {"anchor": anchors, "anchor_back": back, "leaf_lot": lots[owners]}
        kinds |= _ANCHOR_KINDS
    return replace(curves, points=points, kinds=kinds)
