"""Geometry Nodes that put an instance on every leaf point."""

from collections.abc import Mapping

from sapwood.meshing.curves import WOOD_GROWN_AT
from sapwood.skeleton.layers import Layer

from ..node_builder import Socket, output
from . import bind
from .builder import GeometryBuilder, as_group

# How the modifier's inputs for the artist's own objects begin.
LAYER_NAMES = {
    Layer.LEAVES: "Leaf",
    Layer.BLOSSOM: "Blossom",
    Layer.FRUIT: "Fruit",
    Layer.FALLEN: "Litter",
}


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
    is_bound = b.sample(wood, output(turn.node, "Exists"), 0, "BOOLEAN")
    return is_bound, b.sample(wood, turn, b.attribute("anchor", "INT"), "QUATERNION")


def shift_of_wood(b: GeometryBuilder, wood: Socket) -> Socket:
    """How far the wood at an anchor has been moved, by wind, by other modifiers or by hand."""
    anchor, written = b.attribute("anchor", "INT"), b.attribute("written_position", "FLOAT_VECTOR")
    shift = b.vector_math("SUBTRACT", b.add("GeometryNodeInputPosition"), written)
    ends = (anchor, b.math("SUBTRACT", anchor, 1))

    def at_anchor(value: Socket) -> Socket:
        both = (b.sample(wood, value, index, "FLOAT_VECTOR") for index in ends)
        return b.mix("VECTOR", b.attribute("anchor_back"), *both)

    shift, (is_bound, turn) = at_anchor(shift), _bound_turn(b, wood)
    out = b.vector_math("SUBTRACT", b.add("GeometryNodeInputPosition"), at_anchor(written))
    swing = b.vector_math("SUBTRACT", b.add("FunctionNodeRotateVector", {0: out, 1: turn}), out)
    return b.switch("VECTOR", is_bound, b.vector_math("ADD", shift, swing), shift)


@as_group
def seated(b: GeometryBuilder, points: Socket, wood: Socket) -> Socket:
    """Moved as their wood has been."""
    anchor = b.attribute("anchor", "INT")
    found = b.sample(wood, b.attribute("point_id", "INT"), anchor, "INT")
    is_edited = b.statistic(points, b.math("ABSOLUTE", b.math("SUBTRACT", found, anchor)), "Sum")
    points = b.switch("GEOMETRY", is_edited, _found_again(b, points, wood), points)
    return b.add("GeometryNodeSetPosition", {0: points, "Offset": shift_of_wood(b, wood)})


def flutter(b: GeometryBuilder, wood: Socket, lot: Socket) -> Socket:
    """Wind leaves a sine and a cosine on the wood, from which each leaf gets its own phase."""
    lead, turns = b.math("MULTIPLY", lot, 999), (0, 0, 0)
    for name, wave in (("flutter_sine", "COSINE"), ("flutter_cosine", "SINE")):
        value = b.attribute(name, "FLOAT_VECTOR")
        value = b.sample(wood, value, b.attribute("anchor", "INT"), "FLOAT_VECTOR")
        turns = b.vector_math("MULTIPLY_ADD", value, b.math(wave, lead), turns)
    return turns


def _fluttering(b: GeometryBuilder, rotation: Socket, wood: Socket) -> Socket:
    turns = flutter(b, wood, b.attribute("leaf_lot"))
    turns = b.vector_math("SCALE", turns, b.math("LESS_THAN", b.attribute("layer"), Layer.FALLEN))
    turned = b.add("FunctionNodeRotateRotation", {0: rotation, 1: turns}, rotation_space="LOCAL")
    has_wind = output(b.attribute("flutter_sine", "FLOAT_VECTOR").node, "Exists")
    return b.switch("ROTATION", b.sample(wood, has_wind, 0, "BOOLEAN"), turned, rotation)


def prototypes(b: GeometryBuilder, collection: Socket) -> Socket:
    """Instances of the objects themselves, in order of name."""
    each = {0: collection, "Separate Children": True, "Reset Children": True}
    return b.add("GeometryNodeCollectionInfo", each)


@as_group
def _own_forms(b: GeometryBuilder, picked: Socket, collection: Socket) -> Socket:
    """The members of the artist's collection, and their object."""
    single = output(b.node("GeometryNodeObjectInfo", {0: picked, "As Instance": True}), "Geometry")
    several = prototypes(b, collection)
    flat = b.add("GeometryNodeRealizeInstances", {0: single})
    has_single = b.math("ADD", b.size(flat, "MESH"), b.size(flat, "CURVE"))
    return b.switch("GEOMETRY", has_single, b.join(several, single), several)


def _forms(b: GeometryBuilder, inputs: Mapping[str, Socket]) -> tuple[Socket, Socket]:
    """The built-in forms and then each layer's own, and a point's index among them."""
    forms = [prototypes(b, inputs["Prototypes"])]
    index, first = b.attribute("prototype", "INT"), b.size(forms[0], "INSTANCES")
    pick = b.math("FLOOR", b.math("MULTIPLY", b.attribute("leaf_lot"), 1e6))
    for layer, name in LAYER_NAMES.items():
        forms.append(_own_forms(b, inputs[f"{name} Object"], inputs[f"{name} Collection"]))
        count = b.size(forms[-1], "INSTANCES")
        own = b.math("ADD", b.math("MODULO", pick, count), first)
        own = b.switch("INT", b.equals(b.attribute("layer", "INT"), layer), own, index)
        index = b.switch("INT", count, own, index)
        first = b.math("ADD", first, count)
    return b.join(*forms), index


@as_group
def _rotation(b: GeometryBuilder, points: Socket, wood: Socket, camera: Socket) -> Socket:
    rest = _fluttering(b, b.attribute("leaf_rotation", "QUATERNION"), wood)
    is_bound, turn = _bound_turn(b, wood)
    rest = b.switch(
        "ROTATION", is_bound, b.add("FunctionNodeRotateRotation", {0: rest, 1: turn}), rest
    )
    eye = b.node("GeometryNodeObjectInfo", {0: camera}, transform_space="RELATIVE")
    sight = b.vector_math("SUBTRACT", output(eye, "Location"), b.add("GeometryNodeInputPosition"))
    turned = b.add("FunctionNodeAlignRotationToVector", {0: rest, "Vector": sight}, axis="Z")
    turned = b.switch("ROTATION", b.attribute("faces_camera", "BOOLEAN"), turned, rest)
    # A switch on a single value skips the other side's work; one on a field does not.
    has_any = b.statistic(points, b.attribute("faces_camera"), "Sum")
    return b.switch("ROTATION", has_any, turned, rest)


def leaves(
    b: GeometryBuilder,
    points: Socket,
    past: Socket,
    inputs: Mapping[str, Socket],
    shown_share: Socket,
) -> Socket:
    """`past` has more leaves, which are in their places already."""
    with b.grouped("Leaf Forms"):
        forms, index = _forms(b, inputs)
    lot, wood = b.attribute("leaf_lot"), inputs["Geometry"]
    age = b.math("SUBTRACT", inputs["Growth"], b.attribute("growth_time"))
    size = b.math("MULTIPLY", b.attribute("leaf_size"), b.remap(age, (0, 0.999 - WOOD_GROWN_AT)))
    is_shown = b.math("MULTIPLY", size, b.math("LESS_THAN", lot, shown_share))
    shown = seated(b, b.only(points, is_shown), wood)
    instancing = {
        "Points": b.join(shown, b.only(past, is_shown)),
        "Instance": forms,
        "Pick Instance": True,
        "Instance Index": index,
        "Rotation": _rotation(b, shown, wood, inputs["Camera"]),
        "Scale": size,
    }
    # No node may edit these instances: that would make them copies, and no longer the objects.
    return b.add("GeometryNodeInstanceOnPoints", instancing)
