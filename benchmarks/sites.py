"""Forests, planting plans, and ivy on a house. Run: tools/in-blender benchmarks/sites.py"""

import importlib
import random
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


def _register(path: Path, count: int) -> None:
    """A city's trees, of every species and of all sizes, in degrees."""
    presets, chance = importlib.import_module("sapwood.presets"), random.Random(0)
    lines = ["species,longitude,latitude,height,dbh"]
    for _ in range(count):
        about = presets.ABOUT[chance.choice(presets.SPECIES)]
        height, place = chance.uniform(3, 22), (5 + chance.random() / 30, 52 + chance.random() / 50)
        trunk = height * chance.uniform(1.5, 3.5)
        lines.append(f"{about.latin},{place[0]:.7f},{place[1]:.7f},{height:.1f},{trunk:.0f}")
    path.write_text("\n".join(lines), "utf-8")


def _plan(count: int, folder: str) -> None:
    studio.empty_scene()
    _register(path := Path(folder, "register.csv"), count)
    name = f"A plan of {count:,} trees of 30 species"
    _measure(name, lambda: ops.sapwood.import_plan(filepath=str(path)))
    if count == 10_000:
        _measure("The same, 30 years on", lambda: _replant(years_on=30))


def plans() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for count in (10_000, 100_000):
            _plan(count, folder)


def hectares() -> None:
    for preset in ("ENGLISH_OAK", "BEECH", "NORWAY_SPRUCE"):
        studio.empty_scene()
        site_props.hill(100)
        bpy.context.scene.sapwood_preset = preset
        _measure(
            f"A hectare of {preset.replace('_', ' ').title()}, with its floor", ops.sapwood.forest
        )


def forests() -> None:
    studio.empty_scene()
    site_props.hill(700)
    ops.sapwood.forest(count=10_000)
    _measure("10,000 oaks, replanted as 1,000", lambda: _replant(count=1000))
    _measure("The same, replanted as 100,000", lambda: _replant(count=100_000))
    studio.empty_scene()
    site_props.hill(50)
    ops.sapwood.forest(count=1)
    _measure("50 unique trees in a copse", lambda: _replant(count=50, is_unique=True))


def ivy() -> None:
    studio.empty_scene()
    *before, (_, grow) = sites.ivy_house()
    for _, step in before:
        step()
    _measure("English Ivy on the 30 m house", grow)


def main() -> None:
    extension.install()
    table("From the press", "Time", "Peak memory", "The .blend, not compressed")
    for scene in (hectares, forests, plans, ivy):
        if scene.__name__ in (extension.script_arguments() or [scene.__name__]):
            scene()


if __name__ == "__main__":
    main()
