"""Brings one plant's geometry up to date with its graph, at once or a slice at a time."""

import math
import time
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import bpy

from sapwood import Graph, GraphError, Mesh, stages
from sapwood.graph.evaluator import Status, fingerprints, prepared
from sapwood.meshing.curves import check_showable
from sapwood.stages import Trait

from .. import migrations
from ..geonodes import skin
from ..nodes import activity, translation
from ..nodes.tree import depend_on_parts
from ..scene import curves, instances, thick_wood
from . import (
    anchoring,
    applied_transforms,
    binding,
    crown,
    finding,
    geometry,
    inputs,
    looping,
    making,
    outputs,
    variations,
)

# A younger job is left to finish, so that a dragged slider shows results on its way.
_PATIENCE = 0.5
_CANCELLED = "Cancelled, so this is the old plant: press Grow"


@dataclass
class Job:
    """It holds no Blender data, so undo and deletion between its slices do it no harm."""

    graph: Graph
    meshes: dict[str, Mesh]
    stamp: str
    steps: Generator[Status, None, stages.Value]
    started: float
    status: Status | None = None

    @property
    def age(self) -> float:
        return time.monotonic() - self.started

    @property
    def progress_text(self) -> str:
        doing = f"{self.status.node} {self.status.share:.0%}" if self.status else "Starting"
        return f"{doing}, Esc to cancel"


def _all_on_its_graph(plants: list[Any]) -> list[Any]:
    return [each for group in finding.with_variations(plants[0]) for each in group]


def _plan(tree: Any, plants: list[Any], frame: Any) -> Job:
    migrations.upgrade_nodes(tree)
    with activity.own_writes():
        making.follow_source(tree, every := _all_on_its_graph(plants))
        if not tree.has_placement and finding.first_node(tree, Trait.PICKS):
            anchoring.place(tree, every[0])
        if frame is None:  # not on a frame change, which may be on the render thread
            anchoring.keep_company(tree, every[0], inputs.leaders(tree))
            binding.keep_rest_shapes(tree)
            depend_on_parts(tree, every[0])
    graph = translation.to_graph(tree, frame and tree.evaluated_get(frame))
    variations.of(plants[0].data).apply(graph)
    graph, target = prepared(graph, translation.displayed(tree))
    graph.start_loop(looping.number(tree, plants[0]))
    meshes = inputs.meshes(tree, graph.upstream(target), frame)
    stamp = fingerprints(graph, target, meshes)[target]
    steps = finding.state_of(plants).evaluator.work(graph, meshes, target)
    return Job(graph, meshes, stamp, steps, time.monotonic())


def _is_held(plants: list[Any]) -> bool:
    data = plants[0].data
    settings = data.sapwood
    is_changed = settings.checksum and settings.checksum != curves.checksum(data)
    if is_changed or outputs.was_edited(plants[0]):
        settings.frozen = True
        finding.state_of(plants).notice = "Frozen, because it was edited by hand"
    return settings.frozen


def begin(tree: Any, plants: list[Any], *, is_asked: bool, frame: Any = None) -> None:
    """Starts a job if the plant is out of date. Unless `is_asked`, Auto Update must allow it.
    `frame` is the depsgraph of a frame change."""
    state, settings = finding.state_of(plants), plants[0].data.sapwood
    if not is_asked and state.job and state.job.age < _PATIENCE:
        return
    running, state.job, state.is_dirty = state.job, None, False
    if settings.frozen:
        return
    state.error, state.notice = None, ""
    try:
        job = _plan(tree, plants, frame)
    except GraphError as error:
        state.error = error
        return
    if settings.stamp and not instances.exist(plants[0].data):  # format 1, or they were deleted
        settings.stamp = ""
    if job.stamp == settings.stamp:
        # The geometry is right, but the nodes may show the counts of a cook that was given up.
        if state.reported != job.stamp and (is_asked or state.evaluator.reports):
            state.job = running if running and running.stamp == job.stamp else job
        if is_asked or (settings.auto_update and not outputs.was_deleted(plants[0])):
            _follow_output(tree, plants, job.graph, may_be_edited=True)
    elif not is_asked and not settings.auto_update:
        state.notice = "Out of date: press Grow"
    elif not is_asked and job.stamp == state.cancelled:
        state.notice = _CANCELLED
    elif not _is_held(plants):
        state.cancelled = ""
        state.job = running if running and running.stamp == job.stamp else job


def advance(tree: Any, plants: list[Any], seconds: float = math.inf) -> None:
    """Works on the plant's job. On an error or a cancel, the old geometry stays."""
    state, deadline = finding.state_of(plants), time.monotonic() + seconds
    job = state.job
    if job is None:
        return
    # Taken off while it runs, so that an unforeseen exception cannot leave a dead job behind.
    state.job, state.reported = None, ""
    try:
        while time.monotonic() < deadline:
            job.status = next(job.steps)
        state.job = job
    except StopIteration as end:
        state.reported, state.result = job.stamp, end.value
        with activity.own_writes():
            _deliver(tree, plants, job, end.value)
    except GraphError as error:
        state.error = error


def cook(tree: Any, plants: list[Any], seconds: float = math.inf) -> GraphError | None:
    """What a button does. If `seconds` is too short, the timer finishes the job."""
    activity.of(tree).shapes.clear()
    try:
        # Reading a hidden source is what makes its matrix true.
        if (node := finding.source_node(tree)) and node.source == tree.anchor is not None:
            inputs.shape(node)
    except ValueError:
        pass  # the plan meets the same fault, and knows which node to blame
    anchoring.follow(tree, _all_on_its_graph(plants))
    begin(tree, plants, is_asked=True)
    advance(tree, plants, seconds)
    complete(tree, plants)
    return finding.state_of(plants).error


def note_change(tree: Any, plants: list[Any]) -> None:
    """The timer completes the plant once it has been left alone."""
    if plants[0].data.sapwood.thick_wood:
        finding.state_of(plants).changed_at = time.monotonic()


def complete(tree: Any, plants: list[Any]) -> None:
    """Makes the surface of the thick wood, unless newer wood is on its way."""
    state = finding.state_of(plants)
    if state.job is None:
        state.changed_at = None
        with activity.own_writes():
            thick_wood.complete(plants)


def cancel_all() -> None:
    for state in activity.everything():
        if state.job:
            state.cancelled, state.notice = state.job.stamp, _CANCELLED
            state.job, state.is_dirty = None, False


def _deliver(tree: Any, plants: list[Any], job: Job, value: stages.Value) -> None:
    state, data = finding.state_of(plants), plants[0].data
    if job.stamp == data.sapwood.stamp or data.sapwood.frozen:
        return
    if any(plant.mode != "OBJECT" for plant in plants) or outputs.is_being_edited(plants):
        state.notice = "Out of date: the plant is being edited"
        return
    try:
        check_showable(value)
    except ValueError as error:
        state.error = GraphError(str(error), translation.displayed(tree) or job.graph.output())
        return
    migrations.upgrade_plants(tree, plants)
    data = geometry.write(plants, value)
    binding.follow(tree, plants)
    note_change(tree, plants)
    applied_transforms.follow(plants[0])
    data.sapwood.stamp, data.sapwood.checksum = job.stamp, curves.checksum(data)
    if not data.sapwood.is_variation:
        _show_chosen_values(tree, job.graph)
    if (node := finding.source_node(tree)) and node.name in job.meshes:
        mesh = job.meshes[node.name]
        crown.follow(tree, crown.is_filled(job.graph, node.name, mesh, state.evaluator))
    if job.graph.with_trait(Trait.FACES_CAMERA):
        for plant in plants:
            skin.set_input(
                plant, "Camera", skin.get_input(plant, "Camera") or bpy.context.scene.camera
            )
    _follow_output(tree, plants, job.graph, may_be_edited=False)


def _follow_output(tree: Any, plants: list[Any], graph: Graph, may_be_edited: bool) -> None:
    if not (ends := graph.with_trait(Trait.OUTPUT)):
        return
    stage = ends[name := graph.output()]
    if outputs.are_current(plants, stage) or outputs.is_being_edited(plants):
        return
    if may_be_edited and _is_held(plants):
        return
    try:
        with activity.own_writes():
            outputs.follow(plants, stage)
    except ValueError as error:
        finding.state_of(plants).error = GraphError(str(error), name)


def _show_chosen_values(tree: Any, graph: Graph) -> None:
    """A field on Auto shows the value in use, so that a drag starts from there."""
    scale = graph.size / tree.size
    for name, report in activity.of(tree).evaluator.reports.items():
        node, stage = tree.nodes.get(name), graph.nodes[name].stage
        own = {"scale": graph.fitted_scale} if Trait.SOURCE in stage.traits else {}
        for key, value in {**report.chosen, **own}.items():
            if getattr(stage, key, 0) is None and getattr(node, f"auto_{key}", False):
                shown = value / scale if stage.parameters[key].unit == "length" else value
                if not math.isclose(getattr(node, key), shown, rel_tol=1e-6):
                    setattr(node, key, shown)
