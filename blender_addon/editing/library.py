"""The artist's own graph files, in folders that survive an upgrade."""

from pathlib import Path
from urllib.parse import quote, unquote

import bpy

from sapwood import Graph, graph_json
from sapwood.graph.about import About

from ..nodes import images

_MAX_NAME_BYTES = 60


def path(kind: str, stem: str) -> Path:
    """`kind` is preset or group."""
    package = __name__.removesuffix(".editing.library")
    folder = bpy.utils.extension_path_user(package, path=f"{kind}s", create=True)
    return Path(folder) / f"{stem}.json"


def stems(kind: str) -> list[str]:
    return [each.stem for each in sorted(path(kind, "any").parent.glob("*.json"))]


def name_of(stem: str) -> str:
    return unquote(stem)


def stem_of(name: str) -> str:
    return quote(name, safe=" ").replace(".", "%2E")


def save(kind: str, graph: Graph, name: str, may_replace: bool, about: About | None = None) -> str:
    """Returns the file's stem."""
    name = name.strip()
    if not 0 < len(name.encode()) <= _MAX_NAME_BYTES:
        raise ValueError(f"A {kind}'s name must have 1 to {_MAX_NAME_BYTES} bytes")
    if path(kind, stem_of(name)).exists() and not may_replace:
        raise ValueError(f"There is a {kind} named '{name}' already: tick Replace, or rename yours")
    images.add_files(graph)
    graph_json.save(graph, path(kind, stem_of(name)), about)
    return stem_of(name)
