"""Geometry Nodes that build the prototypes of a plant's sprays."""

from collections.abc import Mapping

from ..node_maths import Socket, sign
from . import leaf_nodes, tube_nodes
from .builder import GeometryBuilder, as_group

# What only the placing of a spray reads.
_FOR_PLACING = ("anchor", "anchor_back", "leaf_rotation", "leaf_lot", "prototype", "layer", "part")


@as_group
def _wood_curves(b: GeometryBuilder, points: Socket) -> Socket:
    curves = b.curves_through(points, b.attribute("limb_id", "INT"))
    return b.without(curves, "limb_id", "node", "sway")


def wood(b: GeometryBuilder, inputs: Mapping[str, Socket], sides: Socket) -> Socket:
    """An instance of each prototype's tubes, in order."""
    curves = _wood_curves(b, b.geometry_of(inputs["Spray Wood"]))
    tubes = b.with_material(tube_nodes.twigs(b, curves, sides), inputs["Bark Material"])
    splitting = {0: tubes, "Group ID": b.attribute("spray", "INT")}
    return b.add("GeometryNodeSplitToInstances", splitting, domain="POINT")


@as_group
def real_wood(b: GeometryBuilder, points: Socket, prototypes: Socket, wood: Socket) -> Socket:
    """Every spray's curves, with the times at which that spray grew. `points` are seated."""
    curves = b.store(
        _wood_curves(b, prototypes), "growth_share", b.attribute("growth_time"), "FLOAT", "POINT"
    )
    curves = b.without(curves, "growth_time", "tint")
    splitting = {0: curves, "Group ID": b.attribute("spray", "INT")}
    instancing = {
        "Points": b.only(points, b.attribute("growth_end")),
        "Instance": b.add("GeometryNodeSplitToInstances", splitting, domain="CURVE"),
        "Pick Instance": True,
        "Instance Index": b.attribute("spray", "INT") - 1,
        "Rotation": leaf_nodes.turned_with_wood(b, wood, leaf_nodes.deformation(b, wood)),
        "Scale": b.attribute("leaf_size"),
    }
    real = b.add(
        "GeometryNodeRealizeInstances", {0: b.add("GeometryNodeInstanceOnPoints", instancing)}
    )
    times = (b.attribute(name) for name in ("growth_share", "growth_time", "growth_end"))
    real = b.store(real, "growth_time", b.mix("FLOAT", *times), "FLOAT", "POINT")
    tint, gain = b.attribute("tint", "FLOAT_COLOR"), b.attribute("tint_gain", "FLOAT_VECTOR")
    real = b.store(real, "tint", tint * gain + tint, "FLOAT_COLOR", "POINT")
    span = b.sample(wood, b.attribute("leaf_span"), 0, "FLOAT")
    real = b.store(real, "leaf_span", span, "FLOAT", "CURVE")
    radius = b.add("GeometryNodeInputRadius") * b.attribute("leaf_size")
    real = b.add("GeometryNodeSetCurveRadius", {0: real, "Radius": radius})
    return b.without(
        real,
        *_FOR_PLACING,
        "node",
        "sway",
        "spray",
        "leaf_size",
        "tint_gain",
        "growth_share",
        "growth_end",
    )


def leaves(
    b: GeometryBuilder,
    inputs: Mapping[str, Socket],
    forms: leaf_nodes.Forms,
    shown_share: Socket,
    is_cached: Socket,
) -> Socket:
    """An instance of each prototype's leaves, in order. Blender pays for each nested instance, so
    the built-in ones are made real. The artist's own may be heavy, and stay instances. So do all
    while the skin is cached: Blender then moves them, and makes no mesh on each frame."""
    every, index = b.geometry_of(inputs["Spray Leaves"]), b.add("GeometryNodeInputIndex")
    size, spray = leaf_nodes.opened_size(b, inputs["Growth"]), b.attribute("spray", "INT")
    shown = b.only(every, leaf_nodes.is_shown(b, inputs["Growth"], shown_share))

    def own(value: Socket, data_type: str) -> Socket:
        return b.sample(shown, value, index, data_type)

    # New points, since each attribute of these would be copied to every vertex.
    places = own(b.add("GeometryNodeInputPosition"), "FLOAT_VECTOR")
    bare = b.add("GeometryNodePoints", {"Count": b.size(shown, "MESH"), "Position": places})
    gain = own(b.attribute("tint_gain", "FLOAT_VECTOR"), "FLOAT_VECTOR")
    bare = b.store(b.without(bare, "radius"), "tint_gain", gain, "FLOAT_VECTOR", "POINT")
    is_built_in = own(forms.number < forms.built_in, "BOOLEAN")
    instancing = {
        "Points": b.store(bare, "is_built_in", is_built_in, "BOOLEAN", "POINT"),
        "Instance": forms.instances,
        "Pick Instance": True,
        "Instance Index": own(forms.number, "INT"),
        "Rotation": own(leaf_nodes.fluttering(b, inputs["Geometry"]), "QUATERNION"),
        "Scale": own(size, "FLOAT"),
    }
    placed = b.add("GeometryNodeInstanceOnPoints", instancing)

    def real(number: Socket) -> Socket:
        some = b.only(placed, b.equals(own(spray, "INT"), number), "INSTANCE")
        realizing = {0: some, "Selection": b.attribute("is_built_in", "BOOLEAN")}
        return b.add("GeometryNodeRealizeInstances", realizing)

    last = b.size(every, "MESH") - 1
    first, last = (b.sample(every, spray, at, "INT") for at in (0, last))
    splitting = {0: placed, "Group ID": own(spray, "INT")}
    nested = b.add("GeometryNodeSplitToInstances", splitting, domain="INSTANCE")
    each_real = b.for_each(first, (last - (first - 1)) * sign(first), real)
    return b.switch("GEOMETRY", is_cached, nested, each_real)


def without_bare_ones(b: GeometryBuilder, points: Socket, holder: Socket, share: Socket) -> Socket:
    """Without the instances of prototypes that show no leaf. The others are numbered anew."""
    every, index = b.geometry_of(holder), b.add("GeometryNodeInputIndex")
    spray, first = b.attribute("spray", "INT"), b.sample(every, b.attribute("spray"), 0, "FLOAT")
    shown = b.only(every, leaf_nodes.is_shown(b, b.constant(1), share))
    is_next = spray > b.at_index(spray, index - 1) * sign(index)
    number = b.add("GeometryNodeAccumulateField", {0: is_next}) + (first - 1)
    leaf = b.find(shown, spray, spray)
    has_leaves = b.equals(b.sample(shown, spray, leaf, "INT"), spray)
    is_leafy = sign(spray) > sign(b.attribute("growth_end"))
    renumbered = b.switch("INT", is_leafy, b.sample(shown, number, leaf, "INT"), spray)
    return b.store(b.only(points, 1 - (is_leafy > has_leaves)), "spray", renumbered, "INT", "POINT")
