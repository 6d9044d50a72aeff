"""Geometry Nodes that turn limbs into tubes, as far as they have grown."""

import math

from .. import versions
from .builder import GeometryBuilder, Socket, output

# Limbs thinner than this share of the thickest get a third of the sides.
_THIN = 0.1


def _grown(b: GeometryBuilder, limbs: Socket, growth: Socket) -> Socket:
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
    age = b.math(
        "DIVIDE", b.math("SUBTRACT", growth, time), b.math("SUBTRACT", 1, time), clamp=True
    )
    radius = b.math("MULTIPLY", b.add("GeometryNodeInputRadius"), b.math("POWER", age, 0.8))

    limbs = b.add("GeometryNodeSetCurveRadius", {0: limbs, "Radius": radius})
    limbs = b.add("GeometryNodeSetPosition", {0: limbs, "Position": reached})
    is_unborn = b.math("SUBTRACT", 1, b.math("GREATER_THAN", growth, started))
    return b.add("GeometryNodeDeleteGeometry", {0: limbs, "Selection": is_unborn})


def _capture(b: GeometryBuilder, geometry: Socket, value: Socket) -> tuple[Socket, Socket]:
    node = b.node("GeometryNodeCaptureAttribute", {0: geometry})
    node.capture_items.new("FLOAT", "Value")
    b.feed(node.inputs["Value"], value)
    return output(node, 0), output(node, "Value")


def _tubes(b: GeometryBuilder, limbs: Socket, sides: Socket) -> Socket:
    circle = b.add("GeometryNodeCurvePrimitiveCircle", {"Resolution": sides})
    profile, turn = _capture(b, circle, b.math("DIVIDE", b.add("GeometryNodeInputIndex"), sides))
    limbs, radius = _capture(b, limbs, b.add("GeometryNodeInputRadius"))
    sweep = b.node("GeometryNodeCurveToMesh", {0: limbs, 1: profile, "Fill Caps": True})
    if scale := versions.radius_input(sweep):
        b.feed(scale, b.add("GeometryNodeInputRadius"))

    def on(domain: str, value: Socket, data_type: str = "FLOAT") -> Socket:
        return b.add("GeometryNodeFieldOnDomain", {0: value}, domain=domain, data_type=data_type)

    # A cylinder of the tube's true size, so that bark has no seam and one scale everywhere.
    angle, distance = b.math("MULTIPLY", turn, math.tau), b.attribute("root_distance")
    across = [b.math("MULTIPLY", b.math(wave, angle), radius) for wave in ("COSINE", "SINE")]
    coordinate = b.combine(*across, distance)
    tubes = b.store(output(sweep, 0), "bark_coordinate", coordinate, "FLOAT_VECTOR", "POINT")

    # In the last column of faces, the corners on the seam are a full turn round, not none.
    closes = b.math("GREATER_THAN", b.math("SUBTRACT", on("FACE", turn), turn), 0.25)
    around = b.math("MULTIPLY_ADD", b.math("ADD", turn, closes), math.tau, -math.pi)
    uv = b.combine(b.math("MULTIPLY", around, radius), distance, 0)
    return b.store(tubes, "UVMap", uv, "FLOAT2", "CORNER")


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
            _tubes(b, b.switch("GEOMETRY", is_growing, _grown(b, group, growth), group), count)
            for group, count in groups
        )
    )
