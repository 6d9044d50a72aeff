"""Geometry Nodes that put an instance on every point of a leaf or a spray."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sapwood.meshing.curves import WOOD_GROWN_AT, Part
from sapwood.meshing.instances import OF_ITS_WOOD
from sapwood.meshing.tables import COLUMNS
from sapwood.skeleton.layers import Layer

from ..node_maths import (
    Socket,
    atan2,
    cos,
    cross,
    distance,
    dot,
    floor,
    length,
    normalized,
    sign,
    sin,
)
from . import bind
from .builder import GeometryBuilder, as_group
from .wind_attributes import FLUTTER_COSINE, FLUTTER_SINE, PUSH, SHIFT, TURN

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
    index = b.find(b.add("GeometryNodePoints", {"Count": count}), ids, anchor)
    points = b.only(points, b.equals(b.sample(wood, point_id, index, "INT"), anchor))
    return b.store(points, "anchor", index, "INT", "POINT")


def _bound_turn(b: GeometryBuilder, wood: Socket) -> tuple[Socket, Socket]:
    """Whether the plant is bound to a surface, and how that has turned the wood at an anchor."""
    turn = b.attribute(bind.ROTATION, "QUATERNION")
    is_bound = b.has(wood, turn)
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
def deformation(b: GeometryBuilder, wood: Socket) -> Socket:
    """Zero if nothing but the wind has moved the wood."""
    swayed = b.attribute("written_position", "FLOAT_VECTOR") + b.attribute(SHIFT, "FLOAT_VECTOR")
    return b.statistic(wood, distance(b.add("GeometryNodeInputPosition"), swayed), "Sum")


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
    lead, anchor = random * 100, b.attribute("anchor", "INT")
    sine, cosine = (
        b.sample(wood, b.attribute(name, "FLOAT_VECTOR"), anchor, "FLOAT_VECTOR")
        for name in (FLUTTER_SINE, FLUTTER_COSINE)
    )
    waves = sine * cos(lead) + cosine * sin(lead)
    if is_rigid is None:
        return waves * (1, 1, 0)
    rocking = waves.xyz.z * (1, 0, 0) + waves * (0, _SPRAY_TWIST, 0)
    return b.switch("VECTOR", is_rigid, rocking, waves * (1, 1, 0))


def _with_wind(b: GeometryBuilder, wood: Socket, windy: Socket, still: Socket) -> Socket:
    return b.switch("ROTATION", b.has(wood, b.attribute(SHIFT, "FLOAT_VECTOR")), windy, still)


def _turned(b: GeometryBuilder, rotation: Socket, by: Socket, space: str = "GLOBAL") -> Socket:
    return b.add("FunctionNodeRotateRotation", {0: rotation, 1: by}, rotation_space=space)


def fluttering(b: GeometryBuilder, wood: Socket) -> Socket:
    """A leaf's rotation within a spray's prototype, which cannot know where the wind is from."""
    rest = b.attribute("leaf_rotation", "QUATERNION")
    turned = _turned(b, rest, flutter(b, wood, b.attribute("leaf_lot"), None), "LOCAL")
    return _with_wind(b, wood, turned, rest)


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
def turned_with_wood(b: GeometryBuilder, wood: Socket, is_deformed: Socket) -> Socket:
    """A point's rotation in wind and under Bind. All but leaves also turn with their segments."""
    anchor, rest = b.attribute("anchor", "INT"), b.attribute("leaf_rotation", "QUATERNION")
    is_on_the_plant = b.attribute("layer") < Layer.FALLEN
    is_rigid = sign(b.attribute("spray") + b.attribute("is_attached"))

    def of_wood(value: Socket, data_type: str = "FLOAT_VECTOR", at: Socket = anchor) -> Socket:
        return b.sample(wood, value, at, data_type)

    def direction(position: Socket) -> Socket:
        return normalized(of_wood(position) - of_wood(position, at=anchor - 1))

    turns = flutter(b, wood, b.attribute("leaf_lot"), is_rigid) * is_on_the_plant
    fluttered = _turned(b, rest, turns, "LOCAL")
    along = b.add("FunctionNodeRotateVector", {0: (0, 1, 0), 1: rest})
    axis = cross(along, of_wood(b.attribute(PUSH, "FLOAT_VECTOR"))) * is_on_the_plant
    lean = b.add("FunctionNodeQuaternionToRotation", dict(enumerate((2, *axis.xyz))))
    leaning = _turned(b, fluttered, lean)
    turn = of_wood(b.attribute(TURN, "QUATERNION"), "QUATERNION")
    swayed = b.switch("ROTATION", is_rigid, _turned(b, leaning, turn), fluttered)
    swayed = _with_wind(b, wood, swayed, rest)

    # What is left of a segment's bend is the work of other modifiers, or of the artist.
    written = b.attribute("written_position", "FLOAT_VECTOR")
    before = direction(written + b.attribute(SHIFT, "FLOAT_VECTOR"))
    now = direction(b.add("GeometryNodeInputPosition"))
    axis = cross(before, now)
    angle = atan2(length(axis), dot(before, now)) * is_rigid
    bent = _turned(b, swayed, b.add("FunctionNodeAxisAngleToRotation", {0: axis, 1: angle}))
    is_bound, turn = _bound_turn(b, wood)
    free = b.switch("ROTATION", is_deformed, bent, swayed)
    return b.switch("ROTATION", is_bound, _turned(b, swayed, turn), free)


def _facing(b: GeometryBuilder, points: Socket, rest: Socket, camera: Socket) -> Socket:
    eye = b.node("GeometryNodeObjectInfo", {0: camera}, transform_space="RELATIVE")
    sight = eye["Location"] - b.add("GeometryNodeInputPosition")
    turned = b.add("FunctionNodeAlignRotationToVector", {0: rest, "Vector": sight}, axis="Z")
    turned = b.switch("ROTATION", b.attribute("faces_camera", "BOOLEAN"), turned, rest)
    # A switch on a single value skips the other side's work; one on a field does not.
    return b.switch("ROTATION", b.has(points, b.attribute("faces_camera")), turned, rest)


def _with_values_of_wood(b: GeometryBuilder, points: Socket, wood: Socket) -> Socket:
    data_types = {
        name: "FLOAT_VECTOR" if width == 3 else "INT" if "int" in dtype.__name__ else "FLOAT"
        for name in OF_ITS_WOOD
        for dtype, width in [COLUMNS[name]]
    }
    return b.with_sampled(points, wood, b.attribute("anchor", "INT"), data_types)


def opened_size(b: GeometryBuilder, growth: Socket) -> Socket:
    age = growth - b.attribute("growth_time")
    size = b.attribute("leaf_size")
    return b.switch("FLOAT", growth < 1, size * b.remap(age, (0, 0.999 - WOOD_GROWN_AT)), size)


def points_of(b: GeometryBuilder, holder: Socket) -> Socket:
    """With their `part`, as `instances.parts_of` gives it."""
    is_leaf = sign(b.attribute("leaf_size")) > sign(b.attribute("growth_end"))
    is_dot = b.attribute("anchor", "INT") < 0
    part = b.switch("INT", is_leaf, Part.LEAF, is_dot * Part.DOT)
    return b.store(b.geometry_of(holder), "part", part, "INT", "POINT")


def is_shown(b: GeometryBuilder, growth: Socket, share: Socket) -> Socket:
    thinning = b.switch("FLOAT", b.attribute("is_attached"), VIEWPORT_LEAVES, 1)
    return opened_size(b, growth) * (b.attribute("leaf_lot") * thinning < share)


def shown(
    b: GeometryBuilder, points: Socket, wood: Socket, growth: Socket, share: Socket
) -> Socket:
    """The points of the leaves and sprays that are there, with the attributes of their wood."""
    # A spray's leaves open and are thinned within its prototype. While it grows, its wood is real.
    is_grown = 1 - (growth < 1)
    is_there = b.switch("FLOAT", b.attribute("growth_end"), is_grown, opened_size(b, growth))
    is_there = b.switch("FLOAT", b.attribute("spray", "INT"), is_there, is_shown(b, growth, share))
    return _with_values_of_wood(b, seated(b, b.only(points, is_there), wood), wood)


def leaves(
    b: GeometryBuilder,
    points: Socket,
    past: Socket,
    inputs: Mapping[str, Socket],
    leaf_forms: Forms,
    spray_forms: Sequence[Socket],
    is_deformed: Socket,
) -> Socket:
    """With the sprays. `points` are `shown`. `past` has more leaves, in their places already."""
    wood, spray = inputs["Geometry"], b.attribute("spray", "INT")
    opened = opened_size(b, inputs["Growth"])
    among_sprays = b.size(leaf_forms.instances, "INSTANCES") - 1 + spray
    instancing = {
        "Points": b.join(points, past),
        "Instance": b.join(leaf_forms.instances, *spray_forms),
        "Pick Instance": True,
        "Instance Index": b.switch("INT", spray, among_sprays, leaf_forms.number),
        "Rotation": _facing(b, points, turned_with_wood(b, wood, is_deformed), inputs["Camera"]),
        "Scale": b.switch("FLOAT", spray, b.attribute("leaf_size"), opened),
    }
    # No node may edit these instances: that would make them copies, and no longer the objects.
    return b.add("GeometryNodeInstanceOnPoints", instancing)
