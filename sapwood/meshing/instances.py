"""A plant as Blender stores it: curves that are only wood, and points that carry instances.

A leaf or a spray is anchored to the wood, and so follows it when wind or the artist moves that. It
takes the attributes `OF_ITS_WOOD` from there too.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..geometry import Mesh, Points
from ..skeleton import Skeleton
from ..skeleton.foliage import LeafForm
from ..util.arrays import Array, Ints, rows
from . import curves, falling_leaves, spray_leaves
from .curves import Batch, Curves, Part
from .stored_wood import StoredWood, stacked_wood, wood_of
from .tables import NO_TABLE, Table

# More dots than this are drawn as a point cloud, since so many instances would be slow.
MAX_INSTANCED_DOTS = 100_000
NO_PROTOTYPE = -1
OF_ITS_WOOD = ("radius", "node", "sway", "birth", "branch_order", "plant_id", "root_distance")
# For limbs that never carry leaves. Zero would mean that the tree has not grown by years.
_NO_SPAN = 1e-9


@dataclass(frozen=True, eq=False)
class Stored:
    limbs: Curves
    forms: tuple[LeafForm, ...]
    instances: Table  # of leaves, sprays and dots
    spray_wood: Table = NO_TABLE
    spray_leaves: Table = NO_TABLE
    shed_wood: Table = NO_TABLE
    falling_leaves: Table = NO_TABLE
    wood: StoredWood | None = None  # for the next cook, which may leave it as it is

    @property
    def tables_in_use(self) -> list[str]:
        """Some may be empty now, but a keyed Age or Season can fill them."""
        tree = self.wood.skeleton if self.wood else None
        of_sprays = ["spray_wood", "spray_leaves"] if tree and tree.sprays else []
        has_lived = tree and (tree.shed or "year" in tree.attributes)
        falling = ["falling_leaves"] if tree and tree.leaf_season else []
        return ["instances", *of_sprays, *["shed_wood"] * bool(has_lived), *falling]


def parts_of(instances: Table) -> Ints:
    """`part` follows from other columns, so it is not stored. The modifier does the same."""
    is_leaf = (instances["leaf_size"] > 0) & (instances["growth_end"] == 0)
    parts = np.where(is_leaf, Part.LEAF, Part.DOT * (instances["anchor"] < 0))
    return parts.astype(np.int32)


def _with_leaf_spans(limbs: Curves, tree: Skeleton) -> Curves:
    """For how much of Growth a shoot carries leaves. Somewhat more than is true, since the
    finest shed twigs are not recorded."""
    if (years := tree.attributes.get("year")) is None:
        return limbs
    nodes = tree.foliage.nodes[rows(tree.parents, tree.foliage.nodes) >= 0]  # none fallen
    leafy = np.ptp(rows(years, nodes)) if len(nodes) else 0
    span = float(leafy + 2.5) * curves.WOOD_GROWN_AT / float(years.max() + 1)
    is_root = tree.is_bare[limbs.points["node"][np.cumsum(limbs.sizes) - 1]]
    spans = np.where(is_root, _NO_SPAN, span).astype(np.float32)
    return replace(limbs, curves=limbs.curves | {"leaf_span": spans})


def _leaves(tree: Skeleton, wood: StoredWood, chosen: Array | None) -> Batch:
    foliage = tree.foliage if chosen is None else tree.foliage.subset(chosen)
    batch, anchors = curves.leaf_batch(tree, foliage), rows(wood.anchors, foliage.nodes)
    back = wood.limbs.shares_back(anchors, foliage.positions) if len(wood.limbs.sizes) else 0
    batch.values.update(anchor=anchors, anchor_back=back)
    return batch


def _dots(value: Mesh | Points | Skeleton, prototype: int) -> list[Batch]:
    batches = curves.dot_batches(value)
    return [replace(b, values=b.values | {"prototype": prototype, "anchor": -1}) for b in batches]


def separate(value: Mesh | Points | Skeleton, last: StoredWood | None = None) -> Stored:
    """It uses the `last` wood again if that is the value's too."""
    if not isinstance(value, Skeleton):
        return Stored(stacked_wood([]), (), Table.of(_dots(value, NO_PROTOTYPE)))
    tree, wood = value, wood_of(value, last)
    batches: list[Batch] = []
    prototypes: list[Batch] = []
    loose = None
    if wood.sprays and wood.spray_instances:
        anchors = wood.spray_instances.values["anchor"]
        is_loose, batches, prototypes = spray_leaves.laid_out(tree, wood.sprays, anchors)
        batches, loose = [wood.spray_instances, *batches], np.flatnonzero(is_loose)
    falling_forms, falling = falling_leaves.table_of(tree)
    forms = tree.foliage.forms + falling_forms
    dot = len(forms) if len(tree.attractors) <= MAX_INSTANCED_DOTS else NO_PROTOTYPE
    instances = Table.of([_leaves(tree, wood, loose), *batches, *_dots(tree, dot)])
    limbs = _with_leaf_spans(wood.limbs, tree)
    tables = (instances, wood.prototypes, Table.of(prototypes), wood.shed, falling)
    return Stored(limbs, forms, *tables, wood)
