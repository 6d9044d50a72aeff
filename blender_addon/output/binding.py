"""Binds a plant to its source: it grows on a kept copy of one pose, and follows the others."""

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from sapwood import GraphError
from sapwood.stages import Trait
from sapwood.util.arrays import diagonal

from ..geonodes import bind
from ..nodes.stage_nodes import nodes_of
from ..nodes.tree import SapwoodTree, StageNode
from ..plant import anchoring
from ..plant.plant import Plant
from ..sources import inputs, shapes
from . import hidden_objects


def _copy_of_pose(node: StageNode) -> Object:
    inputs.check(node)
    shapes.check(node.source)
    with shapes.evaluated(node.source) as shown:
        mesh = bpy.data.meshes.new_from_object(
            shown, preserve_all_data_layers=True, depsgraph=bpy.context.evaluated_depsgraph_get()
        )
    if not mesh.polygons:
        bpy.data.meshes.remove(mesh)
        raise ValueError(f"Bind needs faces, and '{node.source.name}' has none")
    mesh.materials.clear()
    return hidden_objects.new(f"{node.source.name} Rest", mesh)


def keep_rest_shapes(tree: SapwoodTree) -> None:
    for node in nodes_of(tree, Trait.BOUND):
        if node.source and node.rest_shape is None:
            try:
                node.rest_shape = _copy_of_pose(node)
            except ValueError as error:
                raise GraphError(str(error), node.name) from None


def update_modifier(bound: Plant) -> None:
    """Call it with new geometry, which has grown on the rest shape."""
    tree = bound.tree
    node = next((each for each in nodes_of(tree, Trait.BOUND) if each.rest_shape), None)
    if bound.settings.rest_shape != (rest := node and node.rest_shape):
        bound.settings.rest_shape = rest
    for plant in bound.objects:
        if node is None:
            if modifier := bind.MODIFIER.find(plant):
                plant.modifiers.remove(modifier)
            continue
        bind.MODIFIER.ensure(plant, "Bind")
        columns = anchoring.to_plant_space(tree, node.source)[:3].T.tolist()
        values = {
            "Surface": node.source,
            "Rest": rest,
            **dict(zip(bind.FRAME, columns, strict=True)),
        }
        for name, value in values.items():
            bind.MODIFIER.set_input(plant, name, value)


def fault(tree: SapwoodTree, depsgraph: Depsgraph) -> str:
    """Why the plant does not follow its source, if it does not."""
    for node in nodes_of(tree, Trait.BOUND):
        if node.rest_shape and node.source and node.source.type == "MESH":
            shown = node.source.evaluated_get(depsgraph)
            if shown.is_evaluated and len(shown.data.vertices) != len(
                node.rest_shape.data.vertices
            ):
                return f"'{node.source.name}' has other vertices now: turn Bind off and on"
    return ""


def is_posed(tree: SapwoodTree) -> bool:
    """Whether the plant is shown elsewhere than it has grown."""
    for node in (each for each in nodes_of(tree, Trait.BOUND) if each.rest_shape):
        now, rest = (shapes.read(each).vertices for each in (node.source, node.rest_shape))
        return now.shape == rest.shape and not np.allclose(now, rest, 0, 1e-3 * diagonal(rest))
    return False
