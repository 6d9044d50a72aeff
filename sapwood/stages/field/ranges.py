"""The Map Range and Ramp stages."""

import numpy as np

from ...fields import Field, ramps
from ...fields.field import aligned, as_numbers, shares_of
from ...util.arrays import Array, eased
from .. import parameters as p
from ..declaration import Context
from ..field_stage import FieldStage


class _Ranged(FieldStage):
    in_its_result_unit = ("to_min", "to_max")

    value: float = p.number(0, "Value", "The field that is mapped", varies=True)
    from_min: float | None = p.number(
        None, "From Min", "The input that counts as 0. Auto is its least", auto="Auto"
    )
    from_max: float | None = p.number(
        None, "From Max", "The input that counts as 1. Auto is its greatest", auto="Auto", manual=1
    )

    def in_its_input_unit(self) -> tuple[str, ...]:
        return "from_min", "from_max"


class MapRange(_Ranged):
    """Scales a field from one range to another."""

    label = "Map Range"

    to_min: float = p.number(0, "To Min", "The result at From Min", varies=True)
    to_max: float = p.number(1, "To Max", "The result at From Max", varies=True)
    between: str = p.choice(
        "Between",
        "How it gets from one end to the other",
        {
            "CLAMPED": "Evenly, and it stops at the ends",
            "SMOOTH": "It eases in and out",
            "OPEN": "Evenly, and it goes on past the ends",
        },
    )

    def _mapped(self, *inputs: Array) -> Array:
        values, low, high = aligned(*inputs)
        shares = shares_of(values, self.from_min, self.from_max)
        if self.between != "OPEN":
            shares = eased(shares, 0, 1) if self.between == "SMOOTH" else shares.clip(0, 1)
        return low + (high - low) * shares

    def run(self, context: Context) -> Field:
        return Field.of(self._mapped, *self.wired(context, "value", "to_min", "to_max"))


_CURVE, _COLOURS = ("mode", ("CURVE",)), ("mode", ("COLOURS",))


class Ramp(_Ranged):
    """Shapes a field with a curve, or turns it into colours."""

    mode: str = p.choice(
        "Mode", "What it gives", {"CURVE": "Numbers, by a curve", "COLOURS": "By a gradient"}
    )
    curve: p.Rows = p.rows(
        ((0, 0, 0), (1, 1, 0)),
        "Curve",
        "Points of x and y from 0 to 1, and a handle: 0 auto, 1 clamped or 2 a corner",
        columns=3,
        most=256,
        limits=(-100, 100),
        widget="curve",
        panel="field",
        only_if=_CURVE,
    )
    gradient: p.Rows = p.rows(
        ((0, 0, 0, 0), (1, 1, 1, 1)),
        "Gradient",
        "Stops of a position from 0 to 1, red, green and blue",
        columns=4,
        most=32,
        limits=(0, 100),
        panel="field",
        widget="gradient",
        only_if=_COLOURS,
    )
    blend: str = p.choice(
        "Blend",
        "Between the stops",
        {"LINEAR": "Evenly", "EASE": "Easing in and out", "CONSTANT": "In steps"},
        widget="gradient",
        only_if=_COLOURS,
    )
    to_min: float = p.number(
        0, "To Min", "The result at the curve's bottom", only_if=_CURVE, panel="field"
    )
    to_max: float = p.number(
        1, "To Max", "The result at the curve's top", only_if=_CURVE, panel="field"
    )

    def _ramped(self, values: Array) -> Array:
        shares = shares_of(as_numbers(values, "Value"), self.from_min, self.from_max)
        if self.mode == "COLOURS":
            return ramps.gradient_at(np.array(self.gradient), self.blend, shares)
        return self.to_min + (self.to_max - self.to_min) * ramps.curve_at(
            np.array(self.curve), shares
        )

    def run(self, context: Context) -> Field:
        return Field.of(self._ramped, *self.wired(context, "value"))
