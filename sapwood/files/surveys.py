"""A table of measured trees, as a spreadsheet saves it."""

import math
import re
from pathlib import Path

import numpy as np

from ..util.arrays import Array
from . import named_tables
from .named_tables import UNKNOWN, key

# Each with its size in metres, and the most that a tree has.
_COLUMNS = {"trunk_cm": (0.01, 15), "height_m": (1, 130), "crown_m": (1, 200)}


def _size(cell: str, column: str, line: int) -> float:
    """Zero is how many surveys say that they did not measure it."""
    if (cell := cell.strip()).lower() in UNKNOWN:
        return math.nan
    metres, most = _COLUMNS[column]
    if (
        not re.fullmatch(r"(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", cell)
        or (size := float(cell.replace(",", ".")) * metres) > most
    ):
        raise ValueError(f"line {line}: {cell!r:.30} is not the {column} of a tree")
    return size or math.nan


def _read(path: Path, names: list[str], is_required: bool) -> Array:
    table = named_tables.read(path, lambda names: "trunk_cm" in map(key, names))
    header = list(map(key, table.header))
    if wrong := [each for each in _COLUMNS if header.count(each) != 1]:
        raise ValueError(f"its header must name the column {wrong[0]} once")
    by_species: dict[str, list[list[float]]] = {}
    for line, row in table.rows:
        cells = dict(zip(header, row, strict=False))
        sizes = [_size(cells.get(each, ""), each, line) for each in _COLUMNS]
        by_species.setdefault(key(cells.get("species", "")), []).append(sizes)
    own = next((each for each in map(key, names) if each and each in by_species), None)
    if own is None and by_species and (len(by_species) > 1 or is_required):
        listed = ", ".join(sorted(by_species)[:40])
        raise ValueError(f"it has no species {names[0]!r}: give --species, as one of {listed:.600}")
    trees = np.reshape(by_species[own] if own else [*by_species.values()], (-1, 3))
    return trees[np.isfinite(trees[:, 0])]


def read(path: Path, names: list[str], is_required: bool = False) -> Array:
    """Rows of a trunk's diameter, a height and a crown's width in metres, with NaN for a gap.

    Of a table of several species, it takes the first of `names` that is there.
    """
    with named_tables.faults_named(path):
        return _read(path, names, is_required)
