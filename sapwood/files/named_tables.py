"""Tables whose columns have names, as a spreadsheet saves them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from .extras import text_of

MAX_BYTES = 50_000_000
UNKNOWN = ("", "na", "n/a", "#n/a", "nan", "null", "-", "–", "—", "?")
_MOST_LINES_ABOVE = 100


class Table(NamedTuple):
    header: list[str]
    rows: list[tuple[int, list[str]]]  # each with its line's number, and as long as the header


def key(text: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower()))


@contextmanager
def faults_named(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None


def read(path: Path, is_header: Callable[[list[str]], bool], most_rows: int | None = None) -> Table:
    """A title and notes may stand above the header. With no header, it has no names and no rows."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"a table can have at most {MAX_BYTES:,} bytes")
    lines = io.StringIO(text_of(path), newline="").readlines()
    for above, delimiter in ((n, d) for n in range(_MOST_LINES_ABOVE) for d in ",;\t|"):
        header = next(
            csv.reader(lines[above : above + 3], delimiter=delimiter, skipinitialspace=True), []
        )
        if is_header(header := [each.strip() for each in header]):
            break
    else:
        return Table([], [])
    reader = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=delimiter != "\t")
    rows = []
    for cells in ([each.strip() for each in row] for row in reader):
        if not any(cells) or cells == header:
            continue
        if any(cells[len(header) :]):
            raise ValueError(
                f"line {above + reader.line_num} has more cells than the header has names"
            )
        rows.append((above + reader.line_num, (cells + [""] * len(header))[: len(header)]))
        if most_rows and len(rows) > most_rows:
            raise ValueError(f"it can have at most {most_rows:,} rows")
    return Table(header, rows)
