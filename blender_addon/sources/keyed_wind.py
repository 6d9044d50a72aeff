"""A keyed wind over time: how far its motion has got, and how it has blown."""

from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object, Scene
from mathutils import Euler

from sapwood.util.arrays import Array, unit
from sapwood.wind.response import USUAL_SPEED

from .. import versions
from ..geonodes import wind
from . import keyed_values

_MOST_SAMPLES = 4000


class Drift(NamedTuple):
    start: float  # in seconds of motion
    step: float
    velocities: Array  # in m/s, in the plant's space


def _path(owner: Object, name: str) -> str:
    return wind.modifier_for(owner).input_path(owner, name) or ""


def _frames(owner: Object, scene: Scene, loop: int) -> Array:
    """Those of the scene, and those that the keys of Speed span."""
    path = _path(owner, "Speed")
    keyed = (e.range() for e in versions.fcurves(owner) if e.data_path == path and not e.driver)
    ends = (0, scene.frame_start, scene.frame_end, scene.frame_start + loop, *chain(*keyed))
    first, last = int(min(ends)) - 2, int(max(ends)) + 2
    return np.arange(first, last + 1, (last - first) // _MOST_SAMPLES + 1)


def _summed(frames: Array, speeds: Array) -> Array:
    passed = np.append(0, np.cumsum(speeds.clip(0) * np.diff(frames)))
    return passed - np.interp(0, frames, passed)


def progress(owner: Object, scene: Scene) -> tuple[Array, float] | None:
    """With a keyed Speed: rows of a frame and the one that the motion has got to, at a Speed that
    is also returned. That is the mean over a loop, which therefore closes."""
    loop = wind.modifier_for(owner).get_input(owner, "Loop")
    frames = _frames(owner, scene, loop)
    speeds = keyed_values.on_frames(owner, _path(owner, "Speed"), (frames[:-1] + frames[1:]) / 2, 1)
    if speeds is None:
        return None
    passed = _summed(frames, speeds)
    before, after = np.interp((scene.frame_start, scene.frame_start + loop), frames, passed)
    mean = max((after - before) / loop, 1e-3) if loop else 1.0
    return np.column_stack([frames, passed / mean]).astype(np.float32), mean


def _on_frames(block: Any, path: str, frames: Array, *defaults: float) -> Array:
    """A number or a vector, keyed or not, in a row for each frame."""
    rows = np.tile(np.ravel(block.path_resolve(path)), (len(frames), 1))
    for index, default in enumerate(defaults):
        own = keyed_values.on_frames(
            block, path + f"[{index}]" * (len(defaults) > 1), frames, default
        )
        if own is not None:
            rows[:, index] = own
    return rows


def _velocities(owner: Object, field: Any, frames: Array) -> Array:
    headings = _on_frames(owner, _path(owner, "Direction"), frames, 1, 0, 0)
    speeds = _on_frames(owner, _path(owner, "Wind Speed"), frames, USUAL_SPEED)
    if field and field.field:
        speeds *= _on_frames(field, "field.strength", frames, 1)
        now = field.rotation_euler
        parent = field.matrix_world.to_quaternion() @ now.to_quaternion().inverted()
        angles = _on_frames(field, "rotation_euler", frames, 0, 0, 0).tolist()
        turns = (parent @ Euler(each, now.order).to_quaternion() for each in angles)
        headings = np.array([each.to_matrix().col[2] for each in turns])
    return unit(headings @ np.array(owner.matrix_world.to_3x3().inverted_safe()).T) * speeds


def drift(owner: Object, field: Object | None, scene: Scene, count: int) -> Drift:
    """So many samples of the wind, over the scene's frames or over one loop."""
    loop = wind.MODIFIER.get_input(owner, "Loop")
    frames = _frames(owner, scene, loop)
    speeds = _on_frames(owner, _path(owner, "Speed"), (frames[:-1] + frames[1:]) / 2, 1)[:, 0]
    seconds = _summed(frames, speeds) * scene.render.fps_base / scene.render.fps
    start, end = np.interp(
        (0, loop) if loop else (scene.frame_start, scene.frame_end), frames, seconds
    )
    sampled = np.interp(np.linspace(start, end, count), seconds, frames)
    return Drift(start, (end - start) / (count - 1), _velocities(owner, field, sampled))
