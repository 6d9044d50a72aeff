"""The Constant stage."""

from ...fields import Field
from ...util.arrays import Vector
from .. import parameters as p
from ..declaration import Context
from ..field_stage import FieldStage


class Constant(FieldStage):
    """One value, which any number of any node can be wired to."""

    in_its_result_unit = ("value", "vector")

    gives: str = p.choice(
        "Gives",
        "The kind of value",
        {"NUMBER": "A number", "VECTOR": "X, Y and Z", "COLOUR": "A colour"},
    )
    value: float = p.real(
        0,
        "Value",
        "What it gives everywhere",
        (-(2**31), 2**31),
        (-100, 100),
        only_if=("gives", ("NUMBER",)),
        panel="field",
    )
    vector: Vector = p.vector(
        (0, 0, 1), "Vector", "What it gives everywhere", 10, only_if=("gives", ("VECTOR",))
    )
    tint: Vector = p.color(
        (0.5, 0.5, 0.5), "Colour", "What it gives everywhere", only_if=("gives", ("COLOUR",))
    )

    def run(self, context: Context) -> Field:
        if self.gives == "NUMBER":
            return Field.constant(self.value)
        return Field.constant(self.vector if self.gives == "VECTOR" else self.tint)
