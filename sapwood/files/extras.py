"""What the readers of several formats share."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def text_of(path: Path, most: int = -1, errors: str = "replace") -> str:
    """UTF-8, or what its byte-order mark says. Other bytes are in names and comments."""
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    with path.open(encoding=encoding, errors=errors) as text:
        return text.read(most)


@contextmanager
def parsing(path: Path) -> Iterator[None]:
    """Each library fails in its own way."""
    try:
        yield
    except (FileNotFoundError, PermissionError, MemoryError):
        raise
    except Exception as error:
        raise ValueError(f"it is no valid {path.suffix[1:].upper()} file ({error})") from None
