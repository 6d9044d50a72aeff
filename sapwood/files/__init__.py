"""Reads sources and writes plants. docs/command-line.md says which formats need an extra."""

from .reading import Source, read, read_skeleton
from .writing import check_writable, lod_paths, write

__all__ = ["Source", "check_writable", "lod_paths", "read", "read_skeleton", "write"]
