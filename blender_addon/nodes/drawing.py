"""Draws a node's parameters and its report, for the node itself and for the panels."""

import textwrap
from collections.abc import Iterable
from typing import Any

from . import properties


def message(layout: Any, text: str, icon: str, pixels: float) -> None:
    """Labels do not wrap, so this does it for them. `pixels` is the width at a UI scale of 1."""
    column = layout.column(align=True)
    column.alert = icon == "CANCEL"
    column.scale_y = 0.8
    for index, line in enumerate(textwrap.wrap(text, max(int((pixels - 45) / 6), 10))):
        column.label(text=line, icon="BLANK1" if index else icon)


def relevant(node: Any) -> list[str]:
    """The names of the parameters that have an effect, given the others."""
    values = properties.read(node)
    return [
        name
        for name, parameter in node.stage.parameters.items()
        if parameter.only_if is None or values[parameter.only_if[0]] in parameter.only_if[1]
    ]


def parameters(layout: Any, node: Any, names: Iterable[str]) -> None:
    for name in names:
        parameter = node.stage.parameters[name]
        if parameter.auto:
            is_auto = getattr(node, properties.auto_name(name))
            row = layout.row(align=True)
            value = row.row(align=True)
            value.active = not is_auto
            value.prop(node, name)
            row.prop(node, properties.auto_name(name), text="", icon="EVENT_A")
        elif layout.use_property_split or parameter.type not in ("choice", "vector"):
            layout.prop(node, name)
        elif parameter.type == "choice":
            layout.prop(node, name, text="")
        else:
            layout.column(align=True).prop(node, name)
