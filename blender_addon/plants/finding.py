"""Which objects are plants, and which one the artist means."""

from typing import Any

import bpy

from sapwood import graph_json, stages
from sapwood.stages import Trait

from ..nodes import activity
from ..nodes.stage_nodes import nodes_of
from ..nodes.tree import FOREST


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


def by_graph() -> dict[Any, list[list[Any]]]:
    """The editable plants: for each graph, a list of linked duplicates for each Curves datablock.
    The graph's own come first, and then its linked variations."""
    groups: dict[Any, dict[Any, list[Any]]] = {}
    for plant in sorted(filter(is_editable, plants()), key=lambda p: p.data.sapwood.is_variation):
        groups.setdefault(plant.sapwood.graph, {}).setdefault(plant.data, []).append(plant)
    return {tree: list(by_data.values()) for tree, by_data in groups.items()}


def with_variations(plant: Any) -> list[list[Any]]:
    """As `by_graph` has them, for the plant's graph."""
    return by_graph().get(plant.sapwood.graph) or [twins(plant)]


def state_of(plants: list[Any]) -> activity.Activity:
    """Of linked duplicates. A variation's is kept by object, since a cook may replace its data."""
    is_variation = plants[0].data.sapwood.is_variation
    return activity.of(plants[0] if is_variation else plants[0].sapwood.graph)


def state(plant: Any) -> activity.Activity:
    return state_of(twins(plant) if plant.data.sapwood.is_variation else [plant])


def is_forest(candidate: Any) -> bool:
    return candidate.type == "MESH" and FOREST in candidate.data


def forests() -> list[Any]:
    """The editable ones that are in a scene, oldest first: one object for each mesh."""
    found = (each for each in bpy.data.objects if is_forest(each) and each.users_collection)
    local = (each for each in found if not (each.library or each.data.library))
    by_data = {each.data: each for each in sorted(local, key=lambda each: -each.session_uid)}
    return [by_data[data] for data in sorted(by_data, key=lambda data: data.session_uid)]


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


def active_forest(context: Any) -> Any | None:
    chosen = chosen_object(context)
    return chosen if chosen and is_forest(chosen) else None


def sources_of(node: Any) -> list[Any]:
    """An Object node's source, and then the others. No plant is one of those."""
    more = node.more_sources.all_objects if node.source and node.more_sources else ()
    others = (each for each in more if (owner(each) or each).sapwood.graph is None)
    return [each for each in dict.fromkeys([node.source, *others]) if each]
