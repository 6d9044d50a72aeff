"""Which columns of a table are x, y and z. docs/command-line.md has the rules."""

import itertools
import re
from collections.abc import Sequence

import numpy as np

from ..util.arrays import Array

NUMBER = re.compile(r"[-+−]?(\d[\d.,'’ \xa0\u202f]*|[.,]\d+)([eE][-+]?\d+)?|[-+]?(nan|inf)", re.I)
_LONGITUDE, _LATITUDE = {"longitude", "long", "lon", "lng"}, {"latitude", "lat"}
_AXES = (
    {"x", "easting", "east", "e", *_LONGITUDE},
    {"y", "northing", "north", "n", *_LATITUDE},
    {"z", "height", "elevation", "elev", "altitude", "alt", "h"},
)
_FILLER = {"", "m", "cm", "mm", "ft", "pos", "position", "coord", "coordinate", "point", "points"}

Rows = list[list[str]]


def flag(columns: Sequence[int]) -> str:
    return "--columns " + ",".join(str(index + 1) for index in columns)


def _words(name: str) -> set[str]:
    return set(re.split(r"[\W_]+", name)) - _FILLER


def named(names: list[str]) -> list[int] | None:
    """Those of x and y, and of z if it has a name; None unless these are a header's names."""
    words = list(map(_words, names))
    found = [[i for i, own in enumerate(words) if len(own) == 1 and own <= axis] for axis in _AXES]
    if found[0] and found[1]:
        # A column named plainly "z" comes before one named "height".
        return [
            min(matches, key=lambda i: letter not in words[i])
            for matches, letter in zip(found, "xyz", strict=True)
            if matches
        ]
    # The parts of a vector are numbered: Points:0 by ParaView, and just 0 after pandas' index.
    parts = [words.index(each) if each in words else -1 for each in ({"0"}, {"1"}, {"2"})]
    return parts if min(parts) >= 0 and not all(map(NUMBER.fullmatch, names)) else None


def _cells(rows: Rows, column: int) -> list[str]:
    return [row[column] for row in rows if column < len(row)]


def _numeric(rows: Rows) -> list[int]:
    every = range(max(map(len, rows)))
    return [
        i for i in every if 2 * sum(bool(NUMBER.fullmatch(c)) for c in _cells(rows, i)) > len(rows)
    ]


def _are_whole(cells: list[str]) -> bool:
    return all(cell.lstrip("-").isdecimal() for cell in cells)


def _are_rising(cells: list[str]) -> bool:
    return all(map(str.isdecimal, cells)) and all(
        int(a) < int(b) for a, b in itertools.pairwise(cells)
    )


def _with_height(columns: list[int], rows: Rows, line: int) -> list[int]:
    """Beside x and y, a lone other column of numbers is z, unless it is first and counts rows."""
    others = [index for index in _numeric(rows) if index not in columns]
    others = [each for each in others if each > min(columns) or not _are_rising(_cells(rows, each))]
    if len(others) > 1:
        raise ValueError(
            f"line {line}: no column is named z, and {len(others)} could be: say which, as in "
            f"{flag([*columns, others[0]])}, or {flag(columns)} for flat points"
        )
    return columns + others


def _unnamed(rows: Rows, line: int) -> list[int]:
    """The first three columns of numbers, unless the first may be an id or an intensity."""
    numeric = _numeric(rows)
    if len(numeric) > 3 and len(rows) > 2:
        first, *others = (_cells(rows, index) for index in numeric[:4])
        if _are_rising(first) or (_are_whole(first) and not any(map(_are_whole, others))):
            raise ValueError(
                f"line {line}: column {numeric[0] + 1} may be x, or a point's number or intensity: "
                f"add a header that names x, y and z, or say which, as in {flag(numeric[1:4])}"
            )
    if len(numeric) < 2:
        raise ValueError(f"line {line}: the rows do not agree on where x and y are")
    return numeric[:3]


def chosen(names: list[str], rows: Rows, line: int) -> list[int]:
    """`line` is the number of the first row's."""
    columns = named(names)
    if columns is None:
        return _unnamed(rows, line)
    return _with_height(columns, rows, line) if len(columns) == 2 else columns


def check_not_degrees(points: Array, columns: Sequence[int], names: Sequence[str] = ()) -> None:
    """Degrees make a cloud that is far narrower than it is tall, and than it is far from zero."""
    level, width = np.abs(points[:, :2]), float(np.ptp(points[:, :2], axis=0).max())
    height = float(np.ptp(points[:, 2])) if points.shape[1] > 2 else 0
    is_named = bool(names) and _words(names[columns[0]]) <= _LONGITUDE
    if level.max() <= 360 and (is_named or 0 < 1000 * width < min(height, 100 * level.max())):
        raise ValueError(
            "x and y look like longitude and latitude: project them to metres, as to UTM; "
            f"or if they are lengths, say so with {flag(columns)}"
        )
