"""Draws a node's parameters and its report, for the node itself and for the panels."""

import textwrap
from collections.abc import Iterable, Mapping

import bpy
from bpy.types import UILayout

from . import properties, sockets, widgets
from .tree import StageNode


def message(layout: UILayout, text: str, icon: str, pixels: float) -> None:
    """Labels do not wrap, so this does it for them. `pixels` is the width at a UI scale of 1."""
    column = layout.column(align=True)
    column.alert = icon == "CANCEL"
    column.scale_y = 0.8
    for index, line in enumerate(textwrap.wrap(text, max(int((pixels - 45) / 6), 10))):
        column.label(text=line, icon="BLANK1" if index else icon)


def is_relevant(node: StageNode, name: str) -> bool:
    """Whether the parameter has an effect, given the others."""
    condition = node.stage.parameters[name].only_if
    return condition is None or properties.read_one(node, condition[0]) in condition[1]


def relevant(node: StageNode) -> list[str]:
    return [name for name in node.stage.parameters if is_relevant(node, name)]


def _shows_metres(units: bpy.types.UnitSettings) -> bool:
    return units.system != "NONE" and units.scale_length == 1


def value(layout: UILayout, node: StageNode, name: str, label: str = "") -> None:
    parameter = node.stage.parameters[name]
    text = label or parameter.label
    if parameter.widget:
        widgets.draw(layout, node, parameter)
    elif parameter.type == "named":
        for socket in node.inputs if layout.use_property_split else ():
            if hasattr(socket, "value") and not socket.is_linked:
                layout.prop(socket, "value", text=socket.name)
    elif parameter.type == "picture":
        layout.template_ID(node, name, open="image.open", text=text * layout.use_property_split)
    elif parameter.auto:
        row = layout.row(align=True)
        number = row.row(align=True)
        number.active = not getattr(node, properties.auto_name(name))
        number.prop(node, name, text=text)
        row.prop(node, properties.auto_name(name), text="", icon="EVENT_A")
    elif parameter.unit == "metres" and not _shows_metres(bpy.context.scene.unit_settings):
        layout.prop(node, properties.unitless_name(name), text=f"{text} (m)")
    elif parameter.type == "rows":
        return  # the viewport's tools write these
    elif layout.use_property_split or parameter.type not in ("choice", "vector", "text"):
        layout.prop(node, name, text=text)
    elif parameter.type == "vector":
        layout.column(align=True).prop(node, name, text=text)
    else:
        layout.prop(node, name, text="")


def _button(layout: UILayout, operator: str, icon: str, node: StageNode, name: str) -> None:
    button = layout.operator(f"sapwood.{operator}", text="", icon=icon, emboss=False)
    button.tree, button.node, button.parameter = node.id_data.name, node.name, name


def _field(layout: UILayout, node: StageNode, depth: int) -> None:
    """The values of a field's node, after those of the nodes that feed it."""
    for name in relevant(node) if hasattr(node, "stage") else ():
        feeder = sockets.feeder(sockets.of_parameter(node, name))
        if feeder and depth:
            _field(layout, feeder, depth - 1)
        elif not feeder and node.stage.parameters[name].panel == "field":
            value(layout, node, name)


def _wired(layout: UILayout, node: StageNode, name: str, label: str, feeder: StageNode) -> None:
    box = layout.box().column()
    header = box.row()
    header.label(text=f"{label}: {feeder.label or feeder.name}".replace(f": {label} ", " "))
    _button(header, "stop_varying", "X", node, name)
    _field(box, feeder, 1)


def parameters(layout: UILayout, node: StageNode, names: Iterable[str] | Mapping[str, str]) -> None:
    """For the panels. `names` may give each a label."""
    is_in_editor = getattr(bpy.context.space_data, "type", "") == "NODE_EDITOR"
    for name in names:
        parameter, socket = node.stage.parameters[name], sockets.of_parameter(node, name)
        label = (isinstance(names, Mapping) and names[name]) or parameter.label
        if feeder := sockets.feeder(socket):
            _wired(layout, node, name, label, feeder)
            continue
        is_drawn = parameter.type == "rows" if parameter.widget else parameter.type != "rows"
        if not is_drawn:
            continue
        row = layout.row(align=True)
        value(row.column(), node, name, label)
        if is_in_editor:
            if socket:
                row.prop(socket, "hide", text="", icon="NODE", invert_checkbox=True)
            else:
                row.label(icon="BLANK1")
            is_promoted = name in properties.promoted(node)
            _button(row, "promote", "PINNED" if is_promoted else "UNPINNED", node, name)
        elif parameter.varies and parameter.type != "vector":
            _button(row, "vary", "FCURVE", node, name)
        else:
            row.label(icon="BLANK1")
