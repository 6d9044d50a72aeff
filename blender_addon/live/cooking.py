"""One cook of a plant: reads its graph and sources, starts the worker, and writes the result."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import bpy
from bpy.types import Depsgraph

from sapwood import Graph, GraphError, Mesh
from sapwood.graph.evaluator import fingerprints, prepared
from sapwood.meshing.layout import Layout
from sapwood.stages import Trait
from sapwood.worker.cache import Cache, Cooked
from sapwood.worker.client import CacheProxy, Task, can_leave_process

from .. import undo
from ..cook.cook import Cook, Job
from ..cook.states import State
from ..editing import looks, making, thawing
from ..forest import planting, stand_ins
from ..geonodes import skin
from ..nodes import syncing, translation
from ..nodes.stage_nodes import first_node
from ..nodes.tree import depend_on_parts
from ..output import applied_transforms, binding, children, geometry, thick_wood
from ..plant import anchoring, crown, finding, looping
from ..plant.forest import ORDER, Forest
from ..plant.plant import Plant, objects_of
from ..plant.settings import THAWED
from ..sources import inputs

# So many of its trees keep their nodes' results, which take some 50 MB each. The rest regrow.
_CACHED_OF_A_FOREST = 16


class _Recipe(NamedTuple):
    graph: Graph  # prepared
    target: str
    meshes: dict[str, Mesh]
    stamp: str  # a hash of those


def _recipe(plant: Plant, family: list[Plant], frame: Depsgraph | None) -> _Recipe:
    tree, first = plant.tree, family[0].objects[0]
    syncing.sync_groups_and_missing_stages(tree)
    making.adopt_source(tree, objects_of(family))
    if not tree.has_placement and first_node(tree, Trait.PICKS):
        anchoring.place(tree, first)
    if frame is None:  # in a render, the objects themselves are not where the frame has them
        anchoring.update_placement(tree, first, inputs.leaders(tree))
        binding.keep_rest_shapes(plant)
        depend_on_parts(tree, first)
    graph = translation.to_graph(tree, tree.evaluated_get(frame) if frame else None)
    plant.variation.apply(graph)
    graph, target = prepared(graph, translation.displayed(tree))
    graph.start_loop(looping.number(plant))
    meshes = inputs.meshes(tree, graph.upstream(target), frame)
    return _Recipe(graph, target, meshes, fingerprints(graph, target, meshes)[target])


def _start(cook: Cook, recipe: _Recipe, is_cached: bool) -> Task[Cooked]:
    graph, target, meshes, stamp = recipe
    is_local = not can_leave_process([graph])
    cache = cook.cache if is_cached else CacheProxy()
    return cache.run(Cache.cook, meshes, graph, target, stamp, cook.reported, is_local=is_local)


def _hold(plant: Plant) -> State | None:
    """Why the plant must not be written to, if it must not. An edit by hand freezes it."""
    settings = plant.settings
    if any(each.mode != "OBJECT" for each in plant.objects) or children.is_in_edit_mode(plant):
        return State.EDITING
    if not settings.frozen:
        thawing.keep_edits(plant)
    if not settings.frozen and thawing.was_edited(plant):
        settings.frozen, plant.cook.notice = True, "Frozen, because it was edited by hand"
    return State.FROZEN if settings.frozen else None


def _request_output(plant: Plant, graph: Graph, is_fresh: bool) -> State | None:
    """`is_fresh` if the plant has just been written, and so cannot have been edited."""
    if not (ends := graph.with_trait(Trait.OUTPUT)):
        return None
    if children.are_current(plant, stage := ends[name := graph.output()]):
        children.drop_request(plant)
    elif held := None if is_fresh else _hold(plant):
        return held
    else:
        children.request(plant, name, stage, is_fresh and plant.cook.is_dragged)
    return None


def _show_chosen_values(plant: Plant, graph: Graph) -> None:
    """A field on Auto shows the value in use, so that a drag starts from there."""
    scale = graph.size / plant.tree.size
    for name, report in plant.cook.reports.items():
        node, stage = plant.tree.nodes.get(name), graph.nodes[name].stage
        own = {"scale": graph.fitted_scale} if Trait.SOURCE in stage.traits else {}
        for key, value in {**report.chosen, **own}.items():
            if getattr(stage, key, 0) is None and getattr(node, f"auto_{key}", False):
                shown = value / scale if stage.parameters[key].unit == "length" else value
                if not math.isclose(getattr(node, key), shown, rel_tol=1e-6):
                    setattr(node, key, shown)


def _write(plant: Plant, recipe: _Recipe, layout: Layout) -> None:
    graph, tree = recipe.graph, plant.tree
    looks.show_pictures(plant, graph, recipe.target)
    geometry.write(plant, layout)
    binding.update_modifier(plant)
    applied_transforms.keep_as_delta(plant)
    plant.settings.stamp, plant.settings.checksum = recipe.stamp, layout.shape_checksum
    if not plant.settings.is_variation:
        _show_chosen_values(plant, graph)
    if (node := finding.source_node(tree)) and (mesh := recipe.meshes.get(node.name)):
        crown.set_filled(tree, crown.is_filled(graph, node.name, mesh, plant.cook.reports))
    for each in plant.objects if graph.with_trait(Trait.FACES_CAMERA) else ():
        skin.set_input(each, "Camera", skin.get_input(each, "Camera") or bpy.context.scene.camera)


def _deliver(recipe: _Recipe, plant: Plant, task: Task[Cooked]) -> State | None:
    cook = plant.cook
    cook.reported, (cook.reports, layout) = "", task.result()
    if isinstance(layout, GraphError):
        raise layout
    cook.reported = recipe.stamp
    if recipe.stamp == plant.settings.stamp:
        return None
    if held := _hold(plant):
        return held
    _write(plant, recipe, layout)
    return _request_output(plant, recipe.graph, is_fresh=True)


@dataclass
class PlantSubject:
    owner: Plant
    family: list[Plant]
    frame: Depsgraph | None = None  # that of a frame change

    @property
    def cook(self) -> Cook:
        return self.owner.cook

    def plan(self, is_asked: bool) -> Job | State:
        plant, cook, settings = self.owner, self.cook, self.owner.settings
        if settings.frozen:
            return State.FROZEN
        if THAWED in plant.data and (held := _hold(plant)):
            return held
        if settings.stamp:  # or the notice is of this very cook
            cook.notice = ""
        recipe = _recipe(plant, self.family, self.frame)
        start = partial(_start, cook, recipe, plant.object.get(ORDER, 0) < _CACHED_OF_A_FOREST)
        job = Job(recipe.stamp, start, partial(_deliver, recipe))
        if settings.stamp and not geometry.is_whole(plant.data):
            settings.stamp = ""
        if recipe.stamp == settings.stamp:
            is_wanted = is_asked or (
                settings.auto_update and not children.was_deleted(plant.object)
            )
            held = _request_output(plant, recipe.graph, is_fresh=False) if is_wanted else None
            # The geometry is right, but the nodes may show the counts of another cook, or none.
            is_unreported = cook.reported != recipe.stamp or cook.cache.is_lost
            return held or (job if is_unreported and (is_asked or cook.reports) else State.CURRENT)
        if not (is_asked or settings.auto_update or cook.is_running(job.stamp)):
            return State.PAUSED
        if held := _hold(plant):
            return held
        if not settings.auto_update or cook.outcome in (State.FAILED, State.CANCELLED):
            undo.require_full_read()  # no cook would bring back the plant that this replaces
        return job

    def follow_up(self) -> Job | None:
        return children.follow_up(self.owner) or thick_wood.follow_up(self.owner)


@dataclass
class ForestSubject:
    owner: Forest

    @property
    def cook(self) -> Cook:
        return self.owner.cook

    def plan(self, is_asked: bool) -> Job | State:
        return planting.plan(self.owner)

    def follow_up(self) -> Job | None:
        return stand_ins.follow_up(self.owner)
