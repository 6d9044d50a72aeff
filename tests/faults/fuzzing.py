"""What `make fuzz` feeds bytes to. Anything but a result or a plain refusal is a fault."""

import contextlib
import itertools
import math
import struct
import warnings
from functools import cache, partial

import numpy as np

import sapwood
from benchmarks import scenes
from sapwood import Evaluator, GraphError, _core, graph_json, meshing, stages
from sapwood.growth import checkpoints
from sapwood.meshing.settings import Settings
from sapwood.meshing.whole_plant import WholePlant
from sapwood.stages import Kind
from tests import meshes

from .bench import (
    RUN_ALONE,
    YOUNG,
    assert_deliberate,
    drawn_with_a_mask,
    lightened,
    outcome,
    right_or_refused,
    usual_inputs,
    values_of,
)

ENTRY_POINTS = {name: each for name, each in vars(_core).items() if not name.startswith("_")}
LIGHT = {"Scatter": {"count": 50}, "Cling": {"step": 1}, "Flow": {"ticks": 100}} | YOUNG
WHOLE = (-(2**31), -2, -1, 0, 1, 2, 3, 17, 64, 65, 1000, 2**31 - 1)
REAL = (math.nan, math.inf, -math.inf, -1e30, -1, -0.0, 1e-300, 1e-44, 1e-20, 1e-6, 1, 1e14, 1e300)
_KINDS = {sapwood.Mesh: Kind.MESH, sapwood.Points: Kind.POINTS, sapwood.Skeleton: Kind.SKELETON}


class Lots:
    """Choices that are read from bytes, and then are all 0."""

    def __init__(self, data):
        self.left = list(data[:64])[::-1]

    def __call__(self, choices):
        chance = (self.left.pop() if self.left else 0 for _ in range(1 + (choices > 256)))
        return int.from_bytes(chance) % choices

    def among(self, options):
        return options[self(len(options))]


def _use_everything():
    scene = scenes.ball(150)
    checkpoints.forget()
    _core.can_run(0)
    for rule in ({}, {"fork_angle": 55, "waves": 3, "noise": 0.2}, {"closed": True}):
        plant = scene.grow(8, **rule)
    for stage in (each(**LIGHT.get(each.__name__, {})) for each in RUN_ALONE):
        outcome(stage, **usual_inputs(stage))
    wall, roots = usual_inputs(stages.Avoid)["obstacles"], usual_inputs(stages.Grow)["roots"]
    drawn = outcome(stages.Guides(), **usual_inputs(stages.Guides))
    for stock in (outcome(stages.Avoid(), skeleton=roots, obstacles=wall), drawn):
        outcome(stages.Years(age=4, stems=3, pruned_at=3), attractors=None, roots=stock)
    outcome(stages.Years(age=4, crown_width=1), attractors=None, roots=roots)
    outcome(stages.Years(age=4, crown_width=4), **usual_inputs(stages.Years))
    outcome(stages.Thickness(blend=1), skeleton=plant)
    sapwood.scatter(*meshes.joined(meshes.box(), meshes.box((1, 1, 1))), 20, "shell", even=True)
    meshing.models(WholePlant.of(plant), Settings(welded=True, triangles=3000))[0]
    meshing.wood(outcome(stages.Strands(triangles=1000, burls=1, hollow=1), skeleton=plant))
    drawn_with_a_mask(plant)
    lightened(scene.grow(8))


@cache
def real_calls():
    """A few calls of each entry point, as the package makes them: (name, arguments, keywords)."""
    calls = {name: [] for name in ENTRY_POINTS}
    usual_inputs(stages.Prune)  # made once, and not to be recorded

    def record(name, *arguments, **keywords):
        if sum(getattr(each, "nbytes", 0) for each in arguments) < 100_000:
            calls[name].append((name, arguments, keywords))
        return ENTRY_POINTS[name](*arguments, **keywords)

    vars(_core).update({name: partial(record, name) for name in calls})
    try:
        _use_everything()
    finally:
        vars(_core).update(ENTRY_POINTS)
    return [call for own in calls.values() for call in own[:3] + own[3:][-1:]]


def _number(like, draw):
    if isinstance(like, float | np.floating):
        kind = draw(3)
        if kind == 2:
            return struct.unpack("f", bytes(draw(256) for _ in range(4)))[0]
        return draw.among(REAL) * (float(like) if kind else 1)
    return draw.among(WHOLE) if draw(2) else draw(256)


def _changed_array(array, draw):
    kind, count = draw(8), len(array)
    if kind == 0 or not array.size:
        return array[: draw(count + 1)]
    if kind == 1:
        return draw.among([None, "text", array[..., None], array.astype("f8"), array[::-1]])
    array, first = array.copy(), draw(count)
    some = slice(first, first + 1 if kind % 2 else count)
    if kind < 4:
        array[some] = array[draw(count)]
    elif kind < 6:
        array[some] = array[some] * np.array(_number(array.flat[0], draw))
    else:
        column = array[:, draw(array.shape[1])] if array.ndim > 1 else array
        column[some] = np.array(_number(array.flat[0], draw))  # which wraps, if too large
    return array


def _changed(value, draw):
    if isinstance(value, np.ndarray):
        return _changed_array(value, draw)
    if isinstance(value, dict):
        key = draw.among(list(value))
        return value | {key: _number(float(value[key]), draw)}
    if isinstance(value, tuple):
        axis = draw(3)
        return (*value[:axis], _changed(value[axis], draw), *value[axis + 1 :])
    return _number(value, draw) if isinstance(value, int | float) else None


def _follow_up(name, made):
    """What makes a handle is only tried once that is used."""
    if name == "grower_create":
        _core.grower_advance(made, 300, 100_000)
        _core.grower_read(made)
    elif name == "flow_create":
        _core.flow_advance(made, 300, 20_000)
        _core.flow_read(made)
    elif name == "years_start":
        for _ in range(8):
            made = _core.years_next(made) if _core.years_status(made)[0] < 5000 else made
        _core.years_read(made)
        _core.years_shed(made)
    elif name == "surface_create":
        points = _core.surface_cover(made[0], 20)[0]
        _core.surface_closest_points(made[0], points * 1.1, math.inf)
        _core.surface_holds(made[0], points / 2)
        _core.surface_blocks(made[0], points, points[::-1])
        _core.surface_opens(made[0], points, _core.link_neighbours(points, 5), 0.1)
        _core.surface_draw(made[0], bool(made[2]), 0.5, 0.1, 0, 0, 5)


def core(data):
    """The bytes pick a real call, and then spoil some of its arguments."""
    draw = Lots(data)
    name, arguments, keywords = draw.among(real_calls())
    values = dict(enumerate(arguments)) | keywords
    while draw.left:
        key = draw.among(list(values))
        with np.errstate(all="ignore"):
            values[key] = _changed(values[key], draw)
    arguments = [values.pop(index) for index in range(len(arguments))]
    with (
        contextlib.suppress(ValueError, TypeError, IndexError, OverflowError, MemoryError),
        np.errstate(all="ignore"),
    ):
        _follow_up(name, ENTRY_POINTS[name](*arguments, **values))


def graph(data):
    """What loads must save and load again as it was, and cook or blame a node."""
    try:
        loaded = graph_json.loads(data)
    except GraphError:
        return
    text = graph_json.dumps(loaded)
    assert graph_json.dumps(graph_json.loads(text.encode())) == text
    for name, scatter in loaded.stages(stages.Scatter).items():
        loaded.set(name, count=min(scatter.count, 30))
    for name, years in loaded.stages(stages.Years).items():
        loaded.set(name, age=min(years.age or 5, 5))
    try:
        for _ in itertools.islice(Evaluator().work(loaded), 40):
            pass
    except GraphError as error:
        if isinstance(error.__cause__, ValueError):
            assert_deliberate(error.__cause__)


def _odd_stage(draw):
    kind = draw.among(RUN_ALONE)
    stage = kind(**LIGHT.get(kind.__name__, {}))
    for name in (draw.among(list(kind.parameters)) for _ in range(draw(4) * bool(kind.parameters))):
        parameter = kind.parameters[name]
        values = draw.among([values_of(parameter), [*parameter.soft_limits, *parameter.choices]])
        with contextlib.suppress(ValueError, TypeError):
            stage = kind(**stage.values() | {name: draw.among(values)})
    return stage


def _is_light(value):
    if isinstance(value, sapwood.Skeleton):
        return len(value) + len(value.foliage) < 5000 and value.is_tip.sum() < 300
    return len(getattr(value, "positions", ())) < 500


def wiring(data):
    """Any stages with any values, each given what earlier ones made."""
    draw, made = Lots(data), {kind: [] for kind in Kind}
    while draw.left:
        stage = _odd_stage(draw)
        inputs = {
            each.name: draw.among(made[each.kind][-2:])
            for each in stage.inputs
            if made[each.kind] and draw(8)
        }
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            value = right_or_refused(stage, **inputs)
        for each in value if isinstance(value, tuple) else [value]:
            if type(each) in _KINDS and _is_light(each):
                made[_KINDS[type(each)]].append(each)
                made[Kind.ANY].append(each)
