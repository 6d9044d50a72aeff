"""What an animated number is on other frames. Blender tells that only by going to each."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from bpy.types import FCurve, NlaStrip, NlaTrack

from sapwood.util.arrays import Array

from .. import versions

_MOST_DRIVERS = 8  # in a chain, which may be a cycle


def _curve(curves: Iterable[FCurve], path: str) -> FCurve | None:
    """The `path` of a vector's part ends in its index."""
    return next(
        (
            e
            for e in curves
            if path in (e.data_path, f"{e.data_path}[{e.array_index}]") and not e.mute
        ),
        None,
    )


def _sampled(curve: FCurve, frames: Array) -> Array:
    return np.array([curve.evaluate(each) for each in frames.tolist()])


def _in_its_action(strip: NlaStrip, frames: Array) -> Array:
    length = (strip.action_frame_end - strip.action_frame_start) or 1
    passed = (frames.clip(strip.frame_start, strip.frame_end) - strip.frame_start) / strip.scale
    passed = np.where(passed > 0, length - (-passed + 1e-3) % length, 0)  # an end stays an end
    return (
        strip.action_frame_end - passed if strip.use_reverse else strip.action_frame_start + passed
    )


def _influence(strip: NlaStrip, frames: Array) -> Array:
    if strip.use_animated_influence:
        keys = _curve(strip.fcurves, "influence")
        return _sampled(keys, frames) if keys else np.full(len(frames), strip.influence)
    frames = frames.clip(strip.frame_start, strip.frame_end)
    ends = (frames - strip.frame_start, strip.blend_in), (strip.frame_end - frames, strip.blend_out)
    return np.min([np.ones(len(frames)), *(gap / blend for gap, blend in ends if blend)], axis=0)


def _blended(
    below: Array, own: Array, kind: str, influence: Array | float, default: float
) -> Array:
    wholes = {"ADD": below + own, "SUBTRACT": below - own, "MULTIPLY": below * own}
    whole = (wholes | {"COMBINE": below + own - default}).get(kind, own)
    return below + (whole - below) * influence


def _with_track(values: Array, track: NlaTrack, path: str, frames: Array, default: float) -> Array:
    """A strip holds its last value until the next one starts, and the first may hold its first."""
    strips = list(track.strips)
    nexts = [*(each.frame_start for each in strips[1:]), np.inf]
    for strip, until in zip(strips, nexts, strict=False):
        if not strip.mute and (curve := _curve(versions.keyed_curves(strip), path)):
            since = (
                -np.inf
                if strip == strips[0] and strip.extrapolation == "HOLD"
                else strip.frame_start
            )
            until = (
                min(until, strip.frame_end + 1e-3) if strip.extrapolation == "NOTHING" else until
            )
            influence = _influence(strip, frames) * (since <= frames) * (frames < until)
            own = _sampled(curve, _in_its_action(strip, frames))
            values = _blended(values, own, strip.blend_type, influence, default)
    return values


def _leader(driver: FCurve) -> Any:
    """The target of a driver that only copies it, as Copy as New Driver makes them."""
    own, variables = driver.driver, driver.driver.variables
    is_copy = len(variables) == 1 and variables[0].type == "SINGLE_PROP"
    if is_copy and (own.type != "SCRIPTED" or own.expression.strip() == variables[0].name):
        return variables[0].targets[0]
    return None


def on_frames(block: Any, path: str, frames: Array, default: float, depth: int = 0) -> Array | None:
    """None if it is not keyed, or has a driver that does more than copy what is keyed. `default`
    is what NLA strips blend with."""
    if (animation := getattr(block, "animation_data", None)) is None or depth > _MOST_DRIVERS:
        return None
    if driver := _curve(animation.drivers, path):
        leader = _leader(driver)
        values = leader and on_frames(leader.id, leader.data_path, frames, default, depth + 1)
        is_mapped = driver.keyframe_points or driver.modifiers
        return _sampled(driver, values) if is_mapped and values is not None else values
    solos = [each for each in animation.nla_tracks if each.is_solo]
    tracks = solos or [each for each in animation.nla_tracks if not each.mute]
    in_strips = (
        each for t in tracks for strip in t.strips for each in versions.keyed_curves(strip)
    )
    active = None if solos else _curve(versions.keyed_curves(animation), path)
    if not (animation.use_nla and _curve(in_strips, path)):
        return _sampled(active, frames) if active else None
    values = np.full(len(frames), default)
    for track in tracks:
        values = _with_track(values, track, path, frames, default)
    if active is None:
        return values
    blending = animation.action_blend_type, animation.action_influence
    return _blended(values, _sampled(active, frames), *blending, default)
