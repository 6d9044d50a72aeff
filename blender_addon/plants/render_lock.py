"""Lock Interface, without which it is unsafe to write to a plant from a render's thread."""

from collections.abc import Iterable
from typing import Any

import bpy

from . import finding

_LOCKED = "sapwood_locked_for_proxy"


def has_pending_output(plants: list[Any]) -> bool:
    return finding.state_of(plants).output_request is not None


def follow(groups: Iterable[list[Any]]) -> None:
    """Locks it while a mesh or Curve output is pending, since a render makes that first. The scene
    is marked, so that the lock is lifted after an undo or an autosave too."""
    states = (finding.state_of(plants) for plants in groups if has_pending_output(plants))
    is_needed = any(state.job or state.changed_at for state in states)
    for scene in filter(lambda each: not each.library, bpy.data.scenes):
        if is_needed and not scene.render.use_lock_interface:
            scene[_LOCKED] = scene.render.use_lock_interface = True
        elif not is_needed and scene.pop(_LOCKED, False):
            scene.render.use_lock_interface = False


def lock_for_good(scene: Any) -> None:
    scene.pop(_LOCKED, None)
    if not scene.render.use_lock_interface:
        scene.render.use_lock_interface = True
