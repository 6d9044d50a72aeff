"""Hands the add-on's parts to Blender, and takes every one back."""

from typing import Any

import bpy

from sapwood.stages import registry
from sapwood.worker import client

from . import migrations, runtime, undo, versions
from .editing import preset_library, sharing
from .forest import settings as forest_settings
from .live import events, timer, upkeep
from .nodes import changes, classes, tree
from .nodes.stage_nodes import STAGE_KEY
from .plant import settings
from .ui import (
    chart_icons,
    direction,
    editor,
    fields,
    forests,
    graph_files,
    groups,
    growing,
    hand_tools,
    meshes,
    outline,
    overlay,
    panels,
    plans,
    readouts,
    roots,
)

_MODULES = (
    *(settings, forest_settings, growing, roots, graph_files, editor, panels, forests, meshes),
    *(direction, readouts, fields, groups, hand_tools, plans),
)
_CLASSES = [each for module in _MODULES for each in module.CLASSES]
_POINTERS = [
    each
    for module in (undo, settings, forest_settings, graph_files, outline, overlay)
    for each in module.POINTERS
]
_HANDLERS: list[Any] = [*undo.HANDLERS, *events.HANDLERS, *outline.HANDLERS]


@undo.late_writes()
def _stages_changed() -> None:
    classes.sync_with_registry()
    editor.sync_with_registry()
    for each in tree.all_trees():
        if any(STAGE_KEY in node for node in each.nodes):
            migrations.upgrade_nodes(each)
            changes.note(each)


def register() -> None:
    preset_library.open_thumbnails()
    chart_icons.open_icons()
    with changes.own_writes():
        for each in (*tree.CLASSES, *_CLASSES):
            bpy.utils.register_class(each)
    classes.sync_with_registry()
    editor.sync_with_registry()
    registry.listeners.append(_stages_changed)
    changes.value_listeners.extend([sharing.share, upkeep.after_value])
    for owner, name, declared in _POINTERS:
        setattr(owner, name, declared)
    bpy.types.NODE_MT_add.append(editor.draw_add_menu)
    bpy.types.TOPBAR_MT_file_import.append(plans.draw_import_menu)
    bpy.types.TOPBAR_MT_file_export.append(meshes.draw_export_menu)
    for handler_list, handler in _HANDLERS:
        handler_list.append(handler)
    events.expect_open_file()
    overlay.start()
    groups.add_keys()
    hand_tools.add_tools()
    bpy.app.timers.register(timer.tick, persistent=True)


def unregister() -> None:
    if bpy.app.timers.is_registered(timer.tick):
        bpy.app.timers.unregister(timer.tick)
    timer.answer_calls()
    for handler_list, handler in _HANDLERS:
        handler_list.remove(handler)
    registry.listeners.remove(_stages_changed)
    changes.value_listeners.clear()
    editor.sync_with_registry(is_enabled=False)
    hand_tools.remove_tools()
    groups.remove_keys()
    overlay.stop()
    outline.restore()
    runtime.keep_only([])
    client.stop()
    bpy.types.NODE_MT_add.remove(editor.draw_add_menu)
    bpy.types.TOPBAR_MT_file_import.remove(plans.draw_import_menu)
    bpy.types.TOPBAR_MT_file_export.remove(meshes.draw_export_menu)
    with changes.own_writes(), versions.unevaluated(tree.all_trees()):
        classes.sync_with_registry(is_enabled=False)
        for each in reversed(tree.CLASSES):
            bpy.utils.unregister_class(each)
        # Blender keeps each tree's Python object, which now has a freed type. This renews them.
        bpy.data.node_groups.values()
    for owner, name, _ in _POINTERS:
        delattr(owner, name)
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
    preset_library.close_thumbnails()
    chart_icons.close_icons()
