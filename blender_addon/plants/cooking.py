"""Brings one plant's geometry up to date with its graph, at once or in the background."""

import math
import time
from collections.abc import Generator
from functools import partial
from typing import Any, NamedTuple

import bpy

from sapwood import Evaluator, Graph, GraphError, Mesh, stages
from sapwood.graph.evaluator import Status, fingerprints, prepared
from sapwood.meshing.curves import check_showable
from sapwood.stages import Trait

from .. import migrations, undo
from ..background import Task
from ..geonodes import skin
from ..nodes import activity, translation
from ..nodes.tree import depend_on_parts
from ..scene import curves, thick_wood
from . import (
    anchoring,
    applied_transforms,
    binding,
    crown,
    finding,
    geometry,
    inputs,
    jobs,
    looping,
    making,
    outputs,
    slow_outputs,
    variations,
)
from .geometry import LaidOut
from .jobs import Job

_CANCELLED = "Cancelled, so this is the old plant: press Grow"


class _Plan(NamedTuple):
    graph: Graph  # prepared
    stamp: str
    meshes: dict[str, Mesh]
    target: str


_Cooked = tuple[stages.Value, LaidOut]


def _all_on_its_graph(plants: list[Any]) -> list[Any]:
    return [each for group in finding.with_variations(plants[0]) for each in group]


def _plan(tree: Any, plants: list[Any], frame: Any) -> _Plan:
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
    return _Plan(graph, fingerprints(graph, target, meshes)[target], meshes, target)


def _steps(
    plan: _Plan, evaluator: Evaluator, last: LaidOut | None
) -> Generator[Status, None, _Cooked]:
    value = yield from evaluator.work(plan.graph, plan.meshes, plan.target)
    try:
        check_showable(value)
    except ValueError as error:
        raise plan.graph.blamed(str(error), plan.target) from None
    yield Status(plan.target, 1)
    return value, LaidOut.of(value, last)


def _start(state: activity.Activity, plan: _Plan, running: Job | None, is_dragged: bool) -> None:
    if running and running.stamp == plan.stamp:
        state.job = running
        return
    # Each job has an evaluator of its own, since the last one may still be in a long step.
    state.evaluator, state.reported = state.evaluator.copy(), ""
    task = Task(_steps(plan, state.evaluator, state.laid_out), jobs.may_leave_main(plan.graph))
    state.job = Job(plan.stamp, task, partial(_deliver, plan, is_dragged))


def _was_edited(plants: list[Any]) -> bool:
    data = plants[0].data
    is_changed = data.sapwood.checksum and data.sapwood.checksum != curves.checksum(data)
    return is_changed or outputs.was_edited(plants[0])


def _is_held(plants: list[Any]) -> bool:
    if _was_edited(plants):
        plants[0].data.sapwood.frozen = True
        finding.state_of(plants).notice = "Frozen, because it was edited by hand"
    return plants[0].data.sapwood.frozen


def begin(tree: Any, plants: list[Any], *, is_asked: bool, frame: Any = None) -> None:
    """Starts a job if the plant is out of date. Unless `is_asked`, Auto Update must allow it.
    `frame` is the depsgraph of a frame change."""
    state, settings = finding.state_of(plants), plants[0].data.sapwood
    if not is_asked and state.job and state.job.age < jobs.PATIENCE:
        return
    running, state.job, state.is_dirty = state.job, None, False
    if settings.frozen:
        return
    could_regrow = settings.auto_update and not (state.error or state.cancelled)
    state.error, state.notice = None, ""
    has_just_shown = time.monotonic() < state.shown_at + jobs.REST_SECONDS
    is_dragged = (running is not None or has_just_shown) and not is_asked
    try:
        plan = _plan(tree, plants, frame)
    except GraphError as error:
        state.error = error
        return
    if settings.stamp and not geometry.is_whole(plants[0].data):
        settings.stamp = ""
    if plan.stamp == settings.stamp:
        # The geometry is right, but the nodes may show the counts of a cook that was given up.
        if state.reported != plan.stamp and (is_asked or state.evaluator.reports):
            _start(state, plan, running, is_dragged=False)
        if is_asked or (settings.auto_update and not outputs.was_deleted(plants[0])):
            _follow_output(tree, plants, plan.graph, may_be_edited=True)
    elif not is_asked and not settings.auto_update:
        state.notice = "Out of date: press Grow"
    elif not is_asked and plan.stamp == state.cancelled:
        state.notice = _CANCELLED
    elif not _is_held(plants):
        if not could_regrow:
            undo.require_full_read()
        state.cancelled = ""
        _start(state, plan, running, is_dragged)


def advance(tree: Any, plants: list[Any], seconds: float = math.inf) -> None:
    jobs.advance(finding.state_of(plants), plants, seconds)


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
    deadline = time.monotonic() + seconds
    begin(tree, plants, is_asked=True)
    advance(tree, plants, seconds)
    complete(tree, plants, max(deadline - time.monotonic(), 0))
    return finding.state_of(plants).error


def note_change(plants: list[Any]) -> None:
    """The curves may have been edited by hand. The timer looks once they have been left alone."""
    if plants[0].data.sapwood.thick_wood:
        finding.state_of(plants).changed_at = time.monotonic()


def _refit(tree: Any, plants: list[Any], seconds: float) -> bool:
    if not thick_wood.needs_refitting(plants):
        return True
    migrations.upgrade_plants(tree, plants)
    return thick_wood.refit(plants, finding.state_of(plants).finishing, seconds)


def complete(tree: Any, plants: list[Any], seconds: float = math.inf) -> None:
    """Makes a slow output, and refits the thick wood to edits, unless newer wood is on its way."""
    state = finding.state_of(plants)
    if state.job is None:
        since, state.changed_at, state.is_dragged = state.changed_at, None, False
        with activity.own_writes():
            if not (slow_outputs.complete(plants, seconds) and _refit(tree, plants, seconds)):
                state.changed_at = since or time.monotonic()


def cancel_all() -> None:
    for state in activity.everything():
        if state.job:
            state.cancelled, state.notice = state.job.stamp, _CANCELLED
            state.job, state.is_dirty = None, False


def _write(plants: list[Any], laid_out: LaidOut, stamp: str) -> bool:
    """Returns whether it was free to."""
    state, tree = finding.state_of(plants), plants[0].sapwood.graph
    if stamp == plants[0].data.sapwood.stamp or plants[0].data.sapwood.frozen:
        return False
    if any(plant.mode != "OBJECT" for plant in plants) or outputs.is_being_edited(plants):
        state.notice = "Out of date: the plant is being edited"
        return False
    if _is_held(plants):  # it was edited during the cook
        return False
    migrations.upgrade_plants(tree, plants)
    data = geometry.write(plants, laid_out)
    binding.follow(tree, plants)
    applied_transforms.follow(plants[0])
    data.sapwood.stamp, data.sapwood.checksum = stamp, laid_out.checksum
    state.shown_at = time.monotonic()
    return True


def _deliver(plan: _Plan, is_dragged: bool, plants: list[Any], task: Task[_Cooked]) -> None:
    state, tree, graph = finding.state_of(plants), plants[0].sapwood.graph, plan.graph
    (state.result, state.laid_out), state.reported = task.result(), plan.stamp
    if not _write(plants, state.laid_out, plan.stamp):
        return
    state.is_dragged = is_dragged
    if not plants[0].data.sapwood.is_variation:
        _show_chosen_values(tree, graph)
    if (node := finding.source_node(tree)) and node.name in plan.meshes:
        mesh = plan.meshes[node.name]
        crown.follow(tree, crown.is_filled(graph, node.name, mesh, state.evaluator))
    if graph.with_trait(Trait.FACES_CAMERA):
        for plant in plants:
            skin.set_input(
                plant, "Camera", skin.get_input(plant, "Camera") or bpy.context.scene.camera
            )
    _follow_output(tree, plants, graph, may_be_edited=False)


def _follow_output(tree: Any, plants: list[Any], graph: Graph, may_be_edited: bool) -> None:
    if not (ends := graph.with_trait(Trait.OUTPUT)):
        return
    stage = ends[name := graph.output()]
    if outputs.are_current(plants, stage):
        slow_outputs.drop(plants)
        return
    if outputs.is_being_edited(plants) or (may_be_edited and _is_held(plants)):
        return
    with activity.own_writes():
        if stage.form in slow_outputs.FORMS:
            slow_outputs.request(plants, name, stage)
        else:
            slow_outputs.drop(plants)
            outputs.follow(plants, stage)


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
