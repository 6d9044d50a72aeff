"""Point clouds, as they flow between stages."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import _core
from ..util import checks
from ..util.arrays import Floats


@dataclass(frozen=True, eq=False)
class Points:
    positions: Floats

    def __post_init__(self) -> None:
        checked = checks.in_3d(checks.points("positions", self.positions))
        vars(self)["positions"] = np.ascontiguousarray(checked, np.float32)

    @cached_property
    def spacing(self) -> float:
        """The typical distance between neighbours; 0 if all the points coincide."""
        return _core.point_spacing(self.positions)

    def summary(self) -> str:
        return f"{len(self.positions):,} points"
