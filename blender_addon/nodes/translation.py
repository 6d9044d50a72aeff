"""Between Blender's node tree and Sapwood's graph."""

import functools
import json
from collections.abc import Container, Mapping
from dataclasses import replace
from typing import Any, cast

import bpy
from bpy.types import NodeSocket

from sapwood import Graph, GraphError
from sapwood.graph import Node, configured
from sapwood.graph.graph import Missing, SavedStage, missing_fault
from sapwood.graph.migrations import FORMAT_VERSION, check_version
from sapwood.stages import Kind, Stage, Trait

from .. import versions
from . import changes, layout, properties, sockets
from .stage_nodes import STAGE_KEY, missing_name, node_type, nodes_of
from .tree import SapwoodTree, StageNode, groups_in, new_tree, socket_type


def _links(tree: SapwoodTree) -> dict[str, dict[str, Any]]:
    """For each node, the output sockets that feed its inputs, seen through reroutes."""
    live = [link for link in tree.links if not link.is_muted]
    reroutes = {link.to_node: link.from_socket for link in live if link.to_node.type == "REROUTE"}
    links: dict[str, dict[str, Any]] = {}
    for link in live:
        socket = link.from_socket
        for _ in reroutes:  # bounded, because reroutes can form a loop
            socket = reroutes.get(socket.node, socket)
        if socket.node.type != "REROUTE":
            links.setdefault(link.to_node.name, {})[sockets.key_of(link.to_socket)] = socket
    return links


def _output_name(socket: NodeSocket) -> str | None:
    """None for a node's first output."""
    if sockets.is_group(socket.node) and socket.node.subgraph:
        ends = nodes_of(socket.node.subgraph, Trait.GROUP_OUTPUT)
        return None if ends and socket.name == ends[0].name else socket.name
    if socket == socket.node.outputs[0]:
        return None
    if sockets.is_group(socket.node):
        return socket.name
    declared = () if missing_name(socket.node) else socket.node.stage.outputs
    names = (each.name for each in declared if each.label == socket.identifier)
    return next(names, socket.identifier.lower())


def _location(node: bpy.types.Node) -> tuple[float, float]:
    """A node in a frame is placed relative to it."""
    x = y = 0.0
    while node is not None:
        x, y, node = x + node.location.x, y + node.location.y, node.parent
    return x, y


@functools.lru_cache(maxsize=256)
def _stage(kind: type[Stage], *values: tuple[str, Any]) -> Stage:
    """Checking values is slow, and a tweak changes those of only one node."""
    return configured(kind, dict(values), "")


def _node(node: StageNode, animated: set[str]) -> Node:
    """Without its links and location."""
    if name := missing_name(node):
        # Python cannot read the values of a node whose class is gone, though Blender keeps them.
        text = getattr(node, "saved_parameters", "")
        saved = SavedStage(name, json.loads(text)) if text else None
        return Node(Missing(), is_muted=node.mute, fault=missing_fault(name), saved=saved)
    values = properties.read(node, animated)
    if sockets.is_group(node):
        numbers = tuple((each.name, each.value) for each in node.inputs if hasattr(each, "value"))
        values |= {"group": node.subgraph.name if node.subgraph else "", "numbers": numbers}
    try:
        return Node(_stage(cast(type, node.stage), *values.items()), is_muted=node.mute)
    except GraphError as error:
        return Node(node.stage(), is_muted=node.mute, fault=error.reason)


def _without_groups(tree: SapwoodTree, evaluated: SapwoodTree | None) -> Graph:
    check_version(tree.format_version)
    links = _links(tree)
    animated = {curve.data_path for curve in versions.fcurves(tree)}
    graph = Graph(size=tree.size, true_size=tree.true_size or None)
    for node in cast(list[StageNode], tree.nodes):
        if not (hasattr(node, "stage") or missing_name(node)):
            continue
        current = cast(StageNode, evaluated.nodes.get(node.name, node)) if evaluated else node
        feeds = links.get(node.name, {})
        graph.nodes[node.name] = replace(
            _node(current, animated),
            links={key: socket.node.name for key, socket in feeds.items()},
            sockets={key: name for key, each in feeds.items() if (name := _output_name(each))},
            location=_location(node),
            promoted=properties.promoted(node),
        )
    return graph


def to_graph(tree: SapwoodTree, evaluated: SapwoodTree | None = None) -> Graph:
    """`evaluated` is the tree's evaluated copy, the only one with animated values in a render."""
    graph = _without_groups(tree, evaluated)
    copies = {each.name: each for each in groups_in(evaluated)} if evaluated else {}
    for group in groups_in(tree):
        graph.groups[group.name] = _without_groups(group, copies.get(group.name))
    if any(
        each.values()["group"] == tree.name
        for own in (graph, *graph.groups.values())
        for each in own.with_trait(Trait.GROUP).values()
    ):
        graph.groups[tree.name] = Graph(
            dict(graph.nodes), graph.size
        )  # so the cook names the cycle
    return graph


def displayed(tree: SapwoodTree) -> str | None:
    return next((node.name for node in nodes_of(tree) if node.is_displayed), None)


def write_changes(tree: SapwoodTree, graph: Graph, before: Graph) -> None:
    """Copies to the tree the values in which `graph` differs from `before`, its translation."""
    for name, node in graph.nodes.items():
        old = before.nodes[name].stage.values()
        changed = {key: value for key, value in node.stage.values().items() if value != old[key]}
        properties.write(cast(StageNode, tree.nodes[name]), changed)
    tree.size = graph.size


def add_node(tree: SapwoodTree, name: str, node: Node, location: tuple[float, float]) -> StageNode:
    new = cast(StageNode, tree.nodes.new(node_type(type(node.stage))))
    new.name, new.mute, new.select, new.location = name, node.is_muted, False, location
    properties.write(new, node.stage.values())
    properties.write_promoted(new, node.promoted)
    if node.saved:
        new[STAGE_KEY], new.saved_parameters = node.saved.name, json.dumps(node.saved.parameters)
        for key in node.links:
            new.inputs.new(socket_type(Kind.SKELETON), key.title(), identifier=key)
        new.outputs.new(socket_type(Kind.SKELETON), "Result")
    return new


def _output_socket(feeder: StageNode, name: str | None) -> Any | None:
    if name is None:
        return next(iter(feeder.outputs), None)
    name = name if sockets.is_group(feeder) else name.title()
    found = next((each for each in feeder.outputs if sockets.key_of(each) == name), None)
    # The link is kept even if there is no such output, so that the cook can say so.
    return found or feeder.outputs.new(socket_type(Kind.SKELETON), name)


def link(
    tree: SapwoodTree, made: dict[str, Any], name: str, node: Node, keys: Container[str]
) -> None:
    """Makes the node's links into these inputs."""
    for socket in made[name].inputs:
        key = sockets.key_of(socket)
        feeder = made.get(node.links.get(key, "")) if key in keys else None
        if feeder and (output := _output_socket(feeder, node.sockets.get(key))):
            socket.hide = False
            tree.links.new(output, socket)


def pick_group(made: StageNode, node: Node, group: SapwoodTree | None) -> None:
    """Without a group, the sockets that are wired are made all the same, to keep the links."""
    made.subgraph = group
    for key in node.links.keys() - {each.name for each in made.inputs}:
        made.inputs.new(socket_type(Kind.ANY), key)
    if not made.outputs:
        made.outputs.new(socket_type(Kind.ANY), "Result")
    for name, value in node.stage.values()["numbers"]:
        if hasattr(made.inputs.get(name), "value"):
            made.inputs[name].value = value


def _add_nodes(tree: SapwoodTree, graph: Graph) -> dict[str, Any]:
    tree.format_version, tree.size = FORMAT_VERSION, graph.size
    tree.true_size = graph.true_size or 0
    places, nodes = layout.locations(graph), graph.nodes.items()
    return {name: add_node(tree, name, node, node.location or places[name]) for name, node in nodes}


def new_group(name: str) -> SapwoodTree:
    group = new_tree(name)
    group.is_group = True
    return group


def fill(tree: SapwoodTree, graph: Graph) -> dict[str, Any]:
    """Replaces the tree's nodes with the graph's. Returns them by their names in the graph."""
    with changes.own_writes():
        tree.nodes.clear()
        groups = {name: new_group(name) for name in graph.groups}
        pairs = [(tree, graph), *((groups[name], each) for name, each in graph.groups.items())]
        # All the nodes come first, since a Group node's sockets follow those inside it.
        every = [_add_nodes(*pair) for pair in pairs]
        for (owner, own), made in zip(pairs, every, strict=True):
            for name, stage in own.with_trait(Trait.GROUP).items():
                pick_group(made[name], own.nodes[name], groups.get(stage.group))
            for name, node in own.nodes.items():
                link(owner, made, name, node, node.links)
    changes.note(tree)
    return every[0]


def apply_edits(
    tree: SapwoodTree,
    graph: Graph,
    places: Mapping[str, tuple[float, float]],
    groups: Mapping[str, SapwoodTree | None] | None = None,
) -> dict[str, Any]:
    """Adds, removes and rewires what differs from the graph. The rest of the tree stays.

    `places` has the new nodes' locations, and `groups` the trees of the new Group nodes.
    """
    before = _without_groups(tree, None).nodes
    with changes.own_writes():
        for name in before.keys() - graph.nodes.keys():
            tree.nodes.remove(tree.nodes[name])
        made: dict[str, Any] = {node.name: node for node in tree.nodes}
        for name in (name for name in graph.nodes if name not in before):
            made[name] = add_node(tree, name, graph.nodes[name], places[name])
            if sockets.is_group(made[name]):
                pick_group(made[name], graph.nodes[name], (groups or {}).get(name))
        for name, node in graph.nodes.items():
            old = before.get(name, Node(node.stage))
            changed = {key for key, _ in node.links.items() ^ old.links.items()}
            changed |= {key for key, _ in node.sockets.items() ^ old.sockets.items()}
            for socket in made[name].inputs if changed else ():
                for each in socket.links if sockets.key_of(socket) in changed else ():
                    tree.links.remove(each)
            link(tree, made, name, node, changed)
    changes.note(tree)
    return made


def insert(tree: SapwoodTree, graph: Graph, inserted: str, side_input: str = "") -> dict[str, Any]:
    """Adds a node that the graph has gained, and one that feeds it, and makes room."""
    x, y = graph.nodes[next(iter(graph.nodes[inserted].links.values()))].location or (0, 0)
    with changes.own_writes():
        for node in tree.nodes:
            if node.parent is None and node.location.x > x + 1:
                node.location.x += layout.COLUMN_WIDTH
    x += layout.COLUMN_WIDTH
    return apply_edits(tree, graph, {inserted: (x, y), side_input: (x, y - layout.ROW_HEIGHT)})
