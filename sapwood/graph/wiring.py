"""Puts the nodes by which a scene directs a plant into a graph, each where it belongs."""

from collections.abc import Container
from dataclasses import replace
from typing import NamedTuple

from .. import stages
from ..stages import Stage, Trait
from .graph import Graph, GraphError

__all__ = ["direct"]


class Role(NamedTuple):
    stage: type[Stage]
    objects_name: str  # of the new Objects node


ROLES = {
    "OBSTACLES": Role(stages.Avoid, "Obstacles"),
    "CUTTERS": Role(stages.Cut, "Cutters"),
    "GUIDES": Role(stages.Guides, "Guide Curves"),
    "ROOTS": Role(stages.Plant, "Root Places"),
    "GROUND": Role(stages.Ground, "Terrain"),
}


def in_use(graph: Graph, candidates: Container[str]) -> list[str]:
    """Without those that only make a part for a Copy node."""
    own = replace(graph, nodes=dict(graph.nodes))
    for name in own.stages(stages.Copy):
        own.link(name, "part", None)
    return [name for name in own.upstream(own.output()) if name in candidates]


def _growers_inputs(graph: Graph, key: str) -> list[str]:
    """What feeds this input of the growers that take attractors."""
    growers = (graph.nodes[name] for name in in_use(graph, graph.with_trait(Trait.GROWER)))
    return [
        node.links[key]
        for node in growers
        if key in node.links and any(each.name == "attractors" for each in node.stage.inputs)
    ]


def _place(graph: Graph, role: str) -> str | None:
    """The node whose skeleton the role's node takes."""
    if role == "OBSTACLES":
        grower = next(reversed(in_use(graph, graph.with_trait(Trait.GROWER))), None)
        moved = in_use(graph, graph.stages(stages.Transform))
        if grower and moved and grower in graph.upstream(moved[-1]):
            return moved[-1]  # the obstacles lie where the plant ends up
        if grower in graph.with_trait(Trait.AVOIDS_OBSTACLES):
            return graph.nodes[grower].links.get("roots")
        return grower
    if role == "CUTTERS" and in_use(graph, graph.stages(stages.Branch)):  # which adds wood
        return graph.nodes[graph.output()].links.get("skeleton")
    if role == "CUTTERS":  # after Thickness, so that a cut leaves a stump and changes nothing else
        footing = in_use(graph, graph.stages(stages.Buttresses))
        last = graph.nodes[(*footing, graph.output())[0]].links.get("skeleton")
        return next(reversed(in_use(graph, graph.stages(stages.Thickness))), last)
    if role == "GROUND":
        users = in_use(graph, graph.with_trait(Trait.USES_GROUND))
        return graph.nodes[users[0]].links.get("skeleton") if users else None
    if role == "GUIDES":
        place = next(iter(_growers_inputs(graph, "roots")), None)
        while place in graph.stages(stages.Avoid):  # Guides would drop its obstacles
            place = graph.nodes[place].links.get("skeleton")
        return place
    return next(iter(in_use(graph, graph.with_trait(Trait.ROOT))), None)


def add_objects(graph: Graph, role: str) -> str:
    return graph.add(graph.free_name(ROLES[role].objects_name), stages.Objects(role=role))


def direct(graph: Graph, role: str) -> tuple[str, str]:
    """Adds an Objects node of this role, and the node that acts on it. Returns their names."""
    if role not in ROLES:
        raise ValueError(f"role must be one of {', '.join(ROLES)}, not {role!r}")
    stage, place = ROLES[role].stage, _place(graph, role)
    if place is None:
        where = ", outside its groups," if graph.with_trait(Trait.GROUP) else ""
        raise GraphError(f"This plant's graph has no node{where} that {role.lower()} could act on")
    clouds = _growers_inputs(graph, "attractors")
    objects = add_objects(graph, role)
    values = {"clearance": graph.size / 80} if stage is stages.Avoid else {}
    name = graph.insert_after(place, stage.label, stage(**values))
    graph.link(name, stage.inputs[1].name, objects)
    if stage is stages.Plant and clouds:
        graph.link(name, "attractors", clouds[-1])
    return objects, name


def _first_input(graph: Graph, trait: Trait, key: str) -> tuple[str, str]:
    """The first node in use that has the trait and this input, and what feeds that."""
    users = (
        name for name in in_use(graph, graph.with_trait(trait)) if key in graph.nodes[name].links
    )
    if (name := next(users, None)) is None:
        raise GraphError(f"This plant's graph has no node with a {key} to act on")
    return name, graph.nodes[name].links[key]


def stay_inside(graph: Graph) -> str:
    """Adds a Stay Inside node after the last grower, for the mesh that is scattered in."""
    shape = _first_input(graph, Trait.SCATTER, "mesh")[1]
    growers = in_use(graph, graph.with_trait(Trait.GROWER))
    if not growers or graph.with_trait(Trait.CLINGS):
        raise GraphError("Only a plant that fills its source can stay inside it")
    name = graph.insert_after(growers[-1], stages.StayInside.label, stages.StayInside())
    graph.link(name, "shape", shape)
    return name


def root_each_piece(graph: Graph) -> None:
    """Gives a climber a root on each separate piece of its surface, unless it has that."""
    roots = in_use(graph, graph.with_trait(Trait.ROOT))
    if roots and graph.with_trait(Trait.CLINGS) and not graph.stages(stages.Footing):
        surface = _first_input(graph, Trait.CLINGS, "surface")[1]
        name = graph.insert_after(roots[0], stages.Footing.label, stages.Footing())
        graph.link(name, "mesh", surface)
