"""What Transform and Transform Points share."""

import numpy as np

from ..geometry import attributes, rotations
from ..util.arrays import Array, Floats, Vector
from . import parameters as p
from .declaration import Stage


class Placement(Stage):
    move: Vector = p.vector((0, 0, 0), "Move", "Shifts the result", 20, unit="length")
    rotate: Vector = p.vector(
        (0, 0, 0), "Rotate", "Turns it about the plant's origin: X, Y, then Z", 180, unit="angle"
    )
    scale: float = p.real(
        1,
        "Scale",
        "Enlarges it from the plant's origin",
        (0, 1000),
        (0.1, 5),
        must_be_positive=True,
    )

    def _placed(self, points: Floats) -> Floats:
        turned = rotations.rotated(rotations.from_euler(self.rotate), points)
        return (turned * self.scale + self.move).astype(np.float32)

    def _attributes(self, owner: attributes.Attributed) -> dict[str, Array]:
        return attributes.transformed(owner, rotations.from_euler(self.rotate), self.scale)
