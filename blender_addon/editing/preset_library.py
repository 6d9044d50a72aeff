"""The built-in presets and the artist's own, with their thumbnails."""

import tempfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import bpy.utils.previews

from sapwood import Graph, graph_json, presets
from sapwood.graph import fitting
from sapwood.graph.about import About
from sapwood.util.pictures import Picture

from .. import units
from . import library

FIRST = presets.ABOUT["ENGLISH_OAK"].number or 0

_OWN = "USER_"

_thumbnails: Any = None
Item = tuple[str, str, str, int, int]
# Blender keeps no copy of a dynamic enum's strings, so they must stay alive here.
_items: dict[tuple[str, About, bool], Item] = {}


def path_of(identifier: str) -> Path:
    return library.path("preset", identifier.removeprefix(_OWN))


def is_own(identifier: str) -> bool:
    return identifier.startswith(_OWN)


def label(identifier: str) -> str:
    """What a new plant is named."""
    if is_own(identifier):
        return library.name_of(identifier.removeprefix(_OWN))
    return identifier.replace("_", " ").title()


def _icon(picture: Picture | None) -> int:
    picture = picture or presets.ABOUT["DEAD_TREE"].thumbnail
    assert picture is not None
    if picture.digest not in _thumbnails:
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "thumbnail")).write_bytes(picture.data)
            preview = _thumbnails.load(picture.digest, str(path), "IMAGE")
            # Asking loads them now. Blender crashes if its own job is loading one that is freed.
            preview.icon_size[:], preview.image_size[:]
    return _thumbnails[picture.digest].icon_id


def _item(identifier: str, about: About, has_latin: bool) -> Item:
    if (key := (identifier, about, has_latin)) not in _items:
        text = label(identifier) if is_own(identifier) else about.name or label(identifier)
        tooltip = (
            ". ".join(filter(None, (about.latin, about.description))) or "One of your own presets"
        )
        # By name, so that a choice stays chosen when other presets come and go.
        number = 1000 + zlib.crc32(identifier.encode()) % 2**23
        number = number if is_own(identifier) or about.number is None else about.number
        text += f" ({about.latin})" * bool(has_latin and about.latin)
        _items[key] = (identifier, text, tooltip, _icon(about.thumbnail), number)
    return _items[key]


def _groups(has_latin: bool = False) -> dict[str, list[Item]]:
    groups = {
        kind: [_item(name, presets.ABOUT[name], has_latin) for name in names]
        for kind, names in (*presets.GROUPS.items(), ("Examples", presets.EXAMPLES))
    }
    own = presets.in_folder(library.path("preset", "any").parent).items()
    return groups | {"Your Own": [_item(_OWN + path.stem, each, has_latin) for path, each in own]}


def items(owner: object = None, context: object = None) -> list[tuple[Any, ...]]:
    return [item for group in _groups().values() for item in group]


def searchable_items(owner: object = None, context: object = None) -> list[tuple[Any, ...]]:
    """With their Latin names."""
    return [item for group in _groups(True).values() for item in group]


def grouped_items(owner: object = None, context: object = None) -> list[tuple[Any, ...]]:
    """With a heading before each group, which a menu makes a column of."""
    return [each for kind, group in _groups().items() if group for each in (("", kind, ""), *group)]


def plantable() -> dict[str, About]:
    """What a planting plan may name. The artist's own come first."""
    own = presets.in_folder(library.path("preset", "any").parent).items()
    named = {_OWN + path.stem: replace(e, name=label(_OWN + path.stem)) for path, e in own}
    return named | presets.PLANTABLE


def number_of(identifier: str) -> int:
    return next((item[4] for item in items() if item[0] == identifier), 0)


def of_number(number: int) -> str:
    return next(item[0] for item in items() if item[4] == number)


def in_scene_units(graph: Graph) -> Graph:
    """One that does not say how long its metre is stays as it is."""
    fitting.in_units(graph, units.metre() / graph.metre if graph.metre else 1)
    return graph


def load(identifier: str) -> Graph:
    if is_own(identifier):
        return in_scene_units(graph_json.load(path_of(identifier)))
    return in_scene_units(replace(presets.load(identifier), metre=1))


def save(graph: Graph, about: About, may_replace: bool) -> str:
    """Returns the new preset's identifier."""
    return _OWN + library.save(
        "preset", replace(graph, metre=units.metre()), about.name, may_replace, about
    )


def delete(identifier: str) -> None:
    path_of(identifier).unlink()


def open_thumbnails() -> None:
    global _thumbnails
    _thumbnails = bpy.utils.previews.new()


def close_thumbnails() -> None:
    _items.clear()
    bpy.utils.previews.remove(_thumbnails)
