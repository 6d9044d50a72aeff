"""Runs one stage on its own, and judges what comes of it."""

import itertools
import math
import traceback
from collections.abc import Generator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

import sapwood
from sapwood import Evaluator, Mesh, Points, Skeleton, meshing, stages
from sapwood.assets.pieces import Pieces
from sapwood.fields import Field, elements_of
from sapwood.fields.field import FieldError
from sapwood.meshing.instances import separate
from sapwood.meshing.leaves import Leaves
from sapwood.meshing.limbs import Limbs
from sapwood.meshing.settings import Settings
from sapwood.meshing.stored_surface import surface_of
from sapwood.meshing.whole_plant import WholePlant
from sapwood.stages import Context, Group, Kind
from sapwood.stages.registry import STAGES
from tests import meshes
from tests.plants import assert_whole, small

# Work that has yielded this often can be cancelled, and here it is.
_PATIENCE = 200
_EXTREMES = (-1e30, -1e6, -1, 0, 1e-50, 1e-44, 1e-30, 1e-9, 1e-4, 1e6, 1e30, 10**30)
# Values that keep a stage quick, where its defaults do not.
_MARK = {"ids": [(40,)], "places": [(0, 0, 3, 0.1)]}
YOUNG = {
    "Bend": _MARK | {"move": (1, 0, 0)},
    "DrawnLimb": _MARK | {"stroke": [(0, 0, 3), (2, 0, 4)]},
    "Blade": {"count": 2},
    "Branch": {"count": 1, "segments": 2},
    "Copy": {"count": 2},
    "GroupInput": {"takes": "FIELD"},
    "Years": {"age": 7},
    "Strands": {"triangles": 4000},
}
RUN_ALONE = [stage for stage in STAGES.values() if stage is not Group]
_NONSENSE = (math.nan, math.inf, -math.inf)


def values_of(parameter):
    numbers = sorted({*_EXTREMES, *parameter.limits}) + list(_NONSENSE)
    if parameter.type in ("vector", "color"):
        return [form for each in numbers for form in ((each,) * 3, (1, 1, each))]
    if parameter.type == "rows":
        return [[(each,) * parameter.columns] * count for each in numbers for count in (1, 3)]
    if parameter.type == "text":
        return ["", "a" * 64, "a\nb", "radius", "position", "color", "dead", "id", "normal", 3]
    return [*numbers, *parameter.choices, True, False]


def outcome(stage, **inputs):
    """None if it was cancelled."""
    result = stage.run(Context(), **inputs)
    if not isinstance(result, Generator):
        return result
    try:
        for _ in itertools.repeat(None, _PATIENCE):
            next(result)
    except StopIteration as end:
        return end.value
    return None


@cache
def _usual():
    def box(size, centre):
        vertices, triangles = meshes.box(size)
        return Mesh.of(vertices + centre, triangles)

    crown, wall = box((6, 6, 4), (0, 0, 4)), box((0.3, 4, 4), (1.5, 0, 4))
    return {
        Kind.MESH: crown,
        Kind.POINTS: Points(sapwood.scatter(crown.vertices, crown.triangles, 200)),
        Kind.SKELETON: Evaluator().cook(small(count=200)),
        Kind.ANY: crown,
        "roots": Skeleton.of_roots(np.zeros((1, 3))),
        "part": outcome(stages.Stems(length=0.3, radius=0.01), roots=None),
        "obstacles": wall,
        "cutters": wall,
        "curves": Mesh.of([(0, 0, 0), (0, 0, 3), (1, 0, 4)], edges=[(0, 1), (1, 2)]),
    }


def usual_inputs(stage):
    return {each.name: _usual().get(each.name, _usual()[each.kind]) for each in stage.inputs}


def assert_deliberate(error):
    """Sapwood raised it, with words of its own: not numpy, deep in a calculation."""
    error = error.__cause__ or error if isinstance(error, FieldError) else error
    last = traceback.extract_tb(error.__traceback__)[-1]
    is_ours = Path(sapwood.__file__).parent in Path(last.filename).parents
    if not (is_ours and (last.line.startswith("raise") or "_core." in last.line)):
        raise AssertionError("This error does not name its cause") from error


def assert_usable(value):
    """It can be shown, and a skeleton can be read out and meshed."""
    if isinstance(value, tuple):
        for each in (each for each in value if each.element_count):
            assert_usable(each)
        return
    if isinstance(value, Field):
        values = replace(value, node="Field").on(elements_of(_usual()[Kind.SKELETON]))
        assert np.isfinite(values).all()
        return
    if isinstance(value, Skeleton):
        assert_whole(value)
    stored = separate(value)
    for name, column in (
        stored.limbs.points | stored.limbs.curves | stored.instances.columns
    ).items():
        assert np.isfinite(column).all(), name
    if isinstance(value, Skeleton) and 0 < np.sum(value.parents >= 0) < 20_000:
        assert "nan" not in str(sapwood.read_out(value).rows())
        wood = meshing.models(WholePlant.of(value), Settings(welded=True, leaves="none"))[0].wood
        assert np.isfinite(wood.vertices).all() and np.isfinite(wood.normals).all()


def right_or_refused(stage, cause="", **inputs):
    """Returns the result; or None if it was cancelled, or refused in words that include `cause`."""
    try:
        value = outcome(stage, **(usual_inputs(stage) | inputs))
        if value is not None:
            assert_usable(value)
    except ValueError as error:
        assert_deliberate(error)
        assert cause.lower() in str(error).lower()
        return None
    return value


def lightened(plant):
    """The vertices of its lean thick wood, and the places of its sprays."""
    for stage in (stages.Strands(triangles=1000, is_lean=True), stages.Sprays(prototypes=1)):
        plant = outcome(stage, skeleton=plant)
    stored = separate(plant)
    assert len(stored.spray_wood)
    return np.vstack([surface_of(stored.limbs).thick.vertices, stored.instances["position"]])


def drawn_with_a_mask(plant):
    """The depths of a small picture of its wood, cut out by a checkerboard."""
    curves = WholePlant.of(plant)
    pieces = Pieces.of(Limbs.of(curves.wood), Leaves.of(curves), {0: np.dstack([np.eye(2)] * 4)})
    view = np.column_stack([8 * np.eye(3), (16, 16, 0)])
    return pieces.drawn(np.arange(len(pieces.kinds)), view, 32).depths
