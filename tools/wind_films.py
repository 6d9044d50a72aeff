"""Renders six plants in a breeze and in a gale, and records where their wood goes.

Run: make gallery. `tools/wind_pictures.py` joins what this leaves in build/wind.
"""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from tools import close_ups, extension, studio

FOLDER = Path("build/wind")
PLANTS = (
    *("ENGLISH_OAK", "SILVER_BIRCH", "WEEPING_WILLOW", "NORWAY_SPRUCE"),
    *("COCONUT_PALM", "FOUNTAIN_GRASS"),
)
# By plant: where it stands, and the scale at which it is shown. That does not change how it moves.
_PLACES = ((-36, 0.95), (-19.5, 1), (-4.5, 0.9), (9.5, 0.85), (19.5, 0.85), (34, 9))
SPEEDS, LOOP, STEP, TRACKED = {"breeze": 6.0, "gale": 18.0}, 48, 2, 480


def _set(plant: Any, name: str, value: object) -> None:
    extension.module("geonodes.wind").MODIFIER.set_input(plant, name, value)


def _planted(preset: str, x: float, scale: float) -> Any:
    bpy.ops.object.select_all(action="DESELECT")
    bpy.context.view_layer.objects.active = None
    bpy.ops.sapwood.grow(preset=preset)
    plant = bpy.context.object
    plant.location.x, plant.scale, plant.sapwood.wind = x, (scale,) * 3, True
    extension.module("geonodes.skin").set_input(plant, "Render Sides", 6)
    return plant


def _tracks(plants: list[Any]) -> np.ndarray:
    """By frame and plant: how far its highest point and the one farthest out have moved."""
    positions, found = extension.module("output.curves").positions, []
    rests = [positions(each.data) for each in plants]
    chosen = [[e[:, 2].argmax(), np.abs(e[:, 1]).argmax()] for e in rests]
    for plant in plants:
        plant.modifiers["Sapwood"].show_viewport = False
    for frame in range(TRACKED):
        bpy.context.scene.frame_set(frame)
        graph = bpy.context.evaluated_depsgraph_get()
        moved = (positions(each.evaluated_get(graph).data) for each in plants)
        found.append([(e - rest)[own] for e, rest, own in zip(moved, rests, chosen, strict=True)])
    return np.array(found)


def main() -> None:
    extension.install()
    studio.empty_scene()
    FOLDER.mkdir(parents=True, exist_ok=True)
    plants = [_planted(name, *place) for name, place in zip(PLANTS, _PLACES, strict=True)]
    studio.daylight()
    studio.ground(0)
    close_ups.look((0, 0, 8.2), (0, -130, 3), 50)
    scene = bpy.context.scene
    scene.cycles.max_bounces, scene.render.use_persistent_data = 3, True
    for name, speed in SPEEDS.items():
        for loop in (0, LOOP):
            for plant in plants:
                _set(plant, "Wind Speed", speed)
                _set(plant, "Loop", loop)
            if not loop:
                np.save(FOLDER / f"{name}.npy", _tracks(plants[:-1]))
        for frame in range(0, LOOP, STEP):
            scene.frame_set(frame)
            studio.render(FOLDER / f"{name}_{frame:03}.png", 1120, 3, height=240, denoised=True)


if __name__ == "__main__":
    main()
