"""Geometry Nodes that show the stored surface of a plant's thick wood."""

from sapwood.meshing.curves import WOOD_GROWN_AT
from sapwood.meshing.thick_wood import TINT_BLURS

from ..node_maths import Socket, rounded, sign
from ..shading.bark_pattern import BarkPattern
from .builder import GeometryBuilder, as_group
from .leaf_nodes import shift_of_wood

_RELIEF_LEVELS = 2
# The surface takes these from its limbs: at the nearest point, and between two.
_NEAREST = {
    **dict.fromkeys(("birth", "branch_order", "plant_id"), "INT"),
    **dict.fromkeys(("bark", "bark_look", "bark_pattern"), "FLOAT_VECTOR"),
    "growth_time": "FLOAT",
}


@as_group
def _with_values_of_limbs(b: GeometryBuilder, surface: Socket, wood: Socket) -> Socket:
    anchor, back = b.attribute("anchor", "INT"), b.attribute("anchor_back")
    nearest = anchor - rounded(back)
    surface = b.with_sampled(surface, wood, nearest, _NEAREST)

    def blended(name: str, kind: str, mixing: str) -> Socket:
        ends = (anchor, anchor - 1)
        return b.mix(
            mixing, back, *(b.sample(wood, b.attribute(name, kind), at, kind) for at in ends)
        )

    surface = b.store(
        surface, "root_distance", blended("root_distance", "FLOAT", "FLOAT"), "FLOAT", "POINT"
    )
    blurring = {0: blended("tint", "FLOAT_COLOR", "RGBA"), "Iterations": TINT_BLURS}
    tint = b.add("GeometryNodeBlurAttribute", blurring, data_type="FLOAT_COLOR")
    return b.store(surface, "tint", tint, "FLOAT_COLOR", "POINT")


@as_group
def _with_relief(b: GeometryBuilder, surface: Socket) -> Socket:
    """Relief is zero on the edge of what is subdivided, so no crack opens there."""
    bark = BarkPattern(b, lambda name: b.attribute(name, "FLOAT_VECTOR"))
    normal = b.add("GeometryNodeInputNormal")
    surface = b.store(surface, "smooth_normal", normal, "FLOAT_VECTOR", "POINT")
    is_rough = bark.relief * b.attribute("bark", "FLOAT_VECTOR").xyz.y
    is_rough = b.add("GeometryNodeFieldOnDomain", {0: is_rough}, domain="FACE")
    parts = b.separate(surface, is_rough, "FACE")
    fine = b.add("GeometryNodeSubdivideMesh", {0: parts[0], "Level": _RELIEF_LEVELS})
    height = bark.surface * bark.scale * bark.relief
    offset = b.attribute("smooth_normal", "FLOAT_VECTOR") * height
    fine = b.add("GeometryNodeSetPosition", {0: fine, "Offset": offset})
    return b.without(b.join(fine, parts[1]), "smooth_normal")


def without_relief(b: GeometryBuilder, surface: Socket) -> Socket:
    marks = b.attribute("bark_marks", "FLOAT_VECTOR") * (1, 1, 0)
    return b.store(surface, "bark_marks", marks, "FLOAT_VECTOR", "POINT")


def thick_wood(
    b: GeometryBuilder, wood: Socket, holder: Socket, growth: Socket
) -> tuple[Socket, Socket]:
    """Returns it, and how far it has appeared. It swells out of the tubes at the end of Growth,
    and gives way to them if points of the wood were added or deleted by hand."""
    stored = b.geometry_of(holder)
    written = b.sample(wood, b.attribute("wood_points", "INT"), 0, "INT") * sign(
        b.size(stored, "MESH")
    )
    presence = b.remap(growth, (WOOD_GROWN_AT, 1))
    presence *= b.equals(written, b.size(wood, "CURVE"))

    surface = b.add(
        "GeometryNodeSetPosition",
        {0: _with_values_of_limbs(b, stored, wood), "Offset": shift_of_wood(b, wood)},
    )
    sunk = b.attribute("thickness") * (presence * 0.5 - 0.5)
    offset = b.add("GeometryNodeInputNormal") * sunk
    young = b.add("GeometryNodeSetPosition", {0: surface, "Offset": offset})
    surface = b.switch("GEOMETRY", presence < 1, young, surface)
    return b.when(presence, b.without(surface, "wood_points")), presence


def finished(b: GeometryBuilder, surface: Socket, has_relief: Socket) -> Socket:
    return b.switch("GEOMETRY", has_relief, _with_relief(b, surface), without_relief(b, surface))
