"""Every input of every stage, given degenerate geometry; and arrays in every layout."""

from dataclasses import replace

import numpy as np
import pytest

import sapwood
from benchmarks import scenes
from sapwood import Mesh, Points, Skeleton, meshing, stages
from sapwood.stages import Kind
from sapwood.stages.registry import STAGES
from tests import meshes

from .bench import YOUNG, right_or_refused

BALL = scenes.ball(300).attractors
CLOUDS = {
    "one": BALL[:1],
    "two": BALL[:2],
    "on the root": np.zeros((50, 3)),
    "coincident": np.ones((50, 3)),
    "upright line": np.linspace((0, 0, 0), (0, 0, 5), 50),
    "level line": np.linspace((-5, 0, 0), (5, 0, 0), 50),
    "flat": BALL * (1, 1, 0),
    "tiny": BALL * 1e-20,
    "huge": BALL * 1e11,
    "far": BALL + 1e9,
    "outlier": np.vstack([BALL, (1e9, 0, 0)]),
}
BOX, FACES = meshes.box()


def chain(positions):
    order = np.arange(len(positions), dtype=np.int32)
    return Skeleton(positions.astype("f"), order - 1, np.full(len(order), 0.01, "f"), order)


def strip(points):
    return np.minimum(np.arange(len(points))[:, None] + np.arange(3), len(points) - 1)


def each_cloud(prefix, make):
    return {f"{prefix}, {name}": make(points) for name, points in CLOUDS.items()}


ODD = {
    Kind.POINTS: each_cloud("points", lambda points: Points(points.astype("f"))),
    Kind.MESH: {
        "empty": Mesh.empty(),
        "one triangle": Mesh.of(BOX, FACES[:1]),
        "each face twice": Mesh.of(BOX, np.vstack([FACES, FACES[:, ::-1]])),
        "some faces with no area": Mesh.of(BOX, np.vstack([FACES, [(0, 0, 1), (2, 2, 2)]])),
        **each_cloud("vertices", Mesh.of),
        **each_cloud("edges", lambda points: Mesh.of(points, edges=strip(points)[:, :2])),
        **each_cloud("faces", lambda points: Mesh.of(points[-40:], strip(points[-40:]))),
    },
    Kind.SKELETON: {
        "star": replace(chain(BALL), parents=np.sign(np.arange(300, dtype=np.int32)) - 1),
        **each_cloud("roots", Skeleton.of_roots),
        **each_cloud("chain", chain),
    },
}
ODD[Kind.ANY] = ODD[Kind.SKELETON]
BUSY = [
    *(stage(**YOUNG.get(name, {})) for name, stage in STAGES.items()),
    *(stages.Scatter(count=100, mode=mode, even=True) for mode in ("SHELL", "SURFACE", "EDGES")),
    stages.Scatter(count=100, gaps=0.5, top_density=0, core_density=0.5),
    stages.Trunk(aim="CROWN", leader=1, wander=1, whorl_spacing=1),
    stages.Grow(fork_angle=55, waves=3, closed=True, influence_distance=1, gap=0.1),
    stages.Smooth(decimate=3, subdivide=2),
    stages.Thickness(size_by="TRUNK", taper=0.5, flare=1, blend=1),
    stages.Leaves(min_depth=0, placement="ATTRACTORS", facing="SURFACE"),
    stages.Leaves(min_depth=0),
    stages.Leaves(min_depth=0, placement="STEMS", gap=1e4),
    stages.Scatter(spacing=1e6, outdoors=True),
    stages.Footing(side="INSIDE", spacing=1),
]
INPUTS = [(stage, each) for stage in BUSY for each in stage.inputs]


def names(cases):
    return [f"{stage.label}.{each.name}" for stage, each in cases]


@pytest.mark.parametrize(("stage", "socket"), INPUTS, ids=names(INPUTS))
@pytest.mark.slow
def test_degenerate_geometry_gives_a_right_result_or_an_error_that_names_its_cause(stage, socket):
    results = []
    for name, value in ODD[socket.kind].items():
        print(name)  # shown if it fails
        results.append(right_or_refused(stage, **{socket.name: value}))
    assert any(each is not None for each in results)


@pytest.mark.slow
def test_a_chain_a_million_nodes_deep_goes_through_every_stage_and_the_mesher():
    heights = np.linspace(0, 1000, 1_000_000)
    deep = chain(np.column_stack([np.sin(heights), np.cos(heights), heights]))
    shorter = chain(deep.positions[:999_000])  # for the stages whose limit is a million in all
    for stage in (each(**YOUNG.get(name, {})) for name, each in STAGES.items()):
        own = shorter if isinstance(stage, stages.Stems | stages.Branch) else deep
        for socket in [each for each in stage.inputs if each.kind == Kind.SKELETON][:1]:
            assert right_or_refused(stage, **{socket.name: own}) is not None, stage.label
    assert len(meshing.wood(deep, 3, welded=True)) >= 6 * 999_999
    assert sapwood.read_out(deep).total_length == pytest.approx(1000 * 2**0.5, rel=0.01)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("parents", [1, 2, 0]),
        ("parents", [-1, 1, 0]),
        ("parents", [-1, 2, 1]),
        ("parents", [-2, 0, 1]),
        ("parents", [-1, 0, 2**40]),
        ("parents", [-1.0, 0.5, 1.0]),
        ("positions", np.zeros((2, 3))),
        ("positions", np.full((3, 3), np.nan)),
        ("positions", [["a"] * 3] * 3),
        ("radii", [1, -1, 1]),
        ("radii", [1, np.inf, 1]),
        ("birth", [0]),
        ("joins", [(0, 3)]),
        ("reached_by", [0]),
    ],
)
def test_a_skeleton_with_a_cycle_or_any_other_flaw_cannot_be_made(name, value):
    with pytest.raises((ValueError, TypeError), match=name):
        replace(chain(BALL[:3]), **{name: value})


@pytest.mark.parametrize("points", [np.empty((0, 3)), [(0, 0, np.nan)], [(1, 2, 3, 4)], "text"])
def test_flawed_points_cannot_be_made(points):
    with pytest.raises((ValueError, TypeError), match="positions"):
        Points(points)


@pytest.mark.parametrize("index", [-1, 8, 2**32])
def test_an_index_out_of_range_is_refused(index):
    with pytest.raises(ValueError, match="triangles has an index outside"):
        sapwood.scatter(BOX, [(0, 1, index)], 10)


def read_only(array):
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


LAYOUTS = {
    "strided": lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
    "backward": lambda array: array[::-1].copy()[::-1],
    "by column": np.asfortranarray,
    "read-only": read_only,
    "unaligned": lambda a: np.frombuffer(b" " + a.tobytes(), a.dtype, offset=1).reshape(a.shape),
    "big-endian": lambda array: array.astype(array.dtype.newbyteorder(">")),
    "wider": lambda array: array.astype(f"{array.dtype.kind}8"),
    "lists": np.ndarray.tolist,
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_an_array_in_any_layout_gives_the_same_result(layout):
    def results(form):
        grown = sapwood.grow(form(BALL), form(BALL[:1] / 2))
        own = Skeleton(*map(form, (grown.positions, grown.parents, grown.radii, grown.birth)))
        return [
            sapwood.scatter(form(BOX.astype("f")), form(FACES), 50).tobytes(),
            sapwood.trace(form(BALL)).positions.tobytes(),
            meshing.wood(right_or_refused(stages.Gnarl(), skeleton=own)).vertices.tobytes(),
            right_or_refused(stages.Grow(), attractors=Points(form(BALL))).positions.tobytes(),
        ]

    assert results(layout) == results(np.array)


@pytest.mark.parametrize("dtype", [bool, complex, str, object])
def test_an_array_that_holds_no_real_numbers_is_refused(dtype):
    with pytest.raises(TypeError, match="attractors must hold numbers"):
        sapwood.grow(BALL.astype(dtype), (0, 0, 0))
    with pytest.raises(TypeError, match="triangles must hold whole numbers"):
        sapwood.scatter(BOX, FACES.astype(dtype), 10)
