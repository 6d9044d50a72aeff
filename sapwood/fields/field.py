"""A field gives a number or a vector for each element. A colour is a vector."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..util.arrays import Array
from .elements import Elements

MAX_DEPTH = 100
_LARGEST = float(np.finfo(np.float32).max)


class FieldError(ValueError):
    """Names the node whose field failed, which is not the node that was cooking."""

    def __init__(self, reason: str, node: str) -> None:
        super().__init__(reason)
        self.node = node


@dataclass(frozen=True, eq=False)
class Field:
    compute: Callable[[Elements], Array]
    # The attributes that it depends on. With none it is the same everywhere.
    reads: frozenset[str] = frozenset()
    depth: int = 0
    node: str = ""

    @classmethod
    def constant(cls, value: ArrayLike) -> "Field":
        row = np.array(value, np.float64)
        return cls(lambda elements: np.broadcast_to(row, (elements.count, *row.shape)))

    @classmethod
    def attribute(cls, name: str) -> "Field":
        """Without checks or conversion, for the fields that are made from it."""
        return cls(lambda elements: elements.attribute(name), frozenset([name]))

    @classmethod
    def of(cls, function: Callable[..., Array], *inputs: "Field") -> "Field":
        """`function` gets the values of the inputs, and returns (n,) or (n, 3) numbers."""
        depth = 1 + max(each.depth for each in inputs)
        if depth > MAX_DEPTH:
            raise ValueError(f"A field can be at most {MAX_DEPTH} nodes deep")
        reads = frozenset().union(*(each.reads for each in inputs))
        return cls(lambda elements: function(*(each.on(elements) for each in inputs)), reads, depth)

    def on(self, elements: Elements) -> Array:
        if self.compute not in elements.known:
            elements.known[self.compute] = (self._checked if self.node else self.compute)(elements)
        return elements.known[self.compute]

    def _checked(self, elements: Elements) -> Array:
        try:
            with np.errstate(all="ignore"):
                values = self.compute(elements).astype(np.float64, copy=False)
        except FieldError:
            raise
        except ValueError as error:
            raise FieldError(str(error), self.node) from error
        if not max(-values.min(initial=0), values.max(initial=0)) <= _LARGEST:
            raise FieldError("Some of its values are NaN or infinite", self.node)
        return values

    def everywhere(self) -> Array:
        """The one value of a field that reads nothing."""
        return self.on(Elements(1, {}, "nothing"))[0]

    def summary(self) -> str:
        if self.reads:
            return f"by {' and '.join(sorted(self.reads))}"
        return " ".join(f"{each:.4g}" for each in np.ravel(self.everywhere()))


def as_numbers(values: Array, label: str) -> Array:
    if values.ndim > 1:
        raise ValueError(f"{label} takes a number, not a vector or a colour: add a Math node")
    return values


def as_vectors(values: Array) -> Array:
    return values if values.ndim > 1 else np.broadcast_to(values[:, None], (len(values), 3))


def aligned(*values: Array) -> list[Array]:
    """Beside a vector, a number stands for each of its three parts."""
    return [as_vectors(each) if any(v.ndim > 1 for v in values) else each for each in values]


def shares_of(values: Array, low: float | None, high: float | None) -> Array:
    """0 at `low` and 1 at `high`, which by default are the least and the greatest value."""
    low = values.min() if low is None else low
    high = values.max() if high is None else high
    return (values - low) / (high - low) if high != low else 1.0 * (values > low)
