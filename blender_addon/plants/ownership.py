"""A duplicate gets a graph of its own before anyone can edit it, unless it is a variation."""

from typing import Any

from sapwood.stages import Trait

from ..nodes import activity, grouping
from ..nodes.stage_nodes import nodes_of
from ..nodes.tree import depend_on_parts
from . import finding, handles


def give_own_graph(copies: list[Any]) -> None:
    plant = copies[0]
    tree = grouping.with_own_groups(plant.sapwood.graph)
    for each in copies:
        each.sapwood.graph = tree
    depend_on_parts(tree, plant)
    source, node = plant.sapwood.source_hint, finding.source_node(tree)
    if node and source and node.source == tree.anchor != source:
        node.source = tree.anchor = source
    duplicated = [child for child in plant.children if child.sapwood.is_handle]
    for root in nodes_of(tree, Trait.ROOT):
        if root.handle:
            place = tuple(root.handle.location)
            root.handle = next((each for each in duplicated if tuple(each.location) == place), None)
            handles.ensure(plant, root)


def unshare() -> None:
    for groups in finding.by_graph().values():
        for copies in (each for each in groups[1:] if not each[0].data.sapwood.is_variation):
            with activity.own_writes():
                give_own_graph(copies)
            finding.state_of(copies).is_dirty = True  # the original may be waiting for a cook
