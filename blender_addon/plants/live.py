"""When to cook. Changes only set a flag; a timer does the work, so the last value wins."""

import contextlib
import time
import traceback
from typing import Any

import bpy
from bpy.app import handlers

from sapwood import GraphError
from sapwood.stages import Trait

from .. import migrations, versions
from ..nodes import activity, translation, widgets
from ..nodes.stage_nodes import nodes_of
from ..nodes.tree import TREE_TYPE, all_trees, groups_in, parts_of
from . import cooking, finding, handles, inputs, looping, upkeep

_IDLE_SECONDS = 0.02
# An ordinary cook fits in its first slice, and so is not held up by a redraw.
_FIRST_SLICE, _LATER_SLICES = 0.12, 0.04
# A slider that has been still for this long is at rest.
_REST_SECONDS = 0.3


def _is_animated(tree: Any) -> bool:
    blocks = (tree, *parts_of(tree), *handles.of(tree))
    return looping.is_wanted(tree) or any(next(versions.fcurves(block), None) for block in blocks)


def redraw() -> None:
    for manager in bpy.data.window_managers:
        for area in (area for window in manager.windows for area in window.screen.areas):
            if area.type in ("VIEW_3D", "NODE_EDITOR"):
                area.tag_redraw()


def _has_rested(state: activity.Activity) -> bool:
    return state.changed_at is not None and time.monotonic() > state.changed_at + _REST_SECONDS


def work(seconds: float) -> None:
    """Cooks, for about this long, the plants that have changed."""
    deadline = time.monotonic() + seconds
    groups = upkeep.tend_all()
    edited = {tree for tree in all_trees() if tree not in groups and activity.of(tree).is_dirty}
    for tree in groups if edited else ():
        if edited.intersection(groups_in(tree)):
            activity.mark_dirty(tree)
    for tree in all_trees():
        state = activity.of(tree)
        if state.is_dirty:
            with activity.own_writes():
                widgets.unshare(tree)
        if tree not in groups:
            state.job, state.is_dirty, state.changed_at = None, False, None
        elif (state.is_dirty or state.job) and time.monotonic() < deadline:
            if state.is_dirty:
                cooking.note_change(tree, groups[tree])  # an undo may have emptied the surface
                cooking.begin(tree, groups[tree], is_asked=False)
            cooking.advance(tree, groups[tree], max(deadline - time.monotonic(), 0.01))
        elif _has_rested(state) and time.monotonic() < deadline:
            cooking.complete(tree, groups[tree])


def tick() -> float:
    states = activity.everything()
    jobs = [state.job for state in states if state.job]
    is_needed = jobs or any(state.is_dirty or _has_rested(state) for state in states)
    if not is_needed or bpy.app.is_job_running("RENDER"):
        return _IDLE_SECONDS
    try:
        work(_LATER_SLICES if jobs else _FIRST_SLICE)
    except Exception:  # Blender drops a timer that raises, and nothing would update again
        traceback.print_exc()
        cooking.cancel_all()
    redraw()
    if jobs and not bpy.app.background:
        bpy.ops.sapwood.watch_for_escape("INVOKE_DEFAULT")
    return 0.001


def _is_affected(tree: Any, changed: set[Any], is_relinked: bool) -> bool:
    for node in nodes_of(tree, Trait.SOURCE):
        is_gone = node.source_name and not (node.source and node.source.users_collection)
        if changed & {node.source, node.density_image} or (is_gone and not activity.of(tree).error):
            return True
    directing = nodes_of(tree, Trait.PICKS)
    return any(is_relinked or changed.intersection(inputs.members(node)) for node in directing)


@handlers.persistent
def _after_update(scene: Any, depsgraph: Any) -> None:
    if activity.is_own_write() or depsgraph.mode != "VIEWPORT":
        return
    moved, reshaped = set(), set()
    for update in depsgraph.updates:
        block = update.id.original
        if isinstance(block, bpy.types.Object | bpy.types.Image):
            moved.add(block)
            if update.is_updated_geometry or isinstance(block, bpy.types.Image):
                reshaped.add(block.session_uid)
        elif getattr(block, "bl_idname", "") == TREE_TYPE:
            activity.mark_dirty(block)
        elif isinstance(block, bpy.types.NodeTree) and widgets.OURS in block:
            for tree in all_trees():
                if any(getattr(node, "widgets", None) == block for node in tree.nodes):
                    activity.mark_dirty(tree)
    is_relinked = depsgraph.id_type_updated("COLLECTION")
    if not (moved or is_relinked or depsgraph.id_type_updated("SCENE")) or not all_trees():
        return
    inputs.forget(reshaped)
    for tree, plants in upkeep.tend_all().items():
        if any(plant.session_uid in reshaped for plant in plants):
            cooking.note_change(tree, plants)
        if _is_affected(tree, moved, is_relinked):
            activity.mark_dirty(tree)
        if activity.of(tree).notice.startswith("Out of date") and moved.intersection(plants):
            activity.mark_dirty(tree)
        if not scene.render.use_lock_interface and _is_animated(tree):
            # Its frames are cooked on the render thread, while the interface must not draw.
            scene.render.use_lock_interface = True


@handlers.persistent
def _after_frame_change(scene: Any, depsgraph: Any) -> None:
    if activity.is_own_write() or not all_trees():
        return
    is_render = depsgraph.mode == "RENDER"
    for tree, plants in finding.by_graph().items():
        if not _is_animated(tree) or not (is_render or plants[0].data.sapwood.auto_update):
            continue
        evaluated = tree.evaluated_get(depsgraph)
        with activity.own_writes():
            looping.count_laps(tree, scene, is_render)
            handles.follow_animation(tree, plants[0], depsgraph)
        cooking.begin(tree, plants, is_asked=True, evaluated=evaluated)
        cooking.advance(tree, plants)
        if is_render or not (bpy.context.screen and bpy.context.screen.is_animation_playing):
            cooking.complete(tree, plants)


@handlers.persistent
def _before_save(*_: Any) -> None:
    for tree, plants in finding.by_graph().items():
        cooking.complete(tree, plants)


@handlers.persistent
def _after_undo(*_: Any) -> None:
    """A step may have been recorded before its cook. The stamps tell which plants are behind."""
    for state in activity.everything():
        state.shapes.clear()
        state.job, state.seen, state.is_dirty = None, None, True
    if all_trees():
        work(_FIRST_SLICE)


@handlers.persistent
def _after_load(*_: Any) -> None:
    """Opening never cooks. It reads animated plants' sources now, since a render cannot."""
    activity.keep_only([])
    if not all_trees():
        return
    with activity.own_writes():
        migrations.upgrade_all_nodes(all_trees())
        bpy.context.evaluated_depsgraph_get()
        for tree in filter(_is_animated, upkeep.tend_all()):
            with contextlib.suppress(GraphError):
                inputs.meshes(tree, list(translation.to_graph(tree).nodes))


HANDLERS = (
    (handlers.depsgraph_update_post, _after_update),
    (handlers.frame_change_post, _after_frame_change),
    (handlers.undo_post, _after_undo),
    (handlers.redo_post, _after_undo),
    (handlers.save_pre, _before_save),
    (handlers.load_post, _after_load),
)
