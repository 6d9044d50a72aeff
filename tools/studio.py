"""Daylight, a ground and a camera, for pictures of plants."""

import math
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from . import extension

Color = tuple[float, float, float]
_TURF = (0.1, 0.12, 0.04), (0.19, 0.18, 0.08)


def empty_scene() -> None:
    bpy.ops.wm.read_homefile(use_empty=True)


def _add(name: str, data: Any) -> Any:
    added = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(added)
    return added


def _shader(block: Any) -> Any:
    builder = extension.module("node_builder").Builder
    b = builder(extension.module("versions").shader_tree(block))
    b.tree.nodes.clear()
    return b


def daylight(horizon: Color = (0.86, 0.9, 0.94), zenith: Color = (0.42, 0.6, 0.92)) -> None:
    scene = bpy.context.scene
    sun = _add("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.data.color, sun.data.angle = 4.5, (1, 0.95, 0.86), 0.03
    sun.rotation_euler = (math.radians(58), 0, math.radians(-45))
    scene.world = bpy.data.worlds.new("Sky")
    b = _shader(scene.world)
    height = b.add("ShaderNodeTexCoord").xyz.z
    sky = b.mix("RGBA", b.remap(height, (-0.15, 0.45)), (*horizon, 1), (*zenith, 1))
    b.node("ShaderNodeOutputWorld", {0: b.add("ShaderNodeBackground", {0: sky, 1: 1.0})})
    scene.view_settings.view_transform = "Standard"


def ground(height: float, colors: tuple[Color, Color] = _TURF) -> None:
    mesh = bpy.data.meshes.new("Ground")
    corners = [(x * 2000, y * 2000, height) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    mesh.from_pydata(corners, [], [range(4)])
    turfed(_add("Ground", mesh), colors, 0.6)


def turfed(thing: Any, colors: tuple[Color, Color], scale: float) -> Any:
    thing.active_material = bpy.data.materials.new("Ground")
    b = _shader(thing.active_material)
    grain = {0: b.add("ShaderNodeNewGeometry"), "Scale": scale, "Detail": 8, "Roughness": 0.7}
    patches = b.remap(b.add("ShaderNodeTexNoise", grain), (0.3, 0.7))
    mixed = b.mix("RGBA", patches, *((*color, 1) for color in colors))
    b.node("ShaderNodeOutputMaterial", {0: b.add("ShaderNodeBsdfDiffuse", {0: mixed})})
    return thing


def painted(thing: Any, color: Color, roughness: float = 0.9) -> Any:
    thing.active_material = bpy.data.materials.new(thing.name)
    b = _shader(thing.active_material)
    grain = {0: b.add("ShaderNodeNewGeometry"), "Scale": 2.5, "Detail": 10, "Roughness": 0.7}
    shade = b.remap(b.add("ShaderNodeTexNoise", grain), (0.2, 0.8), (0.75, 1.1))
    surface = {"Base Color": color * shade, "Roughness": roughness}
    b.node("ShaderNodeOutputMaterial", {0: b.add("ShaderNodeBsdfPrincipled", surface)})
    return thing


def aim(centre: Any, radius: float, rise: float = -0.12, side: float = 0) -> None:
    """Looks along +Y at a ball of this radius. `rise` and `side` are the slopes to the camera."""
    scene = bpy.context.scene
    scene.camera = scene.camera or _add("Camera", bpy.data.cameras.new("Camera"))
    offset = Vector((side, -1, rise)).normalized() * radius * 3.2
    scene.camera.location = Vector(centre) + offset
    scene.camera.rotation_euler = offset.to_track_quat("Z", "Y").to_euler()
    scene.camera.data.lens, scene.camera.data.clip_end = 55, 10_000


def aim_at_plant(plant: Any, rise: float = -0.06) -> None:
    bpy.context.view_layer.update()
    points = extension.module("output.curves").positions(plant.data)
    low, high = points.min(axis=0), points.max(axis=0)
    radius = 0.54 * float(np.max((high - low)[[0, 2 if rise < 1 else 1]]))
    aim(plant.matrix_world @ Vector((low + high) / 2), radius, rise)


def render(
    path: Path,
    pixels: int,
    samples: int = 24,
    is_cycles: bool = True,
    height: int = 0,
    denoised: bool = False,
) -> None:
    scene = bpy.context.scene
    eevee = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"
    scene.render.engine = "CYCLES" if is_cycles else eevee
    scene.cycles.samples = scene.eevee.taa_render_samples = samples
    scene.cycles.use_denoising = denoised  # it smears distant twigs, and some builds lack it
    scene.render.resolution_x, scene.render.resolution_y = pixels, height or pixels
    scene.render.image_settings.file_format = "JPEG" if path.suffix == ".jpg" else "PNG"
    scene.render.image_settings.quality = 82
    scene.render.filepath = str(path.resolve())
    bpy.ops.render.render(write_still=True)
