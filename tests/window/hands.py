"""A mouse and a keyboard for a real Blender window. Each function yields while Blender draws."""

import time

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d


def window():
    return bpy.context.window_manager.windows[0]


def area(kind):
    return next(each for each in window().screen.areas if each.type == kind)


def region(kind, part):
    return next(each for each in area(kind).regions if each.type == part)


def pause(frames=3):
    for _ in range(frames):
        yield


def until(condition, seconds=400):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        yield


def event(kind, value, place, **more):
    window().event_simulate(kind, value, x=int(place[0]), y=int(place[1]), **more)
    yield from pause(2)


def move(place):
    yield from event("MOUSEMOVE", "NOTHING", place)


def press(key, place, **more):
    yield from move(place)
    yield from event(key, "PRESS", place, **more)
    yield from event(key, "RELEASE", place, **more)


def _hovered():
    """The operator or the property under the mouse, in the sidebar."""
    where = {"window": window(), "area": area("VIEW_3D"), "region": region("VIEW_3D", "UI")}
    with bpy.context.temp_override(**where):
        if bpy.ops.ui.copy_python_command_button.poll():
            bpy.ops.ui.copy_python_command_button()
            return bpy.context.window_manager.clipboard.partition("(")[0]
        return bpy.context.property[1] if bpy.context.property else ""


def find(name, across, below=None):
    """Feels down the sidebar, at this share of its width, and returns where the button is."""
    sidebar = region("VIEW_3D", "UI")
    for y in range(below or sidebar.y + sidebar.height - 120, sidebar.y, -13):
        place = (sidebar.x + across * sidebar.width, y)
        yield from move(place)
        if _hovered().endswith(name):
            return place
    raise AssertionError(f"The sidebar does not show {name}")


def screenshot(path):
    """From outside, because Blender's own come out black without a graphics card."""
    yield from pause(10)
    path.with_suffix(".wanted").touch()
    yield from until(path.exists)


def drag(first, *others):
    yield from move(first)
    yield from event("LEFTMOUSE", "PRESS", first)
    for place in others:
        yield from move(place)
    yield from event("LEFTMOUSE", "RELEASE", (first, *others)[-1])


def on_screen(point):
    """Of a point in the world."""
    canvas = region("VIEW_3D", "WINDOW")
    spot = location_3d_to_region_2d(canvas, area("VIEW_3D").spaces.active.region_3d, point)
    return canvas.x + spot.x, canvas.y + spot.y
