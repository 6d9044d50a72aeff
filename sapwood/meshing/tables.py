"""Points with attributes, as Blender stores them beside a plant's curves."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..geometry.attributes import Kinds, taken
from ..util.arrays import Array, Mask, checksum
from .curves import POINT_ATTRIBUTES, Batch, Layout, custom_layout, stack

# Every built-in column that a table may have. One that it lacks is zero.
COLUMNS: Layout = {
    **POINT_ATTRIBUTES,
    "leaf_rotation": (np.float32, 4),
    "leaf_size": (np.float32, 1),
    "leaf_lot": (np.float32, 1),  # a random number, as `Foliage.randoms`
    "faces_camera": (np.bool_, 1),
    "is_attached": (np.bool_, 1),  # a blade or a copy, which turns with its wood
    "bark": (np.float32, 3),
    "bark_look": (np.float32, 3),
    "bark_pattern": (np.float32, 3),
    "prototype": (np.int32, 1),  # among the leaf forms and then the dot
    "anchor": (np.int32, 1),  # the `point_id` at the end of the leaf's segment, or -1
    "anchor_back": (np.float32, 1),  # the share of the way from there to the point before
    "layer": (np.int32, 1),  # leaves, blossom, fruit or fallen leaves
    "shed_time": (np.float32, 1),  # the Growth at which a shed branch falls
    "leaf_gain": (np.float32, 1),  # on shed wood: how much larger its leaves are
    "spray": (np.int32, 1),  # from 1, among the prototypes of wood and then those of leaves
    "limb_id": (np.int32, 1),  # which of its prototype's curves a point is on
    "growth_end": (np.float32, 1),  # the Growth at which a spray is complete
    "fall_start": (np.float32, 3),  # the twig that a falling leaf drops from
    "fall_share": (np.float32, 1),  # how many fall, of the most that can
    "tint_gain": (np.float32, 3),  # a prototype's own colour, over its mean one, less 1
}


@dataclass(frozen=True, eq=False)
class Table:
    columns: dict[str, Array]
    kinds: Kinds = field(default_factory=dict)  # of the custom ones

    @classmethod
    def of(cls, batches: list[Batch]) -> "Table":
        """Each batch's values are all by point."""
        batches = [each for each in batches if each.sizes.any()]
        given = {name for batch in batches for name in batch.values}
        custom, kinds = custom_layout(batches)
        layout = {name: each for name, each in COLUMNS.items() if name in {"position", *given}}
        columns = stack(batches, (each.sizes.sum() for each in batches), {**layout, **custom})
        needed = ("position", *kinds)
        return cls({n: each for n, each in columns.items() if n in needed or each.any()}, kinds)

    def __len__(self) -> int:
        return len(self.columns["position"])

    def __getitem__(self, name: str) -> Array:
        if name in self.columns:
            return self.columns[name]
        dtype, width = COLUMNS[name]
        return np.zeros((len(self), width) if width > 1 else len(self), dtype)

    def in_order(self, chosen: Array) -> "Table":
        return Table(taken(self.columns, chosen), self.kinds)

    def only(self, is_kept: Mask) -> "Table":
        return self.in_order(np.flatnonzero(is_kept))

    @cached_property
    def checksum(self) -> str:
        return f"{[*self.columns]} {self.kinds} {checksum(*self.columns.values())}"


NO_TABLE = Table.of([])
