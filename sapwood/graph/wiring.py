"""Puts the nodes by which a scene directs a plant into a graph, each where it belongs."""

from dataclasses import replace
from typing import NamedTuple

from .. import stages
from ..stages import Stage
from .graph import Graph, GraphError


class Role(NamedTuple):
    stage: type[Stage]
    objects_name: str  # of the new Objects node


ROLES = {
    "OBSTACLES": Role(stages.Avoid, "Obstacles"),
    "CUTTERS": Role(stages.Cut, "Cutters"),
    "GUIDES": Role(stages.Guides, "Guide Curves"),
    "ROOTS": Role(stages.Plant, "Root Places"),
}
_COLONIZERS = (stages.Grow, stages.Cling)


def _in_use(graph: Graph, *kinds: type[Stage]) -> list[str]:
    names = graph.upstream(graph.output())
    return [name for name in names if isinstance(graph.nodes[name].stage, kinds)]


def _place(graph: Graph, role: str) -> str | None:
    """The node whose skeleton the role's node takes."""
    if role == "OBSTACLES":
        return next(reversed(_in_use(graph, *_COLONIZERS, stages.Flow, stages.Trace)), None)
    if role == "CUTTERS":  # after Thickness, so that a cut leaves a stump and changes nothing else
        last = graph.nodes[graph.output()].links.get("skeleton")
        return next(reversed(_in_use(graph, stages.Thickness)), last)
    if role == "GUIDES":
        return next((graph.nodes[n].links.get("roots") for n in _in_use(graph, *_COLONIZERS)), None)
    return next(iter(_in_use(graph, stages.Root)), None)


def _free_name(graph: Graph, name: str) -> str:
    names = (name, *(f"{name}.{number:03}" for number in range(1, len(graph.nodes) + 1)))
    return next(each for each in names if each not in graph.nodes)


def add_objects(graph: Graph, role: str) -> str:
    return graph.add(_free_name(graph, ROLES[role].objects_name), stages.Objects(role=role))


def direct(graph: Graph, role: str) -> tuple[str, str]:
    """Adds an Objects node of this role, and the node that acts on it. Returns their names."""
    if role not in ROLES:
        raise ValueError(f"role must be one of {', '.join(ROLES)}, not {role!r}")
    stage, place = ROLES[role].stage, _place(graph, role)
    if place is None:
        raise GraphError(f"This plant's graph has no node that {role.lower()} could act on")
    name = _free_name(graph, stage.label)
    clouds = [graph.nodes[each].links.get("attractors") for each in _in_use(graph, *_COLONIZERS)]
    for user, node in list(graph.nodes.items()):
        links = {key: name if feeder == place else feeder for key, feeder in node.links.items()}
        graph.nodes[user] = replace(node, links=links)
    objects = add_objects(graph, role)
    links = {stage.inputs[0].name: place, stage.inputs[1].name: objects}
    if stage is stages.Plant and clouds and clouds[-1]:
        links["attractors"] = clouds[-1]
    values = {"clearance": graph.size / 80} if stage is stages.Avoid else {}
    return objects, graph.add(name, stage(**values), **links)
