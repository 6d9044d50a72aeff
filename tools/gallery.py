"""Renders the README's pictures and the preset picker's thumbnails. Run: make gallery

Names after the script, such as `oak willow`, choose some of the pictures.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
from mathutils import Vector

from tools import extension, studio

IMAGES = extension.PROJECT / "docs" / "images"
THUMBNAILS = extension.PROJECT / "blender_addon" / "ui" / "thumbnails"
PIXELS, THUMBNAIL_PIXELS, SAMPLES = 560, 128, 48

ops = bpy.ops


def grown(preset: str) -> Any:
    studio.empty_scene()
    ops.sapwood.grow(preset=preset)
    return bpy.context.object


def bare_oak() -> Any:
    oak = grown("OAK")
    oak.sapwood.graph.nodes["Leaves"].mute = True
    ops.sapwood.cook()
    return oak


def outdoors(plant: Any, rise: float = -0.06) -> None:
    studio.daylight()
    studio.ground(0)
    studio.aim_at_plant(plant, rise)


def oak_fork() -> None:
    outdoors(bare_oak())
    studio.aim(Vector((0, 0, 3.1)), 1.5)


def roots() -> None:
    plant = grown("ROOTS")
    studio.daylight(horizon=(0.8, 0.74, 0.62), zenith=(0.8, 0.74, 0.62))
    studio.aim_at_plant(plant, 0.12)


def coral() -> None:
    plant = grown("CORAL")
    studio.daylight(horizon=(0.03, 0.25, 0.42), zenith=(0.25, 0.6, 0.85))
    studio.ground(0, ((0.3, 0.38, 0.36), (0.42, 0.48, 0.42)))
    studio.aim_at_plant(plant, 0.22)


def seen_from(preset: str, rise: float) -> Callable[[], None]:
    return lambda: outdoors(grown(preset), rise)


PRESETS: dict[str, Callable[[], None]] = {
    **{name: seen_from(name.upper(), -0.06) for name in ("oak", "birch", "pine", "willow")},
    **{name: seen_from(name.upper(), 0.2) for name in ("bush", "hedge")},
    "dead_tree": seen_from("DEAD_TREE", -0.06),
    "roots": roots,
    "coral": coral,
}
STUDIES: dict[str, Callable[[], None]] = {
    "oak_bare": lambda: outdoors(bare_oak()),
    "oak_fork": oak_fork,
}


def thumbnail(picture: Path, name: str) -> None:
    image = bpy.data.images.load(str(picture))
    image.scale(THUMBNAIL_PIXELS, THUMBNAIL_PIXELS)
    image.file_format = "PNG"
    image.save(filepath=str(THUMBNAILS / f"{name}.png"))


def main() -> None:
    extension.install()
    scenes = PRESETS | STUDIES
    for name in extension.script_arguments() or scenes:
        scenes[name]()
        studio.render(picture := IMAGES / f"{name}.jpg", PIXELS, SAMPLES)
        if name in PRESETS:
            thumbnail(picture, name)
        elif name == "oak_bare":
            thumbnail(picture, "own")


if __name__ == "__main__":
    main()
