"""Turns a stroke in the viewport into a node. Strokes are pixels; see `skeleton.picking`."""

import numpy as np

from ..growth import drawn_limbs
from ..skeleton import Skeleton, picking
from ..stages import (
    Bend,
    Buttresses,
    DrawnLimb,
    Group,
    Output,
    SetAttribute,
    Snip,
    Stage,
    Thickness,
)
from ..stages.hand import HandEdit
from ..util.arrays import Array, as_vector, diagonal
from .graph import Graph, GraphError

# A stroke that spans fewer pixels is a click.
_CLICK = 6


def _leaves_the_wood(graph: Graph, stage: Stage, within: tuple[str, ...] = ()) -> bool:
    """Whether all of the wood stays where it is."""
    if isinstance(stage, Group):
        inner = graph.groups[stage.group].nodes if stage.group in graph.groups else {}
        within = (*within, stage.group)
        return stage.group not in within[:-1] and all(
            _leaves_the_wood(graph, each.stage, within) for each in inner.values()
        )
    if isinstance(stage, SetAttribute):
        return stage.attribute != "position"
    is_late = isinstance(stage, Buttresses | Thickness | Output)
    return is_late or stage.category in ("Look", "Field", "Force", "Group")


def place(graph: Graph) -> str:
    """The last node that shapes the wood, so that what dresses it follows the edits."""
    name = graph.upstream(graph.output())[-1]
    while _leaves_the_wood(graph, (node := graph.nodes[name]).stage):
        key = graph.main_input(name)
        if key is None or key in node.sockets:
            break
        name = node.links[key]
    if name == graph.output():
        raise GraphError("A hand edit needs a node whose first output feeds this one", name)
    return name


def add(graph: Graph, edit: Stage) -> str:
    return graph.insert_after(place(graph), edit.label, edit)


def _edits(graph: Graph) -> list[tuple[Graph, str, HandEdit]]:
    """Each with the graph or group that has it, and its name there."""
    nodes = ((own, *each) for own in (*graph.groups.values(), graph) for each in own.nodes.items())
    return [(own, name, e.stage) for own, name, e in nodes if isinstance(e.stage, HandEdit)]


def carry_over(old: Graph, new: Graph) -> None:
    """Adds the old graph's edits to the new one. Each finds the wood that is in its place."""
    present = {(type(edit), edit.ids) for _, _, edit in _edits(new)}
    try:
        in_use = set(old.upstream(old.output()))
    except GraphError:
        in_use = set(old.nodes)
    for owner, old_name, edit in _edits(old):
        if (type(edit), edit.ids) not in present:
            try:
                name = add(new, edit)
            except GraphError:  # it waits, unlinked, for a graph that can use it
                name = new.add(new.free_name(edit.label), edit)
            is_unlinked = owner is old and old_name not in in_use
            new.mute(name, owner.nodes[old_name].is_muted or is_unlinked)


def _grabbed(tree: Skeleton, stroke: Array, projection: Array) -> int:
    if (node := picking.clicked(tree, stroke[0], projection)) is None:
        raise ValueError("There is no branch there: start on the wood")
    return node


def snip(tree: Skeleton, stroke: Array, projection: Array) -> Stage:
    if diagonal(stroke) < _CLICK:
        return Snip.on(tree, np.array([_grabbed(tree, stroke, projection)]))
    if not len(nodes := picking.slashed(tree, stroke, projection)):
        raise ValueError("The stroke crosses no branch")
    return Snip.on(tree, nodes)


def bend(tree: Skeleton, stroke: Array, projection: Array) -> Stage:
    node = _grabbed(tree, stroke, projection)
    if diagonal(stroke) < _CLICK:
        raise ValueError("Drag the limb to where it should be")
    start, end = picking.unprojected(stroke[[0, -1]], tree.positions[node], projection)
    return Bend.on(tree, np.array([node]), move=as_vector(end - start))


def draw(tree: Skeleton, stroke: Array, projection: Array) -> Stage:
    node = _grabbed(tree, stroke, projection)
    if diagonal(stroke) < _CLICK:
        raise ValueError("Drag from the wood to draw a limb")
    few = stroke[np.unique(np.linspace(0, len(stroke) - 1, 200).astype(np.intp))]
    points = picking.unprojected(few, tree.positions[node], projection)
    return DrawnLimb.on(
        tree, np.array([node]), stroke=points.tolist(), step=drawn_limbs.step_for(tree)
    )
