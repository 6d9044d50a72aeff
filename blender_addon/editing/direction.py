"""Gives a plant obstacles, cutters, guides and root places, and keeps them across presets."""

from typing import Any

import bpy
from bpy.types import Object

from sapwood import Graph, GraphError, wiring
from sapwood.stages import Trait

from ..nodes import picks, properties, translation
from ..nodes.stage_nodes import nodes_of
from ..nodes.tree import SapwoodTree, StageNode

_OURS = "sapwood_picks"


def collected(
    collection: bpy.types.Collection | None, chosen: list[Object], name: str
) -> bpy.types.Collection | None:
    """The collection with these objects too; a new one, if there is none that can take them."""
    if chosen and (collection is None or collection.library):
        collection = bpy.data.collections.new(name)
        collection[_OURS] = True
    for each in chosen:
        if collection and each.name not in collection.objects:
            collection.objects.link(each)
    return collection


def add_picks(node: StageNode, chosen: list[Object], plant_name: str) -> None:
    if len(chosen) == 1 and not (node.object or node.collection):
        node.object = chosen[0]
    elif chosen:
        node.collection = collected(node.collection, chosen, f"{plant_name} {node.name}")


def drop_deleted_picks() -> None:
    """Delete takes an object only out of the scene's collections, and ours are in no scene."""
    ours = [each for each in bpy.data.collections if _OURS in each and not each.library]
    present = {each for scene in bpy.data.scenes for each in scene.objects} if ours else set()
    for collection in ours:
        for gone in set(collection.objects) - present:
            collection.objects.unlink(gone)


def objects_nodes(tree: SapwoodTree, role: str) -> list[StageNode]:
    return [node for node in nodes_of(tree, Trait.PICKS) if node.role == role]


def actor(objects: StageNode) -> StageNode | None:
    """The node that acts on an Objects node."""
    users = (link.to_node for link in objects.outputs[0].links)
    if objects.role not in wiring.ROLES:
        return None
    stage = wiring.ROLES[objects.role].stage
    return next((node for node in users if getattr(node, "stage", None) is stage), None)


def is_in_use(objects: StageNode) -> bool:
    """A ground needs no node of its own: a hedge's feeds its shape and its roots."""
    return bool(actor(objects) or (objects.role == "GROUND" and objects.outputs[0].is_linked))


def keep_inside(tree: SapwoodTree) -> None:
    graph = translation.to_graph(tree)
    translation.insert(tree, graph, wiring.stay_inside(graph))


def ensure(tree: SapwoodTree, role: str) -> StageNode:
    """Returns the role's Objects node."""
    if wired := next(filter(is_in_use, objects_nodes(tree, role)), None):
        return wired
    graph = translation.to_graph(tree)
    objects, acting = wiring.direct(graph, role)
    return translation.insert(tree, graph, acting, objects)[objects]


def carry_over(tree: SapwoodTree, graph: Graph) -> dict[str, dict[str, Any]]:
    """Wires the tree's art direction into `graph`. Returns the picks, by node of that graph."""
    free = graph.with_trait(Trait.PICKS)
    carried = {}
    for node in nodes_of(tree, Trait.PICKS):
        if not (node.object or node.collection):
            continue
        name = next((each for each, stage in free.items() if stage.role == node.role), None)
        if name is not None:
            del free[name]
        elif node.role not in wiring.ROLES:  # it fed the old graph's own nodes
            continue
        carried[name or _wired(graph, node)] = picks.read(node, picks.OBJECTS)
    return carried


def _wired(graph: Graph, node: StageNode) -> str:
    try:
        objects, acting = wiring.direct(graph, node.role)
    except GraphError:  # it waits, unlinked, for a preset that can use it
        return wiring.add_objects(graph, node.role)
    if former := actor(node):
        graph.set(acting, **properties.read(former))
        graph.mute(acting, former.mute)
    return objects
