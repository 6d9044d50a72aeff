"""Graphs as JSON, the format of presets. docs/graphs.md describes it."""

import json
import math
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ..stages import STAGES
from ..util import checks
from ..util.atomic_write import replacing
from .graph import Graph, GraphError, Node, configured

FORMAT_VERSION = 1
MAX_BYTES = 4_000_000
MAX_NODES = 1000

_FORMAT = "sapwood-graph"


def check_version(version: int) -> None:
    if version > FORMAT_VERSION:
        raise GraphError(
            f"This graph has format {version}, and this Sapwood reads up to {FORMAT_VERSION}: "
            "update Sapwood to use it"
        )


def _shortest(value: Any) -> Any:
    """Parameters are float32, so 0.1 is written as that and not as 0.10000000149."""
    if isinstance(value, tuple):
        return [_shortest(each) for each in value]
    return float(str(np.float32(value))) if isinstance(value, float) else value


def _node_data(node: Node) -> dict[str, Any]:
    values = {name: _shortest(value) for name, value in node.stage.values().items()}
    data = {
        "inputs": dict(node.links),
        "muted": node.is_muted,
        "location": _shortest(node.location),
    }
    extras = {key: value for key, value in data.items() if value}
    return {"stage": type(node.stage).__name__, **extras, "parameters": values}


def dumps(graph: Graph) -> str:
    for name, node in graph.nodes.items():
        if node.fault:
            raise GraphError(node.fault, name)
    nodes = {name: _node_data(node) for name, node in graph.nodes.items()}
    data = {"format": _FORMAT, "version": FORMAT_VERSION, "size": _shortest(graph.size)}
    return json.dumps(data | {"nodes": nodes}, indent=2, ensure_ascii=False) + "\n"


def _table(value: Any, what: str, node: str | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise GraphError(f"{what} must be a JSON object, in braces", node)
    return value


def _only_keys(data: dict[str, Any], known: Iterable[str], node: str | None = None) -> None:
    for stray in sorted(data.keys() - known):
        raise GraphError(f"The key {stray!r} is not one of {', '.join(known)}", node)


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise GraphError(f"The key {key!r} is given twice")
        table[key] = value
    return table


def _location(value: Any, node: str) -> tuple[float, float] | None:
    match value:
        case None:
            return None
        case [int() | float() as x, int() | float() as y] if abs(x) < 1e6 and abs(y) < 1e6:
            return float(x), float(y)
    raise GraphError("'location' must be two numbers", node)


def _node(name: str, value: Any, names: Iterable[str]) -> Node:
    if not name or not name.isprintable():
        raise GraphError(f"{name!r:.70} is not a name that a node can have")
    data = _table(value, "A node", name)
    _only_keys(data, ("stage", "inputs", "muted", "location", "parameters"), name)
    stage = STAGES.get(str(data.get("stage")))
    if stage is None:
        raise GraphError(f"There is no stage {data.get('stage')!r:.40} in this Sapwood", name)
    links = _table(data.get("inputs", {}), "'inputs'", name)
    _only_keys(links, [each.name for each in stage.inputs], name)
    for feeder in links.values():
        if not isinstance(feeder, str) or feeder not in names:
            raise GraphError(f"It is linked to {feeder!r:.70}, which does not exist", name)
    if not isinstance(is_muted := data.get("muted", False), bool):
        raise GraphError("'muted' must be true or false", name)
    values = _table(data.get("parameters", {}), "'parameters'", name)
    location = _location(data.get("location"), name)
    return Node(configured(stage, values, name), links, is_muted, location)


def loads(text: str | bytes) -> Graph:
    """Raises `GraphError` for anything but a whole, valid graph."""
    if len(text) > MAX_BYTES:
        raise GraphError(f"A graph file can be at most {MAX_BYTES:,} bytes")
    try:
        data = json.loads(text, object_pairs_hook=_unique)
    except GraphError:
        raise
    except (ValueError, RecursionError) as error:
        raise GraphError(f"The file is not valid JSON: {error}") from None
    if not isinstance(data, dict) or data.get("format") != _FORMAT:
        raise GraphError(f'The file is not a Sapwood graph: it lacks "format": "{_FORMAT}"')
    try:
        check_version(math.ceil(checks.number("'version'", data.get("version"), 1, 1e9)))
        size = checks.positive("'size'", data.get("size", 1.0))
    except (TypeError, ValueError) as error:
        raise GraphError(str(error)) from None
    _only_keys(data, ("format", "version", "size", "nodes"))
    nodes = _table(data.get("nodes"), "'nodes'")
    if len(nodes) > MAX_NODES:
        raise GraphError(f"A graph can have at most {MAX_NODES:,} nodes")
    return Graph({name: _node(name, value, nodes) for name, value in nodes.items()}, size)


def load(path: str | os.PathLike[str]) -> Graph:
    with Path(path).open("rb") as file:
        return loads(file.read(MAX_BYTES + 1))


def save(graph: Graph, path: str | os.PathLike[str]) -> None:
    """An existing file is replaced only once the new one is whole."""
    with replacing(path) as draft:
        draft.write_bytes(dumps(graph).encode())
