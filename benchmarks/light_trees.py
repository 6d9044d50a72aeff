"""What one whole tree weighs and costs, in Blender. It works with any release's zip.

Run: tools/in-blender benchmarks/light_trees.py [render] [files] [tweaks] [export] [forest]
`every_species` gives the file size and two tweaks of each species, with today's zip only.
"""

import importlib
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import bpy

from benchmarks.memory import seconds_and_peak
from benchmarks.timing import ms, row, seconds, table, take_turn
from benchmarks.tweaks import grown
from tools import extension, site_props, studio

ops = bpy.ops


def _saved(name: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        ops.wm.save_as_mainfile(filepath=str(path := Path(folder, "a.blend")), compress=False)
        row(f"{name}, saved", f"{path.stat().st_size / 1e6:.1f} MB")


def _until_shown(action: Callable[[], Any]) -> float:
    return seconds(lambda: (action(), bpy.context.view_layer.update()))


def _species(preset: str) -> Any:
    studio.empty_scene()
    ops.sapwood.grow(preset=preset)
    bpy.context.view_layer.update()
    return bpy.context.object.sapwood.graph.nodes


def _tweak(name: str, node: Any, key: str, values: list[Any]) -> None:
    """`cook` gives the whole plant, in a release that has previews too."""
    times = []
    for value in values:
        take_turn()
        time.sleep(0.35)
        setattr(node, key, value)
        times.append(_until_shown(ops.sapwood.cook))
    row(name, ms(statistics.median(times)))


def files() -> None:
    for preset in ("ENGLISH_OAK", "NORWAY_SPRUCE", "WEEPING_WILLOW"):
        take_turn()
        _species(preset)
        _saved(preset.replace("_", " ").title())


def every_species() -> None:
    table("Species", "File", "Leaf Size", "A new seed")
    for preset in importlib.import_module("sapwood.presets").SPECIES:
        nodes = _species(preset)
        with tempfile.TemporaryDirectory() as folder:
            ops.wm.save_as_mainfile(filepath=str(path := Path(folder, "a.blend")), compress=False)
            size = path.stat().st_size
        nodes["Leaves"].size *= 1.02
        leaves = _until_shown(ops.sapwood.cook)
        nodes["Years"].seed += 1
        row(preset, f"{size / 1e6:.1f} MB", ms(leaves), ms(_until_shown(ops.sapwood.cook)))


def tweaks() -> None:
    nodes, steps = _species("ENGLISH_OAK"), range(1, 8)
    size = nodes["Leaves"].size
    _tweak("Leaf Size", nodes["Leaves"], "size", [size * (1 + n / 50) for n in steps])
    _tweak("Season", nodes["Leaves"], "season", [0.5 + n / 50 for n in steps])
    _tweak("A year of Age", nodes["Years"], "age", [61, 62, 61, 60, 59, 58, 59, 60])
    _tweak("A new seed", nodes["Years"], "seed", list(steps))
    studio.empty_scene()
    thickness = grown("OAK", 10_000)[1]["Thickness"]
    _tweak("One click on the Oak preset", thickness, "exponent", [3 - n / 99 for n in range(15)])


def export() -> None:
    _species("ENGLISH_OAK")
    with tempfile.TemporaryDirectory() as folder:
        take_turn()
        exporting = partial(ops.sapwood.export, filepath=f"{folder}/a.glb", target="GODOT")
        row("Four textured LODs", ms(seconds(exporting)))


def forest() -> None:
    studio.empty_scene()
    site_props.hill(700)
    ops.sapwood.forest(count=10**6)  # too many, so nothing grows yet
    own = bpy.context.object.data.sapwood_forest
    if hasattr(own, "is_woodland"):  # release 0.2 plants a park of four species
        own.is_woodland = own.has_floor = False
    for preset in ("ENGLISH_OAK", "SILVER_BIRCH", "BEECH", "NORWAY_SPRUCE")[len(own.mix) :]:
        ops.sapwood.add_species(preset=preset)
    own.count = 10_000
    take_turn()
    planting = _until_shown(ops.sapwood.cook)
    row("10,000 trees", ms(planting))
    _saved("10,000 trees")


def render() -> None:
    """Of so few pixels that nearly all the time is set-up. Run it first, while memory is unused."""
    take_turn()
    _species("ENGLISH_OAK")
    scene = bpy.context.scene
    ops.object.camera_add(location=(0, -40, 7), rotation=(1.57, 0, 0))
    scene.camera, scene.render.engine = bpy.context.object, "CYCLES"
    scene.render.resolution_x = scene.render.resolution_y = 16
    scene.cycles.samples, scene.cycles.use_denoising = 1, False
    set_up, peak = seconds_and_peak(ops.render.render)
    row("Cycles' set-up, for an oak", ms(set_up))
    row("Cycles' peak memory, for an oak", f"{peak / 1e6:.0f} MB")


def main() -> None:
    extension.install()
    table(f"Blender {bpy.app.version_string}", "")
    for scene in (render, files, tweaks, export, forest):
        if scene.__name__ in (extension.script_arguments() or [scene.__name__]):
            scene()
    if "every_species" in extension.script_arguments():
        every_species()


if __name__ == "__main__":
    main()
