"""What Transform and Transform Points share."""

import math

import numpy as np

from ..geometry.rotations import rotated
from ..util.arrays import Array, Floats
from . import parameters as p
from .declaration import Stage


def _product(first: Array, second: Array) -> Array:
    """Of one quaternion and one or many; w first."""
    w, x, y, z = first
    return second @ np.array([[w, x, y, z], [-x, w, z, -y], [-y, -z, w, x], [-z, y, -x, w]])


class Placement(Stage):
    move: tuple[float, float, float] = p.vector(
        (0, 0, 0), "Move", "Shifts the result", 20, unit="length"
    )
    rotate: tuple[float, float, float] = p.vector(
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

    def _rotation(self) -> Array:
        rotation = np.array([1.0, 0, 0, 0])
        for axis, degrees in zip(np.eye(3), self.rotate, strict=True):
            half = math.radians(degrees) / 2
            rotation = _product(np.append(math.cos(half), axis * math.sin(half)), rotation)
        return rotation

    def _placed(self, points: Floats) -> Floats:
        return (rotated(self._rotation(), points) * self.scale + self.move).astype(np.float32)
