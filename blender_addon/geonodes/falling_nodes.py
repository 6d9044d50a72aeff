"""Geometry Nodes that drop leaves or petals.

One is let go at a steady rate, and all about it follows from its number and its age. So nothing is
simulated, and a loop closes if the numbers repeat.
"""

import math
from collections.abc import Mapping

from sapwood.meshing.curves import WOOD_GROWN_AT, Part
from sapwood.meshing.falling_leaves import GRID_SIDE

from ..node_maths import Operand, Socket, floor, length, maximum, minimum, rounded, sin
from .builder import GeometryBuilder, as_group
from .wind_nodes import Air

# So many are let go each second, and each lasts for this many: it falls, lies, and shrinks away.
_RATE, _LIFE = 40, 32
_FALL_SPEED, _DRIFT, _SWING = 1.3, 0.2, 0.3  # in m/s; over the wind's speed; in metres
# The inputs that hold a keyed wind, at even steps of time.
DRIFTS: list[str] = [f"Drift {each}" for each in range(12)]
_LOOKS = {"tint": "FLOAT_COLOR", "prototype": "INT", "layer": "INT"}


@as_group
def _on_ground(b: GeometryBuilder, grid: Socket, place: Socket) -> Socket:
    """The point under it. One that has left the grid is put on its edge."""
    position = b.add("GeometryNodeInputPosition")
    low, high = (b.sample(grid, position, e, "FLOAT_VECTOR") for e in (0, GRID_SIDE**2 - 1))
    cells = minimum(maximum((place - low) / (high - low), 0), 0.9999) * (GRID_SIDE - 1)
    (column, row, _), (x, y, _) = floor(cells).xyz, (cells - floor(cells)).xyz
    first = row * GRID_SIDE + column
    near, far = (
        b.mix(
            "VECTOR",
            x,
            *(b.sample(grid, position, first + step + e, "FLOAT_VECTOR") for e in (0, 1)),
        )
        for step in (0, GRID_SIDE)
    )
    return b.mix("VECTOR", y, near, far)


def _number_and_age(b: GeometryBuilder, air: Air) -> tuple[Socket, Socket]:
    """Of the leaf that a point now stands for."""
    clock, slot, count = air.wind.clock, b.add("GeometryNodeInputIndex"), _RATE * _LIFE
    per_span = b.switch("FLOAT", air.loop, rounded(clock.span * _RATE), clock.span * _RATE)
    released = per_span * clock.time
    number = floor((released - slot) / count) * count + slot
    in_loop = number - floor((number + 0.5) / per_span) * per_span
    return b.switch("FLOAT", air.loop, in_loop, number), (released - number) / _RATE


def _velocity(b: GeometryBuilder, air: Air, inputs: Mapping[str, Socket], time: Socket) -> Socket:
    """Of the wind at a leaf's own time. With that of the frame, it would slide where it lies."""
    steps, keyed = (time - inputs["Drift Start"]) / inputs["Drift Step"], inputs[DRIFTS[0]]
    for index, name in enumerate(DRIFTS[1:]):
        keyed = b.mix("VECTOR", steps - index, keyed, inputs[name])
    return b.switch("VECTOR", inputs["Drift Step"], keyed, air.wind.along * air.wind.speed)


def points(b: GeometryBuilder, sources: Socket, air: Air, inputs: Mapping[str, Socket]) -> Socket:
    """As the skin's leaves. Their number never changes: one that is not there has no size."""
    (number, age), amount = _number_and_age(b, air), inputs["Falling"]
    draws, more = (
        b.node("ShaderNodeTexWhiteNoise", {"Vector": b.combine(number, each, 0)})["Color"]
        for each in (0, 1)
    )
    pick, lot, weight = draws.xyz

    def own(name: str, data_type: str = "FLOAT") -> Socket:
        return b.sample(sources, b.attribute(name, data_type), pick * (GRID_SIDE**2 - 1), data_type)

    start, size = own("fall_start", "FLOAT_VECTOR"), own("leaf_size")
    height = maximum((start - _on_ground(b, sources, start)).xyz.z / air.metre, 0.1)
    seconds = minimum(height / ((weight * 0.5 + 0.75) * _FALL_SPEED), 0.7 * _LIFE)
    drift = _velocity(b, air, inputs, number / _RATE + seconds / 2) * (air.wind.steadiness * _DRIFT)
    drift += (more - 0.5) * (length(drift) * 0.5 + 1.2 - 0.8 * air.wind.steadiness)
    end = _on_ground(b, sources, drift * (seconds * air.metre) + start) + size * (0, 0, 0.15)

    def eased(value: Socket, low: Operand, high: Operand) -> Socket:
        return b.remap(value, (low, high))

    flown = minimum(age, seconds)
    is_free = eased(flown, 0, 0.7) * eased(seconds - flown, 0, 0.5)
    waves = sin((draws * 2 + (3, 3, 6)) * flown + more * math.tau)
    place = b.mix("VECTOR", flown / seconds, start, end)
    place += waves * (_SWING, _SWING, 0.2 * _SWING) * (is_free * air.metre)
    turn = waves * (1.1, 1.4, 0) * is_free + (flown * (weight * 6 - 3) + pick * 999) * (0, 0, 1)
    share = b.sample(sources, b.attribute("fall_share"), 0, "FLOAT") * amount / 2
    size *= eased(share - lot, 0, 0.02) * eased(age, 0, 0.2) * eased(_LIFE - age, 0, 3)

    made = b.add("GeometryNodePoints", {"Count": _RATE * _LIFE, "Position": place})
    made = b.store(made, "leaf_size", maximum(size, air.metre * 1e-6), "FLOAT", "POINT")
    made = b.store(made, "leaf_rotation", turn, "QUATERNION", "POINT")
    for name, data_type in _LOOKS.items():
        made = b.store(made, name, own(name, data_type), data_type, "POINT")
    made = b.store(made, "part", Part.LEAF, "INT", "POINT")
    return b.when(
        b.size(sources, "MESH") * amount,
        b.store(made, "growth_time", WOOD_GROWN_AT, "FLOAT", "POINT"),
    )
