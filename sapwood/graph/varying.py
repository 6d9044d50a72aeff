"""Builds the nodes that make one value vary along the plant."""

from typing import Any

import numpy as np

from ..fields.elements import MEASURES
from ..stages import Attribute, Ramp, Trait
from ..stages.parameters import Parameter
from .graph import Graph, GraphError

_ON_A_SKELETON = ("height", "radius", "order", "age", "root_distance", "tip_distance")


def measures_for(graph: Graph, name: str) -> dict[str, str]:
    """What the node's values can vary by, besides attributes; with a tooltip for each."""
    stage = graph.nodes[name].stage
    if Trait.ARRANGES in stage.traits:
        names: tuple[str, ...] = ("along", *_ON_A_SKELETON)
    elif Trait.GROWER in stage.traits:
        names = ("height", *stage.knows_while_growing)
    else:
        names = _ON_A_SKELETON if any(e.name == "skeleton" for e in stage.inputs) else ("height",)
    others = {"year": "Of the tree's life", "light": "That reaches it, from 0 to 1"}
    return {each: others.get(each) or MEASURES[each][0] for each in names}


def _ramp_from(parameter: Parameter, value: Any) -> Ramp:
    """It starts level at the typed value, so that the plant stays as it is until it is edited."""
    if parameter.type == "color":
        return Ramp(mode="COLOURS", gradient=((0, *value), (1, *value)))
    typed = float(np.ravel(parameter.manual if value is None else value)[0])
    low, high = parameter.soft_limits
    if low >= 0 and typed > 0 and parameter.unit not in ("factor", "angle"):
        low, high = 0, 2 * typed
    low, high = min(low, typed), max(high, typed)
    level = (typed - low) / (high - low)
    return Ramp(curve=((0, level), (1, level)), to_min=low, to_max=high)


def vary(graph: Graph, name: str, key: str, attribute: str, part: str = "WHOLE") -> tuple[str, str]:
    """Wires an Attribute and a Ramp to a parameter, and returns their names."""
    stage = graph.nodes[name].stage
    parameter = stage.parameters.get(key)
    if parameter is None or not parameter.varies or parameter.type == "vector":
        raise GraphError(f"It has no number or colour {key!r} that can vary", name)
    reading = Attribute(attribute=attribute, part=part)
    ramp = _ramp_from(parameter, getattr(stage, key))
    source = graph.add(graph.free_name("Attribute"), reading)
    shaped = graph.add(graph.free_name(f"{parameter.label} Ramp"), ramp, value=source)
    graph.link(name, key, shaped)
    return source, shaped
