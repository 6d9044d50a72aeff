"""Geometry Nodes that put an instance on every point of a leaf or a spray."""

from collections.abc import Mapping
from typing import NamedTuple

from sapwood.meshing.curves import WOOD_GROWN_AT
from sapwood.meshing.instances import OF_ITS_WOOD
from sapwood.meshing.tables import COLUMNS
from sapwood.skeleton.layers import Layer

from ..node_maths import Socket, atan2, cos, cross, dot, floor, length, normalized, sign, sin
from . import bind
from .builder import GeometryBuilder, as_group

# How the modifier's inputs for the artist's own objects begin.
LAYER_NAMES = {
    Layer.LEAVES: "Leaf",
    Layer.BLOSSOM: "Blossom",
    Layer.FRUIT: "Fruit",
    Layer.FALLEN: "Litter",
}


# How far a whole spray, a blade or a copy twists in wind, as a share of a leaf's twist.
_SPRAY_TWIST = 0.12
# Blades and copies make a plant's shape, so the viewport shows them all from this share up.
VIEWPORT_LEAVES = 0.4


class Forms(NamedTuple):
    instances: Socket  # the built-in ones, and then each layer's own
    number: Socket  # a point's, among them
    built_in: Socket  # how many


def _found_again(b: GeometryBuilder, points: Socket, wood: Socket) -> Socket:
    """After wood was added or deleted by hand: anchors as indices, and no leaf without its wood."""
    anchor, point_id = b.attribute("anchor", "INT"), b.attribute("point_id", "INT")
    count = b.size(wood, "CURVE")
    ids = b.sample(wood, point_id, b.add("GeometryNodeInputIndex"), "INT")
    # Nodes cannot look a number up, but they can find the nearest of points along a line.
    line = b.add("GeometryNodePoints", {"Count": count, "Position": b.combine(ids, 0, 0)})
    index = b.add(
        "GeometryNodeSampleNearest", {0: line, "Sample Position": b.combine(anchor, 0, 0)}
    )
    points = b.only(points, b.equals(b.sample(wood, point_id, index, "INT"), anchor))
    return b.store(points, "anchor", index, "INT", "POINT")


def _bound_turn(b: GeometryBuilder, wood: Socket) -> tuple[Socket, Socket]:
    """Whether the plant is bound to a surface, and how that has turned the wood at an anchor."""
    turn = b.attribute(bind.ROTATION, "QUATERNION")
    is_bound = b.sample(wood, turn.beside("Exists"), 0, "BOOLEAN")
    return is_bound, b.sample(wood, turn, b.attribute("anchor", "INT"), "QUATERNION")


def shift_of_wood(b: GeometryBuilder, wood: Socket) -> Socket:
    """How far the wood at an anchor has been moved, by wind, by other modifiers or by hand."""
    anchor, written = b.attribute("anchor", "INT"), b.attribute("written_position", "FLOAT_VECTOR")
    shift = b.add("GeometryNodeInputPosition") - written
    ends = (anchor, anchor - 1)

    def at_anchor(value: Socket) -> Socket:
        both = (b.sample(wood, value, index, "FLOAT_VECTOR") for index in ends)
        return b.mix("VECTOR", b.attribute("anchor_back"), *both)

    shift, (is_bound, turn) = at_anchor(shift), _bound_turn(b, wood)
    out = b.add("GeometryNodeInputPosition") - at_anchor(written)
    swing = b.add("FunctionNodeRotateVector", {0: out, 1: turn}) - out
    return b.switch("VECTOR", is_bound, shift + swing, shift)


@as_group
def seated(b: GeometryBuilder, points: Socket, wood: Socket) -> Socket:
    """Moved as their wood has been."""
    anchor = b.attribute("anchor", "INT")
    found = b.sample(wood, b.attribute("point_id", "INT"), anchor, "INT")
    is_edited = b.statistic(points, abs(found - anchor), "Sum")
    points = b.switch("GEOMETRY", is_edited, _found_again(b, points, wood), points)
    return b.add("GeometryNodeSetPosition", {0: points, "Offset": shift_of_wood(b, wood)})


def flutter(b: GeometryBuilder, wood: Socket, random: Socket, is_rigid: Socket | None) -> Socket:
    """Wind leaves a sine and a cosine on the wood, from which each leaf gets its own phase."""
    lead, anchor = random * 999, b.attribute("anchor", "INT")
    sine, cosine = (
        b.sample(wood, b.attribute(name, "FLOAT_VECTOR"), anchor, "FLOAT_VECTOR")
        for name in ("flutter_sine", "flutter_cosine")
    )
    waves = sine * cos(lead) + cosine * sin(lead)
    if is_rigid is None:
        return waves * (1, 1, 0)
    rocking = waves.xyz.z * (1, 0, 0) + waves * (0, _SPRAY_TWIST, 0)
    return b.switch("VECTOR", is_rigid, rocking, waves * (1, 1, 0))


def fluttering(
    b: GeometryBuilder, rotation: Socket, wood: Socket, is_rigid: Socket | None
) -> Socket:
    """`is_rigid` is None within a spray's prototype, which cannot know where the wind is from."""
    is_on_the_plant = b.attribute("layer") < Layer.FALLEN
    turns = flutter(b, wood, b.attribute("leaf_lot"), is_rigid) * is_on_the_plant
    turned = b.add("FunctionNodeRotateRotation", {0: rotation, 1: turns}, rotation_space="LOCAL")
    if is_rigid is not None:
        push = b.attribute("wind_push", "FLOAT_VECTOR")
        push = b.sample(wood, push, b.attribute("anchor", "INT"), "FLOAT_VECTOR")
        push *= is_on_the_plant * sign(is_rigid)
        axis = cross(b.add("FunctionNodeRotateVector", {0: (0, 1, 0), 1: rotation}), push)
        lean = b.add("FunctionNodeAxisAngleToRotation", {0: axis, 1: length(axis)})
        turned = b.add("FunctionNodeRotateRotation", {0: turned, 1: lean})
    has_wind = b.attribute("flutter_sine", "FLOAT_VECTOR").beside("Exists")
    return b.switch("ROTATION", b.sample(wood, has_wind, 0, "BOOLEAN"), turned, rotation)


def prototypes(b: GeometryBuilder, collection: Socket) -> Socket:
    """Instances of the objects themselves, in order of name."""
    each = {0: collection, "Separate Children": True, "Reset Children": True}
    return b.add("GeometryNodeCollectionInfo", each)


@as_group
def _own_forms(b: GeometryBuilder, picked: Socket, collection: Socket) -> Socket:
    """The members of the artist's collection, and their object."""
    single = b.node("GeometryNodeObjectInfo", {0: picked, "As Instance": True})["Geometry"]
    several = prototypes(b, collection)
    flat = b.add("GeometryNodeRealizeInstances", {0: single})
    has_single = b.size(flat, "MESH") + b.size(flat, "CURVE")
    return b.switch("GEOMETRY", has_single, b.join(several, single), several)


def forms(b: GeometryBuilder, inputs: Mapping[str, Socket]) -> Forms:
    groups = [prototypes(b, inputs["Prototypes"])]
    index, built_in = b.attribute("prototype", "INT"), b.size(groups[0], "INSTANCES")
    first = built_in
    pick = floor(b.attribute("leaf_lot") * 1000000.0)
    for layer, name in LAYER_NAMES.items():
        groups.append(_own_forms(b, inputs[f"{name} Object"], inputs[f"{name} Collection"]))
        count = b.size(groups[-1], "INSTANCES")
        own = pick % count + first
        own = b.switch("INT", b.equals(b.attribute("layer", "INT"), layer), own, index)
        index = b.switch("INT", count, own, index)
        first += count
    return Forms(b.join(*groups), index, built_in)


@as_group
def turned_with_wood(b: GeometryBuilder, points: Socket, wood: Socket) -> Socket:
    """A point's rotation in wind and under Bind. All but leaves also turn with their segments."""
    anchor, is_rigid = (
        b.attribute("anchor", "INT"),
        b.attribute("spray") + b.attribute("is_attached"),
    )
    rest = fluttering(b, b.attribute("leaf_rotation", "QUATERNION"), wood, is_rigid)

    def direction(position: Socket) -> Socket:
        ends = (anchor, anchor - 1)
        end, start = (b.sample(wood, position, each, "FLOAT_VECTOR") for each in ends)
        return normalized(end - start)

    before = direction(b.attribute("written_position", "FLOAT_VECTOR"))
    now = direction(b.add("GeometryNodeInputPosition"))
    axis = cross(before, now)
    angle = atan2(length(axis), dot(before, now))
    bend = b.add("FunctionNodeAxisAngleToRotation", {0: axis, 1: angle})
    bent = b.add("FunctionNodeRotateRotation", {0: rest, 1: bend})
    is_bound, turn = _bound_turn(b, wood)
    bound = b.add("FunctionNodeRotateRotation", {0: rest, 1: turn})
    has_any = b.statistic(points, is_rigid, "Sum")
    free = b.switch("ROTATION", has_any, b.switch("ROTATION", is_rigid, bent, rest), rest)
    return b.switch("ROTATION", is_bound, bound, free)


@as_group
def _rotation(b: GeometryBuilder, points: Socket, wood: Socket, camera: Socket) -> Socket:
    rest = turned_with_wood(b, points, wood)
    eye = b.node("GeometryNodeObjectInfo", {0: camera}, transform_space="RELATIVE")
    sight = eye["Location"] - b.add("GeometryNodeInputPosition")
    turned = b.add("FunctionNodeAlignRotationToVector", {0: rest, "Vector": sight}, axis="Z")
    turned = b.switch("ROTATION", b.attribute("faces_camera", "BOOLEAN"), turned, rest)
    # A switch on a single value skips the other side's work; one on a field does not.
    has_any = b.statistic(points, b.attribute("faces_camera"), "Sum")
    return b.switch("ROTATION", has_any, turned, rest)


def _with_values_of_wood(b: GeometryBuilder, points: Socket, wood: Socket) -> Socket:
    data_types = {
        name: "FLOAT_VECTOR" if width == 3 else "INT" if "int" in dtype.__name__ else "FLOAT"
        for name in OF_ITS_WOOD
        for dtype, width in [COLUMNS[name]]
    }
    return b.with_sampled(points, wood, b.attribute("anchor", "INT"), data_types)


def opened_size(b: GeometryBuilder, growth: Socket) -> Socket:
    age = growth - b.attribute("growth_time")
    return b.attribute("leaf_size") * b.remap(age, (0, 0.999 - WOOD_GROWN_AT))


def leaves(
    b: GeometryBuilder,
    points: Socket,
    past: Socket,
    inputs: Mapping[str, Socket],
    leaf_forms: Forms,
    spray_forms: Socket,
    shown_share: Socket,
) -> Socket:
    """With the sprays. `past` has more leaves, which are in their places already."""
    wood, growth, spray = inputs["Geometry"], inputs["Growth"], b.attribute("spray", "INT")
    opened = opened_size(b, growth)
    lot = b.attribute("leaf_lot") * b.switch(
        "FLOAT", b.attribute("is_attached"), VIEWPORT_LEAVES, 1
    )
    is_shown = opened * (lot < shown_share)
    # A spray's leaves open and are thinned within its prototype. While it grows, its wood is real.
    is_grown = 1 - (growth < 1)
    is_there = b.switch("FLOAT", b.attribute("growth_end"), is_grown, opened)
    shown = seated(b, b.only(points, b.switch("FLOAT", spray, is_there, is_shown)), wood)
    among_sprays = b.size(leaf_forms.instances, "INSTANCES") - 1 + spray
    instancing = {
        "Points": b.join(_with_values_of_wood(b, shown, wood), b.only(past, is_shown)),
        "Instance": b.join(leaf_forms.instances, spray_forms),
        "Pick Instance": True,
        "Instance Index": b.switch("INT", spray, among_sprays, leaf_forms.number),
        "Rotation": _rotation(b, shown, wood, inputs["Camera"]),
        "Scale": b.switch("FLOAT", spray, b.attribute("leaf_size"), opened),
    }
    # No node may edit these instances: that would make them copies, and no longer the objects.
    return b.add("GeometryNodeInstanceOnPoints", instancing)
