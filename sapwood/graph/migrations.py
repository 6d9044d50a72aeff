"""Brings what earlier formats stored up to the current one.

Format 2 added fields, groups, named outputs and stages from other packages. Its .blend keeps
leaves apart from its curves; the add-on's migrations.py converts those of format 1.
"""

from collections.abc import Callable, Mapping
from typing import Any

from .graph import GraphError

FORMAT_VERSION = 2

# From a format to what turns its JSON into that of the next. Format 1 is valid as format 2.
STEPS: Mapping[int, Callable[[dict[str, Any]], dict[str, Any]]] = {1: lambda data: data}


def check_version(version: int) -> None:
    if version > FORMAT_VERSION:
        raise GraphError(
            f"This graph has format {version}, and this Sapwood reads up to {FORMAT_VERSION}: "
            "update Sapwood to use it"
        )


def upgraded(data: dict[str, Any], version: int) -> dict[str, Any]:
    check_version(version)
    for old in range(version, FORMAT_VERSION):
        data = STEPS[old](data)
    return data
