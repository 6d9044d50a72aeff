"""A plant as Blender stores it: curves that are only wood, and points that carry instances.

A leaf is anchored to the wood, and so follows it when wind or the artist moves that.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..geometry import Mesh, Points, attributes
from ..skeleton import Skeleton
from ..skeleton.foliage import LeafForm
from ..util.arrays import Array, Ints, rows
from . import curves, shed_limbs
from .age_marks import close_up_of
from .curves import CURVE_ATTRIBUTES, POINT_ATTRIBUTES, Batch, Curves, Layout, Part

# More dots than this are drawn as a point cloud, since so many instances would be slow.
MAX_INSTANCED_DOTS = 100_000
NO_PROTOTYPE = -1
# For limbs that never carry leaves. Zero would mean that the tree has not grown by years.
_NO_SPAN = 1e-9

WOOD_BY_POINT: Layout = {
    **{name: each for name, each in POINT_ATTRIBUTES.items() if not name.startswith("form_")},
    # A point's index and position when it was written, which edits by hand leave as they are.
    "point_id": (np.int32, 1),
    "written_position": (np.float32, 3),
}
WOOD_BY_CURVE: Layout = {name: CURVE_ATTRIBUTES[name] for name in ("part", "bark")}
_LEAF_COLUMNS = ("part", "leaf_rotation", "leaf_size", "leaf_lot", "faces_camera")
BY_INSTANCE: Layout = {
    **{name: each for name, each in POINT_ATTRIBUTES.items() if not name.startswith("form_")},
    **{name: CURVE_ATTRIBUTES[name] for name in _LEAF_COLUMNS},
    "prototype": (np.int32, 1),  # among the leaf forms and then the dot
    "anchor": (np.int32, 1),  # the `point_id` at the end of the leaf's segment, or -1
    "anchor_back": (np.float32, 1),  # the share of the way from there to the point before
    "layer": (np.int32, 1),  # leaves, blossom, fruit or fallen leaves
    "shed_time": (np.float32, 1),  # the Growth at which a shed branch falls
}


@dataclass(frozen=True)
class Instances:
    columns: dict[str, Array]
    forms: tuple[LeafForm, ...]
    kinds: attributes.Kinds


def _anchors(skeleton: Skeleton, wood: Curves, limb_points: int) -> Ints:
    """For each node, its point of the wood, or -1."""
    nodes, points = wood.points["node"][:limb_points], np.full(len(skeleton), -1, np.int32)
    is_end = np.ones(len(wood.points["node"]), bool)
    is_end[np.cumsum(wood.sizes) - wood.sizes] = False
    # A fork is in several limbs, and ends a segment in only one. A root ends none.
    points[nodes] = np.arange(limb_points)
    ends = np.flatnonzero(is_end[:limb_points])
    points[nodes[ends]] = ends
    return points


def _leaf_span(skeleton: Skeleton) -> float:
    """For how much of Growth a shoot carries leaves. Somewhat more than is true, since the
    finest shed twigs are not recorded."""
    years = skeleton.attributes["year"]
    nodes = skeleton.foliage.nodes[skeleton.parents[skeleton.foliage.nodes] >= 0]  # none fallen
    leafy = np.ptp(years[nodes]) if len(nodes) else 0
    return float(leafy + 2.5) * curves.WOOD_GROWN_AT / float(years.max() + 1)


def separate(value: Mesh | Points | Skeleton) -> tuple[Curves, Instances]:
    limbs, leaves, dots = curves.batches_of(value)
    wood = curves.stacked(limbs, WOOD_BY_POINT, WOOD_BY_CURVE)
    wood.points["point_id"] = np.arange(len(wood.points["node"]), dtype=np.int32)
    wood.points["written_position"] = wood.points["position"]
    forms: tuple[LeafForm, ...] = ()
    prototype = NO_PROTOTYPE
    if isinstance(value, Skeleton):
        foliage, anchors = value.foliage, _anchors(value, wood, int(limbs[0].sizes.sum()))
        leaves[0].values.update(
            anchor=anchors[foliage.nodes],
            prototype=foliage.form_indices,
        )
        if "year" in value.attributes:
            is_root = value.is_bare[wood.points["node"][np.cumsum(wood.sizes) - 1]]
            spans = np.where(is_root, _NO_SPAN, _leaf_span(value))
            wood.curves["leaf_span"] = spans.astype(np.float32)
        if value.shed:
            leaves.append(shed_limbs.batch_of(value, anchors))
            leaves[-1].values["prototype"] = NO_PROTOTYPE
        forms, wood = foliage.forms, replace(wood, close_up=close_up_of(value))
        prototype = len(forms) if len(value.attractors) <= MAX_INSTANCED_DOTS else NO_PROTOTYPE
    for batch in dots:
        batch.values.update(prototype=prototype, anchor=-1)
    batches = leaves + dots
    custom, kinds = curves.custom_layout(batches)
    used = {name: BY_INSTANCE[name] for b in batches for name in b.values if name in BY_INSTANCE}
    columns = curves.stack(batches, (batch.sizes.sum() for batch in batches), {**used, **custom})
    return wood, Instances(columns, forms, kinds)


def _seated_leaves(wood: Curves, instances: Instances) -> dict[str, Array]:
    """Moved as their wood was, and without those whose wood was deleted."""
    ids, firsts = np.unique(wood.points["point_id"], return_index=True)
    columns = instances.columns
    is_kept = (columns["part"] == Part.LEAF) & np.isin(columns["anchor"], ids)
    leaves = attributes.taken(columns, np.flatnonzero(is_kept))
    ends = firsts[np.searchsorted(ids, leaves["anchor"])]
    shifts = wood.points["position"] - wood.points["written_position"]
    own, before = rows(shifts, ends), rows(shifts, np.maximum(ends - 1, 0))
    leaves["position"] += own + (before - own) * leaves["anchor_back"][:, None]
    return leaves | {"leaf_form": leaves["prototype"]}


def combine(wood: Curves, instances: Instances) -> Curves:
    """The wood and the leaves in one set of curves, for the mesher."""
    if not len(wood.sizes):
        return curves.stacked([])
    leaves = _seated_leaves(wood, instances)
    both = curves.stacked([
        Batch(wood.sizes, wood.points | wood.curves, wood.kinds),
        Batch(np.ones(len(leaves["part"]), np.int32), leaves, instances.kinds),
        *curves.form_batches(instances.forms, wood.points["position"][0], 0),
    ])  # fmt: skip
    return replace(both, close_up=wood.close_up)
