"""Describes what programs can rely on, so that a release can be pinned and compared."""

import argparse
import ast
import importlib
import inspect
import pkgutil
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import sapwood
from sapwood.cli.arguments import parser

_PLAIN = (bool, int, float, str, type(None))


def signature_of(thing: Any) -> list[list[Any]] | None:
    """Each parameter's name, kind and, if it has one, default. Only plain defaults are kept."""
    try:
        parameters = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return None
    return [
        [each.name, each.kind.name]
        + [repr(each.default) if type(each.default) in _PLAIN else "..."]
        * (each.default is not each.empty)
        for each in parameters
    ]


def _declared_names(module: ModuleType) -> Iterator[str]:
    yield from getattr(module, "__all__", ())
    for statement in ast.parse(inspect.getsource(module)).body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            yield statement.name
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            names = (each for each in ast.walk(statement) if isinstance(each, ast.Name))
            yield from (each.id for each in names if isinstance(each.ctx, ast.Store))


def python_surface() -> dict[str, Any]:
    """From "module:name" and "module:Class.member" to a signature, or None for a value."""
    found: dict[str, Any] = {}
    listed = [each.name for each in pkgutil.walk_packages(sapwood.__path__, "sapwood.")]
    for module in map(importlib.import_module, ["sapwood", *(n for n in listed if "._" not in n)]):
        for name in sorted(set(_declared_names(module))):
            if name.startswith("_") or not hasattr(module, name):
                continue
            thing = getattr(module, name)
            is_ours = getattr(thing, "__module__", "").startswith("sapwood")
            found[f"{module.__name__}:{name}"] = signature_of(thing) if is_ours else None
            if inspect.isclass(thing) and thing.__module__ == module.__name__:
                for member in (each for each in vars(thing) if not each.startswith("_")):
                    value = getattr(thing, member)
                    found[f"{module.__name__}:{name}.{member}"] = (
                        signature_of(value) if inspect.isroutine(value) else None
                    )
    return found


def command_surface() -> dict[str, Any]:
    """From "command flag" to its default and its choices."""
    main = parser()
    (commands,) = (each for each in main._actions if isinstance(each, argparse._SubParsersAction))
    return {
        f"{command} {flag}".strip(): [repr(action.default), sorted(action.choices or ())]
        for command, own in {"": main, **commands.choices}.items()
        for action in own._actions
        for flag in action.option_strings or [action.dest]
    }
