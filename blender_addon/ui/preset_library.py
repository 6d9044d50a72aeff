"""The built-in presets and the artist's own, with their thumbnails."""

import zlib
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import bpy
import bpy.utils.previews

from sapwood import Graph, graph_json, presets

FIRST = list(presets.PRESETS).index("ENGLISH_OAK")

_OWN = "USER_"
_MAX_NAME_BYTES = 60

_thumbnails: Any = None
# Blender keeps no copy of a dynamic enum's strings, so they must stay alive here.
_items: dict[str, tuple[str, str, str, int, int]] = {}


def _folder() -> Path:
    """Outside the extension's own folder, so that it survives an upgrade."""
    package = __name__.removesuffix(".ui.preset_library")
    return Path(bpy.utils.extension_path_user(package, path="presets", create=True))


def _path(identifier: str) -> Path:
    return _folder() / f"{identifier.removeprefix(_OWN)}.json"


def is_own(identifier: str) -> bool:
    return identifier.startswith(_OWN)


def label(identifier: str) -> str:
    if is_own(identifier):
        return unquote(identifier.removeprefix(_OWN))
    return identifier.replace("_", " ").title()


def _item(identifier: str, number: int) -> tuple[str, str, str, int, int]:
    if identifier not in _items:
        picture = "own" if is_own(identifier) else identifier.lower()
        if picture not in _thumbnails:
            path = Path(__file__).with_name("thumbnails") / f"{picture}.png"
            _thumbnails.load(picture, str(path), "IMAGE")
        tooltip = presets.PRESETS.get(identifier, "One of your own presets")
        icon = _thumbnails[picture].icon_id
        _items[identifier] = (identifier, label(identifier), tooltip, icon, number)
    return _items[identifier]


def items(owner: Any = None, context: Any = None) -> list[tuple[str, str, str, int, int]]:
    numbers = {name: number for number, name in enumerate(presets.PRESETS)}
    own = [_OWN + path.stem for path in sorted(_folder().glob("*.json"))]
    # Numbered by name, so that a choice stays chosen when other presets come and go.
    numbers |= {name: 1000 + zlib.crc32(name.encode()) % 2**23 for name in own}
    grouped = [name for names in presets.GROUPS.values() for name in names]
    return [_item(name, numbers[name]) for name in (*grouped, *own)]


def grouped_items(owner: Any = None, context: Any = None) -> list[tuple[Any, ...]]:
    """With a heading before each group, which a menu makes a column of."""
    headings = {names[0]: group for group, names in presets.GROUPS.items()}
    found: list[tuple[Any, ...]] = []
    for index, item in enumerate(items()):
        heading = "Your Own" if index == len(presets.PRESETS) else headings.get(item[0])
        found += [("", heading, ""), item] if heading else [item]
    return found


def load(identifier: str) -> Graph:
    return graph_json.load(_path(identifier)) if is_own(identifier) else presets.load(identifier)


def save(graph: Graph, name: str, may_replace: bool) -> str:
    """Returns the new preset's identifier."""
    name = name.strip()
    if not 0 < len(name.encode()) <= _MAX_NAME_BYTES:
        raise ValueError(f"A preset's name must have 1 to {_MAX_NAME_BYTES} bytes")
    identifier = _OWN + quote(name, safe=" ").replace(".", "%2E")
    if _path(identifier).exists() and not may_replace:
        raise ValueError(f"There is a preset named '{name}' already: tick Replace, or rename yours")
    graph_json.save(graph, _path(identifier))
    return identifier


def delete(identifier: str) -> None:
    _path(identifier).unlink()


def open_thumbnails() -> None:
    global _thumbnails
    _thumbnails = bpy.utils.previews.new()


def close_thumbnails() -> None:
    _items.clear()
    bpy.utils.previews.remove(_thumbnails)
