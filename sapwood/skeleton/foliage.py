"""Leaves, as oriented points on a skeleton."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..geometry import attributes
from ..geometry.attributes import Attributed, Kinds, Values
from ..util.arrays import Array, Floats, Ints, Mask


class LeafForm(NamedTuple):
    """What is drawn at a leaf point: one leaf of this shape, or a sprig of several."""

    shape: str
    leaves: int
    design: str = ""  # a `LeafDesign` as text, if the shape has none of its own


class Placements(NamedTuple):
    nodes: Ints
    positions: Floats
    rotations: Floats
    draws: Floats  # three random numbers for each: for its size, its colour and its thinning


class Placer(Protocol):
    """A stage's rule for where its leaves sit, whatever the season and its mask. A spray's
    prototype gets its leaves by that. The arguments are a Skeleton's."""

    def hosts(self, skeleton: Any) -> Mask:
        """The nodes that can carry some."""

    def placements(self, skeleton: Any, hosts: Ints, ranks: Ints) -> Placements:
        """Of the first, second or later one on each of these, by its rank from 0."""


def _none(dtype: type, *columns: int) -> Any:
    return field(default_factory=lambda: np.empty((0, *columns), dtype))


@dataclass(frozen=True, eq=False)
class Foliage(Attributed):
    nodes: Ints = _none(np.int32)
    positions: Floats = _none(np.float32, 3)
    rotations: Floats = _none(np.float32, 4)  # w first; the blade is +Y, its upper side +Z
    sizes: Floats = _none(np.float32)
    colors: Floats = _none(np.float32, 3)
    randoms: Floats = _none(np.float32)  # even in [0, 1); thinning drops the highest first
    faces_camera: Mask = _none(np.bool_)
    form_indices: Ints = _none(np.int32)
    forms: tuple[LeafForm, ...] = ()
    # A leaf also shows the custom attributes of its node, unless it has its own of that name.
    attributes: Values = field(default_factory=dict)
    kinds: Kinds = field(default_factory=dict)
    placers: Mapping[int, Placer] = field(default_factory=dict)  # by form, if it has one

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def element_count(self) -> int:
        return len(self)

    def _columns(self) -> dict[str, Array]:
        others = ("forms", "attributes", "kinds", "placers")
        return {
            each.name: getattr(self, each.name) for each in fields(self) if each.name not in others
        }

    def subset(self, chosen: Array) -> "Foliage":
        columns: dict[str, Any] = attributes.taken(self._columns(), chosen)
        return replace(self, **columns, attributes=attributes.taken(self.attributes, chosen))

    def joined(self, other: "Foliage") -> "Foliage":
        if not len(self):
            return other
        both = (self, replace(other, form_indices=other.form_indices + len(self.forms)))
        kinds = attributes.merged_kinds(both)
        return Foliage(
            **attributes.concatenated([(each._columns(), len(each)) for each in both], {}),
            forms=self.forms + other.forms,
            attributes=attributes.concatenated(
                [(each.attributes, len(each)) for each in both], kinds
            ),
            kinds=kinds,
            placers={**self.placers, **{len(self.forms) + i: p for i, p in other.placers.items()}},
        )
