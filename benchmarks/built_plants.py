"""What the palms, ferns, grasses and shrubs cost, alone and as beds.

Run: tools/in-blender benchmarks/built_plants.py
"""

import importlib
import statistics
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import bpy

from benchmarks.timing import ms, row, seconds, table
from tools import extension, studio

_ROUNDS = 7


def _cook(preset: str) -> float:
    """The whole graph with a new seed, and so with nothing cached."""
    sapwood, times = importlib.import_module("sapwood"), []
    graph = sapwood.presets.load(preset)
    for _ in range(_ROUNDS):
        graph.reseed()
        times.append(seconds(partial(sapwood.Evaluator().cook, graph)))
    return statistics.median(times)


def _until_shown(action: Any) -> float:
    return seconds(lambda: (action(), bpy.context.view_layer.update()))


def _in_blender(preset: str, is_bed: bool) -> tuple[float, str]:
    """New Seed, and the size of the file."""
    studio.empty_scene()
    if is_bed:
        bpy.ops.mesh.primitive_plane_add(size=10)
    bpy.ops.sapwood.grow(preset=preset)
    time = statistics.median(_until_shown(bpy.ops.sapwood.new_seed) for _ in range(_ROUNDS))
    with tempfile.TemporaryDirectory() as folder:
        bpy.ops.wm.save_as_mainfile(filepath=str(path := Path(folder, "a.blend")), compress=False)
        return time, f"{path.stat().st_size / 1e6:.1f} MB"


def main() -> None:
    extension.install()
    presets = importlib.import_module("sapwood.presets")
    table("Preset", "Cook", "New Seed, until shown", "File", "100 m²: New Seed", "100 m²: file")
    for preset in extension.script_arguments() or presets.BUILT:
        (alone, size), (bed, bed_size) = (_in_blender(preset, each) for each in (False, True))
        row(presets.ABOUT[preset].name, ms(_cook(preset)), ms(alone), size, ms(bed), bed_size)


if __name__ == "__main__":
    main()
