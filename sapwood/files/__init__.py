"""Reads sources and writes plants. docs/command-line.md says which formats need an extra."""

from .reading import read, read_skeleton
from .writing import write

__all__ = ["read", "read_skeleton", "write"]
