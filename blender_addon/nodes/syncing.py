"""Keeps nodes in step with their stages and groups. Values, keys and links survive."""

from dataclasses import replace

from sapwood.graph import configured
from sapwood.graph.migrations import FORMAT_VERSION
from sapwood.stages.registry import STAGES

from . import changes, sockets, translation
from .stage_nodes import missing_name, nodes_of
from .tree import SapwoodTree, groups_in


def _restore(tree: SapwoodTree, name: str) -> None:
    """Swaps the stand-in of a stage that has since been registered for the stage's own node."""
    graph, stand_in = translation.to_graph(tree), tree.nodes[name]
    node = graph.nodes[name]
    assert node.saved is not None
    stage = configured(STAGES[node.saved.name], node.saved.parameters, name)
    frame, location = stand_in.parent, tuple(stand_in.location)
    tree.nodes.remove(stand_in)
    new = translation.add_node(tree, name, replace(node, stage=stage, saved=None), (0, 0))
    new.parent, new.location = frame, location
    made = {each.name: each for each in tree.nodes}
    for user, each in graph.nodes.items():
        keys = [key for key, feeder in each.links.items() if name in (user, feeder)]
        translation.link(tree, made, user, each, keys)


def sync_groups_and_missing_stages(tree: SapwoodTree, every_node: bool = False) -> None:
    """Raises GraphError if a stage that was missing refuses the values that were kept for it."""
    for own in (*reversed(groups_in(tree)), tree):
        if own.library or own.override_library or own.format_version > FORMAT_VERSION:
            continue
        with changes.own_writes():
            for name in [node.name for node in nodes_of(own) if missing_name(node) in STAGES]:
                _restore(own, name)
            for node in nodes_of(own):
                if (every_node or sockets.is_group(node)) and not missing_name(node):
                    sockets.add_missing(node)
