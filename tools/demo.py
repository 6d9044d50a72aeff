"""Grows the default English Oak, and writes a .blend and a PNG. Run: make demo"""

from pathlib import Path

import bpy

from tools import extension, studio


def write(stem: Path, pixels: int = 720) -> None:
    stem.parent.mkdir(parents=True, exist_ok=True)
    studio.empty_scene()
    ops = bpy.ops
    ops.sapwood.grow()
    studio.daylight()
    studio.ground(0)
    studio.aim_at_plant(bpy.context.object)
    studio.render(stem.with_suffix(".png"), pixels)
    ops.wm.save_as_mainfile(filepath=str(stem.with_suffix(".blend")), compress=True)


if __name__ == "__main__":
    extension.install()
    write(Path(extension.script_arguments()[0]).resolve())
