"""A plant of ten oaks against one, and a long film cache.

Run: tools/in-blender benchmarks/large_scenes.py
"""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import bpy

from benchmarks.memory import seconds_and_peak
from benchmarks.timing import row, table
from benchmarks.tweaks import state_of
from tools import extension, gallery, studio

ops = bpy.ops


def _oaks(count: int) -> Any:
    studio.empty_scene()
    spots = bpy.data.objects.new("Spots", bpy.data.meshes.new("Spots"))
    spots.data.from_pydata([(60 * each, 0, 0) for each in range(count)], [], [])
    bpy.context.scene.collection.objects.link(spots)
    ops.sapwood.grow(preset="ENGLISH_OAK")
    gallery.directed(plant := bpy.context.object, "ROOTS", spots)
    return plant


def tenfold(folder: Path) -> None:
    def regrow() -> None:
        ops.sapwood.cook()
        bpy.context.view_layer.update()

    table("English Oaks in one plant", "Internodes", "A new seed", "Peak memory", "The .blend")
    for count in (1, 10):
        plant = _oaks(count)
        plant.sapwood.graph.nodes["Years"].seed += 1
        time, peak = seconds_and_peak(regrow)
        ops.wm.save_as_mainfile(filepath=str(path := folder / "a.blend"), compress=False)
        sizes = (f"{each / 1e6:.0f} MB" for each in (peak, path.stat().st_size))
        row(str(count), f"{len(state_of(plant).result()):,}", f"{time:.2f} s", *sizes)


def film(folder: Path) -> None:
    _oaks(1).sapwood.wind, path = True, folder / "a.usdc"
    time, peak = seconds_and_peak(partial(ops.sapwood.export, filepath=str(path), target="USD"))
    table("USD of an English Oak in wind", "Time", "Peak memory", "The file")
    sizes = (f"{each / 1e9:.2f} GB" for each in (peak, path.stat().st_size))
    row(f"{bpy.context.scene.frame_end} frames", f"{time:.0f} s", *sizes)


def main() -> None:
    extension.install()
    with tempfile.TemporaryDirectory() as folder:
        tenfold(Path(folder))
        film(Path(folder))


if __name__ == "__main__":
    main()
