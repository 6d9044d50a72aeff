"""Blender outlines every leaf of a selected plant, which makes it an orange blob.

So Outline Selected is turned off while only plants are selected, and restored for saving.
"""

from typing import Any

import bpy
from bpy.app import handlers
from bpy.props import BoolProperty

from ..plants import finding

# While the outline is hidden: the addresses of the viewports that had it off anyway.
_off_anyway: set[int] | None = None


def _viewports() -> list[Any]:
    areas = (area for screen in bpy.data.screens for area in screen.areas)
    return [space for area in areas for space in area.spaces if space.type == "VIEW_3D"]


@handlers.persistent
def restore(*_: Any) -> None:
    global _off_anyway
    if _off_anyway is not None:
        for view in _viewports():
            view.overlay.show_outline_selected |= view.as_pointer() not in _off_anyway
        _off_anyway = None


@handlers.persistent
def _follow_selection(*_: Any) -> None:
    global _off_anyway
    if bpy.app.background or bpy.app.is_job_running("RENDER"):
        return
    context = bpy.context
    selected = context.view_layer.objects.selected
    if context.scene.sapwood_outline or not selected or not all(map(finding.is_plant, selected)):
        restore()
    elif _off_anyway is None:
        views = _viewports()
        _off_anyway = {v.as_pointer() for v in views if not v.overlay.show_outline_selected}
        for view in views:
            view.overlay.show_outline_selected = False


HANDLERS = [
    (handlers.depsgraph_update_post, _follow_selection),
    (handlers.save_pre, restore),
    (handlers.save_post, _follow_selection),
    (handlers.load_pre, restore),
    (handlers.load_post, _follow_selection),
]
POINTERS = [
    (
        bpy.types.Scene,
        "sapwood_outline",
        BoolProperty(
            name="Selection Outline",
            description="Outline a selected plant like any object. That hides its leaves",
            options=set(),
            update=lambda scene, context: _follow_selection(),
        ),
    )
]
