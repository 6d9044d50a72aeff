"""The parts of a skin that no wind changes, and the nodes by which the skin moves them.

Blender evaluates all of an object's modifiers on every frame if one reads the time. So a hidden
copy of the curves has this modifier, which runs once. Only the viewport uses it.
"""

from collections.abc import Mapping
from typing import NamedTuple

from ..node_maths import Socket, distance
from . import leaf_nodes, spray_nodes, surface_nodes, tube_nodes
from .builder import GeometryBuilder, as_group
from .modifiers import Inputs, Modifier
from .wind_attributes import SHIFT

# Each has the value of the skin's input of that name.
INPUTS: Inputs = {
    **dict.fromkeys(("Thick Wood", "Instances", "Spray Wood", "Spray Leaves"), ("Object", "", {})),
    "Bark Material": ("Material", "", {}),
    "Viewport Sides": ("Int", "", {}),
    "Viewport Leaves": ("Float", "", {}),
}
_MADE_FOR = "made_for"


def _settings(b: GeometryBuilder, inputs: Mapping[str, Socket], growth: Socket) -> Socket:
    return b.combine(inputs["Viewport Sides"], inputs["Viewport Leaves"], growth)


def _build(b: GeometryBuilder, inputs: Mapping[str, Socket]) -> Socket:
    written = {0: inputs["Geometry"], "Position": b.attribute("written_position", "FLOAT_VECTOR")}
    curves = b.add("GeometryNodeSetPosition", written)
    sides, share, grown = inputs["Viewport Sides"], inputs["Viewport Leaves"], b.constant(1)
    with b.grouped("Still Wood"):
        surface, presence = surface_nodes.thick_wood(b, curves, inputs["Thick Wood"], grown)
        limbs = b.store(curves, "anchor", b.add("GeometryNodeInputIndex"), "INT", "POINT")
        tubes = tube_nodes.wood(b, tube_nodes.plain(b, limbs), grown, sides, presence)
        wood = b.join(*tubes, surface_nodes.without_relief(b, surface))
        wood = b.with_material(wood, inputs["Bark Material"])
    with b.grouped("Still Sprays"):
        spray_wood = spray_nodes.wood(b, inputs, sides)
        points = leaf_nodes.points_of(b, inputs["Instances"])
        points = leaf_nodes.shown(b, points, curves, grown, share)
        points = spray_nodes.without_bare_ones(b, points, inputs["Spray Leaves"], share)
        points = b.without(points, "node", "sway", "growth_end")
        points = b.add("GeometryNodeMeshToPoints", {0: points, "Radius": b.attribute("radius")})
    curves = b.store(curves, _MADE_FOR, _settings(b, inputs, grown), "FLOAT_VECTOR", "CURVE")
    return b.join(wood, spray_wood, points, curves)


@as_group
def _swayed(b: GeometryBuilder, points: Socket, wood: Socket) -> Socket:
    """In two steps, since few lie between two points of the wood."""
    shift, anchor = b.attribute(SHIFT, "FLOAT_VECTOR"), b.attribute("anchor", "INT")
    own, before = (b.sample(wood, shift, each, "FLOAT_VECTOR") for each in (anchor, anchor - 1))
    points = b.add("GeometryNodeSetPosition", {0: points, "Offset": own})
    back = b.attribute("anchor_back")
    between = {0: points, "Selection": back, "Offset": (before - own) * back}
    return b.add("GeometryNodeSetPosition", between)


class Cached(NamedTuple):
    """The wood and the points are where the wind has moved them."""

    fits: Socket  # whether it is of these very curves and settings
    wood: Socket
    spray_wood: Socket
    points: Socket

    @classmethod
    def of(cls, b: GeometryBuilder, inputs: Mapping[str, Socket], deformation: Socket) -> "Cached":
        parts = b.node("GeometryNodeSeparateComponents", {0: b.geometry_of(inputs["Cache"])})
        curves, still, index = inputs["Geometry"], parts[1], b.add("GeometryNodeInputIndex")
        radius = b.add("GeometryNodeInputRadius")
        change = b.statistic(curves, abs(b.sample(still, radius, index, "FLOAT") - radius), "Sum")
        change += abs(b.size(still, "CURVE") - b.size(curves, "CURVE")) + deformation
        made_for = b.sample(still, b.attribute(_MADE_FOR, "FLOAT_VECTOR"), 0, "FLOAT_VECTOR")
        # A switch, so that no points are compared without a cache.
        is_other = distance(made_for, _settings(b, inputs, inputs["Growth"]))
        fits = 1 - b.switch("BOOLEAN", is_other, True, change)
        wood, points = (_swayed(b, parts[each], curves) for each in ("Mesh", "Point Cloud"))
        return cls(fits, wood, parts["Instances"], points)


MODIFIER = Modifier("Sapwood Skin Cache", "sapwood_skin_cache", 1, INPUTS, _build)
