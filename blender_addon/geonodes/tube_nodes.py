"""Geometry Nodes that turn limbs into tubes, as far as they have grown."""

import math

from .. import versions
from ..node_builder import Socket, output
from .builder import GeometryBuilder

# Limbs thinner than this share of the thickest get a third of the sides.
_THIN = 0.1


def grown(b: GeometryBuilder, limbs: Socket, growth: Socket) -> Socket:
    """Cuts each limb off where it has got to, and thins young wood."""
    time = b.attribute("growth_time")
    position = b.add("GeometryNodeInputPosition")
    is_first = b.add("GeometryNodeCurveEndpointSelection", {"Start Size": 1, "End Size": 0})
    before = b.add("GeometryNodeOffsetPointInCurve", {"Offset": -1}).node.outputs["Point Index"]
    before = b.switch("INT", is_first, b.add("GeometryNodeInputIndex"), before)

    def previous(value: Socket, data_type: str) -> Socket:
        inputs = {"Index": before, "Value": value}
        return b.add("GeometryNodeFieldAtIndex", inputs, data_type=data_type)

    started = previous(time, "FLOAT")
    span = b.math("MAXIMUM", b.math("SUBTRACT", time, started), 1e-9)
    share = b.math("DIVIDE", b.math("SUBTRACT", growth, started), span, clamp=True)
    reached = b.mix("VECTOR", share, previous(position, "FLOAT_VECTOR"), position)
    # Shed wood has its radius when it falls, and the rest at the end.
    falls = b.attribute("shed_time")
    life = b.math("SUBTRACT", b.switch("FLOAT", falls, falls, 1), time)
    age = b.math("DIVIDE", b.math("SUBTRACT", growth, time), life, clamp=True)
    radius = b.add("GeometryNodeInputRadius")
    # Wood that grew by years starts as thick as a twig, and thickens slowly at first.
    by_years = b.math(
        "MAXIMUM",
        b.math("MULTIPLY", radius, b.math("POWER", age, 1.2)),
        b.statistic(limbs, radius, "Min"),
    )
    radius = b.math("MULTIPLY", radius, b.math("POWER", age, 0.8))
    radius = b.switch("FLOAT", b.attribute("leaf_span"), by_years, radius)

    limbs = b.add("GeometryNodeSetCurveRadius", {0: limbs, "Radius": radius})
    limbs = b.add("GeometryNodeSetPosition", {0: limbs, "Position": reached})
    is_unborn = b.math("SUBTRACT", 1, b.math("GREATER_THAN", growth, started))
    return b.add("GeometryNodeDeleteGeometry", {0: limbs, "Selection": is_unborn})


def _uv(b: GeometryBuilder, sides: Socket) -> Socket:
    """In scene units, round the tube and along it, so that bark has one scale everywhere."""

    def by_vertex(value: Socket) -> Socket:
        return b.add("GeometryNodeFieldOnDomain", {0: value}, domain="POINT")

    # Every ring has `sides` vertices, so an index tells how far round its vertex is.
    index = b.add("GeometryNodeInputIndex")
    turn = b.math("FRACT", b.math("DIVIDE", index, sides))
    girth = b.math("MULTIPLY", b.attribute("thickness"), math.tau)
    around = by_vertex(b.math("MULTIPLY", b.math("SUBTRACT", turn, 0.5), girth))
    seam = by_vertex(b.math("MULTIPLY", b.math("LESS_THAN", turn, 1e-3), girth))
    # A face's second and third corners are its far side; on the seam that is a full turn round.
    corner = output(b.node("GeometryNodeFaceOfCorner"), "Index in Face")
    around = b.math("MULTIPLY_ADD", b.math("COMPARE", corner, 1.5, 0.75), seam, around)
    return b.combine(around, b.attribute("root_distance"), 0)


def _tubes(b: GeometryBuilder, limbs: Socket, sides: Socket) -> Socket:
    radius = b.add("GeometryNodeInputRadius")
    limbs = b.store(limbs, "thickness", radius, "FLOAT", "POINT")
    profile = b.add("GeometryNodeCurvePrimitiveCircle", {"Resolution": sides})
    sweep = b.node("GeometryNodeCurveToMesh", {0: limbs, 1: profile, "Fill Caps": True})
    if scale := versions.radius_input(sweep):
        b.feed(scale, radius)
    return b.store(output(sweep, 0), "UVMap", _uv(b, sides), "FLOAT2", "CORNER")


def wood(b: GeometryBuilder, limbs: Socket, growth: Socket, sides: Socket) -> Socket:
    limbs = b.add("GeometryNodeCurveSplineType", {0: limbs}, spline_type="POLY")
    radius = b.add("GeometryNodeInputRadius")
    first_point = b.add("GeometryNodePointsOfCurve")
    base = b.add("GeometryNodeFieldAtIndex", {"Index": first_point, "Value": radius})
    radii = b.node("GeometryNodeAttributeStatistic", {0: limbs, "Attribute": radius})
    is_thick = b.math("GREATER_THAN", base, b.math("MULTIPLY", output(radii, "Max"), _THIN))
    fewer_sides = b.math("MAXIMUM", b.math("CEIL", b.math("DIVIDE", sides, 3)), 3)
    is_growing = b.math("LESS_THAN", growth, 1)
    groups = zip(b.separate(limbs, is_thick), (sides, fewer_sides), strict=True)
    return b.join(
        *(
            _tubes(b, b.switch("GEOMETRY", is_growing, grown(b, group, growth), group), count)
            for group, count in groups
        )
    )
