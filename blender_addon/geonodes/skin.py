"""The modifier that skins a plant."""

from collections.abc import Mapping
from typing import Any

from sapwood.meshing.curves import Part

from ..node_builder import Socket, output
from ..shading import materials
from . import leaf_nodes, tube_nodes
from .builder import GeometryBuilder
from .modifiers import Inputs, Modifier

_HIDDEN = {"hide_in_modifier": True}


def _share(default: float) -> dict[str, Any]:
    return {"min_value": 0.0, "max_value": 1.0, "subtype": "FACTOR", "default_value": default}


def _sides(default: int) -> dict[str, Any]:
    return {"min_value": 3, "max_value": 64, "default_value": default}


INPUTS: Inputs = {
    "Growth": ("Float", "How far the plant has grown. Keyframe it to animate", _share(1)),
    "Viewport Sides": ("Int", "Sides of a limb in the viewport. Twigs get a third", _sides(8)),
    "Render Sides": ("Int", "Sides of a limb in renders. Twigs get a third", _sides(18)),
    "Viewport Leaves": ("Float", "The share of leaves shown. Renders show all", _share(0.4)),
    "Leaf Object": ("Object", "Your own leaf: one unit long along +Y, facing +Z", {}),
    "Leaf Collection": ("Collection", "Your own leaves, picked at random", {}),
    "Camera": ("Object", "What leaves turn to when Facing is Camera", {}),
    "Bark Material": ("Material", "Follows the plant's first material slot", _HIDDEN),
    "Leaf Material": ("Material", "Follows the plant's second material slot", _HIDDEN),
    "Hide Wood": ("Bool", "On while the Output gives a Curve or a mesh", _HIDDEN),
    "Hide Leaves": ("Bool", "On while the Output gives a mesh", _HIDDEN),
}

_NOT_ON_WOOD = (
    *("leaf_rotation", "leaf_size", "leaf_lot", "leaf_form", "faces_camera"),
    *("form_corner", "form_uv", "form_shape", "form_leaves", "node", "sway"),
)


def _build(b: GeometryBuilder, inputs: Mapping[str, Socket]) -> Socket:
    curves, part = inputs["Geometry"], b.attribute("part", "INT")
    in_viewport = b.add("GeometryNodeIsViewport")
    sides = b.switch("INT", in_viewport, inputs["Viewport Sides"], inputs["Render Sides"])
    lean = b.without(curves, *_NOT_ON_WOOD)
    limbs = b.without(b.separate(lean, b.equals(part, Part.LIMB))[0], "part")
    wood = tube_nodes.wood(b, limbs, inputs["Growth"], sides)
    shown_share = b.switch("FLOAT", in_viewport, inputs["Viewport Leaves"], 1)
    dot_runs = b.separate(lean, b.equals(part, Part.DOT))[0]
    dot_runs = b.add("GeometryNodeCurveSplineType", {0: dot_runs}, spline_type="POLY")
    dots = output(b.node("GeometryNodeCurveToPoints", {0: dot_runs}, mode="EVALUATED"), "Points")
    is_gone = b.math("LESS_THAN", b.attribute("growth_time"), inputs["Growth"])
    dots = b.add("GeometryNodeDeleteGeometry", {0: dots, "Selection": is_gone})
    leaves = leaf_nodes.leaves(b, curves, inputs, shown_share)
    return b.join(
        b.unless(inputs["Hide Wood"], b.with_material(wood, inputs["Bark Material"])),
        b.unless(inputs["Hide Leaves"], leaves),
        b.with_material(dots, inputs["Bark Material"]),
    )


MODIFIER = Modifier("Sapwood Skin", "sapwood_skin", 1, INPUTS, _build)
find, input_property = MODIFIER.find, MODIFIER.input_property
get_input, set_input = MODIFIER.get_input, MODIFIER.set_input


def ensure(plant: Any) -> None:
    """Adds the modifier and the default materials, where they are missing."""
    for make in (materials.bark, materials.leaf)[len(plant.data.materials) :]:
        plant.data.materials.append(make())
    MODIFIER.ensure(plant, "Sapwood")
    follow_material_slots(plant)


def follow_material_slots(plant: Any) -> None:
    """Geometry made by nodes ignores an object's slots, so they are copied to the inputs."""
    for slot, name in zip(plant.material_slots, ("Bark Material", "Leaf Material"), strict=False):
        if slot.material is not None:
            set_input(plant, name, slot.material)
