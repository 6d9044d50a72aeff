"""The branches that a tree has shed, by which a keyed Growth shows its whole life."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from ..geometry import rotations
from ..util.arrays import Array, Floats, Ints


@dataclass(frozen=True, eq=False)
class ShedWood:
    """By shed node, in order of id. Each hangs on a node of the skeleton or on another shed one,
    so it follows whatever moves that node, and is left out once that node is gone."""

    ids: Ints
    parent_ids: Ints
    segments: Floats
    radii: Floats
    # As the skeleton's `time`: when it grew, and when it fell.
    times: Floats
    shed_times: Floats

    def __len__(self) -> int:
        return len(self.ids)

    def transformed(self, rotation: Array, scale: float) -> "ShedWood":
        return replace(
            self,
            segments=(rotations.rotated(rotation, self.segments) * scale).astype(np.float32),
            radii=self.radii * scale,
            times=self.times * scale,
            shed_times=self.shed_times * scale,
        )

    def renumbered(self, offset: int) -> "ShedWood":
        return replace(self, ids=self.ids + offset, parent_ids=self.parent_ids + offset)


def joined(parts: Sequence[ShedWood | None]) -> ShedWood | None:
    present = [part for part in parts if part]
    if not present:
        return None
    columns = [
        np.concatenate([getattr(part, each.name) for part in present]) for each in fields(ShedWood)
    ]
    order = np.argsort(columns[0], kind="stable")
    return ShedWood(*(column.take(order, axis=0) for column in columns))
