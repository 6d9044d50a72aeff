"""Which loop of its growth a plant is in, for Scatter's Fresh Each Loop."""

import itertools

import bpy
from bpy.types import Object, Scene

from sapwood.stages import Trait

from .. import versions
from ..geonodes import skin
from ..nodes.stage_nodes import nodes_of
from ..nodes.tree import SapwoodTree
from ..runtime import PerBlock
from .plant import Plant

_frames: PerBlock[int | None] = PerBlock(lambda: None, survives_undo=True)


def is_wanted(tree: SapwoodTree) -> bool:
    return bool(nodes_of(tree, Trait.FRESH_EACH_LOOP))


def count_laps(tree: SapwoodTree, scene: Scene, is_render: bool) -> None:
    """Playback that wraps round starts a loop too. A render never wraps."""
    is_preview, now = scene.use_preview_range, scene.frame_current
    first = scene.frame_preview_start if is_preview else scene.frame_start
    last = scene.frame_preview_end if is_preview else scene.frame_end
    before, _frames[tree.session_uid] = _frames.of(tree), now
    # Playback drops frames to keep time.
    slack = (last - first) // 10
    is_wrap = before is not None and now <= first + slack < last - slack <= before
    if is_wrap and not is_render and is_wanted(tree):
        tree.laps += 1


def _restarts(plant: Object, scene: Scene) -> int:
    """Counted from Growth's F-curve, so that a frame is the same whenever it is rendered."""
    path = skin.MODIFIER.input_path(plant, "Growth")
    curve = next((each for each in versions.fcurves(plant) if each.data_path == path), None)
    if curve is None or curve.driver:
        return 0
    values = map(curve.evaluate, range(scene.frame_start, scene.frame_current + 1))
    falls = (after < before for before, after in itertools.pairwise(values))
    return sum(is_falling for is_falling, _ in itertools.groupby(falls)) - _is_fading(curve, scene)


def _is_fading(curve: bpy.types.FCurve, scene: Scene) -> bool:
    """A plant that shrinks back gradually keeps its attractors until it is gone."""
    before, now, after = (curve.evaluate(scene.frame_current + step) for step in (-1, 0, 1))
    return scene.frame_current > scene.frame_start and after < now < before


def number(plant: Plant) -> int:
    if not is_wanted(plant.tree):
        return 0
    return 101 * plant.tree.laps + _restarts(plant.objects[0], bpy.context.scene)
