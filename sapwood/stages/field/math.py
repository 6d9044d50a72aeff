"""The Math and Mix stages."""

from collections.abc import Callable

import numpy as np

from ...fields import Field
from ...fields.field import aligned, as_vectors
from ...util.arrays import Array, norms
from .. import parameters as p
from ..declaration import Context
from ..field_stage import FieldStage


def _dot(a: Array, b: Array) -> Array:
    return np.einsum("ij,ij->i", as_vectors(a), as_vectors(b))


_OF_TWO: dict[str, tuple[str, Callable[..., Array]]] = {
    "ADD": ("A + B", np.add),
    "SUBTRACT": ("A - B", np.subtract),
    "MULTIPLY": ("A times B", np.multiply),
    "DIVIDE": ("A over B", np.divide),
    "POWER": ("A to the power of B", np.power),
    "MINIMUM": ("The smaller; of masks, where both are", np.minimum),
    "MAXIMUM": ("The larger; of masks, where either is", np.maximum),
    "GREATER": ("1 where A is greater than B, and otherwise 0", np.greater),
    "LESS": ("1 where A is less than B, and otherwise 0", np.less),
    "MODULO": ("What is left of A after whole Bs", np.mod),
    "DOT": ("The dot product of two vectors", _dot),
}
_OF_ONE: dict[str, tuple[str, Callable[..., Array]]] = {
    "ABSOLUTE": ("A without its sign", np.abs),
    "FLOOR": ("A rounded down", np.floor),
    "SINE": ("Of A, in radians", np.sin),
    "LENGTH": ("Of the vector A", lambda a: norms(a.reshape(len(a), -1))),
    "INVERT": ("1 - A; of a mask, all the rest", lambda a: 1 - a),
}


class Math(FieldStage):
    """Calculates with numbers, vectors or colours."""

    # Saved files hold a choice's position, so new ones must come after both lists.
    operation: str = p.choice(
        "Operation", "What it does", {key: text for key, (text, _) in (_OF_TWO | _OF_ONE).items()}
    )
    a: float = p.number(0, "A", "The first value", varies=True)
    b: float = p.number(1, "B", "The second value", varies=True, only_if=("operation", (*_OF_TWO,)))

    def in_its_input_unit(self) -> tuple[str, ...]:
        return () if self.operation in ("MULTIPLY", "POWER", "DOT") else ("b",)

    def run(self, context: Context) -> Field:
        function = (_OF_TWO | _OF_ONE)[self.operation][1]
        operands = self.wired(context, *("ab" if self.operation in _OF_TWO else "a"))
        return Field.of(lambda *values: function(*aligned(*values)), *operands)


class Mix(FieldStage):
    """Blends two numbers, vectors or colours."""

    in_its_result_unit = ("a", "b")

    a: float = p.number(0, "A", "The result at a Factor of 0", varies=True)
    b: float = p.number(1, "B", "The result at a Factor of 1", varies=True)
    factor: float = p.factor(0.5, "Factor", "The share of B", varies=True)

    def run(self, context: Context) -> Field:
        def mixed(*values: Array) -> Array:
            a, b, shares = aligned(*values)
            return a + (b - a) * shares.clip(0, 1)

        return Field.of(mixed, *self.wired(context, "a", "b", "factor"))
