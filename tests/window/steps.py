"""What the steps of the window test share."""

import os
import traceback
from pathlib import Path

import bpy

from tests.blender.artist import is_busy, plants
from tests.window import hands
from tests.window.hands import pause, press, until
from tools import extension

FOLDER = Path(extension.script_arguments()[0])


def done(step):
    with (FOLDER / "steps").open("a") as file:
        print(step, file=file)


def plant():
    (only,) = (each for each in plants() if each.users_scene)
    return only


def rest():
    yield from pause()
    yield from until(lambda: not is_busy())


def set_up():
    extension.install()
    bpy.data.batch_remove(bpy.data.objects[:])
    hands.area("VIEW_3D").spaces.active.show_region_ui = True
    bpy.context.preferences.view.show_tooltips = False
    bpy.context.preferences.view.smooth_view = 0
    if not os.environ.get("SAPWOOD_SCREENSHOTS"):  # each sample is another slow redraw
        bpy.context.preferences.system.viewport_aa = "OFF"
        bpy.context.preferences.system.use_overlay_smooth_wire = False
    yield from pause(10)
    hands.region("VIEW_3D", "UI").active_panel_category = "Sapwood"
    hands.area("VIEW_3D").tag_redraw()
    yield from press("ESC", (300, 500))  # the splash screen


def start_over():
    bpy.data.batch_remove(bpy.data.objects[:])
    bpy.context.window_manager.sapwood_overlay = False
    view = hands.area("VIEW_3D").spaces.active.region_3d
    view.view_location, view.view_distance = (1, 1, 5.3), 23
    view.view_rotation = (0.707, 0.6, 0.24, 0.28)
    hands.region("VIEW_3D", "UI").active_panel_category = "Sapwood"
    bpy.ops.ed.undo_push()
    yield from pause(10)


def run(steps):
    """Takes one step of the generator a frame, and then quits."""

    def step():
        try:
            next(steps)
            return 0.02
        except StopIteration:
            bpy.ops.wm.quit_blender()
        except Exception:
            traceback.print_exc()
            os._exit(1)

    bpy.context.preferences.view.use_save_prompt = False
    bpy.app.timers.register(step, first_interval=1, persistent=True)
