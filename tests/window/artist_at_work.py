"""Runs inside a Blender window. It notes each step that it gets through, and then quits."""

import os
import sys
import traceback
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parents[2]))
from tests.blender.artist import bits, nodes, plants, state
from tests.window import hands
from tests.window.hands import find, pause, press, screenshot, until
from tools import extension

FOLDER = Path(extension.script_arguments()[0])


def done(step):
    with (FOLDER / "steps").open("a") as file:
        print(step, file=file)


def plant():
    (only,) = plants()
    return only


def rest():
    yield from pause()
    yield from until(lambda: not (state(plant()).is_dirty or state(plant()).job))


def set_up():
    extension.install()
    bpy.data.batch_remove(bpy.data.objects[:])
    hands.area("VIEW_3D").spaces.active.show_region_ui = True
    bpy.context.preferences.view.show_tooltips = False
    bpy.context.preferences.view.smooth_view = 0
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
    for name in ("readouts", "charts"):
        bpy.utils.unregister_class(getattr(bpy.types, f"SAPWOOD_PT_{name}_open"))
    bpy.ops.ed.undo_push()
    yield from pause(10)


def work():
    yield from set_up()
    yield from explain()
    yield from start_over()
    yield from press("LEFTMOUSE", (yield from find("sapwood.grow", 0.65)))
    yield from until(plants)
    yield from rest()
    assert len(plant().data.points) > 10_000
    overlay = hands.area("VIEW_3D").spaces.active.overlay
    assert not overlay.show_outline_selected
    yield from press("A", (300, 500), alt=True)
    assert overlay.show_outline_selected
    plant().select_set(True)
    bpy.ops.ed.undo_push()
    done("grow")
    yield from screenshot(FOLDER / "panel.jpg")

    angle, before = nodes(plant())["Grow"].fork_angle, bits(plant())
    x, y = yield from find("fork_angle", 0.65)
    yield from hands.event("LEFTMOUSE", "PRESS", (x, y))
    for pixels in (10, 30, 50, 70):
        yield from hands.move((x - pixels, y))
    yield from rest()
    assert bits(plant()) != before, "the plant must follow before the button is let go"
    yield from hands.event("LEFTMOUSE", "RELEASE", (x - 70, y))
    yield from rest()
    assert nodes(plant())["Grow"].fork_angle < angle
    done("drag")

    yield from press("Z", (300, 500), ctrl=True)
    yield from rest()
    assert (nodes(plant())["Grow"].fork_angle, bits(plant())) == (angle, before)
    done("undo")

    count = nodes(plant())["Scatter"].count
    nodes(plant())["Scatter"].count = 20_000_000
    yield from until(lambda: hands.window().modal_operators)
    yield from screenshot(FOLDER / "progress.jpg")
    yield from press("ESC", (300, 500))
    yield from rest()
    assert "Cancelled" in state(plant()).notice and bits(plant()) == before
    nodes(plant())["Scatter"].count = count
    yield from rest()
    done("cancel")

    yield from press("LEFTMOUSE", (yield from find("sapwood.open_graph", 0.3)))
    yield from pause(30)
    editor = hands.area("NODE_EDITOR")
    assert editor.spaces.active.edit_tree == plant().sapwood.graph
    assert all(node.summary for node in nodes(plant()))
    canvas = hands.region("NODE_EDITOR", "WINDOW")
    xs = [canvas.view2d.view_to_region(*node.location, clip=False)[0] for node in nodes(plant())]
    assert 0 < min(xs) < 0.2 * canvas.width and 0.75 * canvas.width < max(xs) < canvas.width
    done("open graph")
    with bpy.context.temp_override(window=hands.window(), area=editor, region=canvas):
        extension.module("ui.editor").zoom_to(nodes(plant())[:7], canvas)
    yield from screenshot(FOLDER / "editor.jpg")

    middle = (editor.x + editor.width / 2, editor.y + 60)
    yield from press("A", middle, shift=True)
    for letter in "merge po":
        key = letter.upper().replace(" ", "SPACE")
        yield from hands.event(key, "PRESS", middle, unicode=letter)
        yield from hands.event(key, "RELEASE", middle)
    yield from screenshot(FOLDER / "search.jpg")
    yield from press("RET", middle)
    yield from press("LEFTMOUSE", middle)
    assert "Merge Points" in nodes(plant())
    done("add by search")

    # The test looks for exceptions in what Blender prints.
    for node in nodes(plant()):
        nodes(plant()).active = node
        editor.spaces.active.show_region_ui = True
        editor.tag_redraw()
        yield from pause()
    done("draw every node")


def explain():
    """The readouts' panels are closed at first, so copies of them get a tab of their own."""
    bpy.ops.sapwood.grow(preset="MYCELIUM")
    nodes(plant())["Grow"].influence_distance = 0.19
    view = hands.area("VIEW_3D").spaces.active.region_3d
    view.view_location, view.view_distance, view.view_rotation = (1, 0, 0), 15, (1, 0, 0, 0)
    bpy.context.window_manager.sapwood_overlay = True
    yield from rest()
    yield from press("LEFTMOUSE", (yield from find("sapwood.apply_advice", 0.5)))
    yield from rest()
    assert nodes(plant())["Grow"].influence_distance > 0.5
    done("take advice")
    for panel in (bpy.types.SAPWOOD_PT_readouts, bpy.types.SAPWOOD_PT_charts):
        members = {"bl_category": "Open", "bl_options": set(), "bl_label": panel.bl_label}
        members |= {"bl_space_type": "VIEW_3D", "bl_region_type": "UI", "draw": panel.draw}
        bpy.utils.register_class(type(f"{panel.__name__}_open", (bpy.types.Panel,), members))
    yield from pause(10)
    hands.region("VIEW_3D", "UI").active_panel_category = "Open"
    hands.area("VIEW_3D").tag_redraw()
    yield from screenshot(FOLDER / "readouts.jpg")
    done("read out")


def step(steps=work()):  # noqa: B008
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
