"""Leaves, as oriented points on a skeleton."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

import numpy as np

from ..util.arrays import Array, Floats, Ints, Mask, rows


class LeafForm(NamedTuple):
    """What is drawn at a leaf point: one leaf of this shape, or a sprig of several."""

    shape: str
    leaves: int


def _none(dtype: type, *columns: int) -> Any:
    return field(default_factory=lambda: np.empty((0, *columns), dtype))


@dataclass(frozen=True, eq=False)
class Foliage:
    nodes: Ints = _none(np.int32)
    positions: Floats = _none(np.float32, 3)
    rotations: Floats = _none(np.float32, 4)  # w first; the blade is +Y, its upper side +Z
    sizes: Floats = _none(np.float32)
    colors: Floats = _none(np.float32, 3)
    lots: Floats = _none(np.float32)  # even in [0, 1); thinning drops the highest first
    faces_camera: Mask = _none(np.bool_)
    form_indices: Ints = _none(np.int32)
    forms: tuple[LeafForm, ...] = ()

    def __len__(self) -> int:
        return len(self.nodes)

    def _map(self, change: Callable[[str], Array]) -> "Foliage":
        names = [each.name for each in fields(self) if each.name != "forms"]
        return Foliage(**{name: change(name) for name in names}, forms=self.forms)

    def subset(self, chosen: Array) -> "Foliage":
        return self._map(lambda name: rows(getattr(self, name), chosen))

    def joined(self, other: "Foliage") -> "Foliage":
        if not len(self):
            return other
        other = replace(other, form_indices=other.form_indices + len(self.forms))
        both = self._map(lambda name: np.concatenate([getattr(self, name), getattr(other, name)]))
        return replace(both, forms=self.forms + other.forms)
