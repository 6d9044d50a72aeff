"""A program written against a release keeps working."""

import functools
import importlib

import pytest

from tools import surface

from .pins import each_release, pinned

POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


def breaks(old, new):
    """Why a call that suited the old signature may not suit the new one."""
    by_name = {name: rest for name, *rest in new}
    for index, (name, kind, *default) in enumerate(old):
        now = by_name.pop(name, None)
        if now is None:
            yield f"{name} is gone"
        elif kind in POSITIONAL and (new[index][0] != name or now[0] not in POSITIONAL):
            yield f"{name} has moved"
        elif default and now[1:] != default:
            yield f"{name} has another default"
    yield from (
        f"{name} is required"
        for name, (kind, *default) in by_name.items()
        if not default and not kind.startswith("VAR")
    )


def faults(key, signature):
    module, _, path = key.partition(":")
    try:
        thing = functools.reduce(getattr, path.split("."), importlib.import_module(module))
    except (ImportError, AttributeError) as error:
        return [str(error)]
    return list(breaks(signature, surface.signature_of(thing) or [])) if signature else []


@each_release
def test_every_name_imports_and_takes_its_arguments(release):
    found = {key: faults(key, old) for key, old in pinned(release, "python").items()}
    assert len(found) > 800 and {key: each for key, each in found.items() if each} == {}


@each_release
def test_every_flag_keeps_its_default_and_choices(release):
    now = surface.command_surface()
    for flag, (default, choices) in pinned(release, "command").items():
        assert now[flag][0] == default and set(choices) <= set(now[flag][1]), flag


@pytest.mark.parametrize(
    ("changed", "is_break"),
    [
        (lambda a, b=1, c=2: 0, False),
        (lambda a=0, b=1, **more: 0, False),
        (lambda b, a=1: 0, True),
        (lambda a, b=2: 0, True),
        (lambda a, *, b=1: 0, True),
        (lambda a, b=1, *, c: 0, True),
        (lambda a: 0, True),
    ],
)
def test_the_comparison_tells_a_break(changed, is_break):
    old = surface.signature_of(lambda a, b=1: 0)
    assert bool(list(breaks(old, surface.signature_of(changed)))) == is_break
