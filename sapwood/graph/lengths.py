"""Tells which of a node's values are lengths, and scales those."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..stages import Attribute, Distance, GroupOutput, Object, Stage
from ..stages.field import FieldStage
from .graph import Graph, GraphError


def is_same(ratio: float) -> bool:
    """A stored size is rounded, and growth is chaotic: a change in a last bit is another plant."""
    return abs(ratio - 1) < 1e-5


def _gives_lengths(stage: Stage) -> bool:
    names = ("height", "position", "radius", "root_distance", "tip_distance")
    return isinstance(stage, Distance) or (
        isinstance(stage, Attribute) and stage.attribute in names
    )


def _origin(flat: Graph, name: str) -> str:
    """It looks past the ends of groups."""
    for _ in flat.nodes:
        if name not in flat.nodes or not isinstance(flat.nodes[name].stage, GroupOutput):
            break
        name = flat.nodes[name].links.get("result", "")
    return name


def lengths_of(flat: Graph) -> dict[str, set[str]]:
    """By node of an expanded graph. A field node's numbers are lengths if it feeds lengths, or if
    it maps or compares one."""
    fed: dict[str, set[str]] = {}
    for user in (each for each in flat.nodes.values() if not isinstance(each.stage, GroupOutput)):
        for key, feeder in user.links.items():
            unit = getattr(user.stage.parameters.get(key), "unit", "")
            fed.setdefault(_origin(flat, feeder), set()).add(unit)
    found = {}
    for name, node in flat.nodes.items():
        found[name] = {key for key, each in node.stage.parameters.items() if each.unit == "length"}
        if isinstance(node.stage, FieldStage):
            if fed.get(name) == {"length"}:
                found[name].update(node.stage.in_its_result_unit)
            first = _origin(flat, node.links.get("value") or node.links.get("a", ""))
            if first in flat.nodes and _gives_lengths(flat.nodes[first].stage):
                found[name].update(node.stage.in_its_input_unit())
    return found


def scaled(stage: Stage, keys: set[str], ratio: float) -> dict[str, Any]:
    values = ((k, v) for k, v in stage.values().items() if k in keys and v is not None)
    return {key: np.multiply(value, ratio).tolist() for key, value in values}


def scale_node(flat: Graph, name: str, keys: set[str], ratio: float) -> None:
    """A length that goes out of range is an error only if the node is needed."""
    try:
        flat.set(name, **scaled(flat.nodes[name].stage, keys, ratio))
    except GraphError as error:
        flat.nodes[name] = replace(flat.nodes[name], fault=error.reason)


def apply_scale(flat: Graph) -> None:
    """Brings an expanded graph to its Object node's Scale. Places in the scene stay as they are."""
    scales = {name: each.scale for name, each in flat.stages(Object).items() if each.scale}
    for name in scales:
        flat.set(name, scale=None)
    if not scales or is_same(ratio := next(iter(scales.values())) / flat.fitted_scale):
        return
    for name, keys in lengths_of(flat).items():
        stage = flat.nodes[name].stage
        if not isinstance(stage, Object):
            keys = {key for key in keys if stage.parameters[key].type == "float"}
        scale_node(flat, name, keys, ratio)
    flat.size *= ratio
