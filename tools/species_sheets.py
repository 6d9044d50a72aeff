"""Renders the sheets of docs/species.md, and the species' thumbnails. Run: make gallery

Names after the script, such as `lime yew`, choose the species that are drawn again.
"""

import importlib
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from tools import close_ups, extension, gallery, studio

FOLDER = gallery.IMAGES / "species"
PIXELS, SAMPLES, COLUMNS = 300, 6, 6
MEADOW = (0.13, 0.17, 0.05), (0.22, 0.23, 0.09)
VIEWS = ("summer", "winter", "foot", "spray")


def _label(text: str) -> None:
    """Blender writes it on the picture."""
    render = bpy.context.scene.render
    for name in (each for each in dir(render) if each.startswith("use_stamp")):
        setattr(render, name, name in ("use_stamp", "use_stamp_note"))
    render.stamp_note_text, render.stamp_font_size = text, 15
    render.stamp_foreground, render.stamp_background = (1, 1, 1, 1), (0, 0, 0, 0.85)


def _lower_to_eye_level(camera: Any) -> None:
    """The lens is shifted and not tilted, so the whole crown is upright against the sky."""
    middle, distance = camera.location.z - 0.06 * camera.location.y, -camera.location.y
    camera.location.z, camera.rotation_euler = 1.7, (math.pi / 2, 0, 0)
    camera.data.lens = 47
    camera.data.shift_y = (middle - 1.7) / distance * camera.data.lens / camera.data.sensor_width


def _aimed(species: str) -> Iterator[str]:
    tree = close_ups.scene_of(species, slope=0)
    plant, scene = bpy.context.object, bpy.context.scene
    for view in ("foot", "spray"):
        close_ups.aim(view, tree)
        yield view
    scene.view_settings.exposure = 0
    bpy.data.objects["Sun"].rotation_euler = (1.05, 0, -0.7)
    studio.turfed(bpy.data.objects["Grid"], MEADOW, 0.6)
    studio.aim_at_plant(plant)
    _lower_to_eye_level(scene.camera)
    yield "summer"
    plant.sapwood.graph.nodes["Leaves"].mute = plant.sapwood.graph.nodes["Leaves"].evergreen
    plant.sapwood.graph.nodes["Leaves"].season = 1
    bpy.ops.sapwood.cook()
    yield "winter"


def pixels_of(path: Path) -> np.ndarray:
    image = bpy.data.images.load(str(path))
    pixels = np.array(image.pixels[:], np.float32).reshape(image.size[1], -1, 4)
    bpy.data.images.remove(image)
    return pixels


def paste(tiles: dict[int, np.ndarray], count: int, path: Path, columns: int = COLUMNS) -> None:
    rows, size = -(-count // columns), len(next(iter(tiles.values())))
    sheet = pixels_of(path) if path.exists() else np.empty(0)
    if sheet.shape != (shape := (rows * size, columns * size, 4)):
        sheet = np.ones(shape, np.float32)
    for index, tile in tiles.items():
        y, x = (rows - 1 - index // columns) * size, index % columns * size
        sheet[y : y + size, x : x + size] = tile
    image = bpy.data.images.new("Sheet", shape[1], shape[0])
    image.pixels.foreach_set(sheet.ravel())
    image.file_format = "JPEG"
    image.save(filepath=str(path), quality=82)


def main() -> None:
    extension.install()
    presets = importlib.import_module("sapwood.presets")
    every = [name for names in presets.GROUPS.values() for name in names if name in presets.SPECIES]
    tiles: dict[str, dict[int, np.ndarray]] = {view: {} for view in VIEWS}
    with tempfile.TemporaryDirectory() as folder:
        picture = Path(folder, "tile.png")
        for name in map(str.upper, extension.script_arguments() or every):
            for view in _aimed(name):
                _label(presets.ABOUT[name].name)
                is_near = view in ("foot", "spray")
                studio.render(picture, PIXELS, SAMPLES // (1 + is_near), denoised=is_near)
                tiles[view][every.index(name)] = pixels_of(picture)
                if view == "summer":
                    bpy.context.scene.render.use_stamp = False
                    studio.render(picture, gallery.THUMBNAIL_PIXELS, SAMPLES)
                    gallery.thumbnail(picture, name.lower())
            for view in VIEWS:
                paste(tiles[view], len(every), FOLDER / f"{view}.jpg")


if __name__ == "__main__":
    main()
