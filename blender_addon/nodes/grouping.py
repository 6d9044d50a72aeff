"""Moves nodes of a tree into a group, and out again."""

from collections.abc import Collection

import bpy
import numpy as np

from sapwood import groups
from sapwood.graph.migrations import FORMAT_VERSION
from sapwood.stages import Trait

from . import changes, keys, layout, translation, widgets
from .tree import PARTS, SapwoodTree, StageNode, groups_in


def copy_of(tree: SapwoodTree) -> SapwoodTree:
    """With keys and ramps of its own."""
    copy = tree.copy()
    copy.pop(PARTS, None)
    widgets.unshare(copy)
    if copy.animation_data and copy.animation_data.action:
        copy.animation_data.action = copy.animation_data.action.copy()
    return copy


def with_own_groups(tree: SapwoodTree) -> SapwoodTree:
    """A copy that shares no group with the tree, so that editing one plant leaves the other."""
    copies = {each: copy_of(each) for each in (tree, *groups_in(tree))}
    with changes.own_writes():
        for node in (node for copy in copies.values() for node in copy.nodes):
            if getattr(node, "subgraph", None) in copies:
                node.subgraph = copies[node.subgraph]
    return copies[tree]


def make_group(tree: SapwoodTree, names: Collection[str]) -> StageNode:
    """Returns the Group node. The group starts as a copy, so keys, labels and ramps come along."""
    graph = translation.to_graph(tree)
    name = groups.make_group(graph, names)
    inner = graph.groups[graph.nodes[name].stage.values()["group"]]
    spots = np.array([node.location for node in inner.nodes.values() if node.location])
    (left, _), (right, top) = spots.min(axis=0), spots.max(axis=0)
    places = {
        end: (x, top - 160 * index)
        for trait, x in (
            (Trait.GROUP_INPUT, left - layout.COLUMN_WIDTH),
            (Trait.GROUP_OUTPUT, right + layout.COLUMN_WIDTH + 50),
        )
        for index, end in enumerate(inner.with_trait(trait))
    }
    with changes.own_writes():
        group = copy_of(tree)
        group.name, group.is_group, group.anchor, group.preset = "Group", True, None, ""
        group.format_version = FORMAT_VERSION
        for node in list(group.nodes):
            is_member = node.name in inner.nodes and node.name not in places
            if not (is_member or (node.type == "FRAME" and node.name in names)):
                group.nodes.remove(node)
            elif is_member and hasattr(node, "stage"):
                node.is_displayed = False
    translation.apply_edits(group, inner, places)
    place = {name: tuple(spots[spots[:, 0].argmax()])}
    made = translation.apply_edits(tree, graph, place, {name: group})[name]
    for node in tree.nodes:
        node.select = node == made
    tree.nodes.active = made
    return made


def _copy_frames(group: SapwoodTree, tree: SapwoodTree, made: dict[str, StageNode]) -> None:
    frames = {each: tree.nodes.new("NodeFrame") for each in group.nodes if each.type == "FRAME"}
    pairs = {group.nodes[name]: each for name, each in made.items()} | frames
    for old, new in pairs.items():
        for key in ("label", "use_custom_color", "color"):
            setattr(new, key, getattr(old, key))
        new.parent = frames.get(old.parent)


def ungroup(tree: SapwoodTree, node: StageNode) -> list[StageNode]:
    """Returns the nodes that take its place, with their keys, labels and frames."""
    graph, group, name = translation.to_graph(tree), node.subgraph, node.name
    x, y = graph.nodes[name].location or (0, 0)
    names = groups.ungroup(graph, name)
    spots = {new: graph.nodes[new].location or (0, 0) for new in names.values()}
    right, top = np.max([(-1e9, -1e9), *spots.values()], axis=0)
    places = {new: (x + spot[0] - right, y + spot[1] - top) for new, spot in spots.items()}
    inner = {new: getattr(group.nodes[old], "subgraph", None) for old, new in names.items()}
    typed = {
        each.name: each.path_from_id("value") for each in node.inputs if hasattr(each, "value")
    }
    for old in names.keys() & typed.keys():
        keys.rename(tree, typed[old], f'nodes["{bpy.utils.escape_identifier(names[old])}"].value')
    every = translation.apply_edits(tree, graph, places, inner)
    made = {old: every[new] for old, new in names.items()}
    with changes.own_writes():
        _copy_frames(group, tree, made)
        for old in made.keys() - typed.keys():
            keys.copy(group.nodes[old], made[old])
    return list(made.values())
