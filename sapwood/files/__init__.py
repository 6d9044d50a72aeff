"""Reads sources and writes plants. Mesh formats need the `files` extra; the add-on uses none."""

from .reading import Source, read
from .writing import check_writable, lod_paths, write

__all__ = ["Source", "check_writable", "lod_paths", "read", "write"]
