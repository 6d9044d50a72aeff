"""A node's curve and gradient. Only Blender's own nodes can hold those, so each node that has
them points to a hidden shader tree with one of each."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import NodeTree, UILayout

from sapwood.stages.parameters import Parameter, Rows

from .tree import SapwoodTree, StageNode, all_trees

OURS = "sapwood_widgets"

_HANDLES = ("AUTO", "AUTO_CLAMPED", "VECTOR")
_MOST_STOPS = 32


def new() -> NodeTree:
    holder = bpy.data.node_groups.new(".Sapwood Ramp", "ShaderNodeTree")
    holder[OURS] = True
    holder.nodes.new("ShaderNodeFloatCurve").name = "curve"
    holder.nodes.new("ShaderNodeValToRGB").name = "gradient"
    holder.nodes["curve"].mapping.extend = "HORIZONTAL"
    return holder


def unshare(tree: SapwoodTree) -> None:
    """Gives copied nodes their own. Their `copy` must not: while a whole tree is copied, Blender
    has not counted the new user yet, and the original's widgets would be dropped on saving."""
    others = (node for each in all_trees() if each != tree for node in each.nodes)
    own = [] if tree.library else [node for node in tree.nodes if getattr(node, "widgets", None)]
    taken = {getattr(node, "widgets", None) for node in others} if own else set()
    for node in own:
        if node.widgets in taken:
            node.widgets = node.widgets.copy()
        taken.add(node.widgets)


def users_of(holders: Sequence[NodeTree]) -> list[SapwoodTree]:
    trees = all_trees() if holders else ()
    return [t for t in trees if any(getattr(node, "widgets", None) in holders for node in t.nodes)]


def _read_gradient(ramp: bpy.types.ColorRamp, parameter: Parameter) -> Any:
    """A blend that the stage does not have is sampled."""
    is_known = ramp.color_mode == "RGB" and ramp.interpolation in ("LINEAR", "EASE", "CONSTANT")
    if parameter.type == "choice":
        return ramp.interpolation if is_known else "LINEAR"
    if is_known:
        return tuple((each.position, *each.color[:3]) for each in ramp.elements)
    places = np.linspace(0, 1, _MOST_STOPS).tolist()
    return tuple((at, *(max(each, 0) for each in ramp.evaluate(at)[:3])) for at in places)


def read(node: StageNode, parameter: Parameter) -> Any:
    if node.widgets is None:
        return parameter.default
    own = node.widgets.nodes[parameter.widget]
    if parameter.widget == "gradient":
        return _read_gradient(own.color_ramp, parameter)
    points = own.mapping.curves[0].points
    return tuple((*each.location, _HANDLES.index(each.handle_type)) for each in points)


def _write_curve(mapping: bpy.types.CurveMapping, rows: Rows) -> None:
    points, rows = mapping.curves[0].points, tuple(sorted(rows, key=lambda row: row[0]))
    rows = rows * 2 if len(rows) == 1 else rows
    while len(points) > len(rows):
        points.remove(points[1])
    while len(points) < len(rows):
        points.new(0.5, 0.5)
    for point, (x, y, handle) in zip(points, rows, strict=True):
        point.location = x, y
        point.handle_type = _HANDLES[int(handle)] if handle in (1, 2) else "AUTO"
    mapping.update()


def _write_stops(stops: bpy.types.ColorRampElements, rows: Rows) -> None:
    while len(stops) > 1:
        stops.remove(stops[1])
    for index, (position, *color) in enumerate(sorted(rows, key=lambda row: row[0])):
        stop = stops.new(position) if index else stops[0]
        stop.position, stop.color = position, (*color, 1)


def write(node: StageNode, parameter: Parameter, value: Any) -> None:
    own = node.widgets.nodes[parameter.widget]
    if parameter.widget == "curve":
        _write_curve(own.mapping, value)
    elif parameter.type == "choice":
        own.color_ramp.interpolation = value
    else:
        _write_stops(own.color_ramp.elements, value)


def draw(layout: UILayout, node: StageNode, parameter: Parameter) -> None:
    if node.widgets and parameter.type == "rows":
        column = layout.column()
        column.use_property_split = False
        if parameter.widget == "curve":
            column.template_curve_mapping(node.widgets.nodes["curve"], "mapping")
        else:
            column.template_color_ramp(node.widgets.nodes["gradient"], "color_ramp")
