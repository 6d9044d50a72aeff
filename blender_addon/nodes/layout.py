"""Sets a graph's nodes out from left to right."""

from sapwood import Graph, GraphError

from .stage_nodes import WIDTH

COLUMN_WIDTH = WIDTH + 40
ROW_HEIGHT = 260
# Nodes that feed past their neighbour stand this much higher, so that no link hides behind one.
_LIFT = 130


def _depths(graph: Graph) -> dict[str, int]:
    """Each node stands as far right as the nodes that it feeds allow."""
    order: dict[str, None] = {}
    for name in graph.nodes:
        try:
            order |= {} if name in order else dict.fromkeys(graph.upstream(name))
        except GraphError:
            order[name] = None
    to_end = dict.fromkeys(order, 0)
    for name in reversed(order):
        for feeder in graph.nodes[name].links.values():
            to_end[feeder] = max(to_end[feeder], to_end[name] + 1)
    longest = max(to_end.values(), default=0)
    return {name: longest - to_end[name] for name in graph.nodes}


def locations(graph: Graph) -> dict[str, tuple[float, float]]:
    depths = _depths(graph)
    lifted = {
        depths[feeder]
        for name, node in graph.nodes.items()
        for feeder in node.links.values()
        if depths[name] > depths[feeder] + 1
    }
    placed, filled = {}, dict.fromkeys(depths.values(), 0)
    for name, depth in depths.items():
        top = _LIFT * (depth <= max(lifted, default=-1))
        placed[name] = (float(depth * COLUMN_WIDTH), float(top - filled[depth] * ROW_HEIGHT))
        filled[depth] += 1
    return placed
