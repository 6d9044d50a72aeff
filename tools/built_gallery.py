"""Renders the pictures of docs/levels.md, and those presets' thumbnails. Run: make gallery

Names after the script, such as `border fern`, choose what is drawn again.
"""

import importlib
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from tools import close_ups, extension, gallery, props, species_sheets, studio

FOLDER = gallery.IMAGES / "levels"
PIXELS, SAMPLES = 440, 6
SOIL = (0.045, 0.035, 0.022), (0.11, 0.085, 0.05)
TALL = ("FAN_PALM", "DATE_PALM", "COCONUT_PALM", "BAMBOO")


def _outdoors() -> None:
    studio.daylight()
    studio.ground(0, SOIL)
    bpy.context.scene.cycles.max_bounces = 5
    bpy.context.scene.render.use_persistent_data = True


def _box(plant: Any) -> tuple[np.ndarray, float]:
    """Its middle and half its size, with its leaves."""
    tree = extension.module("plant.plant").Plant(plant).cook.result()
    rotated, leaves = importlib.import_module("sapwood.geometry.rotations").rotated, tree.foliage
    tips = leaves.positions + rotated(leaves.rotations, np.outer(leaves.sizes, (0, 1, 0)))
    points = np.vstack([tree.positions, tips])
    low, high = points.min(axis=0), points.max(axis=0)
    return (low + high) / 2, float((high - low).max()) / 2


def planted(preset: str, x: float, y: float, **values: Any) -> Any:
    """A keyword is a node's name, and its value a dictionary of that node's."""
    bpy.ops.object.select_all(action="DESELECT")
    bpy.context.view_layer.objects.active = None
    bpy.context.scene.cursor.location = (x, y, 0)
    bpy.ops.sapwood.grow(preset=preset)
    plant = bpy.context.object
    extension.module("editing.making").reseed(plant.sapwood.graph, round(abs(7 * x + 13 * y)))
    for name, own in values.items():
        for key, value in own.items():
            setattr(plant.sapwood.graph.nodes[name], key, value)
    return plant


def border() -> None:
    studio.empty_scene()
    studio.painted(props.block((40, 0.25, 1.9), (9, 3.3, 0.95)), (0.55, 0.48, 0.38))
    for step in range(-5, 12):
        slab = props.block((0.78, 0.9, 0.04), (0.8 * step, -0.95, 0.01))
        studio.painted(slab, (0.42, 0.39, 0.34))
    bpy.ops.mesh.primitive_plane_add(size=1, location=(1, -3, 0))
    bpy.context.object.scale, bpy.context.object.hide_render = (12, 3, 1), True
    lawn = gallery.grown_on(bpy.context.object, "MEADOW_GRASS").sapwood.graph.nodes
    lawn["Leaves"].length, lawn["Bed"].spacing, lawn["Flower Heads"].mask = 0.2, 0.11, 0
    places = {
        "LAVENDER": [(-1.9, 0), (-1.2, 0.05), (-0.5, 0), (2.7, 0), (3.4, 0.05), (4.1, 0)],
        "BOX": [(0.5, 0.15), (5.2, 0.2), (-3, 0.2)],
        "FERN": [(1.6, 0.15), (1.3, 1), (2.1, 0.9)],
        "FOUNTAIN_GRASS": [(-1.6, 1.1), (-0.5, 1.2), (3.4, 1.2), (4.5, 1.3)],
        "HYDRANGEA": [(0.6, 2), (2.2, 2.2), (-2.7, 2), (6, 1.8)],
        "BAMBOO": [(-0.9, 2.6), (4.4, 2.6)],
    }
    for preset, spots in places.items():
        for x, y in spots:
            planted(preset, x, y)
    planted("FAN_PALM", 3, 4.6, Trunk={"length": 3.6})
    planted("DATE_PALM", 9, 6.5, Trunk={"length": 4})
    bpy.ops.sapwood.cook()
    _outdoors()
    close_ups.look((1.4, 1.5, 1.35), (-1.9, -4.3, 1.6), 31)
    studio.render(FOLDER / "border.jpg", 1280, 12, height=720, denoised=True)


def _portraits(preset: str, picture: Path) -> dict[str, np.ndarray]:
    studio.empty_scene()
    middle, radius = _box(planted(preset, 0, 0))
    _outdoors()
    tiles = {}
    for view in ("near", "whole")[: 1 + (preset in TALL)]:
        if view == "whole":
            close_ups.look(middle, (middle[0], middle[1] - 3 * radius, 1.7), 50)
        elif preset in TALL:
            close_ups.look((0.15, 0, 1.4), (-0.4, -2.3, 1.6), 36)
        else:
            away = 2 + 0.6 * radius
            close_ups.look(middle, (middle[0] - 0.3, middle[1] - away, 1.5), 18 * away / radius)
        studio.render(picture, PIXELS, SAMPLES, denoised=True)
        tiles[view] = species_sheets.pixels_of(picture)
    gallery.thumbnail(picture, preset.lower())
    return tiles


def main() -> None:
    extension.install()
    presets = importlib.import_module("sapwood.presets")
    every = (*presets.BUILT, *presets.GROUPS["Forest Floor"])
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        for name in map(str.upper, extension.script_arguments() or [*every, "border"]):
            if name == "BORDER":
                border()
                continue
            for view, tile in _portraits(name, Path(folder, "tile.png")).items():
                among = every[:12] if view == "near" else TALL  # three full rows
                if name in among:
                    tiles = {among.index(name): tile}
                    species_sheets.paste(tiles, len(among), FOLDER / f"{view}.jpg", 4)


if __name__ == "__main__":
    main()
