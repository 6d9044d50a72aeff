"""Renders the pictures at eye height of docs/planting-plans.md and docs/sites.md. Run: make gallery

Names after the script, such as `street`, choose some of them. It prints each one's peak memory.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from benchmarks.memory import resident_peak
from tools import close_ups, extension, gallery, props, sites, studio

PLANS = gallery.IMAGES.parent / "plans"
WIDTH, HEIGHT, SAMPLES = 1120, 630, 8
_SOIL = (0.035, 0.025, 0.014), (0.09, 0.06, 0.03)
_WALLS = ((0.36, 0.16, 0.1), (0.62, 0.56, 0.45), (0.42, 0.24, 0.15), (0.7, 0.68, 0.62))
_TIMBER = (0.3, 0.19, 0.1)
Picture = Callable[[str], None]


def _box(size: props.Triple, centre: props.Triple, color: studio.Color, rough: float = 0.9) -> Any:
    return studio.painted(props.block(size, centre), color, rough)


def _front(length: float, storeys: int, color: studio.Color) -> Any:
    """A house whose windows look along -Y from the X axis, as one object."""
    height = 3.1 * storeys + 0.8
    parts = [
        _box((length, 8, height), (0, 4, height / 2), color),
        _box((length, 8.5, 0.3), (0, 4, height), (0.6, 0.58, 0.54)),
    ]
    count = round(length / 2.6)
    for x in (np.arange(count) - (count - 1) / 2) * length / count:
        for z in 1.8 + 3.1 * np.arange(storeys):
            parts.append(_box((1.25, 0.06, 1.85), (x, 0, z), (0.75, 0.75, 0.72)))
            parts.append(_box((1.45, 0.24, 0.08), (x, 0, z - 0.95), (0.6, 0.58, 0.54)))
            for side in (-0.29, 0.29):
                parts.append(
                    _box((0.5, 0.06, 1.66), (x + side, -0.01, z), (0.02, 0.03, 0.04), 0.05)
                )
    sites.select(*parts)
    bpy.ops.object.join()
    bpy.ops.object.transform_apply()
    return parts[0]


def _house(model: Any, x: float, y: float, quarter_turns: int) -> None:
    bpy.context.scene.collection.objects.link(made := model.copy())
    made.location, made.rotation_euler.z = (x, y, 0), quarter_turns * np.pi / 2


def _plant(name: str) -> Any:
    bpy.ops.object.select_all(action="DESELECT")
    bpy.ops.sapwood.import_plan(filepath=str(PLANS / f"{name}.csv"))
    return bpy.context.object


def courtyard(picture: Picture) -> None:
    side = _front(18, 2, _WALLS[1])
    side.location, side.rotation_euler.z = (7.5, 4, 0), -np.pi / 2
    _front(26, 2, _WALLS[0]).location.y = 13
    _box((0.3, 20, 1.9), (-6.6, 4, 0.95), _WALLS[1])
    for x, y in np.mgrid[-6:7:0.6, -3.8:8.5:0.6].reshape(2, -1).T.tolist():
        if y < 0 or abs(x) < 0.9 or (y > 7.2 and abs(x) < 2):
            _box((0.58, 0.58, 0.06), (x, y, 0.02), (0.36, 0.32, 0.26))
    for slat in range(4):
        _box((1.8, 0.1, 0.03), (0, 8 + 0.12 * slat, 0.46), _TIMBER)
        _box((1.8, 0.03, 0.08), (0, 8.46, 0.56 + 0.11 * slat), _TIMBER)
    for x in (-0.8, 0.8):
        _box((0.06, 0.46, 0.44), (x, 8.2, 0.22), (0.02, 0.02, 0.02))
    for size, centre in (((5.4, 13), (-3.75, 6.6)), ((6.4, 13), (4.25, 6.6)), ((2, 4), (0, 10.8))):
        bpy.ops.mesh.primitive_plane_add(size=1, location=(*centre, 0))
        bpy.context.object.scale, bpy.context.object.hide_render = (*size, 1), True
        lawn = gallery.grown_on(bpy.context.object, "MEADOW_GRASS").sapwood.graph.nodes
        lawn["Leaves"].length, lawn["Bed"].spacing, lawn["Flower Heads"].mask = 0.13, 0.1, 0
    _plant("courtyard")
    bpy.ops.sapwood.cook()
    studio.daylight()
    studio.ground(0, ((0.03, 0.04, 0.012), (0.06, 0.08, 0.02)))
    bpy.data.objects["Sun"].rotation_euler = np.radians((52, 0, -58))
    close_ups.look((0.25, 8, 1.7), (-0.5, -3.2, 1.6), 24)
    picture("courtyard")


def street(picture: Picture) -> None:
    models = [_front(7.8, 3 + each % 2, color) for each, color in enumerate(_WALLS)]
    for number, y in enumerate(np.arange(-74, 86, 7.8).tolist()):
        _house(models[number % 4], -11.5, y, 1)
        _house(models[(3 * number + 1) % 4], 11.5, y, -1)
    for number in range(4):
        _house(models[number], 7.8 * number - 11.7, 84, 0)
    bpy.data.batch_remove(models)
    for side in (-1, 1):
        _box((5.2, 170, 0.1), (8.9 * side, 0, 0), (0.4, 0.38, 0.35))
        _box((0.2, 170, 0.14), (3.9 * side, 0, 0), (0.5, 0.49, 0.46))
    _box((7.6, 170, 0.02), (0, 0, -0.005), (0.075, 0.075, 0.08), 0.75)
    for y in range(-70, 80, 6):
        _box((0.12, 2.5, 0.02), (0, y, -0.003), (0.7, 0.7, 0.66))
    site = _plant("street")
    for species in site.data.sapwood_forest.mix:
        species.graph.nodes["Years"].clear_height = 4.5
    studio.daylight()
    studio.ground(0, ((0.05, 0.09, 0.02), (0.11, 0.15, 0.04)))
    bpy.data.objects["Sun"].rotation_euler = np.radians((42, 0, -28))
    close_ups.look((-3, -20, 9), (2, -73, 1.65), 24)
    for years in (0, 30):
        site.data.sapwood_forest.years_on = years
        bpy.ops.sapwood.cook()
        picture(f"street_{years}")


def forest_path(picture: Picture) -> None:
    sites.make("forest_path")
    studio.turfed(bpy.data.objects["Terrain"], _SOIL, 3)
    studio.turfed(bpy.data.objects["Path"], ((0.11, 0.08, 0.05), (0.27, 0.21, 0.14)), 4)
    studio.daylight()
    bpy.data.objects["Sun"].rotation_euler = np.radians((40, 0, -70))
    bpy.context.scene.view_settings.exposure = 1.6
    eye, ahead = (bpy.data.objects["Path"].data.polygons[each].center for each in (70, 100))
    close_ups.look(np.add(ahead, (0, 0, 2.6)), np.add(eye, (0, 0, 1.6)), 24)
    picture("forest_path")


def _picture(name: str) -> None:
    bpy.context.scene.cycles.max_bounces = 6
    path: Path = gallery.IMAGES / "sites" / f"{name}.jpg"
    studio.render(path, WIDTH, SAMPLES, height=HEIGHT, denoised=True)
    print(f"{name}: {resident_peak() / 1e9:.2f} GB")


def main() -> None:
    extension.install()
    scenes = {each.__name__: each for each in (courtyard, street, forest_path)}
    for name in extension.script_arguments() or scenes:
        studio.empty_scene()
        scenes[name](_picture)


if __name__ == "__main__":
    main()
