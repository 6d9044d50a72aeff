"""The modifier that skins a plant. It is plain Geometry Nodes, so it works without the add-on."""

from typing import Any

import bpy

from sapwood.curves import Part

from .. import versions
from . import leaf_nodes, materials, tube_nodes
from .builder import GeometryBuilder, output

# Raise this with any change to the group, and new plants will not reuse an older file's.
_VERSION = 1
_TAG = "sapwood_skin"

_HIDDEN = {"hide_in_modifier": True}


def _share(default: float) -> dict[str, Any]:
    return {"min_value": 0.0, "max_value": 1.0, "subtype": "FACTOR", "default_value": default}


def _sides(default: int) -> dict[str, Any]:
    return {"min_value": 3, "max_value": 64, "default_value": default}


INPUTS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "Growth": ("Float", "How far the plant has grown. Keyframe it to animate", _share(1)),
    "Viewport Sides": ("Int", "Sides of a limb in the viewport. Twigs get a third", _sides(8)),
    "Render Sides": ("Int", "Sides of a limb in renders. Twigs get a third", _sides(18)),
    "Viewport Leaves": ("Float", "The share of leaves shown. Renders show all", _share(0.4)),
    "Leaf Object": ("Object", "Your own leaf: one unit long along +Y, facing +Z", {}),
    "Leaf Collection": ("Collection", "Your own leaves, picked at random", {}),
    "Camera": ("Object", "What leaves turn to when Facing is Camera", {}),
    "Bark Material": ("Material", "Follows the plant's first material slot", _HIDDEN),
    "Leaf Material": ("Material", "Follows the plant's second material slot", _HIDDEN),
}

_LEAF_ONLY = (
    *("leaf_rotation", "leaf_size", "leaf_lot", "leaf_form"),
    *("faces_camera", "form_corner", "form_uv"),
)


def _build_group() -> Any:
    group = bpy.data.node_groups.new("Sapwood Skin", "GeometryNodeTree")
    group[_TAG] = _VERSION
    for direction in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")
    for name, (kind, tooltip, settings) in INPUTS.items():
        socket = group.interface.new_socket(
            name, description=tooltip, socket_type=f"NodeSocket{kind}"
        )
        for setting, value in settings.items():
            setattr(socket, setting, value)

    b = GeometryBuilder(group)
    inputs = {socket.name: socket for socket in b.node("NodeGroupInput").outputs}
    curves, part = inputs["Geometry"], b.attribute("part", "INT")
    in_viewport = b.add("GeometryNodeIsViewport")
    sides = b.switch("INT", in_viewport, inputs["Viewport Sides"], inputs["Render Sides"])
    lean = b.without(curves, *_LEAF_ONLY)
    limbs = b.without(b.separate(lean, b.equals(part, Part.LIMB))[0], "part")
    wood = tube_nodes.wood(b, limbs, inputs["Growth"], sides)
    shown_share = b.switch("FLOAT", in_viewport, inputs["Viewport Leaves"], 1)
    dot_runs = b.separate(lean, b.equals(part, Part.DOT))[0]
    dot_runs = b.add("GeometryNodeCurveSplineType", {0: dot_runs}, spline_type="POLY")
    dots = output(b.node("GeometryNodeCurveToPoints", {0: dot_runs}, mode="EVALUATED"), "Points")
    is_gone = b.math("LESS_THAN", b.attribute("growth_time"), inputs["Growth"])
    dots = b.add("GeometryNodeDeleteGeometry", {0: dots, "Selection": is_gone})
    plant = b.join(
        b.with_material(wood, inputs["Bark Material"]),
        leaf_nodes.leaves(b, curves, inputs, shown_share),
        b.with_material(dots, inputs["Bark Material"]),
    )
    b.node("NodeGroupOutput", {0: plant})
    b.arrange()
    return group


def find(plant: Any) -> Any | None:
    modifiers = (each for each in plant.modifiers if each.type == "NODES" and each.node_group)
    return next((each for each in modifiers if _TAG in each.node_group), None)


def ensure(plant: Any) -> None:
    """Adds the modifier and the default materials, where they are missing."""
    for make in (materials.bark, materials.leaf)[len(plant.data.materials) :]:
        plant.data.materials.append(make())
    if find(plant) is None:
        local = (group for group in bpy.data.node_groups if group.library is None)
        current = next((group for group in local if group.get(_TAG) == _VERSION), None)
        plant.modifiers.new("Sapwood", "NODES").node_group = current or _build_group()
        plant.modifiers.move(len(plant.modifiers) - 1, 0)
    follow_material_slots(plant)


def _identifier(modifier: Any, name: str) -> str | None:
    """None if the artist has edited the input out of the group."""
    socket = modifier.node_group.interface.items_tree.get(name)
    return socket.identifier if socket else None


def input_property(plant: Any, name: str) -> tuple[Any, str] | None:
    """The struct and path by which to draw, read or keyframe an input."""
    modifier = find(plant)
    identifier = modifier and _identifier(modifier, name)
    return versions.modifier_input(modifier, identifier) if identifier else None


def get_input(plant: Any, name: str) -> Any:
    found = input_property(plant, name)
    return found and found[0].path_resolve(found[1])


def set_input(plant: Any, name: str, value: Any) -> None:
    modifier = find(plant)
    identifier = modifier and _identifier(modifier, name)
    if identifier and get_input(plant, name) != value:
        versions.set_modifier_input(modifier, identifier, value)


def follow_material_slots(plant: Any) -> None:
    """Geometry made by nodes ignores an object's slots, so they are copied to the inputs."""
    for slot, name in zip(plant.material_slots, ("Bark Material", "Leaf Material"), strict=False):
        if slot.material is not None:
            set_input(plant, name, slot.material)
