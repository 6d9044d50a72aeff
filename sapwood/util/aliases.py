"""Keeps the import paths of earlier releases working."""

import importlib
import sys
from collections.abc import Mapping
from types import ModuleType
from typing import Any

# From an old module to the one that it became, or to a list of those that now hold its names.
Moves = Mapping[str, str | list[str]]


def _forwarding_module(name: str, targets: list[str]) -> ModuleType:
    """Imports the new modules only when a name is asked for."""

    def find(wanted: str) -> Any:
        if wanted == "__all__" or not wanted.startswith("__"):
            names: dict[str, Any] = {}
            for target in targets:
                names |= vars(importlib.import_module(target))
            names["__all__"] = [each for each in names if not each.startswith("_")]
            if wanted in names:
                return names[wanted]
        raise AttributeError(f"module {name!r} has no attribute {wanted!r}")

    module = ModuleType(name)
    vars(module)["__getattr__"] = find
    return module


def install(package: str, moves: Moves) -> None:
    """All names are relative to `package`."""
    for old, new in moves.items():
        name = f"{package}.{old}"
        if isinstance(new, str):
            sys.modules[name] = importlib.import_module(f"{package}.{new}")
        else:
            sys.modules[name] = _forwarding_module(name, [f"{package}.{each}" for each in new])
        parent, _, last = name.rpartition(".")
        setattr(importlib.import_module(parent), last, sys.modules[name])
