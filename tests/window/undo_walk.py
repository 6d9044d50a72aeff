"""Runs inside a Blender window: disables the add-on as its tab first shows, and then takes the
random walk, with Blender's own timers and with Ctrl+Z."""

import sys
from pathlib import Path

import addon_utils
import bpy

sys.path.append(str(Path(__file__).parents[2]))
from tests.blender import walk
from tests.window import hands
from tests.window.hands import pause
from tests.window.steps import done, run, set_up, start_over
from tools import extension


def disable_as_the_tab_shows():
    for frames in range(1, 5):
        addon_utils.disable(extension.PACKAGE, default_set=True)
        yield from pause(10)
        addon_utils.enable(extension.PACKAGE, default_set=True)
        hands.area("VIEW_3D").tag_redraw()
        yield from pause(2)
        hands.region("VIEW_3D", "UI").active_panel_category = "Sapwood"
        hands.area("VIEW_3D").tag_redraw()
        yield from pause(frames)
    done("disable")


def keys(**modifiers):
    for value in ("PRESS", "RELEASE"):
        hands.window().event_simulate("Z", value, x=300, y=500, ctrl=True, **modifiers)
    yield from pause(2)


def in_the_viewport(steps):
    while True:
        where = {"area": hands.area("VIEW_3D"), "region": hands.region("VIEW_3D", "WINDOW")}
        with bpy.context.temp_override(window=hands.window(), **where):
            if next(steps, steps) is steps:
                return
        yield


def work():
    yield from set_up()
    yield from disable_as_the_tab_shows()
    yield from start_over()
    yield from hands.move((300, 500))
    yield from in_the_viewport(walk.walk(keys, lambda: keys(shift=True), steps=60))
    done("walk")


run(work())
