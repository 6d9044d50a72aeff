"""Hands the add-on's parts to Blender, and takes every one back."""

import bpy

from sapwood.stages import registry

from . import background, migrations, undo, versions
from .nodes import activity, classes, tree
from .nodes.stage_nodes import STAGE_KEY
from .plants import live, render_lock, selection, settings
from .ui import (
    chart_icons,
    direction,
    editor,
    fields,
    forest_settings,
    forests,
    graph_files,
    groups,
    growing,
    hand_tools,
    meshes,
    outline,
    overlay,
    panels,
    preset_library,
    readouts,
    roots,
)

_MODULES = (
    *(settings, forest_settings, growing, roots, graph_files, editor, panels, forests, direction),
    *(meshes, readouts, fields, groups, hand_tools),
)
_CLASSES = [each for module in _MODULES for each in module.CLASSES]
_POINTERS = [
    each
    for module in (undo, settings, forest_settings, graph_files, outline, overlay)
    for each in module.POINTERS
]
_HANDLERS = [*undo.HANDLERS, *live.HANDLERS, *outline.HANDLERS]


@undo.late_writes()
def _stages_changed() -> None:
    classes.follow_registry()
    editor.follow_registry()
    trees = tree.all_trees()
    migrations.upgrade_all_nodes(trees)
    for each in trees:  # only those that could have changed, since opening a file never cooks
        if any(STAGE_KEY in node for node in each.nodes):
            activity.mark_dirty(each)


def register() -> None:
    preset_library.open_thumbnails()
    chart_icons.open_icons()
    with activity.own_writes():
        for each in (*tree.CLASSES, *_CLASSES):
            bpy.utils.register_class(each)
    classes.follow_registry()
    editor.follow_registry()
    registry.listeners.append(_stages_changed)
    activity.value_listeners.append(selection.share)
    for owner, name, declared in _POINTERS:
        setattr(owner, name, declared)
    bpy.types.NODE_MT_add.append(editor.draw_add_menu)
    for handler_list, handler in _HANDLERS:
        handler_list.append(handler)
    overlay.start()
    groups.add_keys()
    hand_tools.add_tools()
    bpy.app.timers.register(live.tick, persistent=True)


def unregister() -> None:
    if bpy.app.timers.is_registered(live.tick):
        bpy.app.timers.unregister(live.tick)
    if tree.all_trees():
        render_lock.follow([])
    for handler_list, handler in _HANDLERS:
        handler_list.remove(handler)
    registry.listeners.remove(_stages_changed)
    activity.value_listeners.remove(selection.share)
    editor.follow_registry(is_enabled=False)
    hand_tools.remove_tools()
    groups.remove_keys()
    overlay.stop()
    outline.restore()
    activity.keep_only([])
    background.join_all()
    bpy.types.NODE_MT_add.remove(editor.draw_add_menu)
    with activity.own_writes(), versions.unevaluated(tree.all_trees()):
        classes.follow_registry(is_enabled=False)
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
