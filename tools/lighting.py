"""How bright a plant's textured levels are in Cycles, under a sun and a sky, from three sides."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from . import extension, studio

# Toward the camera. The studio's sun is toward (-1, -1).
VIEWS = {"front": (-0.6, -1, 0.05), "against the sun": (0.8, 1, 0.05), "above": (0, -0.05, 1)}
_LUMINANCE = (0.2126, 0.7152, 0.0722)


def _brightness(shown: Any, height: float, folder: Path) -> list[float]:
    """For each view, of what it covers."""
    scene, found = bpy.context.scene, []
    for each in scene.objects:
        each.hide_render = each != shown and each.type in ("MESH", "CURVES")
    scene.render.filepath = str(folder / "view.exr")
    for direction in VIEWS.values():
        away = Vector(direction).normalized()
        scene.camera.location = Vector((0, 0, height / 2)) + 8 * height * away
        scene.camera.rotation_euler = away.to_track_quat("Z", "Y").to_euler()
        bpy.ops.render.render(write_still=True)
        image = bpy.data.images.load(scene.render.filepath)
        *color, area = np.reshape(image.pixels[:], (-1, 4)).sum(axis=0)
        found.append(float(np.dot(color, _LUMINANCE) / area))
        bpy.data.images.remove(image)
    return found


def against_the_plant(plant: Any, budgets: Sequence[int], pixels: int, folder: Path) -> np.ndarray:
    """By budget and view: a textured copy's brightness, as a share of the plant's."""
    scene, copies = bpy.context.scene, []
    for budget in budgets:
        bpy.ops.object.select_all(action="DESELECT")
        plant.select_set(True)
        bpy.context.view_layer.objects.active = plant
        bpy.ops.sapwood.make_mesh(textures=True, triangles=budget)
        copies.append(bpy.context.object)
    studio.daylight()
    studio.aim_at_plant(plant)
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 8, False
    scene.render.resolution_x = scene.render.resolution_y = pixels
    scene.render.image_settings.file_format, scene.camera.data.lens = "OPEN_EXR", 200
    scene.render.film_transparent = scene.render.use_persistent_data = True
    height = float(extension.module("output.curves").positions(plant.data)[:, 2].max())
    whole, *levels = (_brightness(each, height, folder) for each in (plant, *copies))
    return np.divide(levels, whole)
