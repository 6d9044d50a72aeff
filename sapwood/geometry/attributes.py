"""Named values on the elements of meshes, points, skeletons and leaves.

An attribute's kind says how it is blended, transformed and defaulted. Every operation that makes
new elements from old ones gets their attributes from here.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import Enum
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..util.arrays import Array, rows, unit
from . import rotations

MAX_NAME_BYTES = 56  # Blender's 63, less the prefix of a reserved name


class AttributeKind(Enum):
    NUMBER = "number"
    LENGTH = "length"
    VECTOR = "vector"
    DIRECTION = "direction"
    ROTATION = "rotation"
    COLOR = "color"
    ID = "id"


Values = Mapping[str, Array]
Kinds = Mapping[str, AttributeKind]

# The attributes that the built-in stages read and write.
BUILT_IN: Kinds = {
    "id": AttributeKind.ID,
    "bare": AttributeKind.ID,
    "pinned": AttributeKind.ID,
    "stays_whole": AttributeKind.ID,
    "cut": AttributeKind.ID,
    "time": AttributeKind.LENGTH,
    "pipe_radius": AttributeKind.LENGTH,
    "scanned_radius": AttributeKind.LENGTH,
    "bark_scale": AttributeKind.LENGTH,
    "furrows": AttributeKind.NUMBER,
    "marks": AttributeKind.NUMBER,
    "bark_kind": AttributeKind.ID,
    "bark_moss": AttributeKind.NUMBER,
    "bark_lichen": AttributeKind.NUMBER,
    **dict.fromkeys(("bark_shortness", "bark_patches", "bark_fibres"), AttributeKind.NUMBER),
    "color": AttributeKind.COLOR,
    "normal": AttributeKind.DIRECTION,
    "to_light": AttributeKind.DIRECTION,
    "leaf_scale": AttributeKind.NUMBER,
    **dict.fromkeys(("stem_level", "stem_key", "stem_is_newest", "stem_variant"), AttributeKind.ID),
    "stem_side": AttributeKind.DIRECTION,
    "stem_ring": AttributeKind.NUMBER,
}
# Years writes these. Unlike those above they are exported, but a source's must not replace them.
OF_YEARS = ("year", "light", "dead")
_ROW_SHAPES = {
    AttributeKind.VECTOR: [(3,)],
    AttributeKind.DIRECTION: [(3,)],
    AttributeKind.ROTATION: [(4,)],
    AttributeKind.COLOR: [(3,), (4,)],
}


def kind_of(name: str, values: Array, declared: Kinds) -> AttributeKind:
    """An undeclared attribute has the kind that its type and shape suggest."""
    if kind := declared.get(name) or BUILT_IN.get(name):
        return kind
    if values.dtype.kind != "f":
        return AttributeKind.ID
    by_shape = {(3,): AttributeKind.VECTOR, (4,): AttributeKind.COLOR}
    return by_shape.get(values.shape[1:], AttributeKind.NUMBER)


def check(name: object, values: object, count: int, declared: Kinds) -> None:
    if not (isinstance(name, str) and name.isprintable()) or not (
        0 < len(name.encode()) <= MAX_NAME_BYTES
    ):
        raise ValueError(f"An attribute's name must be 1 to {MAX_NAME_BYTES} bytes: {name!r:.70}")
    if not isinstance(values, np.ndarray) or values.shape[:1] != (count,):
        raise ValueError(f"The attribute {name!r} must be an array with {count:,} rows")
    kind = kind_of(name, values, declared)
    shapes = _ROW_SHAPES.get(kind, [values.shape[1:]])
    if values.shape[1:] not in shapes:
        raise ValueError(
            f"The attribute {name!r} is a {kind.value}, and needs {shapes[0][0]} columns"
        )


class Attributed:
    """For dataclasses with the fields `attributes` and `kinds`."""

    attributes: Values
    kinds: Kinds

    @property
    def element_count(self) -> int:
        raise NotImplementedError

    def kind_of(self, name: str) -> AttributeKind:
        return kind_of(name, self.attributes[name], self.kinds)

    def with_attribute(
        self, name: str, values: ArrayLike, kind: AttributeKind | str | None = None
    ) -> Self:
        """A copy that has these values, one row for each element."""
        kinds = {key: each for key, each in self.kinds.items() if key != name}
        kinds |= {} if kind is None else {name: AttributeKind(kind)}
        array = np.asarray(values)
        if array.dtype.kind not in "fiub":
            raise ValueError(f"The attribute {name!r} must hold numbers, not {array.dtype.name}")
        check(name, array, self.element_count, kinds)
        if array.dtype.kind == "f" or kind_of(name, array, kinds) is not AttributeKind.ID:
            array = array.astype(np.float32)
        owner: Any = self
        return replace(owner, attributes={**self.attributes, name: array}, kinds=kinds)

    def check_attributes(self) -> None:
        for name, values in self.attributes.items():
            check(name, values, self.element_count, self.kinds)


def default(name: str, like: Array, declared: Kinds, count: int) -> Array:
    """The values of elements that never had the attribute: zero, or no rotation."""
    is_rotation = kind_of(name, like, declared) is AttributeKind.ROTATION
    row = np.array(rotations.IDENTITY, like.dtype) if is_rotation else np.zeros((), like.dtype)
    row = np.ones((), like.dtype) if name == "leaf_scale" else row
    return np.broadcast_to(row, (count, *like.shape[1:]))


def blend(first: Array, second: Array, shares: Array, kind: AttributeKind) -> Array:
    """The share `shares` of the way from `first` to `second`. An id is that of `first`."""
    if kind is AttributeKind.ID or first.dtype.kind != "f":
        return first
    if kind is AttributeKind.ROTATION:  # q and -q are one rotation: take the short way
        second = np.where(np.sum(first * second, axis=1, keepdims=True) < 0, -second, second)
    mixed = first + (second - first) * shares.reshape(-1, *[1] * (first.ndim - 1))
    return unit(mixed) if kind in (AttributeKind.DIRECTION, AttributeKind.ROTATION) else mixed


def taken(attributes: Values, sources: Array) -> dict[str, Array]:
    return {name: rows(values, sources) for name, values in attributes.items()}


def blended(
    attributes: Values, declared: Kinds, sources: Array, others: Array, shares: Array
) -> dict[str, Array]:
    """For elements that lie between the old elements `sources` and `others`."""
    found = {}
    for name, values in attributes.items():
        # The normal shortens where wood leaves its surface, so it must not be normalized.
        kind = AttributeKind.VECTOR if name == "normal" else kind_of(name, values, declared)
        found[name] = blend(rows(values, sources), rows(values, others), shares, kind)
    return found


def transformed(owner: Attributed, rotation: Array, scale: float) -> dict[str, Array]:
    found = dict(owner.attributes)
    for name, values in owner.attributes.items():
        kind = owner.kind_of(name)
        if kind in (AttributeKind.VECTOR, AttributeKind.DIRECTION):
            found[name] = rotations.rotated(rotation, values).astype(np.float32)
        elif kind is AttributeKind.ROTATION:
            found[name] = rotations.product(rotation, values).astype(np.float32)
        if kind in (AttributeKind.VECTOR, AttributeKind.LENGTH):
            found[name] = found[name] * scale
    return found


def merged_kinds(parts: Sequence[Attributed]) -> dict[str, AttributeKind]:
    """Raises ValueError if two parts declare different kinds under one name."""
    kinds: dict[str, AttributeKind] = {}
    for part in parts:
        for name in part.kinds.keys() & part.attributes.keys():
            if kinds.setdefault(name, part.kinds[name]) is not part.kinds[name]:
                raise ValueError(
                    f"The attribute {name!r} is a {kinds[name].value} in one input, "
                    f"and a {part.kinds[name].value} in another"
                )
    return kinds


def concatenated(parts: Sequence[tuple[Values, int]], declared: Kinds) -> dict[str, Array]:
    """Each part is its attributes and its number of elements. What one lacks is defaulted."""
    found = {}
    for name, like in {k: v for values, _ in parts for k, v in values.items()}.items():
        pieces = [values.get(name, default(name, like, declared, n)) for values, n in parts]
        if any(piece.shape[1:] != like.shape[1:] for piece in pieces):
            raise ValueError(f"The attribute {name!r} has another number of columns in each input")
        found[name] = np.concatenate(pieces)
    return found


def custom(attributes: Values) -> dict[str, Array]:
    return {name: values for name, values in attributes.items() if name not in BUILT_IN}


def unreserved(name: str, is_reserved: bool) -> str:
    return f"custom_{name}" if is_reserved else name
