"""Shows trees in wind with less detail while the viewport plays, so that it keeps its rate."""

import bpy

from ..geonodes import skin, wind
from ..nodes import activity
from . import finding

_is_playing = False


def show(is_playing: bool) -> None:
    with activity.own_writes():
        for plant in (each for each in finding.plants() if not finding.is_linked(each)):
            is_light = is_playing and wind.is_on(plant)
            if bool(skin.get_input(plant, "Playing")) != is_light:
                skin.set_input(plant, "Playing", is_light)


def follow() -> None:
    """Scrubbing counts as playing."""
    global _is_playing
    windows = (window for manager in bpy.data.window_managers for window in manager.windows)
    if _is_playing != any(window.screen.is_animation_playing for window in windows):
        _is_playing = not _is_playing
        show(_is_playing)


def reset() -> None:
    """For a state that was saved, or that undo may have stored, during playback."""
    global _is_playing
    show(_is_playing := False)
