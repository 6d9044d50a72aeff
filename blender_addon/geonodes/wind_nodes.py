"""Geometry Nodes that turn bones, flutter leaves and lean a forest's trees."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from sapwood.wind.response import Clock, Maths, Wind, limited

from .. import node_maths
from ..node_maths import Socket, cross, dot, fract, length, normalized, rounded, sign
from .builder import GeometryBuilder, as_group
from .forest import SIZE, TILT, VARIANT
from .wind_attributes import BONE, FLUTTER_COSINE, FLUTTER_SINE, PUSH, ROCKING, SHIFT, TURN

_NODES = Maths(*(getattr(node_maths, name) for name in Maths._fields))
# In radians: how far a leaf pitches and twists in the strongest wind. Half is reached at this load.
_PITCH, _TWIST, _HALF_FLUTTER = 0.6, 2.1, 1.8
# A forest's tree tilts whole, roots and all, and so must not go far.
_MOST_PUSH, _MOST_TILT = 1.0, 0.06


class Air(NamedTuple):
    wind: Wind  # in the object's space
    load: Socket  # at a point's position
    loop: Socket  # in frames
    metre: Socket

    @classmethod
    def of(cls, b: GeometryBuilder, inputs: Mapping[str, Socket]) -> "Air":
        own = b.node("GeometryNodeObjectInfo", {0: b.add("GeometryNodeSelfObject")})
        field = b.node("GeometryNodeObjectInfo", {0: inputs["Force Field"]})
        axis = b.add("FunctionNodeRotateVector", {0: (0, 0, 1), 1: field["Rotation"]})
        heading = b.switch("VECTOR", length(field["Scale"]), axis, normalized(inputs["Direction"]))
        heading *= 1 - 2 * (inputs["Field Strength"] < 0)
        inward = b.add("FunctionNodeInvertRotation", {0: own["Rotation"]})
        along = normalized(
            b.add("FunctionNodeRotateVector", {0: heading, 1: inward}) / own["Scale"]
        )
        speed = abs(inputs["Wind Speed"] * inputs["Field Strength"])
        wind = Wind(_clock(b, inputs), along, speed, inputs["Strength"], inputs["Steadiness"])
        placing = {0: b.add("GeometryNodeInputPosition"), 1: own["Transform"]}
        place = b.add("FunctionNodeTransformPoint", placing) / inputs["Metre"]
        load = wind.load(dot(place, heading), dot(place, cross(heading, (0, 0, 1))))
        return cls(wind, load, inputs["Loop"], inputs["Metre"])


def _clock(b: GeometryBuilder, inputs: Mapping[str, Socket]) -> Clock:
    now, is_keyed, loop = (
        b.node("GeometryNodeInputSceneTime"),
        inputs["Keyed Speed"],
        inputs["Loop"],
    )
    # No node gives the frame rate. On frame 0, all that it changes is a short loop's slowest gusts.
    rate = rounded(now["Frame"] / now["Seconds"])
    rate = b.switch("FLOAT", rate, rate, 24)
    frame = b.switch("FLOAT", is_keyed, inputs["Keyed Frame"], now["Frame"])
    speed = b.switch("FLOAT", is_keyed, inputs["Keyed Speed"], inputs["Speed"])
    span = b.switch("FLOAT", loop, loop / rate, 1) * speed
    time = b.switch("FLOAT", loop, fract(frame / loop), frame / rate)
    return Clock(_NODES, span, time, sign(loop))


def _vector(b: GeometryBuilder, name: str) -> Socket:
    return b.attribute(name, "FLOAT_VECTOR")


@as_group
def _rotation(b: GeometryBuilder, turn: Socket) -> Socket:
    turn = limited(_NODES, turn)
    return b.add("FunctionNodeAxisAngleToRotation", {0: turn, 1: length(turn)})


def _moved(b: GeometryBuilder, vector: Socket, rotation: Socket) -> Socket:
    return b.add("FunctionNodeRotateVector", {0: vector, 1: rotation}) - vector


def turned_bones(b: GeometryBuilder, bones: Socket, air: Air) -> Socket:
    """Its rows are a walk round the tree. Each bone adds its part when it is entered and takes it
    away when it is left, so a running sum holds the parts of all the bones up to the root."""

    def summed(value: Socket) -> Socket:
        return b.add("GeometryNodeAccumulateField", {0: value}, data_type="FLOAT_VECTOR")

    way = b.attribute("way")
    own = air.wind.turn(air.load, _vector(b, "give"), b.attribute("rate"), b.attribute("phase"))
    # It is worked out once, on the row where the bone is entered.
    entering = {0: bones, "Selection": way, "Name": "own", "Value": own}
    bones = b.add("GeometryNodeStoreNamedAttribute", entering, data_type="FLOAT_VECTOR")
    own = _vector(b, "own")
    of_entry = b.at_index(own, b.attribute("entry", "INT"), "FLOAT_VECTOR")
    bones = b.store(bones, "whole", summed(of_entry * way), "FLOAT_VECTOR", "POINT")
    of_parent = _rotation(b, _vector(b, "whole") - own)
    shift = summed(_moved(b, _vector(b, "from_parent"), of_parent) * way)
    bones = b.store(bones, "turn", _rotation(b, _vector(b, "whole")), "QUATERNION", "POINT")
    shift -= _moved(b, b.add("GeometryNodeInputPosition"), b.attribute("turn", "QUATERNION"))
    return b.store(bones, "shift", shift, "FLOAT_VECTOR", "POINT")


def swayed(b: GeometryBuilder, curves: Socket, bones: Socket) -> Socket:
    """By where its points were written, so that it adds to a Bind or an edit by hand."""
    row = b.attribute(BONE, "INT")
    turn = b.sample(bones, b.attribute("turn", "QUATERNION"), row, "QUATERNION")
    curves = b.store(curves, TURN, turn, "QUATERNION", "POINT")
    shift = _moved(b, _vector(b, "written_position"), b.attribute(TURN, "QUATERNION"))
    shift += b.sample(bones, _vector(b, "shift"), row, "FLOAT_VECTOR")
    curves = b.store(curves, SHIFT, shift, "FLOAT_VECTOR", "POINT")
    return b.add("GeometryNodeSetPosition", {0: curves, "Offset": _vector(b, SHIFT)})


def with_flutter(b: GeometryBuilder, curves: Socket, air: Air, flutter: Socket) -> Socket:
    """Stores, for each limb, how its leaves turn and its sprays lean and rock."""
    rate, give, lot = _vector(b, ROCKING).xyz
    curves, load = b.store(curves, PUSH, air.load, "FLOAT", "CURVE"), b.attribute(PUSH)
    push = limited(_NODES, air.wind.along * (load * give), _MOST_PUSH)
    rates = b.combine(1.3, 1.9, rate) * (lot * (0.8, 0.8, 0.4) + (1, 1, 0.8))
    reach = load / (load + _HALF_FLUTTER) * (_PITCH, _TWIST, 0) + length(push) * (0, 0, 0.4)
    for name, lead in ((FLUTTER_SINE, 0), (FLUTTER_COSINE, math.pi / 2)):
        turns = air.wind.clock.wave(rates, lead) * reach * flutter
        curves = b.store(curves, name, turns, "FLOAT_VECTOR", "CURVE")
    return b.store(curves, PUSH, push * air.wind.steadiness, "FLOAT_VECTOR", "CURVE")


def with_tilts(b: GeometryBuilder, trees: Socket, trunks: Socket, air: Air) -> Socket:
    """Each tree leans as its variant would, and swings at that one's rate."""
    variant = b.attribute(VARIANT, "INT")
    rate, lean, _ = b.sample(
        trunks, b.add("GeometryNodeInputPosition"), variant, "FLOAT_VECTOR"
    ).xyz
    phase = fract(b.add("GeometryNodeInputIndex") * 0.618034) * math.tau
    turn = air.wind.turn(air.load, lean * (0, 0, 0.6), rate / b.attribute(SIZE), phase)
    return b.store(trees, TILT, limited(_NODES, turn, _MOST_TILT), "FLOAT_VECTOR", "POINT")
