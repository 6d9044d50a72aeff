"""What Sapwood does when Blender tells of a change, a frame, a render, an undo or a file."""

import math
from contextlib import ExitStack, suppress
from functools import partial
from typing import cast

import bpy
from bpy.app import handlers
from bpy.types import ID, Depsgraph, Object, Scene

from sapwood import GraphError
from sapwood.stages import Trait

from .. import migrations, runtime, undo, versions
from ..cook.states import Event, State
from ..nodes import changes, images, translation, widgets
from ..nodes.stage_nodes import nodes_of
from ..nodes.tree import SapwoodTree, all_trees, parts_of
from ..output import children, skin_caches, wind_inputs
from ..plant import finding, handles, looping
from ..plant.forest import forests
from ..plant.plant import Plant, families, is_plant
from ..sources import hidden_inputs, inputs
from . import door, gltf_export, timer, upkeep, watching
from .cooking import ForestSubject, PlantSubject

# A render changes the frame again for each view layer and each step of motion blur. It gets one
# cook for all of those, since a plant that regrows between two steps cannot be blurred.
_cooks_left_in_frame = math.inf
_loading = ExitStack()


def _is_animated(tree: SapwoodTree) -> bool:
    blocks = (tree, *parts_of(tree), *handles.of(tree))
    is_asked = tree.regrows_each_frame or looping.is_wanted(tree)
    return is_asked or any(map(versions.is_keyed, blocks))


def _is_affected(tree: SapwoodTree, changed: set[ID], is_relinked: bool) -> bool:
    for node in nodes_of(tree, Trait.SOURCE):
        is_gone = node.source_name and not (node.source and node.source.users_collection)
        is_changed = changed & {*finding.sources_of(node), node.density_image}
        is_gone = is_gone and runtime.cooks.of(tree).outcome not in (State.FAILED, State.FROZEN)
        if is_changed or is_gone or (is_relinked and node.more_sources):
            return True
    if any(isinstance(each, bpy.types.Image) for each in changed) and images.are_used(tree):
        return True
    directing = nodes_of(tree, Trait.PICKS)
    return any(is_relinked or changed.intersection(inputs.members(node)) for node in directing)


@undo.late_writes()
def _after_objects_change(moved: set[ID], is_relinked: bool) -> None:
    scene = upkeep.run()
    for forest in scene.forests:
        if moved.intersection(forest.picks) or (is_relinked and forest.settings.obstacles):
            changes.note(forest.data)
        elif forest.object in moved and forest.cook.outcome is State.EDITING:
            forest.cook.touch(ForestSubject(forest))
    for tree, family in scene.families.items():
        for plant in family:
            if moved.intersection([*plant.objects, *map(children.child_of, plant.objects)]):
                plant.cook.touch(PlantSubject(plant, family))
        if _is_affected(tree, moved, is_relinked):
            changes.note(tree)
        hidden_inputs.update_driver(tree, family[0].objects[0], _is_animated(tree))


@handlers.persistent
def _after_update(scene: Scene, depsgraph: Depsgraph) -> None:
    if changes.is_own_write() or depsgraph.mode != "VIEWPORT":
        return
    blocks = {cast(ID, each.id.original): each.is_updated_geometry for each in depsgraph.updates}
    moved: set[ID] = {
        each for each in blocks if isinstance(each, bpy.types.Object | bpy.types.Image)
    }
    inputs.forget({e.session_uid for e in moved if blocks[e] or isinstance(e, bpy.types.Image)})
    if any(isinstance(each, bpy.types.Image) for each in moved):
        images.forget()
    if watching.is_unrelated(list(blocks), depsgraph) or not all_trees():
        return
    watching.forget()
    tweaked = [each for each in blocks if isinstance(each, SapwoodTree)]
    ramps = [e for e in blocks if isinstance(e, bpy.types.NodeTree) and widgets.OURS in e]
    for tree in (*tweaked, *widgets.users_of(ramps)):
        changes.note(tree)
    is_relinked = depsgraph.id_type_updated("COLLECTION")
    # A node's value flags the scene too, but its cook will look the scene over.
    is_tweak = len(tweaked) == len(blocks) > 0 and not any(map(_is_animated, tweaked))
    if moved or is_relinked or (depsgraph.id_type_updated("SCENE") and not is_tweak):
        for each in (e for e in moved if isinstance(e, Object) and blocks[e] and is_plant(e)):
            skin_caches.forget_if_edited(Plant(each))
        _after_objects_change(moved, is_relinked)


def _cook_frame(scene: Scene, depsgraph: Depsgraph) -> None:
    if not any(map(_is_animated, all_trees())):
        return
    is_render, plants = depsgraph.mode == "RENDER", []
    for tree, family in families().items():
        due = [each for each in family if is_render or each.settings.auto_update]
        if due and _is_animated(tree):
            with undo.late_writes(), changes.own_writes():
                looping.count_laps(tree, scene, is_render)
                handles.copy_animated_positions(tree, family[0].objects[0], depsgraph)
            plants += due
    if plants:
        graphs = {each.tree for each in plants}
        woods = [each for each in forests() if graphs.intersection(each.graphs)]
        door.update_for_frame(plants, woods, depsgraph)


@handlers.persistent
def _before_frame_change(scene: Scene, *_: object) -> None:
    """Blender tells nobody of a key that a script sets. A render has been through the door."""
    is_rendering = _cooks_left_in_frame < math.inf or bpy.app.is_job_running("RENDER")
    if is_rendering or changes.is_own_write() or not all_trees():
        return
    if not (bpy.context.screen and bpy.context.screen.is_animation_playing):
        for each in scene.objects:
            if wind_inputs.may_be_keyed(each) and each.is_editable:
                upkeep.after_value(each, "wind")


@handlers.persistent
def _after_frame_change(scene: Scene, depsgraph: Depsgraph) -> None:
    global _cooks_left_in_frame
    if depsgraph.mode == "RENDER":
        _cooks_left_in_frame -= 1
        is_wanted = _cooks_left_in_frame >= 0
    else:
        is_wanted = not (changes.is_own_write() or bpy.app.is_job_running("RENDER"))
    if is_wanted and all_trees():
        timer.on_main_thread(partial(_cook_frame, scene, depsgraph))


@handlers.persistent
def _before_rendered_frame(*_: object) -> None:
    global _cooks_left_in_frame
    _cooks_left_in_frame = 1


@handlers.persistent
def _after_render(*_: object) -> None:
    global _cooks_left_in_frame
    _cooks_left_in_frame = math.inf


@handlers.persistent
def _before_reading(*_: object) -> None:
    if all_trees() or runtime.cooks:
        timer.on_main_thread(door.update)


@handlers.persistent
def _before_save(*_: object) -> None:
    gltf_export.remove_meshes()
    _before_reading()


@handlers.persistent
def _after_undo(*_: object) -> None:
    """A step may have been recorded before its cook. The stamps tell which plants are behind."""
    runtime.forget_after_undo()
    for cook in runtime.cooks.values():
        cook.send(Event.UNDO)
    with undo.late_writes():
        for owner in upkeep.run().owners:
            owner.cook.send(Event.UNDO)
        door.update(seconds=timer.FIRST_SLICE)


@handlers.persistent
def _before_load(*_: object) -> None:
    _loading.enter_context(changes.own_writes())


@handlers.persistent
def _after_failed_load(*_: object) -> None:
    _loading.close()


@handlers.persistent
def _after_load(*_: object) -> None:
    """Only a plant that was behind is cooked, as in an autosave."""
    _loading.close()
    runtime.keep_only([])
    with undo.late_writes(), changes.own_writes():
        if migrations.upgrade_all(is_just_opened=True) or all_trees():
            bpy.context.evaluated_depsgraph_get()
        scene = upkeep.run()
        # A render cannot read all kinds of source.
        for tree in filter(_is_animated, scene.families):
            with suppress(GraphError):
                inputs.meshes(tree, list(translation.to_graph(tree).nodes))
    if bpy.app.background and any(each.is_busy for each in runtime.cooks.values()):
        door.update()


def expect_open_file() -> None:
    """When the add-on is enabled, it may not look at the file yet. The timer will."""
    changes.is_any_noted = True


HANDLERS = (
    (handlers.depsgraph_update_post, _after_update),
    (handlers.frame_change_pre, _before_frame_change),
    (handlers.frame_change_post, _after_frame_change),
    (handlers.render_init, _before_reading),
    (handlers.render_pre, _before_rendered_frame),
    (handlers.render_complete, _after_render),
    (handlers.render_cancel, _after_render),
    (handlers.undo_post, _after_undo),
    (handlers.redo_post, _after_undo),
    (handlers.save_pre, _before_save),
    (handlers.load_pre, _before_load),
    (handlers.load_post_fail, _after_failed_load),
    (handlers.load_post, _after_load),
)
