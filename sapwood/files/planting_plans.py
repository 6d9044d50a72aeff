"""A planting plan or a city's register of trees. docs/planting-plans.md has the rules."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..forest import naming
from ..forest.schedule import MAX_PLANTS, Schedule
from ..geometry.geodesy import local_metres
from ..graph.about import About
from ..util.arrays import Array, Doubles, bounds, norms
from . import named_tables, tables
from .named_tables import UNKNOWN, Table, key

_METRES = {"m": 1, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "in": 0.0254}
_SPELLINGS = {"metres": "m", "meters": "m", "feet": "ft", "inch": "in", "inches": "in"}
_FILLER = {
    *("tree", "plant", "planting", "total", "coord", "coordinate", "pos", "position", "point"),
    *("at", "years", "yrs", "y", "deg", "degrees", "wgs84", "name", "est", "estimated"),
}
# By column: the words that may be left of its name, once its unit and the filler are gone.
_NAMES = {
    "latin": ("latin", "botanical", "botanic", "scientific", "taxon", "species_latin"),
    "species": ("species",),
    "english": ("common", "english", "species_common", ""),
    "genus": ("genus",),
    "x": ("x", "easting", "east"),
    "y": ("y", "northing", "north"),
    "z": ("z",),
    "longitude": ("longitude", "long", "lon", "lng"),
    "latitude": ("latitude", "lat"),
    "height": ("height", "ht", "h"),
    "spread": (
        "spread",
        "width",
        *(f"{a}{b}" for a in ("crown", "canopy") for b in ("", "_spread", "_width", "_diameter")),
    ),
    "diameter": (
        "dbh",
        "diameter",
        "diam",
        "trunk",
        "trunk_diameter",
        "stem_diameter",
        "diameter_breast_height",
    ),
    "girth": ("girth", "circumference", "trunk_girth", "stem_girth", "trunk_circumference"),
    "age": ("age",),
}
# The unit that goes without saying, and the most that a plant has.
_SIZES = {
    "height": ("m", 130),
    "spread": ("m", 100),
    "diameter": ("cm", 15),
    "girth": ("cm", 45),
    "age": ("", 5000),
}
_CELL = re.compile(r"(.*?\d)(?: *(?:-|–|to) *([\d.,]+))? *([a-z]*)", re.I)
# In metres: a site is at most this wide, and one that lies farther out than _FAR is moved to zero.
_WIDEST, _FAR = 100_000, 5000


class PlantingPlan(NamedTuple):
    schedule: Schedule
    entries: list[naming.Entry]
    notes: list[str]
    origin: Doubles  # where its zero is on its map grid, in metres

    def origin_on(self, terrain: Array) -> Doubles:
        """That, if these points are on the same grid; or else zero."""
        low, high = bounds(terrain[:, :2])
        return self.origin * ((low <= self.origin[:2]) & (self.origin[:2] <= high)).all()


class _Column(NamedTuple):
    number: int
    unit: str


def _meaning(name: str) -> tuple[str | None, str]:
    """Which column it is, and its unit. CamelCase counts as words."""
    words = key(re.sub("(?<=[a-z])(?=[A-Z])", " ", name)).split("_")
    words = [_SPELLINGS.get(each, each) for each in words]
    if len(words) > 2 and words[-2] == "in" and words[-1] in _METRES:
        del words[-2]
    unit = words.pop() if len(words) > 1 and words[-1] in _METRES else ""
    rest = "_".join(each for each in words if each not in _FILLER) or ("y" if "y" in words else "")
    if not rest and not {"name", "plant", "tree"} & {*words}:
        return None, ""
    return next((column for column, names in _NAMES.items() if rest in names), None), unit


def _is_header(names: list[str]) -> bool:
    found = {_meaning(each)[0] for each in names}
    return {"x", "y"} <= found or {"longitude", "latitude"} <= found


def _rank(name: str) -> int:
    """Of columns that may hold English names. One that is just "Tree" may hold numbers."""
    return 2 * bool(re.search("common|english", name, re.I)) + ("name" in name.lower())


def _columns(header: list[str]) -> dict[str, _Column]:
    found: dict[str, _Column] = {}
    for index, (column, unit) in enumerate(map(_meaning, header)):
        if column in found and column != "english":
            both = f"{header[found[column].number]!r} and {header[index]!r}"
            raise ValueError(f"{both} both give the {column}: delete one")
        if column and (
            column not in found or _rank(header[index]) > _rank(header[found[column].number])
        ):
            found[column] = _Column(index, unit)
    if not header:
        raise ValueError("no header names the columns x and y, or longitude and latitude")
    if not found.keys() & {"latin", "species", "english", "genus"}:
        raise ValueError("no column is named species")
    return found


def _names(table: Table, columns: dict[str, _Column]) -> list[tuple[str, ...]]:
    def of(row: list[str]) -> tuple[str, ...]:
        latin, species, english, genus = (
            row[columns[each].number] if each in columns else ""
            for each in ("latin", "species", "english", "genus")
        )
        both = species if species.lower().startswith(genus.lower()) else f"{genus} {species}"
        return tuple(each for each in (latin, both.strip(), english) if each.lower() not in UNKNOWN)

    return [of(row) for _, row in table.rows]


def _decimal_mark(table: Table, columns: list[_Column]) -> str:
    cells = ((line, row[each.number]) for line, row in table.rows for each in columns)
    found = ((line, _CELL.fullmatch(cell)) for line, cell in cells if "," in cell or "." in cell)
    return tables.decimal_mark((line, each[1]) for line, each in found if each)


def _value(cell: str, unit: str, decimal: str, is_size: bool) -> float:
    """A size may be a range, as nurseries give it. Raises ValueError."""
    if not (found := _CELL.fullmatch(cell)) or (found[2] and not is_size):
        raise ValueError
    low, high = (tables.number_in(each or found[1], decimal) for each in found.groups()[:2])
    own = _SPELLINGS.get(found[3].lower(), found[3].lower())
    if own and own not in (_METRES if unit else ("years", "yrs", "y")):
        raise ValueError
    return (low + high) / 2 * (_METRES[own or unit] if unit else 1)


def _numbers(table: Table, name: str, column: _Column | None, decimal: str) -> Doubles:
    """NaN for a size that is not given. Zero is how many registers say so."""
    values = np.full(len(table.rows), np.nan)
    usual, most = _SIZES.get(name, ("" if name.endswith("tude") else "m", 1e9))
    for number, (line, row) in enumerate(table.rows) if column else ():
        assert column is not None
        if (cell := row[column.number]).lower() in UNKNOWN and name in (*_SIZES, "z"):
            continue
        unit = usual and (column.unit or usual)
        try:
            value = _value(cell, unit, decimal, name in _SIZES)
        except ValueError:
            value = math.nan
        if not (0 if name in _SIZES else -most) <= value <= most:
            cure = f": if it is not in {unit}, name the column as in {name}_mm" * bool(
                unit and value > 0
            )
            fault = (
                f"{cell!r:.30} is not the {name} of a plant{cure}" if cell else f"it has no {name}"
            )
            raise ValueError(f"line {line}: {fault}")
        values[number] = value if value or name not in _SIZES else math.nan
    return values


def _are_degrees(places: Doubles, columns: dict[str, _Column]) -> bool:
    """Registers often call them x and y. No site lies within half a metre."""
    is_on_earth = (np.abs(places) <= (180, 90)).all() and not columns["x"].unit
    return bool(
        is_on_earth and 0 < np.ptp(places, axis=0).max() < min(0.5, np.abs(places).max() / 5)
    )


def _check_rows(table: Table, is_wrong: Array, fault: str) -> None:
    if is_wrong.any():
        raise ValueError(f"line {table.rows[int(is_wrong.argmax())][0]}: {fault}")


def _in_metres(table: Table, places: Doubles, is_in_degrees: bool) -> tuple[Doubles, list[str]]:
    """Also returns a note, if they were moved."""
    median = np.sort(places, axis=0)[len(places) // 2]
    if is_in_degrees:
        _check_rows(table, np.max(np.abs(places) / (180, 90), 1) > 1, "that is no place on earth")
    offsets = local_metres(places, median) if is_in_degrees else places - median
    _check_rows(table, norms(offsets) > _WIDEST, f"it lies over {_WIDEST // 1000} km from the rest")
    if is_in_degrees:
        turns = (places - median + 180) % 360 - 180
        x, y = origin = (median + np.mean(bounds(turns), axis=0)).round(6)
        return local_metres(places, origin)[:, :2], [
            f"The site's origin is at longitude {x:.6f}, latitude {y:.6f}"
        ]
    x, y = origin = np.mean(bounds(places), axis=0).round()
    if np.abs(origin).max() < _FAR:
        return places, []
    return places - origin, [f"The site's origin is at x {x:.0f} m, y {y:.0f} m"]


def _read(path: Path, species: Mapping[str, About]) -> PlantingPlan:
    table = named_tables.read(path, _is_header, MAX_PLANTS)
    columns = _columns(table.header)
    if not table.rows:
        raise ValueError("it has no plants under its header")
    axes = ("x", "y") if {"x", "y"} <= columns.keys() else ("longitude", "latitude")
    used = [name for name in (*axes, "z", *_SIZES) if name in columns]
    decimal = _decimal_mark(table, [columns[name] for name in used])
    x, y, z, height, spread, diameter, girth, age = (
        _numbers(table, name, columns.get(name), decimal) for name in (*axes, "z", *_SIZES)
    )
    level = np.column_stack([x, y])
    is_in_degrees = axes[0] != "x" or _are_degrees(level, columns)
    first, (level, notes) = level[0], _in_metres(table, level, is_in_degrees)
    origin = np.append((first - level[0]).round() * (not is_in_degrees), 0)
    if notes and not np.isnan(z).all():
        z -= np.nanmin(z)
    places, trunks = np.column_stack([level, np.nan_to_num(z)]), np.fmax(diameter, girth / np.pi)
    entries, kinds, unknown = naming.named(_names(table, columns), height, species)
    return PlantingPlan(
        Schedule(places, kinds, height, spread, trunks, age), entries, notes + unknown, origin
    )


def read(path: Path, species: Mapping[str, About]) -> PlantingPlan:
    """`species` are the presets that its names may mean. Raises ValueError, naming the line."""
    with named_tables.faults_named(path):
        return _read(path, species)
