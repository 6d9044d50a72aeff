"""Draws the active plant's attractors, and its kill distance and reach to scale."""

import math
import weakref
from typing import Any

import bpy
import gpu
import numpy as np
from bpy.props import BoolProperty
from gpu_extras.batch import batch_for_shader

from sapwood import Skeleton
from sapwood.util.arrays import Array, norms

from .. import versions
from ..nodes import activity
from ..plants import finding

_REACHED, _UNREACHED = (0.3, 0.9, 0.4, 1), (1, 0.2, 0.2, 1)
_KILL, _REACH = (1, 0.85, 0.1, 1), (0.3, 0.7, 1, 1)
_MOST_DOTS = 300_000

_handle: Any = None
_batches: weakref.WeakKeyDictionary[Skeleton, list[Any]] = weakref.WeakKeyDictionary()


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


def _draw() -> None:
    context = bpy.context
    if not (context.window_manager.sapwood_overlay and context.space_data.overlay.show_overlays):
        return
    plant = finding.active_plant(context)
    result = plant and activity.of(plant.sapwood.graph).result
    if not isinstance(result, Skeleton):
        return
    if result not in _batches:
        _batches[result] = []
        for kind, points, color in shapes(result):
            name = versions.point_shader() if kind == "POINTS" else "UNIFORM_COLOR"
            shader = gpu.shader.from_builtin(name)
            if len(points):
                batch = batch_for_shader(
                    shader, kind, {"pos": points.astype(np.float32, order="C")}
                )
                _batches[result].append((shader, batch, color))
    gpu.state.point_size_set(3)
    with gpu.matrix.push_pop():
        gpu.matrix.multiply_matrix(plant.matrix_world)
        for shader, batch, color in _batches[result]:
            shader.bind()
            shader.uniform_float("color", color)
            batch.draw(shader)
    gpu.state.point_size_set(1)


def start() -> None:
    global _handle
    _handle = bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW")


def stop() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handle, "WINDOW")
    _batches.clear()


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
