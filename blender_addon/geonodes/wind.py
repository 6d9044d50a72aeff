"""The modifiers that sway a plant's curves before they are skinned, and a forest's trees.

Each stands apart from the skin because a group that reads the time is evaluated on every frame.
"""

import math
from collections.abc import Mapping
from typing import Any

import bpy
from bpy.types import NodeTree, Object

from .. import versions
from ..node_maths import (
    Operand,
    Socket,
    cross,
    dot,
    fract,
    maximum,
    minimum,
    normalized,
    rounded,
    sin,
)
from . import forest
from .builder import GeometryBuilder
from .forest import TILT
from .modifiers import AT_REST, Inputs, Modifier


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
        self.seconds = time["Seconds"] * speed
        self.laps = time["Frame"] / loop

    def wave(self, hertz: Operand, lead: Operand = 0) -> Socket:
        """A sine. In a loop, its rate is rounded to whole cycles."""
        b = self.b
        cycles = self.seconds * hertz
        per_lap = rounded(cycles / self.laps)
        looped = maximum(per_lap, 1) * fract(self.laps)
        cycles = b.switch("FLOAT", self.loop, looped, cycles)
        return sin(cycles * math.tau + lead)


def _gust(clock: Clock, lag: Socket) -> Socket:
    return 0.45 + 0.3 * clock.wave(0.131, lag) + 0.22 * clock.wave(0.337, lag)


def _build(b: GeometryBuilder, inputs: Mapping[str, Socket]) -> Socket:
    curves, clock = inputs["Geometry"], Clock(b, inputs["Speed"], inputs["Loop"])
    own = b.node("GeometryNodeObjectInfo", {0: b.add("GeometryNodeSelfObject")})
    to_plant = b.add("FunctionNodeInvertRotation", {0: own["Rotation"]})
    along = b.add("FunctionNodeRotateVector", {0: inputs["Direction"], 1: to_plant})
    along = normalized(along / own["Scale"])
    across = cross(along, (0, 0, 1))

    # A gust takes time to cross the crown, and to get from one plant to the next.
    position = b.add("GeometryNodeInputPosition")
    downwind = dot(position, along)
    ends = b.add("GeometryNodeCurveEndpointSelection", {"Start Size": 1, "End Size": 1})
    measuring = {0: curves, "Selection": ends, "Attribute": downwind}
    span = b.node("GeometryNodeAttributeStatistic", measuring)["Range"]
    heading = normalized(inputs["Direction"])
    place = dot(own["Location"], heading)
    gust = _gust(clock, -1.2 * (downwind / span) - 0.15 * place)

    give, cosine, sine = b.attribute("sway", "FLOAT_VECTOR").xyz

    def swing(hertz: float, weight: float) -> Socket:
        swung = cosine * clock.wave(hertz, place) + sine * clock.wave(hertz, place + math.pi / 2)
        return swung * (gust * weight + weight / 2)

    offset = along * (give * gust + swing(0.71, 0.4))
    offset += across * swing(0.53, 0.4)
    offset += (0, 0, 1) * swing(0.89, 0.3)
    moved = {0: curves, "Offset": offset * inputs["Strength"]}

    return _with_flutter(b, b.add("GeometryNodeSetPosition", moved), clock, inputs)


def _with_flutter(
    b: GeometryBuilder, curves: Socket, clock: Clock, inputs: Mapping[str, Socket]
) -> Socket:
    """Stores how leaves turn, at a rate of its own for each limb. The skin applies it."""
    reach = inputs["Flutter"] * minimum(inputs["Strength"], 2) * (0.12, 0.3, 0)

    def turns(key: Socket, lead: Operand) -> Socket:
        rate = fract(key) * 1.6 + 1.4
        waves = (clock.wave(rate * 0.7, lead), clock.wave(rate, lead))
        return b.combine(*waves, 0) * reach

    key = b.at_index(b.attribute("point_id"), b.first_point()) * 0.618
    for name, lead in (("flutter_sine", 0), ("flutter_cosine", math.pi / 2)):
        curves = b.store(curves, name, turns(key, lead), "FLOAT_VECTOR", "CURVE")
    return curves


MODIFIER = Modifier("Sapwood Wind", "sapwood_wind", 4, INPUTS, _build)


def _tilt(b: GeometryBuilder, inputs: Mapping[str, Socket]) -> Socket:
    """Stores how far each tree leans. Gusts cross the forest, and each has its own rate."""
    clock, position = Clock(b, inputs["Speed"], inputs["Loop"]), b.add("GeometryNodeInputPosition")
    own = b.node("GeometryNodeObjectInfo", {0: b.add("GeometryNodeSelfObject")})
    to_forest = b.add("FunctionNodeInvertRotation", {0: own["Rotation"]})
    along = b.add("FunctionNodeRotateVector", {0: inputs["Direction"], 1: to_forest})
    along = normalized(along)
    random = fract(b.add("GeometryNodeInputIndex") * 0.618034)
    gust = _gust(clock, -0.06 * dot(position, along))
    rate, lead = 0.25 + 0.2 * random, 99 * random
    lean = clock.wave(rate, lead) * 0.45 + gust
    aside = clock.wave(rate * 0.77, lead) * 0.3
    axis = cross((0, 0, 1), along) * lean
    axis += along * aside
    tilt = axis * (inputs["Strength"] * 0.014)
    return b.store(inputs["Geometry"], TILT, tilt, "FLOAT_VECTOR", "POINT")


FOREST_MODIFIER = Modifier("Sapwood Forest Wind", "sapwood_forest_wind", 1, INPUTS, _tilt)


def modifier_for(owner: Object) -> Modifier:
    return FOREST_MODIFIER if forest.MODIFIER.find(owner) else MODIFIER


def is_on(owner: Object) -> bool:
    modifier = modifier_for(owner).find(owner)
    return bool(modifier and modifier.show_render)


def _group_at_rest(group: NodeTree) -> NodeTree:
    made = next((each for each in bpy.data.node_groups if each.get(AT_REST) == group), None)
    if made is None:
        made = group.copy()
        made.name, made[AT_REST], made.use_fake_user = f"{group.name} (off)", group, False
        made.nodes.clear()
        b = GeometryBuilder(made)
        b.node("NodeGroupOutput", {0: b.add("NodeGroupInput")})
    return made


def rest_while_off(owner: Object) -> None:
    """Even a disabled modifier that reads the time has its object evaluated on every frame."""
    if modifier := modifier_for(owner).find(owner):
        is_off = not (modifier.show_viewport or modifier.show_render)
        switches = [modifier.path_from_id(each) for each in ("show_viewport", "show_render")]
        is_off = is_off and not any(each.data_path in switches for each in versions.fcurves(owner))
        if is_off != (AT_REST in (group := modifier.node_group)):
            modifier.node_group = _group_at_rest(group) if is_off else group[AT_REST]


def turn(owner: Object, on: bool) -> None:
    """Off keeps the settings."""
    kind = modifier_for(owner)
    if on and (owner.type == "CURVES" or kind is FOREST_MODIFIER):
        kind.ensure(owner, "Wind")
    if modifier := kind.find(owner):
        modifier.show_viewport = modifier.show_render = on
        rest_while_off(owner)
