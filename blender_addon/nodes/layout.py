"""Sets a graph's nodes out so that it reads like a page: left to right, then down."""

from sapwood import Graph, GraphError

from .stage_nodes import WIDTH

_COLUMNS = 6
_COLUMN_WIDTH = WIDTH + 40
_ROW_HEIGHT = 250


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
    columns: dict[int, list[str]] = {}
    for name, depth in _depths(graph).items():
        columns.setdefault(depth, []).append(name)
    placed, top = {}, 0
    for first in range(0, max(columns, default=0) + 1, _COLUMNS):
        line = [columns.get(first + column, []) for column in range(_COLUMNS)]
        for column, names in enumerate(line):
            for row, name in enumerate(names):
                placed[name] = (float(column * _COLUMN_WIDTH), float(top - row * _ROW_HEIGHT))
        top -= max(map(len, line)) * _ROW_HEIGHT
    return placed
