"""Forests, and ivy on a house, in Blender. Run: tools/in-blender benchmarks/sites.py"""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy

from benchmarks.memory import seconds_and_peak
from benchmarks.timing import row, table
from tools import extension, site_props, sites, studio

ops = bpy.ops


def _measure(name: str, action: Callable[[], Any]) -> None:
    """Until Blender has evaluated it."""

    def act() -> None:
        action()
        bpy.context.view_layer.update()

    time, peak = seconds_and_peak(act)
    with tempfile.TemporaryDirectory() as folder:
        ops.wm.save_as_mainfile(filepath=str(path := Path(folder, "a.blend")), compress=False)
        row(name, f"{time:.1f} s", f"{peak / 1e9:.2f} GB", f"{path.stat().st_size / 1e6:.1f} MB")


def _replant(**values: Any) -> None:
    for name, value in values.items():
        setattr(bpy.context.object.data.sapwood_forest, name, value)
    ops.sapwood.cook()


def main() -> None:
    extension.install()
    table("From the press", "Time", "Peak memory", "The .blend, not compressed")
    studio.empty_scene()
    site_props.hill(700)
    ops.sapwood.forest(count=10_000)
    _measure("10,000 trees from 12 variants, replanted as 1,000", lambda: _replant(count=1000))
    _measure("The same, replanted as 100,000", lambda: _replant(count=100_000))
    studio.empty_scene()
    site_props.hill(50)
    ops.sapwood.forest(count=1)
    _measure("50 unique trees in a copse", lambda: _replant(count=50, is_unique=True))
    studio.empty_scene()
    *before, (_, grow) = sites.ivy_house()
    for _, step in before:
        step()
    _measure("English Ivy on the 30 m house", grow)


if __name__ == "__main__":
    main()
