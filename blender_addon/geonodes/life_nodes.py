"""Geometry Nodes for a tree part of the way through its life: the branches that it has yet to
shed, and leaves on what were then its youngest shoots."""

from sapwood.meshing.curves import WOOD_GROWN_AT, Part

from ..node_maths import Socket, fract, maximum, minimum
from .builder import GeometryBuilder, as_group
from .leaf_nodes import seated

_BY_LIMB = {
    **dict.fromkeys(("bark", "bark_look", "bark_pattern"), "FLOAT_VECTOR"),
    "leaf_span": "FLOAT",
}
_LEAF_VALUES = {
    "leaf_rotation": "QUATERNION",
    "leaf_size": "FLOAT",
    "leaf_lot": "FLOAT",
    "prototype": "INT",
    "tint": "FLOAT_COLOR",
}


@as_group
def with_shed_limbs(
    b: GeometryBuilder, limbs: Socket, points: Socket, wood: Socket, growth: Socket
) -> Socket:
    is_there = growth < b.attribute("shed_time")
    is_there *= b.attribute("growth_time") < growth + 0.02
    shed = seated(b, b.only(points, is_there), wood)
    curves = b.without(
        b.curves_through(shed, b.attribute("node", "INT")),
        *("node", "sway", "anchor", "anchor_back", "faces_camera", "layer"),
        *("spray", "growth_end", *_LEAF_VALUES),
    )
    # Most points of the wood are on twigs.
    measuring = {0: wood, "Attribute": b.attribute("tint", "FLOAT_COLOR")}
    tint = b.add("GeometryNodeAttributeStatistic", measuring, data_type="FLOAT_VECTOR")
    curves = b.store(curves, "tint", tint, "FLOAT_COLOR", "POINT")
    for name, data_type in _BY_LIMB.items():
        value = b.sample(limbs, b.attribute(name, data_type), 0, data_type)
        curves = b.store(curves, name, value, data_type, "CURVE")
    return b.join(limbs, curves)


def _with_every_node(b: GeometryBuilder, limbs: Socket) -> Socket:
    """With Sprays, a straight run of internodes is stored as one segment."""
    internode = b.sample(limbs, b.attribute("internode"), 0, "FLOAT")
    distance = b.attribute("root_distance")
    onward = b.at_index(distance, b.add("GeometryNodeInputIndex") + 1)
    cuts = (onward - distance) / internode
    cuts = minimum(maximum(cuts - 0.7, 0), 5)
    finer = b.add("GeometryNodeSubdivideCurve", {0: limbs, "Cuts": cuts})
    return b.switch("GEOMETRY", internode, finer, limbs)


@as_group
def past_leaves(b: GeometryBuilder, limbs: Socket, points: Socket, growth: Socket) -> Socket:
    """Each takes its looks from one of the grown tree's leaves, and fades as those open."""
    is_leaf = b.equals(b.attribute("part", "INT"), Part.LEAF)
    real = b.only(points, is_leaf > b.attribute("layer"))
    count = b.size(real, "MESH")
    limbs = b.add("GeometryNodeCurveSplineType", {0: limbs}, spline_type="POLY")
    limbs = _with_every_node(b, limbs)
    cloud = b.node("GeometryNodeCurveToPoints", {0: limbs}, mode="EVALUATED")["Points"]
    age = (growth - b.attribute("growth_time")) / b.attribute("leaf_span")
    size = b.remap(age, (0, 0.15)) * b.remap(age, (0.75, 1), (1, 0))
    size *= b.remap(growth, (WOOD_GROWN_AT, 0.99), (1, 0))
    size += size * b.attribute("leaf_gain")
    cloud = b.only(cloud, size * count)
    # From its place along the wood, which stays the same as other points come and go.
    key = fract(b.attribute("root_distance") * 731.3)
    index = key * count
    for name, data_type in _LEAF_VALUES.items():
        value = b.sample(real, b.attribute(name, data_type), index, data_type)
        value = value * size if name == "leaf_size" else value
        cloud = b.store(cloud, name, value, data_type, "POINT")
    cloud = b.store(cloud, "part", Part.LEAF, "INT", "POINT")
    return b.store(cloud, "growth_time", -1, "FLOAT", "POINT")
