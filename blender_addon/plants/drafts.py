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


def _shows_attributes(shading: Any) -> bool:
    is_coloured = shading.type == "SOLID" and shading.color_type in ("TEXTURE", "VERTEX")
    return is_coloured or shading.type in ("MATERIAL", "RENDERED")


def _is_any_view_shaded() -> bool:
    windows = (window for manager in bpy.data.window_managers for window in manager.windows)
    areas = (area for window in windows for area in window.screen.areas if area.type == "VIEW_3D")
    return any(_shows_attributes(area.spaces.active.shading) for area in areas)


def follow(plants: list[Any]) -> None:
    """UVs and attributes are most of the skin's time, so a drag goes without them if no view and no
    later modifier can tell."""
    is_draft = finding.state_of(plants).is_draft and not _is_any_view_shaded()
    for plant in plants:
        skin.set_input(plant, "Draft", is_draft and [*plant.modifiers][-1:] == [skin.find(plant)])


def guard_renders(plants: Iterable[Any]) -> None:
    """A render replaces a proxy on its own thread, while the interface must not draw. The mark
    is in the scene, so that it is undone and saved along with the lock."""
    is_needed = any(map(shows_proxy, plants))
    for scene in filter(lambda each: not each.library, bpy.data.scenes):
        if is_needed and not scene.render.use_lock_interface:
            scene[_LOCKED] = scene.render.use_lock_interface = True
        elif not is_needed and scene.pop(_LOCKED, False):
            scene.render.use_lock_interface = False
