"""The window test's steps with hand tools, ramps and groups."""

import bpy

from tests.blender.artist import bits, nodes, wood
from tests.window import hands
from tests.window.hands import drag, find, on_screen, pause, press, screenshot
from tests.window.steps import FOLDER, done, plant, rest

VIEWPORT = (300, 500)


def look():
    return bits(plant()), sorted(nodes(plant()).keys())


def undoable(steps, place=VIEWPORT):
    """The steps change the plant, one undo takes all of that back, and a redo repeats it."""
    before = look()
    yield from steps
    yield from rest()
    after = look()
    assert after != before
    for wanted, more in ((before, {}), (after, {"shift": True})):
        yield from press("Z", place, ctrl=True, **more)
        yield from rest()
        assert look() == wanted


def small_oak():
    bpy.ops.sapwood.scatter(preset="OAK")
    nodes(plant())["Scatter"].count = 1500
    bpy.ops.sapwood.grow()
    view = hands.area("VIEW_3D").spaces.active.region_3d
    view.view_location, view.view_rotation = (2, 0, 5), (0.707, 0.707, 0, 0)
    bpy.ops.ed.undo_push()
    yield from rest()


def take(tool):
    with bpy.context.temp_override(window=hands.window(), area=hands.area("VIEW_3D")):
        bpy.ops.wm.tool_set_by_id(name=tool)
    yield from pause()


def stroke(*points):
    yield from drag(*map(on_screen, points))


def by_hand():
    yield from small_oak()
    yield from take("sapwood.draw_limb")
    yield from undoable(stroke(*((0.8 * x, 0, 1.6 + 0.02 * x * x) for x in range(11))))
    tip = wood(plant())[wood(plant())[:, 0].argmax()]
    assert tip[0] > 7.5
    done("draw a limb")

    yield from take("sapwood.bend_limb")
    before = look()
    yield from hands.move(on_screen(tip))
    yield from hands.event("LEFTMOUSE", "PRESS", on_screen(tip))
    for lift in (1, 2):
        yield from hands.move(on_screen((tip[0], tip[1], tip[2] + lift)))
    yield from rest()
    assert look()[0] != before[0], "the limb must follow before the button is let go"
    yield from press("ESC", VIEWPORT)
    yield from hands.event("LEFTMOUSE", "RELEASE", VIEWPORT)
    yield from rest()
    assert look() == before
    yield from undoable(stroke(*((tip[0], tip[1], tip[2] - drop) for drop in (0, 1, 2))))
    done("bend a limb")

    yield from take("sapwood.prune_branch")
    yield from undoable(stroke((-6, 0, 6), (-3, 0, 8), (0, 0, 12)))
    yield from screenshot(FOLDER / "hand_tools.jpg")
    yield from undoable(stroke((1.6, 0, 1.7)))
    assert wood(plant())[:, 0].max() < 7
    yield from take("builtin.select_box")
    done("prune")


def vary():
    yield from small_oak()
    _, y = yield from find("amount", 0.65)
    x, y = yield from find("sapwood.vary", 0.87, y + 1)

    def choose():
        yield from press("LEFTMOUSE", (x, y))
        yield from press("H", (x, y))

    yield from undoable(choose())
    yield from undoable(drag(*((x - 30, y - 158 + lift) for lift in (0, 20, 40, 60))))
    yield from screenshot(FOLDER / "vary.jpg")
    done("vary")


def group():
    """In the open editor."""
    editor = hands.area("NODE_EDITOR")
    space, middle = editor.spaces.active, (editor.x + editor.width / 2, editor.y + 60)
    for node in nodes(plant()):
        node.select = node.name in ("Sprays", "Leaves")
    bpy.ops.ed.undo_push()
    before = look()
    yield from undoable(press("G", middle, ctrl=True), middle)
    assert bits(plant()) == before[0] and "Leaves" not in nodes(plant())
    for _ in range(2):
        was_inside = space.edit_tree.is_group
        yield from press("TAB", middle)
        assert space.edit_tree.is_group != was_inside
    yield from undoable(press("G", middle, ctrl=True, alt=True), middle)
    assert look() == before
    done("group")
