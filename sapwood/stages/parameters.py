"""A stage's parameters: type, default, range, unit and tooltip, each stated once."""

import math
import os
import struct
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ..fields.field import as_numbers, as_vectors
from ..util import checks
from ..util.arrays import Array, Vector
from ..util.pictures import Picture

__all__ = [
    "angle",
    "choice",
    "color",
    "factor",
    "integer",
    "length",
    "mask",
    "number",
    "picture",
    "random_seed",
    "real",
    "rows",
    "switch",
    "text",
    "vector",
]  # fmt: skip

Type = Literal[
    "int", "float", "bool", "choice", "vector", "color", "text", "rows", "named", "picture"
]
# A length is scaled with the graph, and metres are not.
Unit = Literal["", "length", "angle", "factor", "metres"]
Color = Vector
# A parameter's name, and some of its values.
Condition = tuple[str, Sequence[Any]]

# The least, for what must be above zero: products of two are still above zero in float32.
LEAST, MAX_LENGTH = 1e-9, 1e6
MAX_TEXT_BYTES = 63  # as a name in Blender
Rows = tuple[tuple[float, ...], ...]


class _AnyPicture:
    def __contains__(self, value: object) -> bool:
        return value is not None


ANY_PICTURE = _AnyPicture()  # for `only_if`


def single(value: float) -> float:
    """Rounds to float32, as Blender stores values, so that a graph cooks alike in and out of it."""
    return struct.unpack("f", struct.pack("f", value))[0]


@dataclass(frozen=True)
class Parameter:
    type: Type
    default: Any
    label: str
    tooltip: str
    limits: tuple[float, float] = (0, 1)
    soft_limits: tuple[float, float] = (0, 1)
    unit: Unit = ""
    # Identifier to tooltip. Saved files hold a choice's position, so only ever append to it.
    choices: Mapping[str, str] = field(default_factory=dict)
    # If set, the value may be None; this labels the switch, and `manual` is the value without it.
    auto: str = ""
    manual: float = 0
    must_be_positive: bool = False
    # The parameter matters only while this other parameter has one of these values.
    only_if: tuple[str, Container[Any]] | None = None
    # Where the N-panel shows it, besides All Settings: first or among the main values at the
    # top, under Leaves or Several Roots, or in place of the value that its field node is wired to.
    panel: Literal["", "first", "main", "leaves", "roots", "field"] = ""
    # It takes a field that differs along the plant. Other numbers take only a constant one.
    varies: bool = False
    # It is read before any node is cooked, and so takes no field at all.
    is_read_first: bool = False
    # Of rows: the numbers in each, the most rows, and the widget that edits them.
    columns: int = 0
    most_rows: int = 0
    widget: Literal["", "curve", "gradient"] = ""

    @property
    def can_be_wired(self) -> bool:
        return self.type in ("int", "float", "bool", "vector", "color") and not self.is_read_first

    def fitted(self, values: Array) -> Array:
        """A field's values in this parameter's shape, precision and limits."""
        is_vector = self.type in ("vector", "color")
        values = as_vectors(values) if is_vector else as_numbers(values, self.label)
        least = LEAST if self.must_be_positive else self.limits[0]
        return values.clip(least, self.limits[1]).astype(np.float32).astype(np.float64)

    def plain(self, value: Array) -> Any:
        """One value of a field, as if it had been typed."""
        if self.type in ("vector", "color"):
            return self.checked(as_vectors(value[None])[0].tolist())
        number = float(as_numbers(value[None], self.label)[0])
        if self.type == "float":
            return self.checked(single(number))
        return number >= 0.5 if self.type == "bool" else self.checked(round(number))

    def checked(self, value: Any) -> Any:
        if value is None and self.auto:
            return None
        if self.type == "picture":
            return self._checked_picture(value)
        if self.type == "text":
            return self._checked_text(value)
        if self.type == "rows":
            return self._checked_rows(value)
        if self.type == "named":
            return self._checked_named(value)
        if self.type == "int":
            value = int(value) if isinstance(value, float) and value.is_integer() else value
            return checks.whole(self.label, value, *self.limits)
        if self.type == "float":
            return self._checked_float(value)
        if self.type == "bool":
            if not isinstance(value, bool | np.bool_):
                raise TypeError(f"{self.label} must be true or false, not {value!r:.40}")
            return bool(value)
        if self.type == "choice":
            if not isinstance(value, str) or value.upper() not in self.choices:
                options = ", ".join(self.choices)
                raise ValueError(f"{self.label} must be one of {options}, not {value!r:.40}")
            return value.upper()
        if not isinstance(value, list | tuple | np.ndarray) or len(value) != 3:
            raise TypeError(f"{self.label} must be three numbers, not {value!r:.40}")
        return tuple(self._checked_float(each) for each in value)

    def _checked_picture(self, value: Any) -> Picture | None:
        if isinstance(value, str | os.PathLike):
            try:
                value = Picture.read(value) if value else None
            except ValueError as error:
                raise ValueError(f"{self.label}: {error}") from None
        if value is not None and not isinstance(value, Picture):
            raise TypeError(f"{self.label} must be the path of a picture, not {value!r:.40}")
        if value and value.is_empty:
            raise ValueError(f"{self.label}: {value.name!r} is missing, or cannot be read")
        return value

    def _checked_text(self, value: Any) -> str:
        if not isinstance(value, str):
            raise TypeError(f"{self.label} must be text, not {value!r:.40}")
        if not value.isprintable() or len(value.encode()) > MAX_TEXT_BYTES:
            raise ValueError(f"{self.label} must be one line of at most {MAX_TEXT_BYTES} bytes")
        return value

    def _checked_rows(self, value: Any) -> Rows:
        """A curve's points may leave their handles out. With no unit, rows are not rounded."""
        lists, short = list | tuple | np.ndarray, self.columns - (self.widget == "curve")
        if not isinstance(value, lists) or not all(
            isinstance(row, lists) and short <= len(row) <= self.columns for row in value
        ):
            raise TypeError(f"{self.label} must be rows of {self.columns}, not {value!r:.40}")
        if not bool(self.widget) <= len(value) <= self.most_rows:
            fewest = int(bool(self.widget))
            raise ValueError(f"{self.label} must have {fewest} to {self.most_rows:,} rows")
        rounded = single if self.unit or self.widget else float
        return tuple(
            tuple(rounded(checks.number(self.label, each, *self.limits)) for each in row)
            + (0.0,) * (self.columns - len(row))
            for row in value
        )

    def _checked_named(self, value: Any) -> tuple[tuple[str, float], ...]:
        pairs = list(value.items()) if isinstance(value, Mapping) else value
        if not isinstance(pairs, list | tuple) or not all(
            isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs
        ):
            raise TypeError(f"{self.label} must be numbers by name, not {value!r:.40}")
        return tuple((self._checked_text(key), self._checked_float(each)) for key, each in pairs)

    def _checked_float(self, value: Any) -> float:
        # Degrees come back from Blender's float32 radians a hair off, and maybe past a limit.
        if self.unit == "angle" and isinstance(value, float):
            value = round(value, 3)
        if self.must_be_positive and checks.positive(self.label, value, math.inf) < LEAST * 0.99:
            raise ValueError(f"{self.label} must be at least {LEAST:g}, not {value:g}")
        return single(checks.number(self.label, value, *self.limits)) + 0.0


def _declare(parameter: Parameter) -> Any:
    return field(default=parameter.default, metadata={"parameter": parameter})


Range = tuple[float, float]


def integer(default: int, label: str, tooltip: str, limits: Range, soft: Range, **more: Any) -> Any:
    return _declare(Parameter("int", default, label, tooltip, limits, soft, **more))


def real(
    default: float | None, label: str, tooltip: str, limits: Range, soft: Range, **more: Any
) -> Any:
    return _declare(Parameter("float", default, label, tooltip, limits, soft, **more))


def factor(default: float | None, label: str, tooltip: str, most: float = 1, **more: Any) -> Any:
    return real(default, label, tooltip, (0, most), (0, min(most, 1)), unit="factor", **more)


def angle(default: float, label: str, tooltip: str, limits: Range, **more: Any) -> Any:
    return real(default, label, tooltip, limits, limits, unit="angle", **more)


def length(default: float | None, label: str, tooltip: str, soft: Range, **more: Any) -> Any:
    """A soft range that starts above zero means that zero itself is refused."""
    limits = (-MAX_LENGTH if soft[0] < 0 else 0, MAX_LENGTH)
    more |= {"unit": "length", "must_be_positive": soft[0] > 0}
    return real(default, label, tooltip, limits, soft, **more)


def vector(default: tuple[float, ...], label: str, tooltip: str, soft: float, **more: Any) -> Any:
    limits = (-MAX_LENGTH, MAX_LENGTH)
    return _declare(Parameter("vector", default, label, tooltip, limits, (-soft, soft), **more))


def color(default: tuple[float, ...], label: str, tooltip: str, **more: Any) -> Any:
    return _declare(Parameter("color", default, label, tooltip, **more))


def switch(default: bool, label: str, tooltip: str, **more: Any) -> Any:
    return _declare(Parameter("bool", default, label, tooltip, **more))


def choice(label: str, tooltip: str, choices: Mapping[str, str], **more: Any) -> Any:
    """The first choice is the default."""
    default = next(iter(choices))
    return _declare(Parameter("choice", default, label, tooltip, choices=choices, **more))


def random_seed(tooltip: str, **more: Any) -> Any:
    return integer(0, "Seed", tooltip, (-(2**31), 2**31 - 1), (0, 1000), **more)


def number(default: float | None, label: str, tooltip: str, **more: Any) -> Any:
    """Of any size or sign, and with no unit."""
    return real(default, label, tooltip, (-MAX_LENGTH, MAX_LENGTH), (-100, 100), **more)


def text(default: str, label: str, tooltip: str, **more: Any) -> Any:
    return _declare(Parameter("text", default, label, tooltip, **more))


def picture(label: str, tooltip: str, **more: Any) -> Any:
    """A path or None in Python, and an Image in Blender. The stage gets a `Picture` or None."""
    return _declare(Parameter("picture", None, label, tooltip, **more))


def rows(default: Rows, label: str, tooltip: str, columns: int, most: int, **more: Any) -> Any:
    more |= {"columns": columns, "most_rows": most}
    more.setdefault("limits", (-(2**31), 2**31))
    return _declare(Parameter("rows", default, label, tooltip, **more))


def named_numbers(label: str, tooltip: str) -> Any:
    return _declare(Parameter("named", (), label, tooltip, (-MAX_LENGTH, MAX_LENGTH)))


def mask(tooltip: str = "How far it acts, from 0 to 1") -> Any:
    return factor(1, "Mask", f"{tooltip}. Wire a field to act on only a part", varies=True)
