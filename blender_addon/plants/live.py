"""When to cook. Changes only set a flag; a timer does the work, so the last value wins."""

import contextlib
import time
import traceback
from typing import Any

import bpy
from bpy.app import handlers

from sapwood import GraphError
from sapwood.stages import Trait

from .. import background, migrations, undo, versions
from ..nodes import activity, translation, widgets
from ..nodes.stage_nodes import nodes_of
from ..nodes.tree import TREE_TYPE, all_trees, groups_in, parts_of
from . import (
    cooking,
    finding,
    forests,
    handles,
    hidden_inputs,
    inputs,
    jobs,
    looping,
    render_lock,
    selection,
    upkeep,
    watching,
)

_IDLE_SECONDS, _BUSY_SECONDS = 0.02, 0.002
# How long the window waits for a cook. An ordinary one ends in its first slice, and so is not held
# up by a redraw.
_FIRST_SLICE, _LATER_SLICES = 0.06, 0.01


def _is_animated(tree: Any) -> bool:
    blocks = (tree, *parts_of(tree), *handles.of(tree))
    is_asked = tree.regrows_each_frame or looping.is_wanted(tree)
    return is_asked or any(next(versions.fcurves(block), None) for block in blocks)


def redraw() -> None:
    for manager in bpy.data.window_managers:
        for area in (area for window in manager.windows for area in window.screen.areas):
            if area.type in ("VIEW_3D", "NODE_EDITOR"):
                area.tag_redraw()


def _has_rested(state: activity.Activity) -> bool:
    return state.changed_at is not None and time.monotonic() > state.changed_at + jobs.REST_SECONDS


def _left(deadline: float) -> float:
    return max(deadline - time.monotonic(), 0)


def _start(tree: Any, plants: list[Any]) -> None:
    if finding.state_of(plants).is_dirty:
        cooking.begin(tree, plants, is_asked=False)
    cooking.advance(tree, plants, 0)


def _wait_for(tree: Any, plants: list[Any], seconds: float) -> None:
    state = finding.state_of(plants)
    if state.job:
        cooking.advance(tree, plants, seconds)
        if state.is_dirty:  # its next cook can run while Blender shows this one
            _start(tree, plants)
    elif _has_rested(state) and seconds:
        cooking.complete(tree, plants, seconds)


@undo.late_writes()
def work(seconds: float) -> None:
    """Cooks, for about this long, the plants that have changed."""
    deadline = time.monotonic() + seconds
    by_graph, woods = upkeep.tend_all(), finding.forests()
    edited = {tree for tree in all_trees() if tree not in by_graph and activity.of(tree).is_dirty}
    for tree in by_graph if edited else ():
        if edited.intersection(groups_in(tree)):
            activity.mark_dirty(tree)
    states = [(each, activity.of(each.data)) for each in woods]
    if changed := [each for each, state in states if state.is_dirty or state.job]:
        for forest in changed:
            forests.advance(forest, _left(deadline))
        by_graph = upkeep.tend_all()
    for tree in all_trees():
        if activity.of(tree).is_dirty:
            with activity.own_writes():
                widgets.unshare(tree)
    every = [(tree, plants) for tree in all_trees() for plants in by_graph.get(tree, [])]
    in_use = {*(finding.state_of(plants) for _, plants in every), *(state for _, state in states)}
    for state in set(activity.everything()) - in_use:
        state.job, state.is_dirty, state.changed_at, state.output_request = None, False, None, None
    # Looking a large scene over may take a whole slice, so the cooks get one of their own.
    deadline = max(deadline, time.monotonic() + min(seconds, _LATER_SLICES))
    for tree, plants in every:
        if _left(deadline):
            _start(tree, plants)
    for tree, plants in every:
        if _left(deadline):
            _wait_for(tree, plants, _left(deadline))
    for forest, state in states:
        if _has_rested(state) and _left(deadline):
            forests.complete(forest, deadline)
    render_lock.follow(plants for _, plants in every)


def _has_any_ended(running: list[jobs.Job]) -> bool:
    """Waits for a slice. Unlike `work`, it costs nothing for each plant that is at rest."""
    deadline = time.monotonic() + _LATER_SLICES
    return any(job.task.advance(_left(deadline)) for job in running)


def tick() -> float:
    states, is_busy = activity.everything(), background.is_busy()
    running = [state.job for state in states if state.job]
    is_changed = any(state.is_dirty for state in states)
    is_rested = any(_has_rested(state) and not state.job for state in states)
    if bpy.app.is_job_running("RENDER"):
        return _IDLE_SECONDS
    if not (running or is_changed or is_rested):
        return _IDLE_SECONDS
    try:
        with selection.unshared():
            if is_changed or is_rested or _has_any_ended(running):
                work(_LATER_SLICES if (running and is_busy) or not is_changed else _FIRST_SLICE)
    except Exception:  # Blender drops a timer that raises, and nothing would update again
        traceback.print_exc()
        cooking.cancel_all()
    redraw()
    if any(state.job for state in states) and not bpy.app.background:
        bpy.ops.sapwood.watch_for_escape("INVOKE_DEFAULT")
    return _BUSY_SECONDS


def _is_affected(tree: Any, changed: set[Any], is_relinked: bool) -> bool:
    for node in nodes_of(tree, Trait.SOURCE):
        is_gone = node.source_name and not (node.source and node.source.users_collection)
        is_changed = changed & {*finding.sources_of(node), node.density_image}
        is_gone = is_gone and not activity.of(tree).error
        if is_changed or is_gone or (is_relinked and node.more_sources):
            return True
    directing = nodes_of(tree, Trait.PICKS)
    return any(is_relinked or changed.intersection(inputs.members(node)) for node in directing)


@handlers.persistent
def _after_update(scene: Any, depsgraph: Any) -> None:
    if activity.is_own_write() or depsgraph.mode != "VIEWPORT":
        return
    if watching.is_unrelated(depsgraph):
        reshaped = (each.id.original for each in depsgraph.updates if each.is_updated_geometry)
        inputs.forget({each.session_uid for each in reshaped})  # it may have been a source
        return
    watching.forget()
    _follow_updates(scene, depsgraph)


def _follow_updates(scene: Any, depsgraph: Any) -> None:
    moved, reshaped, tweaked = set(), set(), []
    for update in depsgraph.updates:
        block = update.id.original
        if isinstance(block, bpy.types.Object | bpy.types.Image):
            moved.add(block)
            if update.is_updated_geometry or isinstance(block, bpy.types.Image):
                reshaped.add(block.session_uid)
        elif getattr(block, "bl_idname", "") == TREE_TYPE:
            activity.mark_dirty(block)
            tweaked.append(block)
        elif isinstance(block, bpy.types.NodeTree) and widgets.OURS in block:
            for tree in all_trees():
                if any(getattr(node, "widgets", None) == block for node in tree.nodes):
                    activity.mark_dirty(tree)
    is_relinked = depsgraph.id_type_updated("COLLECTION")
    # A node's value flags the scene too, but its cook will look the scene over.
    is_tweak = len(tweaked) == len(depsgraph.updates) > 0 and not any(map(_is_animated, tweaked))
    is_scene_changed = depsgraph.id_type_updated("SCENE") and not is_tweak
    if not (moved or is_relinked or is_scene_changed) or not all_trees():
        return
    inputs.forget(reshaped)
    _follow_objects(scene, moved, reshaped, is_relinked)


@undo.late_writes()
def _follow_objects(scene: Any, moved: set[Any], reshaped: set[int], is_relinked: bool) -> None:
    for forest in finding.forests():
        if moved.intersection(forests.picks(forest)):
            activity.mark_dirty(forest.data)
    for tree, groups in upkeep.tend_all().items():
        for plants in groups:
            if any(plant.session_uid in reshaped for plant in plants):
                cooking.note_change(plants)
            is_behind = finding.state_of(plants).notice.startswith("Out of date")
            if is_behind and moved.intersection(plants):
                activity.mark_dirty(tree)
        if _is_affected(tree, moved, is_relinked):
            activity.mark_dirty(tree)
        hidden_inputs.follow(tree, groups[0][0], is_animated := _is_animated(tree))
        if is_animated:
            # Its frames are cooked on the render thread, while the interface must not draw.
            render_lock.lock_for_good(scene)


def _every_plant() -> list[tuple[Any, list[Any]]]:
    return [(tree, plants) for tree, groups in finding.by_graph().items() for plants in groups]


def _finish(tree: Any, plants: list[Any]) -> None:
    if render_lock.has_pending_output(plants):
        cooking.advance(tree, plants)
    cooking.complete(tree, plants)


@undo.late_writes()
def _cook_frame(tree: Any, plants: list[Any], scene: Any, depsgraph: Any) -> None:
    is_render = depsgraph.mode == "RENDER"
    with activity.own_writes():
        looping.count_laps(tree, scene, is_render)
        handles.follow_animation(tree, finding.with_variations(plants[0])[0][0], depsgraph)
    cooking.begin(tree, plants, is_asked=True, frame=depsgraph)
    cooking.advance(tree, plants)
    is_playing = not is_render and bpy.context.screen and bpy.context.screen.is_animation_playing
    if not is_playing or render_lock.has_pending_output(plants):
        cooking.complete(tree, plants)


@handlers.persistent
def _after_frame_change(scene: Any, depsgraph: Any) -> None:
    if activity.is_own_write() or not all_trees():
        return
    is_render = depsgraph.mode == "RENDER"
    for tree, plants in _every_plant():
        if is_render and render_lock.has_pending_output(plants) and scene.render.use_lock_interface:
            with undo.late_writes():
                _finish(tree, plants)
        if _is_animated(tree) and (is_render or plants[0].data.sapwood.auto_update):
            _cook_frame(tree, plants, scene, depsgraph)


@handlers.persistent
@undo.late_writes()
def _before_save(*_: Any) -> None:
    for tree, plants in _every_plant():
        _finish(tree, plants)
    render_lock.follow([])
    for forest in finding.forests():
        if activity.of(forest.data).changed_at is not None:
            forests.complete(forest)


@handlers.persistent
def _after_undo(*_: Any) -> None:
    """A step may have been recorded before its cook. The stamps tell which plants are behind."""
    for state in activity.everything():
        state.shapes.clear()
        state.job = state.seen = state.placed = state.output_request = None
    if not all_trees():
        return
    with undo.late_writes():
        for plants in (each for groups in upkeep.tend_all().values() for each in groups):
            cooking.note_change(plants)
        for each in (*all_trees(), *(forest.data for forest in finding.forests())):
            activity.mark_dirty(each)
        work(_FIRST_SLICE)


@handlers.persistent
def _after_load(*_: Any) -> None:
    """Opening never cooks. It reads animated plants' sources now, since a render cannot."""
    activity.keep_only([])
    if not all_trees():
        return
    with undo.late_writes(), activity.own_writes():
        migrations.upgrade_all_nodes(all_trees())
        migrations.end_previews()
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
