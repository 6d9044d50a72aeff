"""A table of measured trees, as a spreadsheet saves it."""

import csv
import io
import math
import re
import unicodedata
from pathlib import Path

import numpy as np

from ..util.arrays import Array
from .extras import text_of

MAX_BYTES = 50_000_000
# Each with its size in metres, and the most that a tree has.
_COLUMNS = {"trunk_cm": (0.01, 15), "height_m": (1, 130), "crown_m": (1, 200)}
_UNKNOWN = ("", "na", "n/a", "#n/a", "nan", "null", "-")


def _key(text: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower()))


def _size(cell: str, column: str, line: int) -> float:
    """Zero is how many surveys say that they did not measure it."""
    if (cell := cell.strip()).lower() in _UNKNOWN:
        return math.nan
    metres, most = _COLUMNS[column]
    if (
        not re.fullmatch(r"(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", cell)
        or (size := float(cell.replace(",", ".")) * metres) > most
    ):
        raise ValueError(f"line {line}: {cell!r:.30} is not the {column} of a tree")
    return size or math.nan


def _read(path: Path, names: list[str], is_required: bool) -> Array:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"a table can have at most {MAX_BYTES:,} bytes")
    lines = io.StringIO(text_of(path), newline="").readlines()
    # A title and notes may stand above the header.
    above = next((n for n, each in enumerate(lines[:100]) if "trunk_cm" in _key(each)), len(lines))
    delimiter = max(",;\t", key="".join(lines[above : above + 1]).count)
    reader = csv.reader(lines[above:], delimiter=delimiter)
    rows = ((above + reader.line_num, row) for row in reader if any(map(str.strip, row)))
    header = [_key(each) for each in next(rows, (0, []))[1]]
    if wrong := [each for each in _COLUMNS if header.count(each) != 1]:
        raise ValueError(f"its header must name the column {wrong[0]} once")
    by_species: dict[str, list[list[float]]] = {}
    for line, row in rows:
        if any(map(str.strip, row[len(header) :])):
            raise ValueError(f"line {line} has more cells than the header has names")
        cells = dict(zip(header, row, strict=False))
        sizes = [_size(cells.get(each, ""), each, line) for each in _COLUMNS]
        by_species.setdefault(_key(cells.get("species", "")), []).append(sizes)
    own = next((each for each in map(_key, names) if each and each in by_species), None)
    if own is None and by_species and (len(by_species) > 1 or is_required):
        listed = ", ".join(sorted(by_species)[:40])
        raise ValueError(f"it has no species {names[0]!r}: give --species, as one of {listed:.600}")
    trees = np.reshape(by_species[own] if own else [*by_species.values()], (-1, 3))
    return trees[np.isfinite(trees[:, 0])]


def read(path: Path, names: list[str], is_required: bool = False) -> Array:
    """Rows of a trunk's diameter, a height and a crown's width in metres, with NaN for a gap.

    Of a table of several species, it takes the first of `names` that is there.
    """
    try:
        return _read(path, names, is_required)
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None
