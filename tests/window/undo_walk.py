"""Runs inside a Blender window: disables the add-on as its tab first shows, and then takes the
random walk, with Blender's own timers and with Ctrl+Z."""

import importlib
import sys
from pathlib import Path

import addon_utils
import bpy

sys.path.append(str(Path(__file__).parents[2]))
from tests.window import hands
from tests.window.hands import pause
from tests.window.steps import done, run, set_up, start_over
from tools import extension


def disable_as_the_tab_shows():
    """In the frame that first draws it, while Blender could still be loading its thumbnails."""
    extension.module("editing.preset_library").close_thumbnails()  # as if it had never been shown
    extension.module("editing.preset_library").open_thumbnails()
    hands.area("VIEW_3D").tag_redraw()
    with bpy.context.temp_override(window=hands.window(), area=hands.area("VIEW_3D")):
        bpy.ops.wm.redraw_timer(type="DRAW_WIN_SWAP", iterations=1)
    addon_utils.disable(extension.PACKAGE, default_set=True)
    yield from pause(20)
    addon_utils.enable(extension.PACKAGE, default_set=True)
    hands.area("VIEW_3D").tag_redraw()
    yield from pause(3)
    done("disable")


def keys(**modifiers):
    for value in ("PRESS", "RELEASE"):
        hands.window().event_simulate("Z", value, x=150, y=300, ctrl=True, **modifiers)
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
    yield from hands.move((150, 300))
    walk = importlib.import_module("tests.blender.walk")  # it needs the zip's `sapwood`
    yield from in_the_viewport(walk.walk(keys, lambda: keys(shift=True), steps=60))
    done("walk")


run(work())
