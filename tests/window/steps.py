"""What the steps of the window test share."""

from pathlib import Path

import bpy

from tests.blender.artist import plants
from tests.window import hands
from tests.window.hands import pause, until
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
    states = extension.module("nodes.activity").everything
    yield from until(lambda: not any(e.is_dirty or e.job or e.changed_at for e in states()))


def start_over():
    bpy.data.batch_remove(bpy.data.objects[:])
    bpy.context.window_manager.sapwood_overlay = False
    view = hands.area("VIEW_3D").spaces.active.region_3d
    view.view_location, view.view_distance = (1, 1, 5.3), 23
    view.view_rotation = (0.707, 0.6, 0.24, 0.28)
    hands.region("VIEW_3D", "UI").active_panel_category = "Sapwood"
    bpy.ops.ed.undo_push()
    yield from pause(10)
