"""Copies of a plant. Each gets a graph of its own before anyone can edit it, unless it is a linked
variation."""

from sapwood.stages import Trait

from ..nodes import changes, grouping
from ..nodes.stage_nodes import nodes_of
from ..nodes.tree import depend_on_parts
from ..plant import finding, handles
from ..plant.plant import Plant, families


def _give_own_graph(plant: Plant) -> None:
    tree, first = grouping.with_own_groups(plant.tree), plant.objects[0]
    for each in plant.objects:
        each.sapwood.graph = tree
    depend_on_parts(tree, first)
    source, node = first.sapwood.source_hint, finding.source_node(tree)
    if node and source and node.source == tree.anchor != source:
        node.source = tree.anchor = source
    duplicated = [child for child in first.children if child.sapwood.is_handle]
    for root in nodes_of(tree, Trait.ROOT):
        if root.handle:
            place = tuple(root.handle.location)
            root.handle = next((each for each in duplicated if tuple(each.location) == place), None)
            handles.ensure(first, root)


def unshare_graphs() -> None:
    for plant in (each for family in families().values() for each in family[1:]):
        if not plant.settings.is_variation:
            with changes.own_writes():
                _give_own_graph(plant)


def copy(plant: Plant, is_linked: bool) -> Plant:
    made = Plant(plant.object.copy())
    made.object.data = plant.data.copy()
    made.settings.frozen, made.settings.is_variation = False, is_linked
    made.settings.forget_stamps()
    for collection in plant.object.users_collection:
        collection.objects.link(made.object)
    unshare_graphs()
    return made


def unlink(plant: Plant) -> None:
    """It keeps its own seed and age, and so its shape."""
    if len(plant.family) > 1:
        with changes.own_writes():
            _give_own_graph(plant)
    plant.settings.is_variation = False
