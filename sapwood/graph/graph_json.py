"""Graphs as JSON, the format of presets. docs/graphs.md describes it."""

import json
import math
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..stages import Trait
from ..stages.parameters import MAX_TEXT_BYTES, single
from ..stages.registry import NAME, STAGES
from ..util import checks
from ..util.atomic_write import replacing
from ..util.pictures import Picture
from .about import About, picture_data, picture_of
from .graph import Graph, GraphError, Missing, Node, SavedStage, configured, missing_fault
from .migrations import FORMAT_VERSION, check_version

__all__ = ["load", "save"]

MAX_BYTES = 120_000_000  # for four pictures
MAX_NODES = 1000
_SIZES = ("size", "true_size", "metre")

_FORMAT = "sapwood-graph"


def _shortest(value: Any) -> Any:
    """Parameters are float32, so 0.1 is written as that and not as 0.10000000149."""
    if isinstance(value, Picture):
        return picture_data(value)
    if isinstance(value, tuple):
        return [_shortest(each) for each in value]
    is_single = isinstance(value, float) and value == float(np.float32(value))
    return float(str(np.float32(value))) if is_single and not value.is_integer() else value


def _node_data(node: Node) -> dict[str, Any]:
    values = {name: _shortest(value) for name, value in node.stage.values().items()}
    for name, parameter in node.stage.parameters.items():
        if parameter.type == "named":
            values[name] = dict(values[name])
    data = {
        "inputs": {key: node.source(key) for key in node.links},
        "muted": node.is_muted,
        "promoted": dict(node.promoted),
        "location": node.location and _shortest(tuple(map(single, node.location))),
    }
    extras = {key: value for key, value in data.items() if value}
    name, parameters = node.saved or (type(node.stage).__name__, values)
    return {"stage": name, **extras, "parameters": parameters}


def _graph_data(graph: Graph, keys: tuple[str, ...] = _SIZES[:1]) -> dict[str, Any]:
    for name, node in graph.nodes.items():
        if node.fault and not node.saved:
            raise GraphError(node.fault, name)
    data = {key: _shortest(single(size)) for key in keys if (size := getattr(graph, key))}
    return data | {"nodes": {name: _node_data(node) for name, node in graph.nodes.items()}}


def dumps(graph: Graph, about: About | None = None) -> str:
    data: dict[str, Any] = {"format": _FORMAT, "version": FORMAT_VERSION}
    data |= ({"about": about.data()} if about else {}) | _graph_data(graph, _SIZES)
    if graph.groups:
        data["groups"] = {name: _graph_data(group) for name, group in graph.groups.items()}
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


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


def _is_name(text: object) -> bool:
    return isinstance(text, str) and text.isprintable() and 0 < len(text.encode()) <= MAX_TEXT_BYTES


def _promoted(value: Any, node: str) -> dict[str, str]:
    promoted = _table(value, "'promoted'", node)
    if not all(label == "" or _is_name(label) for label in promoted.values()):
        raise GraphError(
            f"A promoted value's label must be text of up to {MAX_TEXT_BYTES} bytes", node
        )
    return promoted


def _links(
    inputs: dict[str, Any], node: str, names: Iterable[str]
) -> tuple[dict[str, str], dict[str, str]]:
    links, sockets = {}, {}
    for key, source in inputs.items():
        match source:
            case [str() as feeder, str() as output] if feeder in names and _is_name(output):
                links[key], sockets[key] = feeder, output
            case str() if source in names:
                links[key] = source
            case _:
                raise GraphError(f"It is linked to {source!r:.70}, which does not exist", node)
        if not _is_name(key):
            raise GraphError(f"{key!r:.70} is not a name that an input can have", node)
    return links, sockets


def _picture(value: Any, folder: Path | None, node: str) -> Picture | None:
    """A file that someone else wrote must not reach into other folders."""
    try:
        if not isinstance(value, str):
            return None if value is None else picture_of(value)
        if folder is None or re.search(r"[/\\:]", value):
            raise ValueError(
                f"The picture {value!r:.70} must be named alone, and lie beside the graph's file"
            )
        return Picture.read(folder / value) if value else None
    except ValueError as error:
        raise GraphError(str(error), node) from None


def _node(name: str, value: Any, names: Iterable[str], folder: Path | None) -> Node:
    if not name or not name.isprintable():
        raise GraphError(f"{name!r:.70} is not a name that a node can have")
    data = _table(value, "A node", name)
    _only_keys(data, ("stage", "inputs", "muted", "promoted", "location", "parameters"), name)
    if not isinstance(stage_name := data.get("stage"), str) or not NAME.fullmatch(stage_name):
        raise GraphError(f"There is no stage {stage_name!r:.40} in this Sapwood", name)
    links, sockets = _links(_table(data.get("inputs", {}), "'inputs'", name), name, names)
    if not isinstance(is_muted := data.get("muted", False), bool):
        raise GraphError("'muted' must be true or false", name)
    values = _table(data.get("parameters", {}), "'parameters'", name)
    location = _location(data.get("location"), name)
    promoted = _promoted(data.get("promoted", {}), name)
    node = Node(Missing(), links, is_muted, location, sockets=sockets, promoted=promoted)
    if (stage := STAGES.get(stage_name)) is None:
        return replace(node, fault=missing_fault(stage_name), saved=SavedStage(stage_name, values))
    _only_keys(links, links if Trait.GROUP in stage.traits else stage.link_keys(), name)
    _only_keys(promoted, stage.parameters, name)
    for key in values.keys() & stage.parameters.keys():
        if stage.parameters[key].type == "picture":
            values[key] = _picture(values[key], folder, name)
    return replace(node, stage=configured(stage, values, name))


def _graph(data: dict[str, Any], room: int, folder: Path | None) -> Graph:
    try:
        sizes = {k: checks.positive(f"'{k}'", data[k]) for k in _SIZES if k in data}
    except (TypeError, ValueError) as error:
        raise GraphError(str(error)) from None
    nodes = _table(data.get("nodes"), "'nodes'")
    if len(nodes) > room:
        raise GraphError(f"A graph can have at most {MAX_NODES:,} nodes")
    made = {name: _node(name, value, nodes, folder) for name, value in nodes.items()}
    return Graph(made, sizes.get("size", 1.0), {}, sizes.get("true_size"), sizes.get("metre"))


def _add_groups(graph: Graph, groups: Any, folder: Path | None) -> None:
    room = MAX_NODES - len(graph.nodes)
    for name, data in _table(groups, "'groups'").items():
        if not _is_name(name):
            raise GraphError(f"{name!r:.70} is not a name that a group can have")
        try:
            _only_keys(_table(data, "It"), ("size", "nodes"))
            graph.groups[name] = _graph({"size": graph.size} | data, room, folder)
        except GraphError as error:
            raise GraphError(f"In the group {name!r}: {error}") from None
        room -= len(graph.groups[name].nodes) or 1


def _parsed(text: str | bytes) -> dict[str, Any]:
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
    except (TypeError, ValueError) as error:
        raise GraphError(str(error)) from None
    _only_keys(data, ("format", "version", "about", *_SIZES, "nodes", "groups"))
    return data


def _about(data: dict[str, Any]) -> About:
    return About.of(_table(data.get("about", {}), "'about'"))


def loads(text: str | bytes, folder: Path | None = None) -> Graph:
    """Raises `GraphError` for anything but a valid graph. A missing stage fails only its cook.
    Pictures that it names, and does not hold, are read from `folder`."""
    data = _parsed(text)
    _about(data)  # only to refuse a faulty one
    graph = _graph(data, MAX_NODES, folder)
    _add_groups(graph, data.get("groups", {}), folder)
    return graph


def _read(path: str | os.PathLike[str]) -> bytes:
    with Path(path).open("rb") as file:
        return file.read(min(os.fstat(file.fileno()).st_size or MAX_BYTES, MAX_BYTES) + 1)


def load(path: str | os.PathLike[str]) -> Graph:
    return loads(_read(path), Path(path).parent)


def load_about(path: str | os.PathLike[str]) -> About:
    return _about(_parsed(_read(path)))


def save(graph: Graph, path: str | os.PathLike[str], about: About | None = None) -> None:
    """With its pictures. An existing file is replaced only once the new one is whole."""
    with replacing(path) as draft:
        draft.write_bytes(dumps(graph, about).encode())
