"""Hands the add-on's parts to Blender, and takes every one back."""

import bpy

from . import versions
from .nodes import activity, stage_nodes, tree
from .plants import live, settings
from .ui import (
    chart_icons,
    direction,
    editor,
    graph_files,
    growing,
    meshes,
    outline,
    overlay,
    panels,
    preset_library,
    readouts,
    roots,
)

_NODE_CLASSES = [*tree.CLASSES, *stage_nodes.CLASSES]
_MODULES = (settings, growing, roots, graph_files, editor, panels, direction, meshes, readouts)
_CLASSES = [each for module in _MODULES for each in module.CLASSES]
_POINTERS = [*settings.POINTERS, *graph_files.POINTERS, *outline.POINTERS, *overlay.POINTERS]
_HANDLERS = [*live.HANDLERS, *outline.HANDLERS]


def register() -> None:
    preset_library.open_thumbnails()
    chart_icons.open_icons()
    with activity.own_writes():
        for each in (*_NODE_CLASSES, *_CLASSES):
            bpy.utils.register_class(each)
    for owner, name, declared in _POINTERS:
        setattr(owner, name, declared)
    bpy.types.NODE_MT_add.append(editor.draw_add_menu)
    for handler_list, handler in _HANDLERS:
        handler_list.append(handler)
    overlay.start()
    bpy.app.timers.register(live.tick, persistent=True)


def unregister() -> None:
    if bpy.app.timers.is_registered(live.tick):
        bpy.app.timers.unregister(live.tick)
    for handler_list, handler in _HANDLERS:
        handler_list.remove(handler)
    overlay.stop()
    outline.restore()
    activity.keep_only([])
    bpy.types.NODE_MT_add.remove(editor.draw_add_menu)
    with activity.own_writes(), versions.unevaluated(tree.all_trees()):
        for each in reversed(_NODE_CLASSES):
            bpy.utils.unregister_class(each)
        # Blender keeps each tree's Python object, which now has a freed type. This renews them.
        bpy.data.node_groups.values()
    for owner, name, _ in _POINTERS:
        delattr(owner, name)
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
    preset_library.close_thumbnails()
    chart_icons.close_icons()
