"""The modifier that moves a Curve, mesh or skeleton output as the plant's wood moves and grows.

The plant's skin hands that over as loose vertices, one for each point of the wood. They all lie
at its root, where nothing shows them.
"""

from collections.abc import Mapping

from sapwood.meshing.curves import WOOD_GROWN_AT

from ..node_maths import Socket, clamped_ratio, distance, floor
from . import tube_nodes
from .builder import GeometryBuilder, as_group
from .leaf_nodes import flutter, shift_of_wood
from .modifiers import Inputs, Modifier

_MOVED, _GROWTH = "moved_position", "plant_growth"
INPUTS: Inputs = {
    "Plant": ("Object", "Whose Growth, Wind and Bind to follow", {}),
    "Hide": ("Bool", "On while a drag shows the plant's tubes", {"hide_in_modifier": True}),
}


@as_group
def carrier(b: GeometryBuilder, wood: Socket, growth: Socket) -> Socket:
    """Nothing, while the plant is grown and at rest."""
    position = b.add("GeometryNodeInputPosition")
    gaps = distance(position, b.attribute("written_position", "FLOAT_VECTOR"))
    is_moving = b.statistic(wood, gaps, "Sum") + (growth < 1)
    poly = b.add(
        "GeometryNodeCurveSplineType", {0: b.without(wood, "thickness")}, spline_type="POLY"
    )
    cloud = b.node("GeometryNodeCurveToPoints", {0: poly}, mode="EVALUATED")["Points"]
    points = b.store(
        b.add("GeometryNodePointsToVertices", {0: cloud}), _GROWTH, growth, "FLOAT", "POINT"
    )
    points = b.store(points, _MOVED, position, "FLOAT_VECTOR", "POINT")
    root = b.sample(wood, position, 0, "FLOAT_VECTOR")
    return b.when(is_moving, b.add("GeometryNodeSetPosition", {0: points, "Position": root}))


def _placed(b: GeometryBuilder, points: Socket, name: str) -> Socket:
    return b.add(
        "GeometryNodeSetPosition", {0: points, "Position": b.attribute(name, "FLOAT_VECTOR")}
    )


@as_group
def _anchored(b: GeometryBuilder, tubes: Socket, wood: Socket) -> Socket:
    """A legacy Curve has no attributes. The middle of each ring of its bevel is a point of the
    wood, and a ring has as many vertices as a cap, which is the smallest island."""
    island = b.node("GeometryNodeInputMeshIsland")[0]
    sizes = b.node("GeometryNodeAccumulateField", {0: 1, 1: island})["Total"]
    sides = b.statistic(tubes, sizes, "Min")
    ring = floor((b.add("GeometryNodeInputIndex") + 0.5) / sides)
    summing = {0: b.add("GeometryNodeInputPosition"), 1: ring}
    sums = b.node("GeometryNodeAccumulateField", summing, data_type="FLOAT_VECTOR")["Total"]
    finding = {
        0: _placed(b, wood, "written_position"),
        "Sample Position": sums / sides,
    }
    anchor = b.add("GeometryNodeSampleNearest", finding)
    return b.store(tubes, "anchor", anchor, "INT", "POINT")


@as_group
def _moved_mesh(b: GeometryBuilder, mesh: Socket, wood: Socket, growth: Socket) -> Socket:
    """What has not grown yet has no size, so the topology never changes."""
    anchor, position = b.attribute("anchor", "INT"), b.add("GeometryNodeInputPosition")

    def of_wood(name: str, data_type: str = "FLOAT") -> Socket:
        return b.sample(wood, b.attribute(name, data_type), anchor, data_type)

    random = b.attribute("leaf_lot")
    is_leaf = random > 0
    x, y, _ = b.attribute("PivotXY", "FLOAT_VECTOR").xyz
    pivot = b.combine(x, y, b.attribute("PivotZStiffness", "FLOAT_VECTOR").xyz.x)
    opened = b.remap(growth - b.attribute("growth_time"), (0, 0.999 - WOOD_GROWN_AT))
    turns = flutter(b, wood, random, None)
    blade = (position - pivot) * opened
    leaf = pivot + b.add("FunctionNodeRotateVector", {0: blade, 1: turns})

    born = of_wood("growth_time")
    age = clamped_ratio(growth - born, 1 - born)
    girth = age ** b.switch("FLOAT", of_wood("leaf_span"), 1.2, 0.8)
    limb = b.mix("VECTOR", girth, of_wood("written_position", "FLOAT_VECTOR"), position)
    mesh = b.add(
        "GeometryNodeSetPosition", {0: mesh, "Position": b.switch("VECTOR", is_leaf, leaf, limb)}
    )
    return b.add("GeometryNodeSetPosition", {0: mesh, "Offset": shift_of_wood(b, wood)})


def _moved_curves(b: GeometryBuilder, curves: Socket, wood: Socket, growth: Socket) -> Socket:
    moved = b.sample(
        wood, b.add("GeometryNodeInputPosition"), b.add("GeometryNodeInputIndex"), "FLOAT_VECTOR"
    )
    curves = b.add("GeometryNodeSetPosition", {0: curves, "Position": moved})
    is_young = growth < 1
    return b.switch("GEOMETRY", is_young, tube_nodes.grown(b, curves, growth), curves)


def _build(b: GeometryBuilder, inputs: Mapping[str, Socket]) -> Socket:
    own = inputs["Geometry"]
    plant = b.geometry_of(inputs["Plant"])
    wood = _placed(b, b.node("GeometryNodeSeparateComponents", {0: plant})["Mesh"], _MOVED)
    growth = b.attribute(_GROWTH)
    is_moving = b.has(wood, growth)
    growth = b.sample(wood, growth, 0, "FLOAT")
    has_anchors = b.has(own, b.attribute("anchor", "INT"))
    mesh = _moved_mesh(
        b, b.switch("GEOMETRY", has_anchors, own, _anchored(b, own, wood)), wood, growth
    )
    moved = b.switch("GEOMETRY", b.size(own, "MESH"), mesh, _moved_curves(b, own, wood, growth))
    return b.unless(inputs["Hide"], b.switch("GEOMETRY", is_moving, moved, own))


MODIFIER = Modifier("Sapwood Motion", "sapwood_motion", 3, INPUTS, _build)
