"""Geometry Nodes that turn limbs into tubes, as far as they have grown."""

import math

from .. import versions
from ..node_maths import Socket, ceil, clamped_ratio, cos, is_near, maximum, minimum, rounded, sin
from . import bind, wind_attributes
from .builder import GeometryBuilder, as_group

# Limbs thinner than this share of the thickest get a third of the sides.
_THIN = 0.1
_NOT_ON_TUBES = (
    *("part", "node", "sway", "point_id", "written_position", "wood_points"),
    *(*wind_attributes.ALL, bind.ROTATION),
)


def plain(b: GeometryBuilder, curves: Socket) -> Socket:
    """Without the attributes that only move them."""
    return b.without(curves, *_NOT_ON_TUBES)


@as_group
def grown(b: GeometryBuilder, limbs: Socket, growth: Socket) -> Socket:
    """Cuts each limb off where it has got to, and thins young wood."""
    time = b.attribute("growth_time")
    position = b.add("GeometryNodeInputPosition")
    is_first = b.add("GeometryNodeCurveEndpointSelection", {"Start Size": 1, "End Size": 0})
    before = b.add("GeometryNodeOffsetPointInCurve", {"Offset": -1}).beside("Point Index")
    before = b.switch("INT", is_first, b.add("GeometryNodeInputIndex"), before)
    started = b.at_index(time, before)
    span = maximum(time - started, 1e-09)
    share = clamped_ratio(growth - started, span)
    reached = b.mix("VECTOR", share, b.at_index(position, before, "FLOAT_VECTOR"), position)
    # Shed wood has its radius when it falls, and the rest at the end.
    falls = b.attribute("shed_time")
    life = b.switch("FLOAT", falls, falls, 1) - time
    age = clamped_ratio(growth - time, life)
    radius = b.add("GeometryNodeInputRadius")
    # Wood that grew by years starts as thick as a twig, and thickens slowly at first.
    by_years = maximum(radius * age**1.2, b.statistic(limbs, radius, "Min"))
    radius *= age**0.8
    radius = b.switch("FLOAT", b.attribute("leaf_span"), by_years, radius)

    limbs = b.add("GeometryNodeSetCurveRadius", {0: limbs, "Radius": radius})
    limbs = b.add("GeometryNodeSetPosition", {0: limbs, "Position": reached})
    is_unborn = 1 - (growth > started)
    return b.add("GeometryNodeDeleteGeometry", {0: limbs, "Selection": is_unborn})


@as_group
def _with_texture_space(b: GeometryBuilder, limbs: Socket) -> Socket:
    """As `Limbs.repeats` and `Limbs.texture_vs`."""
    girth = maximum(b.add("GeometryNodeInputRadius") * math.tau, 1e-06)
    distance, index = b.attribute("root_distance"), b.add("GeometryNodeInputIndex")
    first = b.first_point()
    repeats = maximum(rounded(b.at_index(girth, first)), 1)
    limbs = b.store(limbs, "bark_repeats", repeats, "FLOAT", "POINT")
    before = maximum(index - 1, first)
    step = abs(distance - b.at_index(distance, before))
    tiles = step * (b.attribute("bark_repeats") / girth)
    tiles = b.add("GeometryNodeAccumulateField", {0: tiles, 1: first})
    v = tiles + b.at_index(distance, first)
    return b.store(limbs, "bark_v", v, "FLOAT", "POINT")


def _uv(b: GeometryBuilder, turn: Socket) -> Socket:
    """A whole number of tiles round the tube, so that a tiling texture has no seam."""
    repeats = b.attribute("bark_repeats")
    seam = (turn < 0.001) * repeats
    # In one vector, since each value that goes from vertices to corners costs as much.
    by_vertex = b.combine(turn * repeats, b.attribute("bark_v"), seam)
    around, along, seam = b.add(
        "GeometryNodeFieldOnDomain", {0: by_vertex}, domain="POINT", data_type="FLOAT_VECTOR"
    ).xyz
    # A face's second and third corners are its far side; on the seam that is a full turn round.
    corner = b.node("GeometryNodeFaceOfCorner")["Index in Face"]
    around += is_near(corner, 1.5, 0.75) * seam
    return b.combine(around, along, 0)


def _profile(b: GeometryBuilder, sides: Socket) -> Socket:
    """Each point has its direction in the grain, and its share of a turn."""
    turn = b.add("GeometryNodeInputIndex") / sides
    angle = turn * math.tau - math.pi
    ring = b.combine(cos(angle), sin(angle), turn)
    circle = b.add("GeometryNodeCurvePrimitiveCircle", {"Resolution": sides})
    return b.store(circle, "bark_ring", ring, "FLOAT_VECTOR", "POINT")


def _swept(b: GeometryBuilder, limbs: Socket, profile: Socket) -> Socket:
    sweep = b.node("GeometryNodeCurveToMesh", {0: limbs, 1: profile, "Fill Caps": True})
    if scale := versions.radius_input(sweep.raw):
        b.feed(scale, b.add("GeometryNodeInputRadius"))
    return sweep[0]


@as_group
def _tubes(b: GeometryBuilder, limbs: Socket, sides: Socket) -> Socket:
    limbs = b.store(limbs, "thickness", b.add("GeometryNodeInputRadius"), "FLOAT", "POINT")
    *across, turn = b.attribute("bark_ring", "FLOAT_VECTOR").xyz
    tubes = b.store(_swept(b, limbs, _profile(b, sides)), "UVMap", _uv(b, turn), "FLOAT2", "CORNER")
    # The limb made straight, where a solid pattern has one scale and no seam.
    across = [each * b.attribute("thickness") for each in across]
    grain = b.combine(*across, b.attribute("root_distance"))
    tubes = b.store(tubes, "grain", grain, "FLOAT_VECTOR", "POINT")
    return b.without(tubes, "bark_repeats", "bark_v", "bark_ring")


def _fewer(b: GeometryBuilder, sides: Socket) -> Socket:
    return maximum(ceil(sides / 3), 3)


def twigs(b: GeometryBuilder, curves: Socket, sides: Socket) -> Socket:
    """`sides` are those of a limb."""
    return _tubes(b, _with_texture_space(b, curves), _fewer(b, sides))


def _uncovered(b: GeometryBuilder, limbs: Socket, presence: Socket) -> Socket:
    """Without what the surface of thick wood replaces. While that appears, they shrink into it."""
    covered = b.attribute("covered") * presence
    share = 1 - minimum(covered, 0.5)
    radius = b.add("GeometryNodeInputRadius") * share
    slim = b.add("GeometryNodeSetCurveRadius", {0: limbs, "Radius": radius})
    slim = b.only(slim, covered < 1)
    return b.without(b.switch("GEOMETRY", presence, slim, limbs), "covered")


def wood(
    b: GeometryBuilder, limbs: Socket, growth: Socket, sides: Socket, presence: Socket
) -> list[Socket]:
    """The thick tubes and the thin. `presence` is how far thick wood's surface has appeared."""
    limbs = b.without(limbs, "internode", "leaf_gain")
    limbs = b.add("GeometryNodeCurveSplineType", {0: limbs}, spline_type="POLY")
    limbs = _with_texture_space(b, limbs)
    first = b.first_point()
    base = b.at_index(b.add("GeometryNodeInputRadius"), first)
    thinnest = b.statistic(limbs, base, "Max", "CURVE") * _THIN
    is_thick = base > thinnest
    is_thick = maximum(is_thick, b.at_index(b.attribute("covered"), first))
    thick, thin = b.separate(limbs, is_thick, "CURVE")

    def so_far(group: Socket) -> Socket:
        group = b.switch("GEOMETRY", growth < 1, grown(b, group, growth), group)
        return b.without(group, "leaf_span", "shed_time")

    return [
        _tubes(b, _uncovered(b, so_far(thick), presence), sides),
        _tubes(b, b.without(so_far(thin), "covered"), _fewer(b, sides)),
    ]
