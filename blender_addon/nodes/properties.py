"""A stage's parameters as Blender properties, and their values both ways."""

import functools
import json
import math
from collections.abc import Callable, Container, Mapping
from dataclasses import replace
from typing import Any

import bpy
from bpy import props
from bpy.types import Context

from sapwood.stages import Trait
from sapwood.stages.parameters import Parameter

from . import changes, images, widgets
from .tree import StageNode

_FLOAT_SUBTYPES = {
    "": "NONE",
    "length": "DISTANCE",
    "angle": "ANGLE",
    "factor": "FACTOR",
    "metres": "DISTANCE",
}
_VECTOR_SUBTYPES = {"": "XYZ", "length": "TRANSLATION", "angle": "EULER"}


def auto_name(name: str) -> str:
    return f"auto_{name}"


def unitless_name(name: str) -> str:
    return f"{name}_in_metres"


def _converted(parameter: Parameter, value: Any, convert_angle: Callable[[float], float]) -> Any:
    convert = convert_angle if parameter.unit == "angle" else lambda number: number
    if parameter.type in ("vector", "color"):
        return tuple(map(convert, value))
    return convert(value)


def _changes(name: str) -> Callable[[Any, Any], None]:
    def update(node: StageNode, context: Context) -> None:
        if getattr(node, "rest_shape", None) and not node.has_trait(Trait.BOUND):
            node.rest_shape = None
        changes.note(node.id_data)
        changes.note_value(node, name)

    return update


def _turns_auto_off(name: str) -> Callable[[Any, Any], None]:
    def update(node: StageNode, context: Context) -> None:
        if not changes.is_own_write():
            setattr(node, auto_name(name), False)

    return update


def plain(parameter: Parameter, **more: Any) -> Any:
    default = parameter.manual if parameter.default is None else parameter.default
    common: dict[str, Any] = {
        "name": parameter.label,
        "description": parameter.tooltip,
        "default": _converted(parameter, default, math.radians),
        **more,
    }
    if parameter.type == "text":
        return props.StringProperty(**common)
    if parameter.type in ("rows", "named"):
        common["default"] = json.dumps(default)
        return props.StringProperty(**common)
    if parameter.type == "bool":
        return props.BoolProperty(**common)
    if parameter.type == "choice":
        items = [(key, key.title(), tooltip) for key, tooltip in parameter.choices.items()]
        return props.EnumProperty(items=items, **common)
    ends: tuple[float, ...] = (*parameter.limits, *parameter.soft_limits)
    ends = tuple(map(math.radians, ends)) if parameter.unit == "angle" else ends
    common |= zip(("min", "max", "soft_min", "soft_max"), ends, strict=True)
    if parameter.type == "int":
        return props.IntProperty(**common)
    if parameter.type == "color":
        return props.FloatVectorProperty(subtype="COLOR", **common)
    if parameter.type == "vector":
        return props.FloatVectorProperty(subtype=_VECTOR_SUBTYPES[parameter.unit], **common)
    if parameter.unit in ("length", "metres"):
        common |= {"precision": 3, "step": min(ends[3], 10)}
    if parameter.unit == "angle":
        common |= {"step": 100}
    return props.FloatProperty(subtype=_FLOAT_SUBTYPES[parameter.unit], **common)


def declare(name: str, parameter: Parameter) -> dict[str, Any]:
    """One property; and a switch beside it, if the parameter can be left to the stage."""
    if parameter.type == "picture":
        texts = {"name": parameter.label, "description": parameter.tooltip}
        return {name: props.PointerProperty(type=bpy.types.Image, update=_changes(name), **texts)}  # type: ignore[arg-type]
    if parameter.widget:
        return {"widgets": props.PointerProperty(type=bpy.types.NodeTree, options={"HIDDEN"})}
    declared = {
        name: plain(parameter, update=_turns_auto_off(name) if parameter.auto else _changes(name))
    }
    if parameter.unit == "metres":
        # For a scene whose unit is not the metre, where Blender would misname the length.
        declared[unitless_name(name)] = plain(
            replace(parameter, unit=""),
            get=lambda node: getattr(node, name),
            set=lambda node, value: setattr(node, name, value),
            options=set(),
        )
    if parameter.auto:
        declared[auto_name(name)] = props.BoolProperty(
            name=parameter.auto,
            description=f"{parameter.auto} {parameter.label}. Setting a value turns this off",
            default=parameter.default is None,
            update=_changes(name),
        )
    return declared


@functools.lru_cache(maxsize=256)
def _rows(text: str) -> Any:
    """Anything else is handed on as text, which the stage refuses."""
    try:
        rows = tuple(map(tuple, json.loads(text)))
        hash(rows)
    except (ValueError, TypeError):
        return text
    return rows


def read_one(node: StageNode, name: str, animated: Container[str] = ()) -> Any:
    """`animated` holds data paths. Keys and drivers fire no update, yet must override Auto."""
    parameter = type(node).stage.parameters[name]
    is_auto = parameter.auto and getattr(node, auto_name(name))
    if is_auto and node.path_from_id(name) not in animated:
        return None
    if parameter.widget:
        return widgets.read(node, parameter)
    if parameter.type == "picture":
        return images.picture_of(getattr(node, name))
    if parameter.type in ("rows", "named"):
        return _rows(getattr(node, name))
    return _converted(parameter, getattr(node, name), math.degrees)


def read(node: StageNode, animated: Container[str] = ()) -> dict[str, Any]:
    return {name: read_one(node, name, animated) for name in node.stage.parameters}


def write(node: StageNode, values: dict[str, Any]) -> None:
    for name, value in values.items():
        parameter = node.stage.parameters[name]
        if parameter.widget:
            widgets.write(node, parameter, value)
        elif parameter.type == "picture":
            setattr(node, name, images.image_of(value))
        elif parameter.type in ("rows", "named"):
            setattr(node, name, json.dumps(value))
        elif value is not None:
            setattr(node, name, _converted(parameter, value, math.radians))
        if parameter.auto:
            setattr(node, auto_name(name), value is None)


def promoted(node: StageNode) -> dict[str, str]:
    """The parameters that the N-panel shows, with their labels."""
    pairs = _rows(getattr(node, "promoted", "") or "[]")
    return {} if isinstance(pairs, str) else dict(pair for pair in pairs if len(pair) == 2)


def write_promoted(node: StageNode, labels: Mapping[str, str]) -> None:
    node.promoted = json.dumps(list(labels.items())) if labels else ""
