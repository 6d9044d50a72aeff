"""Reads text tables of points in their common formats. docs/command-line.md has the rules."""

import contextlib
import csv
import itertools
import re
import statistics
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..util import checks
from ..util.arrays import Doubles
from . import table_columns
from .table_columns import NUMBER

_MOST_LINES_ABOVE = 200
_SAMPLE_ROWS = 2000
_MOST_SUMMARY_ROWS = 3
# An empty row or a comment. A spreadsheet's errors, such as #N/A and #REF!, are broken rows.
_NO_ROW = re.compile(r'[\s,;|"\x1a]*+$|\s*+(?://|#(?!N/A|[A-Z/0]+[!?]|#{2,}[,;\t]))')
# None is any run of blanks. Commas come last, as they may be decimal marks between the others.
_DELIMITERS = ("\t", ";", "|", None, ",")
_SWAP_MARKS = str.maketrans(",.", ".,")
# It stands in for any delimiter. To numpy it is also a blank.
_GAP = "\x1f"
_THOUSANDS = {".": ",'’ \xa0\u202f", ",": ".'’ \xa0\u202f"}  # by decimal mark
# A cell with thousands, and the break before it.
_BREAK = f"[\n\t{_GAP}]"
_GROUPED = {
    mark: re.compile(
        rf"{_BREAK} *[-+]?[1-9]\d{{0,2}}([{gaps}]\d{{3}})+([{mark}]\d*)?(?= *({_BREAK}|$))"
    )
    for mark, gaps in _THOUSANDS.items()
}
# A line's number, and its text.
Line = tuple[int, str]


def _split(text: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        return text.replace('"', "").split()
    rows = csv.reader([text], delimiter=delimiter, skipinitialspace=True) if '"' in text else None
    return list(map(str.strip, next(rows) if rows else text.split(delimiter)))


def _numbers_in(text: str, delimiter: str | None) -> int:
    fields = _split(text, delimiter)
    if delimiter is None and any(field.endswith(",") or field.count(",") > 1 for field in fields):
        return 0
    return sum(bool(NUMBER.fullmatch(field)) for field in fields)


def _delimiter(lines: list[Line]) -> str | None:
    """The first that makes most rows hold three numbers; failing that, two."""
    sample = [text for _, text in lines[-20:]]
    for wanted, delimiter in itertools.product((3, 2), _DELIMITERS):
        rows = sum(_numbers_in(text, delimiter) >= wanted for text in sample)
        is_split_decimals = delimiter == "," and any(mark in sample[-1] for mark in "\t;")
        if 2 * rows >= len(sample) and not (wanted == 3 and is_split_decimals):
            return delimiter
    raise ValueError(f"line {lines[-1][0]} is no row of points: {lines[-1][1]!r:.60}")


def _names(text: str, delimiter: str | None) -> list[str]:
    without_units = re.sub(r" *[(\[][^)\]]{0,30}[)\]]", "", text.lstrip("#/ "))
    return _split(without_units.lower(), delimiter)


def _is_data(text: str, delimiter: str | None) -> bool:
    """Titles may hold numbers too, but mostly words."""
    numbers = _numbers_in(text, delimiter)
    return numbers >= 2 and (delimiter is not None or 2 * numbers > len(text.split()))


def decimal_mark(cells: Iterable[tuple[int, str]]) -> str:
    """Infers the decimal mark. Only 1,234 is ambiguous; 1.234 is read as a decimal."""
    doubt = None
    for line, cell in cells:
        marks = re.sub("[^.,]", "", cell)
        if len(set(marks)) == 2:
            return marks[-1]
        if len(marks) > 1:
            return "." if marks[0] == "," else ","
        if marks and not _GROUPED["." if marks == "," else ","].match("\n" + cell):
            return marks
        doubt = doubt or (marks == "," and (line, cell))
    if doubt:
        raise ValueError(
            f"line {doubt[0]}: the comma in {doubt[1]!r} may mark decimals or thousands: "
            "save the numbers with a decimal point"
        )
    return "."


def number_in(cell: str, decimal: str) -> float:
    """Raises ValueError if it is none."""
    marks, cell = _THOUSANDS[decimal], cell.replace("−", "-")
    if _GROUPED[decimal].fullmatch("\n" + cell):
        cell = cell.translate(str.maketrans("", "", marks))
    return float(cell.translate(_SWAP_MARKS) if decimal == "," else cell)


@dataclass(frozen=True)
class _Layout:
    delimiter: str | None
    columns: Sequence[int]
    decimal: str
    width: int

    def _plain(self, lines: list[Line]) -> list[str]:
        """As numpy reads them. They are changed as one text, which is many times faster."""
        old, marks = self.delimiter or " ", _THOUSANDS[self.decimal]
        rows = [
            _GAP.join(_split(text, self.delimiter)) if '"' in text else text.replace(old, _GAP)
            for _, text in lines
        ]
        text = "\n".join(["", *rows]).replace("−", "-")
        if any(mark in text for mark in marks):
            dropped = str.maketrans("", "", marks)
            text = _GROUPED[self.decimal].sub(lambda cell: cell[0].translate(dropped), text)
        return (text.translate(_SWAP_MARKS) if self.decimal == "," else text).split("\n")[1:]

    def _numbers(self, rows: Iterable[str], columns: Sequence[int]) -> Doubles:
        gap = self.delimiter and _GAP
        return np.loadtxt(rows, delimiter=gap, usecols=columns, comments=None, ndmin=2)

    def _check(self, line: Line) -> None:
        """Raises what is wrong with it."""
        number, cells = line[0], _split(line[1], self.delimiter)
        count = len(cells) - (not cells[-1])
        if len(cells) <= max(self.columns) or (self.delimiter == "," and count > self.width):
            raise ValueError(f"line {number} has {count} values, and the others {self.width}")
        for column in self.columns:
            with contextlib.suppress(ValueError):
                if abs(self._numbers(self._plain([line]), [column])) <= checks.MAX_LENGTH:
                    continue
            fault = f"{cells[column]!r:.40} in column {column + 1} is no coordinate"
            raise ValueError(f"line {number}: {fault}")

    def points(self, lines: list[Line]) -> Doubles:
        rows = self._plain(lines)
        try:
            points = self._numbers(unread := iter(rows), self.columns)
        except ValueError:
            self._check(lines[-1 - len(list(unread))])
            raise
        is_bad = np.asarray(~(np.abs(points) <= checks.MAX_LENGTH).all(axis=1))
        if self.delimiter == ",":  # a stray decimal comma shows only in the number of values
            is_bad |= [row.rstrip(" ").count(_GAP, 0, -1) >= self.width for row in rows]
        for index in np.flatnonzero(is_bad):
            self._check(lines[index])
        return points


def _header(top: list[Line], delimiter: str | None) -> Line | None:
    """The first line that names x and y, unless a row of nothing but numbers comes before it."""
    for line in top:
        if table_columns.named(_names(line[1], delimiter)):
            return line
        if 2 <= _numbers_in(line[1], delimiter) == sum(map(bool, _split(line[1], delimiter))):
            return None
    return None


def _rows_only(lines: list[Line], header: Line | None, delimiter: str | None) -> list[Line]:
    """Without the titles and units above the rows, or the header, which may be repeated."""
    if header:
        lines = [line for line in lines if line[0] > header[0] and line[1] != header[1]]
    for start, (number, text) in enumerate(lines):
        if _is_data(text, delimiter):
            return lines[start:]
        # Under a header, or with a decimal number in front, this was meant as a row.
        if (header and _numbers_in(text, delimiter)) or re.match(r"\s*-?\d+\.\d+([\s,;]|$)", text):
            raise ValueError(f"line {number} is no whole row of points: {text!r:.60}")
    raise ValueError("it has no points")


def _check_named(
    header: Line, rows: list[list[str]], first_line: int, delimiter: str | None
) -> None:
    """More values than names means split decimals, or an unnamed column of row numbers."""
    names = len(_names(header[1], delimiter))
    if delimiter in (",", None) and all(any(row[names:]) for row in rows):
        raise ValueError(
            f"line {first_line} has {len(rows[0])} values under {names} names: "
            "name them all, or say which are x, y and z with --columns"
        )


def _without_counts(lines: list[Line]) -> list[Line]:
    """Without each lone number that counts the rows under it, as PTS and CloudCompare write."""
    lone = [index for index, (_, text) in enumerate(lines) if text.strip().isdecimal()]
    blocks = itertools.pairwise([*lone, len(lines)])
    counts = {start for start, end in blocks if lines[start][1].strip() == str(end - start - 1)}
    return [line for index, line in enumerate(lines) if index not in counts] if counts else lines


def _summary_row(points: Doubles) -> tuple[int, str] | None:
    """Of the last few rows, the first that is the sum or the mean of those above, and which."""
    points = np.asfortranarray(points)  # in which sums of columns are far quicker
    for index in range(max(len(points) - _MOST_SUMMARY_ROWS, 4), len(points)):
        above = points[:index]
        slack = 0.004 * above.std(axis=0) + 1e-9 * np.abs(above).max(axis=0)
        # Rounding in the rows adds up in their sum.
        for name, times, room in (("sum", index, index**0.5), ("mean", 1, 1)):
            if (np.abs(points[index] - times * above.mean(axis=0)) <= slack * room).all():
                return (index, name) if np.count_nonzero(above.std(axis=0)) > 1 else None
    return None


def _check_last_rows(
    points: Doubles, lines: list[Line], columns: Sequence[int], is_told: bool
) -> None:
    if found := _summary_row(points):
        fault = f"line {lines[found[0]][0]} is the {found[1]} of the rows above it"
        if not is_told:
            flag = table_columns.flag(columns)
            raise ValueError(f"{fault}: delete it; or if it is a point, say so with {flag}")
        warnings.warn(f"{fault}, and is read as a point", stacklevel=2)


def read_table(text: str, columns: Sequence[int] | None = None) -> Doubles:
    """(m, 3) or (m, 2) points. `columns` are those of x, y and z, from 0."""
    every = list(enumerate(text.split("\n"), 1))
    lines = _without_counts([line for line in every if not _NO_ROW.match(line[1])])
    if not lines:
        raise ValueError("it has no points")
    try:
        delimiter = _delimiter(lines[: _MOST_LINES_ABOVE + 20])
        header = _header(every[: lines[:_MOST_LINES_ABOVE][-1][0]], delimiter)
        lines = _rows_only(lines, header, delimiter)
        rows = [_split(line, delimiter) for _, line in lines[:_SAMPLE_ROWS]]
        is_told, names = bool(columns), _names(header[1], delimiter) if header else []
        if header and not columns:
            _check_named(header, rows, lines[0][0], delimiter)
        columns = columns or table_columns.chosen(names, rows, lines[0][0])
        cells = (
            (number, row[column])
            for (number, _), row in zip(lines, rows, strict=False)
            for column in columns
            if column < len(row) and NUMBER.fullmatch(row[column])
        )
        width = max(statistics.median_low(map(len, rows)), len(names))
        points = _Layout(delimiter, columns, decimal_mark(cells), width).points(lines)
    except csv.Error as error:
        raise ValueError(f"it is no table ({error})") from None
    _check_last_rows(points, lines, columns, is_told)
    if not is_told:
        table_columns.check_not_degrees(points, columns, names)
    return points
