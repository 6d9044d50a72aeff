"""Renders the sheets of docs/species.md, and the species' thumbnails. Run: make gallery

Names after the script, such as `lime yew`, choose the species that are drawn again.
"""

import importlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

import bpy
import numpy as np

from tools import close_ups, extension, gallery, studio

FOLDER = gallery.IMAGES / "species"
PIXELS, SAMPLES, COLUMNS = 300, 8, 6
VIEWS = ("summer", "winter", "foot", "spray")


def _label(text: str) -> None:
    """Blender writes it on the picture."""
    render = bpy.context.scene.render
    for name in (each for each in dir(render) if each.startswith("use_stamp")):
        setattr(render, name, name in ("use_stamp", "use_stamp_note"))
    render.stamp_note_text, render.stamp_font_size = text, 14


def _aimed(species: str) -> Iterator[str]:
    tree = close_ups.scene_of(species, slope=0)
    plant, scene = bpy.context.object, bpy.context.scene
    for view in ("foot", "spray"):
        close_ups.aim(view, tree)
        yield view
    scene.view_settings.exposure = 0
    bpy.data.objects["Sun"].rotation_euler = (1.05, 0, -0.7)
    studio.aim_at_plant(plant)
    scene.camera.data.lens = 51
    yield "summer"
    plant.sapwood.graph.nodes["Leaves"].mute = plant.sapwood.graph.nodes["Leaves"].evergreen
    plant.sapwood.graph.nodes["Leaves"].season = 1
    bpy.ops.sapwood.cook()
    yield "winter"


def _pixels(path: Path) -> np.ndarray:
    image = bpy.data.images.load(str(path))
    pixels = np.array(image.pixels[:], np.float32).reshape(image.size[1], -1, 4)
    bpy.data.images.remove(image)
    return pixels


def _paste(tiles: dict[int, np.ndarray], count: int, path: Path) -> None:
    rows = -(-count // COLUMNS)
    sheet = _pixels(path) if path.exists() else np.empty(0)
    if sheet.shape != (shape := (rows * PIXELS, COLUMNS * PIXELS, 4)):
        sheet = np.ones(shape, np.float32)
    for index, tile in tiles.items():
        y, x = (rows - 1 - index // COLUMNS) * PIXELS, index % COLUMNS * PIXELS
        sheet[y : y + PIXELS, x : x + PIXELS] = tile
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
                studio.render(picture, PIXELS, SAMPLES, denoised=view in ("foot", "spray"))
                tiles[view][every.index(name)] = _pixels(picture)
                if view == "summer":
                    bpy.context.scene.render.use_stamp = False
                    studio.render(picture, gallery.THUMBNAIL_PIXELS, 2 * SAMPLES)
                    gallery.thumbnail(picture, name.lower())
    FOLDER.mkdir(exist_ok=True)
    for view in VIEWS:
        _paste(tiles[view], len(every), FOLDER / f"{view}.jpg")


if __name__ == "__main__":
    main()
