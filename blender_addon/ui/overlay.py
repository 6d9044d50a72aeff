"""Draws the active plant's attractors, its kill distance and reach to scale, and a shown field."""

import math
import weakref
from collections.abc import Callable
from typing import Any

import bpy
import gpu
import numpy as np
from bpy.props import BoolProperty
from gpu_extras.batch import batch_for_shader

from sapwood import Skeleton
from sapwood.graph.evaluator import PREVIEW
from sapwood.util.arrays import Array, as_srgb, norms

from .. import runtime, versions
from ..plant import finding
from ..plant.plant import Plant

_REACHED, _UNREACHED = (0.3, 0.9, 0.4, 1), (1, 0.2, 0.2, 1)
_KILL, _REACH = (1, 0.85, 0.1, 1), (0.3, 0.7, 1, 1)
_MOST_DOTS = 300_000

_handle: Any = None
# For each function that makes batches: the skeleton that it last drew, and those.
_kept: dict[object, tuple[weakref.ref[Skeleton], Any]] = {}


def _cached(make: Callable[[Skeleton], Any], result: Skeleton) -> Any:
    if make not in _kept or _kept[make][0]() is not result:
        _kept[make] = weakref.ref(result), make(result)
    return _kept[make][1]


def _circles(centre: Array, radius: float) -> Array:
    """Three circles, as pairs of points."""
    turn = np.repeat(np.linspace(0, math.tau, 65), 2)[1:-1]
    circle = np.column_stack([np.cos(turn), np.sin(turn), np.zeros(len(turn))]) * radius
    return np.concatenate([np.roll(circle, axis, axis=1) for axis in range(3)]) + centre


def shapes(plant: Skeleton) -> list[tuple[str, Array, tuple[float, ...]]]:
    """The distances are drawn round the tip that is farthest from the root."""
    found: list[tuple[str, Array, tuple[float, ...]]] = []
    for color, points in (
        (_REACHED, plant.attractors[plant.reached_by >= 0]),
        (_UNREACHED, plant.attractors[plant.reached_by < 0]),
    ):
        found.append(("POINTS", points[:: len(plant.attractors) // _MOST_DOTS + 1], color))
    if record := plant.record:
        tip = plant.positions[norms(plant.positions - plant.positions[0]).argmax()]
        for color, radius in ((_KILL, record.kill_distance), (_REACH, record.influence_distance)):
            found += [("LINES", _circles(tip, radius), color)] if math.isfinite(radius) else []
    return found


def _colored_lines(result: Skeleton) -> tuple[Any, Any]:
    shader = gpu.shader.from_builtin("SMOOTH_COLOR")
    colors = as_srgb(np.pad(result.attribute("color"), ((0, 0), (0, 1)), constant_values=1))
    points = {"pos": result.positions.copy(), "color": colors.astype(np.float32) / 255}
    pairs = np.column_stack([result.parents_or_self, np.arange(len(result))]).astype(np.int32)
    return shader, batch_for_shader(shader, "LINES", points, indices=pairs)


def _batches(result: Skeleton) -> list[tuple[Any, Any, tuple[float, ...]]]:
    batches = []
    for kind, points, color in shapes(result):
        name = versions.point_shader() if kind == "POINTS" else "UNIFORM_COLOR"
        shader = gpu.shader.from_builtin(name)
        if len(points):
            batch = batch_for_shader(shader, kind, {"pos": points.astype(np.float32, order="C")})
            batches.append((shader, batch, color))
    return batches


def _draw_field(plant: Plant, result: Skeleton) -> None:
    """Solid shading cannot show the plant's colours, so its wood is drawn over it in lines."""
    shader, batch = _cached(_colored_lines, result)
    with gpu.matrix.push_pop():
        gpu.matrix.multiply_matrix(plant.object.matrix_world)
        shader.bind()
        batch.draw(shader)


def _draw() -> None:
    context = bpy.context
    is_shown = context.window_manager.sapwood_overlay
    has_field = any(PREVIEW in each.reports for each in runtime.cooks.values())
    if not ((is_shown or has_field) and context.space_data.overlay.show_overlays):
        return
    plant = finding.active_plant(context)
    if not (plant and isinstance(result := plant.cook.result(), Skeleton)):
        return
    is_solid = context.space_data.shading.type in ("SOLID", "WIREFRAME")
    if is_solid and PREVIEW in plant.cook.reports:
        _draw_field(plant, result)
    if not is_shown:
        return
    gpu.state.point_size_set(3)
    with gpu.matrix.push_pop():
        gpu.matrix.multiply_matrix(plant.object.matrix_world)
        for shader, batch, color in _cached(_batches, result):
            shader.bind()
            shader.uniform_float("color", color)
            batch.draw(shader)
    gpu.state.point_size_set(1)


def start() -> None:
    global _handle
    _handle = bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW")


def stop() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handle, "WINDOW")
    _kept.clear()


POINTERS = [
    (
        bpy.types.WindowManager,
        "sapwood_overlay",
        BoolProperty(
            name="Show Attractors",
            description="Reached attractors in green and the others in red; "
            "round one tip, the kill distance in yellow and the reach in blue",
        ),
    )
]
