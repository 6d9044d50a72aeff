"""Blender outlines every leaf of a selected plant, which makes it an orange blob.

So Outline Selected is turned off while only plants and forests are selected. A save restores it.
"""

import itertools

import bpy
from bpy.app import handlers
from bpy.props import BoolProperty

from ..plant.forest import is_forest
from ..plant.plant import is_plant

# On a screen while its outlines are hidden: for each viewport, whether it had them. An autosave has
# it too.
_FORMER = "sapwood_had_outlines"


def _overlays(screen: bpy.types.Screen) -> list[bpy.types.View3DOverlay]:
    spaces = (space for area in screen.areas for space in area.spaces)
    return [each.overlay for each in spaces if isinstance(each, bpy.types.SpaceView3D)]


@handlers.persistent
def restore(*_: object) -> None:
    for screen in (each for each in bpy.data.screens if _FORMER in each):
        # A viewport that was split off meanwhile is the last, and is like the first.
        former = list(screen.pop(_FORMER))
        for overlay, had in zip(_overlays(screen), itertools.cycle(former or [True])):
            overlay.show_outline_selected |= bool(had)


def _are_plants(selected: list[bpy.types.Object]) -> bool:
    return bool(selected) and all(is_plant(each) or is_forest(each) for each in selected)


@handlers.persistent
def _update(*_: object) -> None:
    if bpy.app.is_job_running("RENDER"):
        return
    selected = () if bpy.app.background else bpy.context.view_layer.objects.selected
    if bpy.context.scene.sapwood_outline or not _are_plants(list(selected)):
        restore()
        return
    for screen in (each for each in bpy.data.screens if _FORMER not in each):
        screen[_FORMER] = [int(each.show_outline_selected) for each in _overlays(screen)]
        for overlay in _overlays(screen):
            overlay.show_outline_selected = False


HANDLERS = [
    (handlers.depsgraph_update_post, _update),
    (handlers.save_pre, restore),
    (handlers.save_post, _update),
    (handlers.save_post_fail, _update),
    (handlers.load_post, restore),
    (handlers.load_post, _update),
]
POINTERS = [
    (
        bpy.types.Scene,
        "sapwood_outline",
        BoolProperty(
            name="Selection Outline",
            description="Outline a selected plant like any object. That hides its leaves",
            options=set(),
            update=lambda scene, context: _update(),
        ),
    )
]
