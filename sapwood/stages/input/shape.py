"""The Shape stage."""

from ...geometry import Mesh, shapes
from ...util.arrays import Vector
from .. import parameters as p
from ..declaration import Context, Kind, Stage

FLAT_SHAPES = {
    "DISK": "Flat and round",
    "RING": "Flat and round, with a hole",
    "LEAF": "The flat outline of a leaf, its stalk end toward −Y",
    "RECTANGLE": "Flat, with four corners",
}


class Shape(Stage):
    """A flat shape to grow veins in, in any plane."""

    category = "Input"
    inputs = ()
    output = Kind.MESH

    shape: str = p.choice("Shape", "The outline that the veins fill", FLAT_SHAPES)
    breadth: float = p.length(4, "Breadth", "The size across the shape", (0.001, 20))
    length: float = p.length(4, "Length", "The size along the shape", (0.001, 20))
    hole: float = p.factor(
        0.5, "Hole", "The share of the ring that is empty", 0.96875, only_if=("shape", ("RING",))
    )
    centre: Vector = p.vector((0, 0, 0), "Centre", "Where the shape's middle is", 20, unit="length")
    normal: Vector = p.vector((0, 0, 1), "Normal", "Which way it faces", 1)

    def run(self, context: Context) -> Mesh:
        return shapes.flat(
            self.shape, self.breadth, self.length, self.hole, self.centre, self.normal
        )
