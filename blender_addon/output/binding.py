"""Binds a plant to its source: it grows on a kept copy of one pose, and follows the others."""

from contextlib import ExitStack

import bpy
import numpy as np
from bpy.types import Depsgraph, Modifier, Object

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

_RENDER_STAMP = "sapwood_render_settings"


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


def _render_settings(source: Object) -> list[tuple[Modifier, str, object]]:
    """What would have to change for the viewport to show it as a render does."""
    pairs = (
        ("show_viewport", "show_render"),
        ("levels", "render_levels"),
        ("steps", "render_steps"),
    )
    return [
        (each, shown, getattr(each, rendered))
        for each in source.modifiers
        for shown, rendered in pairs
        if hasattr(each, rendered) and getattr(each, shown) != getattr(each, rendered)
    ]


def _render_stamp(source: Object) -> str:
    return str([(each.name, *rest) for each, *rest in _render_settings(source)] or "")


def _keep_rendered_pose(node: StageNode) -> None:
    rest = node.rest_shape
    if old := rest.pop(hidden_objects.RENDERED, None):
        hidden_objects.remove([old])
    with ExitStack() as restoring:
        for modifier, name, value in (changes := _render_settings(node.source)):
            restoring.callback(setattr, modifier, name, getattr(modifier, name))
            setattr(modifier, name, value)
        if changes:
            rest[hidden_objects.RENDERED] = _copy_of_pose(node)
    rest[_RENDER_STAMP] = _render_stamp(node.source)


def _lacks_rendered_pose(node: StageNode) -> bool:
    return bool(node.rest_shape.get(_RENDER_STAMP, "") != _render_stamp(node.source))


def keep_rest_shapes(bound: Plant) -> None:
    for node in (each for each in nodes_of(bound.tree, Trait.BOUND) if each.source):
        try:
            if node.rest_shape is None:
                node.rest_shape = _copy_of_pose(node)
            is_free = not (node.rest_shape.library or node.source.library)
            if is_free and _lacks_rendered_pose(node) and not is_posed(bound.tree):
                _keep_rendered_pose(node)
        except ValueError as error:
            raise GraphError(str(error), node.name) from None
    _link_rendered_pose(bound)


def _link_rendered_pose(bound: Plant) -> None:
    for plant in bound.objects if (rest := bound.settings.rest_shape) else ():
        bind.MODIFIER.set_input(plant, "Rendered Rest", rest.get(hidden_objects.RENDERED))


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
    _link_rendered_pose(bound)


def fault(tree: SapwoodTree, depsgraph: Depsgraph) -> str:
    """Why the plant does not follow its source, if it does not."""
    for node in nodes_of(tree, Trait.BOUND):
        if node.rest_shape and node.source and node.source.type == "MESH":
            shown = node.source.evaluated_get(depsgraph)
            if shown.is_evaluated and len(shown.data.vertices) != len(
                node.rest_shape.data.vertices
            ):
                return f"'{node.source.name}' has other vertices now: turn Bind off and on"
            if _lacks_rendered_pose(node):
                return f"For renders, show '{node.source.name}' once in the pose that it had"
    return ""


def is_posed(tree: SapwoodTree) -> bool:
    """Whether the plant is shown elsewhere than it has grown."""
    for node in (each for each in nodes_of(tree, Trait.BOUND) if each.rest_shape):
        now, rest = (shapes.read(each).vertices for each in (node.source, node.rest_shape))
        return now.shape == rest.shape and not np.allclose(now, rest, 0, 1e-3 * diagonal(rest))
    return False
