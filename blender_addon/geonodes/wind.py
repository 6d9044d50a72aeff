"""The modifiers that sway a plant's curves before they are skinned, and a forest's trees.

Each stands apart from the skin because a group that reads the time is evaluated on every frame.
"""

import math
from collections.abc import Mapping
from typing import Any

from ..node_builder import Socket, output
from . import forest
from .builder import GeometryBuilder
from .forest import TILT
from .modifiers import Inputs, Modifier


def _amount(default: float, most: float) -> dict[str, Any]:
    return {"min_value": 0.0, "max_value": most, "default_value": default}


INPUTS: Inputs = {
    "Strength": ("Float", "1 is a fresh breeze", _amount(1, 5)),
    "Direction": ("Vector", "Where it blows to, in the world", {"default_value": (1, 0, 0)}),
    "Speed": ("Float", "Quickens the gusts and the swaying", _amount(1, 10)),
    "Flutter": ("Float", "How much the leaves turn", _amount(1, 5)),
    "Loop": ("Int", "The motion repeats after this many frames; 0 for no loop", {"min_value": 0}),
}


class Clock:
    def __init__(self, b: GeometryBuilder, speed: Socket, loop: Socket) -> None:
        time = b.node("GeometryNodeInputSceneTime")
        self.b, self.loop = b, loop
        self.seconds = b.math("MULTIPLY", output(time, "Seconds"), speed)
        self.laps = b.math("DIVIDE", output(time, "Frame"), loop)

    def wave(self, hertz: Any, lead: Any = 0) -> Socket:
        """A sine. In a loop, its rate is rounded to whole cycles."""
        b = self.b
        cycles = b.math("MULTIPLY", self.seconds, hertz)
        per_lap = b.math("ROUND", b.math("DIVIDE", cycles, self.laps))
        looped = b.math("MULTIPLY", b.math("MAXIMUM", per_lap, 1), b.math("FRACT", self.laps))
        cycles = b.switch("FLOAT", self.loop, looped, cycles)
        return b.math("SINE", b.math("MULTIPLY_ADD", cycles, math.tau, lead))


def _sum(b: GeometryBuilder, *terms: tuple[Any, Any]) -> Socket:
    total: Any = 0
    for value, weight in terms:
        total = b.math("MULTIPLY_ADD", value, weight, total)
    return total


def _dot(b: GeometryBuilder, first: Socket, second: Any) -> Socket:
    return b.vector_math("DOT_PRODUCT", first, second)


def _build(b: GeometryBuilder, inputs: Mapping[str, Socket]) -> Socket:
    curves, clock = inputs["Geometry"], Clock(b, inputs["Speed"], inputs["Loop"])
    own = b.node("GeometryNodeObjectInfo", {0: b.add("GeometryNodeSelfObject")})
    to_plant = b.add("FunctionNodeInvertRotation", {0: output(own, "Rotation")})
    along = b.add("FunctionNodeRotateVector", {0: inputs["Direction"], 1: to_plant})
    along = b.vector_math("NORMALIZE", b.vector_math("DIVIDE", along, output(own, "Scale")))
    across = b.vector_math("CROSS_PRODUCT", along, (0, 0, 1))

    # A gust takes time to cross the crown, and to get from one plant to the next.
    position = b.add("GeometryNodeInputPosition")
    downwind = _dot(b, position, along)
    ends = b.add("GeometryNodeCurveEndpointSelection", {"Start Size": 1, "End Size": 1})
    measuring = {0: curves, "Selection": ends, "Attribute": downwind}
    span = output(b.node("GeometryNodeAttributeStatistic", measuring), "Range")
    heading = b.vector_math("NORMALIZE", inputs["Direction"])
    place = _dot(b, output(own, "Location"), heading)
    lag = _sum(b, (b.math("DIVIDE", downwind, span), -1.2), (place, -0.15))
    gust = _sum(b, (clock.wave(0.131, lag), 0.3), (clock.wave(0.337, lag), 0.22), (1, 0.45))

    give, cosine, sine = b.split(b.attribute("sway", "FLOAT_VECTOR"))

    def swing(hertz: float, weight: float) -> Socket:
        waves = (clock.wave(hertz, b.math("ADD", place, lead)) for lead in (0, math.pi / 2))
        swung = _sum(b, *zip((cosine, sine), waves, strict=True))
        return b.math("MULTIPLY", swung, b.math("MULTIPLY_ADD", gust, weight, weight / 2))

    offset = b.vector_math("SCALE", along, b.math("MULTIPLY_ADD", give, gust, swing(0.71, 0.4)))
    offset = b.vector_math("MULTIPLY_ADD", across, swing(0.53, 0.4), offset)
    offset = b.vector_math("MULTIPLY_ADD", (0, 0, 1), swing(0.89, 0.3), offset)
    moved = {0: curves, "Offset": b.vector_math("SCALE", offset, inputs["Strength"])}

    return _with_flutter(b, b.add("GeometryNodeSetPosition", moved), clock, inputs)


def _with_flutter(
    b: GeometryBuilder, curves: Socket, clock: Clock, inputs: Mapping[str, Socket]
) -> Socket:
    """Stores how leaves turn, at a rate of its own for each limb. The skin applies it."""
    reach = b.math("MULTIPLY", inputs["Flutter"], b.math("MINIMUM", inputs["Strength"], 2))
    reach = b.vector_math("SCALE", (0.12, 0.3, 0), reach)

    def turns(key: Socket, lead: Any) -> Socket:
        rate = b.math("MULTIPLY_ADD", b.math("FRACT", key), 1.6, 1.4)
        waves = (clock.wave(b.math("MULTIPLY", rate, 0.7), lead), clock.wave(rate, lead))
        return b.vector_math("MULTIPLY", b.combine(*waves, 0), reach)

    key = b.math("MULTIPLY", b.at_index(b.attribute("point_id"), b.first_point()), 0.618)
    for name, lead in (("flutter_sine", 0), ("flutter_cosine", math.pi / 2)):
        curves = b.store(curves, name, turns(key, lead), "FLOAT_VECTOR", "CURVE")
    # A frozen plant of format 1 still has its leaves among its curves.
    lot = b.attribute("leaf_lot")
    old_turns = turns(b.math("MULTIPLY", lot, 97), b.math("MULTIPLY", lot, 999))
    turning = {0: b.attribute("leaf_rotation", "QUATERNION"), 1: old_turns}
    turned = b.add("FunctionNodeRotateRotation", turning, rotation_space="LOCAL")
    old = b.store(curves, "leaf_rotation", turned, "QUATERNION", "CURVE")
    has_leaves = b.statistic(curves, b.attribute("part", "INT"), "Sum", "CURVE")
    return b.switch("GEOMETRY", has_leaves, old, curves)


MODIFIER = Modifier("Sapwood Wind", "sapwood_wind", 3, INPUTS, _build)


def _tilt(b: GeometryBuilder, inputs: Mapping[str, Socket]) -> Socket:
    """Stores how far each tree leans. Gusts cross the forest, and each has its own rate."""
    clock, position = Clock(b, inputs["Speed"], inputs["Loop"]), b.add("GeometryNodeInputPosition")
    own = b.node("GeometryNodeObjectInfo", {0: b.add("GeometryNodeSelfObject")})
    to_forest = b.add("FunctionNodeInvertRotation", {0: output(own, "Rotation")})
    along = b.add("FunctionNodeRotateVector", {0: inputs["Direction"], 1: to_forest})
    along = b.vector_math("NORMALIZE", along)
    lot = b.math("FRACT", b.math("MULTIPLY", b.add("GeometryNodeInputIndex"), 0.618034))
    lag = b.math("MULTIPLY", _dot(b, position, along), -0.06)
    gust = _sum(b, (clock.wave(0.131, lag), 0.3), (clock.wave(0.337, lag), 0.22), (1, 0.45))
    rate, lead = b.math("MULTIPLY_ADD", lot, 0.2, 0.25), b.math("MULTIPLY", lot, 99)
    lean = b.math("MULTIPLY_ADD", clock.wave(rate, lead), 0.45, gust)
    aside = b.math("MULTIPLY", clock.wave(b.math("MULTIPLY", rate, 0.77), lead), 0.3)
    axis = b.vector_math("SCALE", b.vector_math("CROSS_PRODUCT", (0, 0, 1), along), lean)
    axis = b.vector_math("MULTIPLY_ADD", along, aside, axis)
    tilt = b.vector_math("SCALE", axis, b.math("MULTIPLY", inputs["Strength"], 0.014))
    return b.store(inputs["Geometry"], TILT, tilt, "FLOAT_VECTOR", "POINT")


FOREST_MODIFIER = Modifier("Sapwood Forest Wind", "sapwood_forest_wind", 1, INPUTS, _tilt)


def modifier_for(owner: Any) -> Modifier:
    return FOREST_MODIFIER if forest.MODIFIER.find(owner) else MODIFIER


def is_on(owner: Any) -> bool:
    modifier = modifier_for(owner).find(owner)
    return bool(modifier and modifier.show_render)


def turn(owner: Any, on: bool) -> None:
    """Off keeps the settings."""
    kind = modifier_for(owner)
    can_sway = owner.type == "CURVES" or kind is FOREST_MODIFIER
    if modifier := kind.ensure(owner, "Wind") if on and can_sway else kind.find(owner):
        modifier.show_viewport = modifier.show_render = on
