"""What is spared or guarded while a slider is dragged, and put back once it rests."""

from collections.abc import Iterable
from typing import Any

import bpy

from ..geonodes import skin
from . import finding

# How the stamp of a plant that shows a proxy begins.
PROXY = "proxy "
_LOCKED = "sapwood_locked_for_proxy"


def shows_proxy(plant: Any) -> bool:
    return plant.data.sapwood.stamp.startswith(PROXY)


def is_unfinished(plants: list[Any]) -> bool:
    """Whether a render or a saved file would have a stand-in for the plant."""
    return shows_proxy(plants[0]) or finding.state_of(plants).output_request is not None


def _shows_attributes(shading: Any) -> bool:
    is_coloured = shading.type == "SOLID" and shading.color_type in ("TEXTURE", "VERTEX")
    return is_coloured or shading.type in ("MATERIAL", "RENDERED")


def _is_any_view_shaded() -> bool:
    windows = (window for manager in bpy.data.window_managers for window in manager.windows)
    areas = (area for window in windows for area in window.screen.areas if area.type == "VIEW_3D")
    return any(_shows_attributes(area.spaces.active.shading) for area in areas)


def _is_only_drawn(plant: Any) -> bool:
    """No later modifier reads its skin, and no node has picked it."""
    is_last = [*plant.modifiers][-1:] == [skin.find(plant)]
    return is_last and plant.users <= len(plant.users_collection)


def follow(plants: list[Any]) -> None:
    """UVs and attributes take most of the skin's time, so the quick skin of a drag has none."""
    is_quick = finding.state_of(plants).is_quick and not _is_any_view_shaded()
    for plant in plants:
        skin.set_input(plant, "Quick Skin", is_quick and _is_only_drawn(plant))


def end_quick_skin(plants: list[Any]) -> None:
    finding.state_of(plants).is_quick = False
    follow(plants)


def guard_renders(groups: Iterable[list[Any]]) -> None:
    """Locks the interface while a stand-in is about to be replaced, since a render does that on its
    own thread. The scene is marked, so that the lock is lifted after an undo or an autosave too."""
    states = (finding.state_of(plants) for plants in groups if is_unfinished(plants))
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


def end_all() -> None:
    for plants in (each for groups in finding.by_graph().values() for each in groups):
        end_quick_skin(plants)
    guard_renders([])
