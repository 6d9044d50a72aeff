"""Many plants as instances of a few, as a file holds them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..assets.film import Film
from ..util.arrays import Array
from .scene import Scene


class Site(NamedTuple):
    name: str
    # They are made one by one as they are written, so that not all are in memory at once.
    prototypes: Iterable[tuple[Scene, Film | None]]
    # By plant, in metres.
    picks: Array
    positions: Array
    turns: Array  # in radians, about the upright
    scales: Array  # along X, Y and Z

    @property
    def rotations(self) -> Array:
        return np.column_stack(
            [np.cos(self.turns / 2), np.zeros((len(self.turns), 2)), np.sin(self.turns / 2)]
        )
