"""The built-in presets and the artist's own, with their thumbnails."""

import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import bpy.utils.previews

from sapwood import Graph, graph_json, presets
from sapwood.graph import fitting

from . import library

FIRST = list(presets.PRESETS).index("ENGLISH_OAK")

_OWN = "USER_"
# Presets whose names alone do not tell them from a more lifelike one.
_REAL_ONES = {
    "OAK": "ENGLISH_OAK",
    "BIRCH": "SILVER_BIRCH",
    "PINE": "SCOTS_PINE",
    "WILLOW": "WEEPING_WILLOW",
    "HEDGE": "CLIPPED_HEDGE",
    "IVY": "ENGLISH_IVY",
}

_thumbnails: Any = None
# Blender keeps no copy of a dynamic enum's strings, so they must stay alive here.
_items: dict[str, tuple[str, str, str, int, int]] = {}


def path_of(identifier: str) -> Path:
    return library.path("preset", identifier.removeprefix(_OWN))


def is_own(identifier: str) -> bool:
    return identifier.startswith(_OWN)


def label(identifier: str) -> str:
    if is_own(identifier):
        return library.name_of(identifier.removeprefix(_OWN))
    return identifier.replace("_", " ").title()


def _item(identifier: str, number: int) -> tuple[str, str, str, int, int]:
    if identifier not in _items:
        picture = "own" if is_own(identifier) else identifier.lower()
        if picture not in _thumbnails:
            path = Path(presets.__file__).with_name("thumbnails") / f"{picture}.png"
            preview = _thumbnails.load(picture, str(path), "IMAGE")
            # Asking loads them now. Blender crashes if its own job is loading one that is freed.
            preview.icon_size[:], preview.image_size[:]
        tooltip = (presets.PRESETS | presets.EXAMPLES).get(identifier, "One of your own presets")
        text = label(identifier)
        if real := _REAL_ONES.get(identifier):
            text, tooltip = f"Simple {text}", f"{tooltip}. Quick; {label(real)} is the lifelike one"
        _items[identifier] = (identifier, text, tooltip, _thumbnails[picture].icon_id, number)
    return _items[identifier]


def items(owner: object = None, context: object = None) -> list[tuple[Any, ...]]:
    numbers = {name: number for number, name in enumerate(presets.PRESETS)}
    numbers |= {name: 500 + number for number, name in enumerate(presets.EXAMPLES)}
    own = [_OWN + stem for stem in library.stems("preset")]
    # Numbered by name, so that a choice stays chosen when other presets come and go.
    numbers |= {name: 1000 + zlib.crc32(name.encode()) % 2**23 for name in own}
    grouped = [name for names in presets.GROUPS.values() for name in names]
    return [_item(name, numbers[name]) for name in (*grouped, *presets.EXAMPLES, *own)]


def grouped_items(owner: object = None, context: object = None) -> list[tuple[Any, ...]]:
    """With a heading before each group, which a menu makes a column of."""
    headings = {names[0]: group for group, names in presets.GROUPS.items()}
    headings[next(iter(presets.EXAMPLES))] = "Examples"
    found: list[tuple[Any, ...]] = []
    for index, item in enumerate(items()):
        heading = (
            "Your Own"
            if index == len(presets.PRESETS | presets.EXAMPLES)
            else headings.get(item[0])
        )
        found += [("", heading, ""), item] if heading else [item]
    return found


def number_of(identifier: str) -> int:
    return next((item[4] for item in items() if item[0] == identifier), 0)


def of_number(number: int) -> str:
    return next(item[0] for item in items() if item[4] == number)


def metre() -> float:
    """Its length in the scene. Rounded, since Blender holds a unit scale of 0.01 inexactly."""
    units = bpy.context.scene.unit_settings
    return 1.0 if units.system == "NONE" else float(f"{1 / units.scale_length:.6g}")


def in_scene_units(graph: Graph) -> Graph:
    """One that does not say how long its metre is stays as it is."""
    fitting.in_units(graph, metre() / graph.metre if graph.metre else 1)
    return graph


def load(identifier: str) -> Graph:
    if is_own(identifier):
        return in_scene_units(graph_json.load(path_of(identifier)))
    return in_scene_units(replace(presets.load(identifier), metre=1))


def save(graph: Graph, name: str, may_replace: bool) -> str:
    """Returns the new preset's identifier."""
    return _OWN + library.save("preset", replace(graph, metre=metre()), name, may_replace)


def delete(identifier: str) -> None:
    path_of(identifier).unlink()


def open_thumbnails() -> None:
    global _thumbnails
    _thumbnails = bpy.utils.previews.new()


def close_thumbnails() -> None:
    _items.clear()
    bpy.utils.previews.remove(_thumbnails)
