"""Lays out a graph's nodes from left to right."""

from sapwood import Graph, GraphError

from .stage_nodes import WIDTH

COLUMN_WIDTH = WIDTH + 60
ROW_HEIGHT = 400
# Nodes with a link that skips a column are raised this much, so that no link hides behind a node.
_LIFT = 130


def _depths(graph: Graph) -> dict[str, int]:
    """Each node's column: as far right as its downstream nodes allow."""
    order: dict[str, None] = {}
    for name in graph.nodes:
        try:
            order |= {} if name in order else dict.fromkeys(graph.upstream(name))
        except GraphError:
            order[name] = None
    to_end = dict.fromkeys(order, 0)
    for name in reversed(order):
        for upstream in graph.nodes[name].links.values():
            to_end[upstream] = max(to_end[upstream], to_end[name] + 1)
    longest = max(to_end.values(), default=0)
    return {name: longest - to_end[name] for name in graph.nodes}


def locations(graph: Graph) -> dict[str, tuple[float, float]]:
    depths = _depths(graph)
    lifted = {
        depths[upstream]
        for name, node in graph.nodes.items()
        for upstream in node.links.values()
        if depths[name] > depths[upstream] + 1
    }
    placed, filled = {}, dict.fromkeys(depths.values(), 0)
    for name, depth in depths.items():
        top = _LIFT * (depth <= max(lifted, default=-1))
        placed[name] = (float(depth * COLUMN_WIDTH), float(top - filled[depth] * ROW_HEIGHT))
        filled[depth] += 1
    return placed
