"""Grows the default English Oak, and writes a .blend and a PNG. Run: make demo"""

from pathlib import Path

import bpy

from tools import extension, studio


def main() -> None:
    stem = Path(extension.script_arguments()[0]).resolve()
    stem.parent.mkdir(parents=True, exist_ok=True)
    extension.install()
    studio.empty_scene()
    ops = bpy.ops
    ops.sapwood.grow()
    studio.daylight()
    studio.ground(0)
    studio.aim_at_plant(bpy.context.object)
    studio.render(stem.with_suffix(".png"), 720)
    ops.wm.save_as_mainfile(filepath=str(stem.with_suffix(".blend")), compress=True)


if __name__ == "__main__":
    main()
