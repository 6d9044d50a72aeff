"""The modifiers that sway a plant's curves before they are skinned, and a forest's trees.

Each stands apart from the skin because a group that reads the time is evaluated on every frame.
"""

from collections.abc import Mapping
from typing import Any

import bpy
from bpy.types import NodeTree, Object

from sapwood.wind.response import MOST_SPEED, USUAL_SPEED

from .. import versions
from ..node_maths import Socket
from . import falling_nodes, forest, wind_nodes
from .builder import GeometryBuilder
from .modifiers import AT_REST, Inputs, Modifier


def _amount(default: float, most: float) -> dict[str, Any]:
    return {"min_value": 0.0, "max_value": most, "default_value": default}


def _hidden(**more: Any) -> dict[str, Any]:
    return {"hide_in_modifier": True, **more}


# Scripts and keys know an input by its position, so only ever append.
INPUTS: Inputs = {
    "Strength": ("Float", "Multiplies how far the wind bends the plant", _amount(1, 5)),
    "Direction": ("Vector", "Where it blows to, in the world", {"default_value": (1, 0, 0)}),
    "Speed": ("Float", "Quickens the gusts and the swaying", _amount(1, 10)),
    "Flutter": ("Float", "How much the leaves turn", _amount(1, 5)),
    "Loop": ("Int", "The motion repeats after this many frames; 0 for no loop", {"min_value": 0}),
    "Wind Speed": (
        "Float",
        "In m/s: 3 is a light breeze, 8 a fresh one, 18 a gale and 26 a storm",
        _amount(USUAL_SPEED, MOST_SPEED),
    ),
    "Falling": ("Float", "How many leaves and petals fall in their season", _amount(1, 2)),
    "Force Field": ("Object", "Its Z axis takes the place of the Direction", _hidden()),
    "Field Strength": ("Float", "Multiplies the Wind Speed", _hidden(default_value=1.0)),
    "Keyed Frame": ("Float", "With keys on Speed: the frame that the motion has got to", _hidden()),
    "Keyed Speed": ("Float", "The Speed at which that counts; 0 if there are no keys", _hidden()),
    "Metre": ("Float", "Its length here", _hidden(default_value=1.0)),
    "Steadiness": (
        "Float",
        "0 on a forest's tree, which its forest leans",
        _hidden(default_value=1.0),
    ),
    "Bones": ("Object", "A plant's bones, or the trunks of a forest's variants", _hidden()),
    "Falling Leaves": ("Object", "Where they start, and the ground", _hidden()),
    "Drift Start": ("Float", "With keys on the wind: the second of its first sample", _hidden()),
    "Drift Step": ("Float", "The seconds from one sample to the next; 0 with no keys", _hidden()),
    **{
        each: ("Vector", "A sample of the wind, in m/s", _hidden()) for each in falling_nodes.DRIFTS
    },
}
# In the order of the panel.
SHOWN = ("Wind Speed", "Direction", "Strength", "Speed", "Flutter", "Falling", "Loop")


def _build(b: GeometryBuilder, inputs: Mapping[str, Socket]) -> Socket:
    with b.grouped("Wind and Time"):
        air = wind_nodes.Air.of(b, inputs)
    with b.grouped("Turned Bones"):
        bones = wind_nodes.turned_bones(b, b.geometry_of(inputs["Bones"]), air)
    with b.grouped("Swayed Wood"):
        curves = wind_nodes.swayed(b, inputs["Geometry"], bones)
        curves = wind_nodes.with_flutter(b, curves, air, inputs["Flutter"])
    with b.grouped("Falling Leaves"):
        sources = b.geometry_of(inputs["Falling Leaves"])
        falling = falling_nodes.points(b, sources, air, inputs)
    return b.join(curves, falling)


def _build_for_forest(b: GeometryBuilder, inputs: Mapping[str, Socket]) -> Socket:
    trunks = b.geometry_of(inputs["Bones"])
    return wind_nodes.with_tilts(b, inputs["Geometry"], trunks, wind_nodes.Air.of(b, inputs))


MODIFIER = Modifier("Sapwood Wind", "sapwood_wind", 7, INPUTS, _build)
FOREST_MODIFIER = Modifier(
    "Sapwood Forest Wind", "sapwood_forest_wind", 3, INPUTS, _build_for_forest
)


def modifier_for(owner: Object) -> Modifier:
    return FOREST_MODIFIER if forest.MODIFIER.find(owner) else MODIFIER


def is_on(owner: Object) -> bool:
    modifier = modifier_for(owner).find(owner)
    return bool(modifier and modifier.show_render)


def is_in_use(owner: Object) -> bool:
    """Also while keys turn it off, or it is on only in the viewport."""
    modifier = modifier_for(owner).find(owner)
    return bool(modifier and AT_REST not in modifier.node_group)


def _group_at_rest(group: NodeTree) -> NodeTree:
    made = next((each for each in bpy.data.node_groups if each.get(AT_REST) == group), None)
    if made is None:
        made = group.copy()
        made.name, made[AT_REST], made.use_fake_user = f"{group.name} (off)", group, False
        made.nodes.clear()
        b = GeometryBuilder(made)
        b.node("NodeGroupOutput", {0: b.add("NodeGroupInput")})
    return made


def rest_while_off(owner: Object) -> None:
    """Even a disabled modifier that reads the time has its object evaluated on every frame."""
    if modifier := modifier_for(owner).find(owner):
        is_off = not (modifier.show_viewport or modifier.show_render)
        switches = [modifier.path_from_id(each) for each in ("show_viewport", "show_render")]
        is_off = is_off and not any(each.data_path in switches for each in versions.fcurves(owner))
        if is_off != (AT_REST in (group := modifier.node_group)):
            modifier.node_group = _group_at_rest(group) if is_off else group[AT_REST]


def turn(owner: Object, on: bool) -> None:
    """Off keeps the settings."""
    kind = modifier_for(owner)
    if on and (owner.type == "CURVES" or kind is FOREST_MODIFIER):
        kind.ensure(owner, "Wind")
    if modifier := kind.find(owner):
        modifier.show_viewport = modifier.show_render = on
        rest_while_off(owner)
