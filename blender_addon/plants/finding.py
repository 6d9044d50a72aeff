"""Which objects are plants, and which one the artist means."""

from typing import Any

import bpy

from sapwood import graph_json, stages
from sapwood.stages import Trait

from ..nodes.stage_nodes import nodes_of


def is_plant(candidate: Any) -> bool:
    return candidate.type == "CURVES" and candidate.sapwood.graph is not None


def is_linked(plant: Any) -> bool:
    blocks = (plant, plant.data, plant.sapwood.graph)
    return any(block.library or block.override_library for block in blocks)


def is_editable(plant: Any) -> bool:
    return not is_linked(plant) and plant.sapwood.graph.format_version <= graph_json.FORMAT_VERSION


def plants() -> list[Any]:
    """The plants that are in a scene, oldest first."""
    found = (each for each in bpy.data.objects if is_plant(each) and each.users_collection)
    return sorted(found, key=lambda plant: (plant.data.session_uid, plant.session_uid))


def by_graph() -> dict[Any, list[Any]]:
    """The editable plants. Those of one graph are linked duplicates."""
    groups: dict[Any, list[Any]] = {}
    for plant in filter(is_editable, plants()):
        groups.setdefault(plant.sapwood.graph, []).append(plant)
    return groups


def twins(plant: Any) -> list[Any]:
    """The plant and its linked duplicates."""
    return [each for each in plants() if each.data == plant.data] or [plant]


def first_node(tree: Any, trait: Trait | type[stages.Stage]) -> Any | None:
    return next(iter(nodes_of(tree, trait)), None)


def source_node(tree: Any) -> Any | None:
    """The Object node whose source the plant is anchored to: the first that has one."""
    nodes = nodes_of(tree, Trait.SOURCE)
    return next((node for node in nodes if node.source or node.source_name), None)


def chosen_object(context: Any) -> Any | None:
    """Hiding an object deselects it, and it may still be the one that is meant."""
    objects = context.view_layer.objects
    active = objects.active
    if active is not None and (active.select_get() or not active.visible_get()):
        return active
    return next(iter(objects.selected), None)


def owner(part: Any) -> Any | None:
    """The plant whose root handle or output this object is."""
    plant = part.parent
    is_part = plant and is_plant(plant) and (part.sapwood.is_handle or plant.sapwood.output == part)
    return plant if is_part else None


def active_plant(context: Any) -> Any:
    """The chosen object if it is a plant; else the plant that it is the source or a part of."""
    chosen = chosen_object(context)
    if chosen is None or is_plant(chosen):
        return chosen
    if plant := owner(chosen):
        return plant
    for plant in plants():
        if any(node.source == chosen for node in nodes_of(plant.sapwood.graph, Trait.SOURCE)):
            return plant
    return None
