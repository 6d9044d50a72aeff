"""Files that go beside the one that the user named. Each says in its head which that was, so that
an export replaces its own earlier ones and no others."""

import os
import zlib
from pathlib import Path

_HEAD_BYTES = 256


def signature(path: Path, named: Path) -> str:
    """What the file at `path` says made it. It is short, since an STL's header has 80 bytes."""
    if path.name == named.name:
        return "Sapwood"
    return f"Sapwood set {zlib.crc32(os.fsencode(named.name)):08x}"


def is_free(path: Path, named: Path) -> bool:
    """Whether the export to `named` may write it."""
    if not path.is_file():
        return not os.path.lexists(path)
    with path.open("rb") as file:
        return path == named or signature(path, named).encode() in file.read(_HEAD_BYTES)
