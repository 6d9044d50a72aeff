"""Arithmetic on sockets: `a * b + c` adds the Math or Vector Math nodes that work it out."""

from contextlib import AbstractContextManager
from functools import cached_property, partial
from typing import Any, NamedTuple, Protocol, TypeAlias

from bpy.types import NodeSocket, NodeTree

Operand: TypeAlias = "Socket | float | tuple[float, ...]"


class _Builder(Protocol):
    tree: NodeTree

    def add(self, kind: str, inputs: Any, **settings: Any) -> "Socket": ...

    def within(self, tree: NodeTree) -> AbstractContextManager[None]: ...


def _is_vector(value: Operand) -> bool:
    return isinstance(value, tuple) or getattr(value, "type", "") in ("VECTOR", "RGBA")


def _apply(operation: str, *operands: Operand, **settings: bool) -> "Socket":
    b = next(each.builder for each in operands if isinstance(each, Socket))
    if not any(map(_is_vector, operands)):
        return b.add("ShaderNodeMath", dict(enumerate(operands)), operation=operation, **settings)
    if operation == "MULTIPLY" and not all(map(_is_vector, operands)):
        operation, operands = "SCALE", operands if _is_vector(operands[0]) else operands[::-1]
    else:
        operands = tuple((e, e, e) if isinstance(e, int | float) else e for e in operands)
    return b.add("ShaderNodeVectorMath", dict(enumerate(operands)), operation=operation)


class Parts(NamedTuple):
    x: "Socket"
    y: "Socket"
    z: "Socket"


class Socket:
    """An output of a node. A comparison gives 1 or 0."""

    def __init__(self, builder: _Builder, raw: NodeSocket) -> None:
        self.builder, self.raw, self.type = builder, raw, raw.type

    def beside(self, name: str) -> "Socket":
        """Another output of its node."""
        outputs = self.raw.node.outputs
        return Socket(self.builder, next(e for e in outputs if e.enabled and e.name == name))

    @property
    def xyz(self) -> "Parts":
        x = self.builder.add("ShaderNodeSeparateXYZ", {0: self})
        return Parts(x, x.beside("Y"), x.beside("Z"))

    def __add__(self, other: Operand) -> "Socket":
        for product, term in ((self, other), (other, self)):
            if isinstance(product, _Product) and product.tree == self.builder.tree:
                return _apply("MULTIPLY_ADD", *product.factors, term)
        return _apply("ADD", self, other)

    def __sub__(self, other: Operand) -> "Socket":
        return _difference(self, other)

    def __rsub__(self, other: Operand) -> "Socket":
        return _difference(other, self)

    def __mul__(self, other: Operand) -> "Socket":
        return _Product(self, other)

    def __truediv__(self, other: Operand) -> "Socket":
        """Zero, if `other` is."""
        return _apply("DIVIDE", self, other)

    def __mod__(self, other: Operand) -> "Socket":
        return _apply("MODULO", self, other)

    def __pow__(self, other: Operand) -> "Socket":
        return _apply("POWER", self, other)

    def __abs__(self) -> "Socket":
        return _apply("ABSOLUTE", self)

    def __lt__(self, other: Operand) -> "Socket":
        return _apply("LESS_THAN", self, other)

    def __gt__(self, other: Operand) -> "Socket":
        return _apply("GREATER_THAN", self, other)

    __radd__, __rmul__ = __add__, __mul__


class _Product(Socket):
    """Its node is made only if it is needed, since a sum of it takes one node and not two."""

    def __init__(self, first: Socket, second: Operand) -> None:
        self.builder, self.tree, self.factors = first.builder, first.builder.tree, (first, second)
        self.type = "VECTOR" if any(map(_is_vector, self.factors)) else "VALUE"

    @cached_property
    def raw(self) -> NodeSocket:  # type: ignore[override]
        with self.builder.within(self.tree):
            return _apply("MULTIPLY", *self.factors).raw


def _difference(first: Operand, second: Operand) -> Socket:
    if isinstance(first, Socket) and isinstance(second, int | float):
        return first + -second
    if isinstance(second, _Product) and isinstance(factor := second.factors[1], int | float):
        return second.factors[0] * -factor + first
    return _apply("SUBTRACT", first, second)


minimum, maximum = partial(_apply, "MINIMUM"), partial(_apply, "MAXIMUM")
floor, ceil, rounded = partial(_apply, "FLOOR"), partial(_apply, "CEIL"), partial(_apply, "ROUND")
fract, sign, snap = partial(_apply, "FRACT"), partial(_apply, "SIGN"), partial(_apply, "SNAP")
sin, cos, atan2 = partial(_apply, "SINE"), partial(_apply, "COSINE"), partial(_apply, "ARCTAN2")
ping_pong, is_near = partial(_apply, "PINGPONG"), partial(_apply, "COMPARE")
clamped_ratio = partial(_apply, "DIVIDE", use_clamp=True)
dot, cross = partial(_apply, "DOT_PRODUCT"), partial(_apply, "CROSS_PRODUCT")
length, normalized = partial(_apply, "LENGTH"), partial(_apply, "NORMALIZE")
distance = partial(_apply, "DISTANCE")
