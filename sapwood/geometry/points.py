"""Point clouds, as they flow between stages."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .. import _core
from ..util import checks
from ..util.arrays import Floats, Mask
from .attributes import Attributed, Kinds, Values, taken


@dataclass(frozen=True, eq=False)
class Points(Attributed):
    positions: Floats
    attributes: Values = field(default_factory=dict)
    kinds: Kinds = field(default_factory=dict)

    def __post_init__(self) -> None:
        checked = checks.in_3d(checks.points("positions", self.positions))
        vars(self)["positions"] = np.ascontiguousarray(checked, np.float32)

    @classmethod
    def none(cls) -> "Points":
        """A stage takes these as it takes an input that is not connected."""
        empty = cls(np.zeros((1, 3), np.float32))
        vars(empty)["positions"] = empty.positions[:0]
        return empty

    def subset(self, is_kept: Mask) -> "Points":
        if not is_kept.any():
            return self.none()
        kept = np.flatnonzero(is_kept)
        return Points(self.positions[kept], taken(self.attributes, kept), self.kinds)

    @property
    def element_count(self) -> int:
        return len(self.positions)

    @cached_property
    def spacing(self) -> float:
        """The typical distance between neighbours; 0 if all the points coincide."""
        return _core.point_spacing(self.positions)

    def summary(self) -> str:
        return f"{len(self.positions):,} points"
