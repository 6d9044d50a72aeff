"""The Empty that the artist drags to move a root. It is kept in sync with its Root node."""

import math

import bpy
from bpy.types import Depsgraph, Object

from sapwood.stages import Trait

from .. import undo
from ..nodes.stage_nodes import nodes_of
from ..nodes.tree import SapwoodTree, StageNode


def display_size(tree: SapwoodTree) -> float:
    """A graph that keeps its true size may fill a far smaller source."""
    return min(tree.size, (tree.anchor and tree.anchor.dimensions.length) or tree.size) / 50


def ensure(plant: Object, node: StageNode) -> Object:
    if node.handle is None or not node.handle.users_collection:
        handle = bpy.data.objects.new(f"{plant.name} Root", None)
        handle.sapwood.is_handle = True
        handle.empty_display_type, handle.show_in_front = "SPHERE", True
        handle.empty_display_size = display_size(plant.sapwood.graph)
        handle.parent = plant
        handle.location = handle.sapwood.agreed_location = node.position
        for collection in plant.users_collection:
            collection.objects.link(handle)
        node.handle = handle
    return node.handle


def of(tree: SapwoodTree) -> list[Object]:
    return [node.handle for node in nodes_of(tree, Trait.ROOT) if node.handle]


def position(handle: Object, plant: Object) -> tuple[float, ...]:
    """In the plant's space. In the usual case no matrix is involved, and so no rounding."""
    if (
        handle.parent is None
        or handle.constraints
        or handle.parent.sapwood.graph != plant.sapwood.graph
    ):
        return tuple(plant.matrix_world.inverted_safe() @ handle.matrix_world.translation)
    return tuple(handle.matrix_parent_inverse @ handle.location)


def sync(tree: SapwoodTree, plant: Object) -> None:
    for node in nodes_of(tree, Trait.ROOT):
        handle = node.handle
        if handle is None or not handle.users_collection or handle.parent is None:
            continue
        dragged, agreed = position(handle, plant), tuple(handle.sapwood.agreed_location)
        if not dragged == agreed == tuple(node.position):
            undo.require_full_read()
        if not all(map(math.isfinite, (*dragged, *node.position))):
            handle.matrix_parent_inverse.identity()
            last = agreed if all(map(math.isfinite, agreed)) else (0, 0, 0)
            node.position = handle.location = handle.sapwood.agreed_location = last
        elif dragged != agreed:
            node.position = handle.sapwood.agreed_location = dragged
        elif tuple(node.position) != agreed:
            handle.location = handle.matrix_parent_inverse.inverted_safe() @ node.position
            handle.sapwood.agreed_location = position(handle, plant)


def copy_animated_positions(tree: SapwoodTree, plant: Object, depsgraph: Depsgraph) -> None:
    """In a render only the evaluated copies move, so this works between those."""
    for node in nodes_of(tree, Trait.ROOT):
        if node.handle and node.handle.animation_data:
            moved = position(node.handle.evaluated_get(depsgraph), plant.evaluated_get(depsgraph))
            tree.evaluated_get(depsgraph).nodes[node.name].position = moved


def remove_orphans() -> None:
    """Removes handles whose plant or node is gone, unless they have children."""
    orphans = [each for each in bpy.data.objects if each.type == "EMPTY" and each.sapwood.is_handle]
    for handle in orphans:
        graph = handle.parent.sapwood.graph if handle.parent else None
        is_used = graph is not None and (handle in of(graph) or graph.library)
        if not is_used and handle.library is None and not handle.children:
            bpy.data.objects.remove(handle)
