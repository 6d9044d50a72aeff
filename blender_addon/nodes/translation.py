"""Between Blender's node tree and Sapwood's graph."""

from collections.abc import Mapping
from typing import Any

from sapwood import Graph, GraphError, graph_json
from sapwood.graph import Node, configured

from .. import versions
from . import activity, layout, properties
from .stage_nodes import node_type, nodes_of


def _links(tree: Any) -> dict[str, dict[str, str]]:
    """For each node, the nodes that feed its inputs, seen through reroutes."""
    live = [link for link in tree.links if not link.is_muted]
    reroutes = {link.to_node: link.from_node for link in live if link.to_node.type == "REROUTE"}
    links: dict[str, dict[str, str]] = {}
    for link in live:
        feeder = link.from_node
        for _ in reroutes:  # bounded, because reroutes can form a loop
            feeder = reroutes.get(feeder, feeder)
        if feeder.type != "REROUTE":
            links.setdefault(link.to_node.name, {})[link.to_socket.identifier] = feeder.name
    return links


def _location(node: Any) -> tuple[float, float]:
    """A node in a frame is placed relative to it."""
    x = y = 0.0
    while node is not None:
        x, y, node = x + node.location.x, y + node.location.y, node.parent
    return x, y


def to_graph(tree: Any, evaluated: Any = None) -> Graph:
    """`evaluated` is the tree's evaluated copy, the only one with animated values in a render."""
    graph_json.check_version(tree.format_version)
    links = _links(tree)
    animated = {curve.data_path for curve in versions.fcurves(tree)}
    graph = Graph(size=tree.size)
    for node in nodes_of(tree):
        current = evaluated.nodes.get(node.name, node) if evaluated else node
        try:
            stage, fault = configured(node.stage, properties.read(current, animated), ""), None
        except GraphError as error:
            stage, fault = node.stage(), error.reason
        graph.nodes[node.name] = Node(
            stage, links.get(node.name, {}), current.mute, _location(node), fault
        )
    return graph


def displayed(tree: Any) -> str | None:
    return next((node.name for node in nodes_of(tree) if node.is_displayed), None)


def write_changes(tree: Any, graph: Graph, before: Graph) -> None:
    """Copies to the tree the values in which `graph` differs from `before`, its translation."""
    for name, node in graph.nodes.items():
        old = before.nodes[name].stage.values()
        changed = {key: value for key, value in node.stage.values().items() if value != old[key]}
        properties.write(tree.nodes[name], changed)
    tree.size = graph.size


def _add(tree: Any, name: str, node: Node, location: tuple[float, float]) -> Any:
    new = tree.nodes.new(node_type(type(node.stage)))
    new.name, new.mute, new.select, new.location = name, node.is_muted, False, location
    properties.write(new, node.stage.values())
    return new


def _link(tree: Any, made: dict[str, Any], name: str, links: Mapping[str, str]) -> None:
    for socket in made[name].inputs:
        feeder = made.get(links.get(socket.identifier, ""))
        if feeder and feeder.outputs:
            tree.links.new(feeder.outputs[0], socket)


def fill(tree: Any, graph: Graph) -> dict[str, Any]:
    """Replaces the tree's nodes with the graph's. Returns them by their names in the graph."""
    with activity.own_writes():
        tree.nodes.clear()
        tree.format_version, tree.size = graph_json.FORMAT_VERSION, graph.size
        places, nodes = layout.locations(graph), graph.nodes.items()
        made = {name: _add(tree, name, node, node.location or places[name]) for name, node in nodes}
        for name, node in nodes:
            _link(tree, made, name, node.links)
    activity.mark_dirty(tree)
    return made


def insert(tree: Any, graph: Graph, inserted: str, side_input: str) -> dict[str, Any]:
    """Adds two nodes that the graph has gained, and makes room. The rest of the tree stays."""
    made, before = {node.name: node for node in nodes_of(tree)}, _links(tree)
    x, y = _location(made[next(iter(graph.nodes[inserted].links.values()))])
    with activity.own_writes():
        for node in tree.nodes:
            if node.parent is None and node.location.x > x + 1:
                node.location.x += layout.COLUMN_WIDTH
        x += layout.COLUMN_WIDTH
        made[inserted] = _add(tree, inserted, graph.nodes[inserted], (x, y))
        made[side_input] = _add(
            tree, side_input, graph.nodes[side_input], (x, y - layout.ROW_HEIGHT)
        )
        for name, node in graph.nodes.items():
            _link(tree, made, name, dict(node.links.items() - before.get(name, {}).items()))
    activity.mark_dirty(tree)
    return made
