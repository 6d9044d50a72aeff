"""Which plant the artist means, and which objects belong to one."""

from bpy.types import Context, Object

from sapwood.stages import Trait

from ..nodes.stage_nodes import nodes_of
from ..nodes.tree import SapwoodTree, StageNode
from .plant import Plant, is_plant, plant_objects


def source_node(tree: SapwoodTree) -> StageNode | None:
    """The Object node whose source the plant is anchored to: the first that has one."""
    nodes = nodes_of(tree, Trait.SOURCE)
    return next((node for node in nodes if node.source or node.source_name), None)


def owner(part: Object) -> Object | None:
    """The plant whose root handle or output this object is."""
    if (parent := part.parent) is None or not is_plant(parent):
        return None
    is_part = part.sapwood.is_handle or parent.sapwood.output == part
    return parent if is_part else None


def graph_behind(candidate: Object) -> SapwoodTree | None:
    """That of a plant, or of a part of one."""
    return (owner(candidate) or candidate).sapwood.graph


def sources_of(node: StageNode) -> list[Object]:
    """An Object node's source, and then the others. No plant is one of those."""
    more = node.more_sources.all_objects if node.source and node.more_sources else ()
    others = (each for each in more if graph_behind(each) is None)
    return [each for each in dict.fromkeys([node.source, *others]) if each]


def all_sources(tree: SapwoodTree) -> list[Object]:
    return [each for node in nodes_of(tree, Trait.SOURCE) for each in sources_of(node)]


def chosen_object(context: Context) -> Object | None:
    """Hiding an object deselects it, and it may still be the one that is meant."""
    objects = context.view_layer.objects
    active = objects.active
    if active is not None and (active.select_get() or not active.visible_get()):
        return active
    return next(iter(objects.selected), None)


def active_plant(context: Context) -> Plant | None:
    """The chosen object if it is a plant; else the plant that it is the source or a part of."""
    if (chosen := chosen_object(context)) is None:
        return None
    if is_plant(found := owner(chosen) or chosen):
        return Plant(found)
    for plant in map(Plant, plant_objects()):
        if any(node.source == chosen for node in nodes_of(plant.tree, Trait.SOURCE)):
            return plant
    return None


def the_plant(context: Context) -> Plant:
    """For code whose `poll` has found an active plant."""
    if (plant := active_plant(context)) is None:
        raise ValueError("Select a plant")
    return plant


def selected_objects(context: Context) -> list[Object]:
    """The one that is meant comes first."""
    first = chosen_object(context)
    return [*dict.fromkeys([first, *context.view_layer.objects.selected])] if first else []


def selected_plants(context: Context) -> list[Plant]:
    """The editable ones, with the active one first."""
    selected = (owner(each) or each for each in context.view_layer.objects.selected)
    found = (active_plant(context), *map(Plant, filter(is_plant, selected)))
    return [each for each in dict.fromkeys(found) if each and each.is_editable]
