"""Textured levels beside the whole plant in Cycles.

Run: tools/in-blender benchmarks/level_brightness.py
"""

import tempfile
from pathlib import Path

import bpy

from benchmarks.timing import row, table
from tools import extension, lighting, studio

_SPECIES = ("ENGLISH_OAK", "SILVER_BIRCH", "BEECH", "NORWAY_SPRUCE", "SCOTS_PINE", "CHERRY")
_BUDGETS = (20_000, 5_000, 1_500)


def main() -> None:
    extension.install()
    table(f"Brightness: {', '.join(lighting.VIEWS)}", *(f"{each:,}" for each in _BUDGETS))
    for species in _SPECIES:
        studio.empty_scene()
        bpy.ops.sapwood.grow(preset=species)
        with tempfile.TemporaryDirectory() as folder:
            ratios = lighting.against_the_plant(bpy.context.object, _BUDGETS, 128, Path(folder))
        row(species, *(", ".join(f"{each:.2f}" for each in level) for level in ratios))


if __name__ == "__main__":
    main()
