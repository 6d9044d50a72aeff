"""Turns a stroke in the viewport into a node. Strokes are pixels; see `skeleton.picking`."""

import numpy as np

from ..skeleton import Skeleton, picking
from ..stages import Bend, Buttresses, DrawnLimb, Snip, Stage, Thickness
from ..util.arrays import Array, as_vector, diagonal
from .graph import Graph, GraphError

# A stroke that spans fewer pixels is a click.
_CLICK = 6


def place(graph: Graph) -> str:
    """The last node that shapes the wood, so that what dresses it follows the edits."""
    name = graph.upstream(graph.output())[-1]
    while "skeleton" in (node := graph.nodes[name]).links and "skeleton" not in node.sockets:
        is_late = node.stage.category == "Look" or isinstance(node.stage, Buttresses | Thickness)
        if not (is_late or name == graph.output()):
            break
        name = node.links["skeleton"]
    if name == graph.output():
        raise GraphError("A hand edit needs a node whose first output feeds this one", name)
    return name


def add(graph: Graph, edit: Stage) -> str:
    return graph.insert_after(place(graph), edit.label, edit)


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
    return DrawnLimb.on(tree, np.array([node]), stroke=points.tolist())
