"""Which loop of its growth a plant is in, for Scatter's Fresh Each Loop."""

import itertools
from typing import Any

import bpy

from sapwood.stages import Trait

from .. import versions
from ..geonodes import skin
from ..nodes import activity
from ..nodes.stage_nodes import nodes_of


def is_wanted(tree: Any) -> bool:
    return bool(nodes_of(tree, Trait.FRESH_EACH_LOOP))


def count_laps(tree: Any, scene: Any, is_render: bool) -> None:
    """Playback that wraps round starts a loop too. A render never wraps."""
    state, is_preview = activity.of(tree), scene.use_preview_range
    first = scene.frame_preview_start if is_preview else scene.frame_start
    last = scene.frame_preview_end if is_preview else scene.frame_end
    before, state.frame = state.frame, scene.frame_current
    # Playback drops frames to keep time.
    slack = (last - first) // 10
    is_wrap = before is not None and state.frame <= first + slack < last - slack <= before
    if is_wrap and not is_render and is_wanted(tree):
        tree.laps += 1


def _restarts(plant: Any, scene: Any) -> int:
    """Counted from Growth's F-curve, so that a frame is the same whenever it is rendered."""
    path = skin.MODIFIER.input_path(plant, "Growth")
    curve = next((each for each in versions.fcurves(plant) if each.data_path == path), None)
    if curve is None or curve.driver:
        return 0
    values = map(curve.evaluate, range(scene.frame_start, scene.frame_current + 1))
    falls = (after < before for before, after in itertools.pairwise(values))
    return sum(is_falling for is_falling, _ in itertools.groupby(falls)) - _is_fading(curve, scene)


def _is_fading(curve: Any, scene: Any) -> bool:
    """A plant that shrinks back gradually keeps its attractors until it is gone."""
    before, now, after = (curve.evaluate(scene.frame_current + step) for step in (-1, 0, 1))
    return scene.frame_current > scene.frame_start and after < now < before


def number(tree: Any, plant: Any) -> int:
    if not is_wanted(tree):
        return 0
    return 101 * tree.laps + _restarts(plant, bpy.context.scene)
