"""Each kind is blended, transformed and defaulted in its own way, through every stage."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh

from sapwood import Evaluator, Mesh, Points, Skeleton, files, presets, stages
from sapwood.geometry import rotations
from sapwood.geometry.attributes import AttributeKind
from sapwood.graph import wiring
from sapwood.skeleton import grafting, smoothing
from sapwood.stages import Context
from sapwood.stages.registry import STAGES
from tests import meshes
from tests.faults.bench import outcome, usual_inputs
from tests.plants import oak, small

ROWS = {
    "number": [2, 4],
    "length": [2, 4],
    "vector": [(1, 0, 0), (0, 1, 0)],
    "direction": [(1, 0, 0), (0, 1, 0)],
    "rotation": [(1, 0, 0, 0), -rotations.about((0, 0, 1), np.pi / 2)],
    "color": [(1, 0, 0), (0, 1, 0)],
    "id": [2, 4],
}


def with_every_kind(owner):
    for kind, values in ROWS.items():
        owner = owner.with_attribute(f"my_{kind}", values, kind)
    return owner


def stick():
    return with_every_kind(Skeleton([(0, 0, 0), (0, 0, 1)], [-1, 0], [1, 1], [0, 1]))


def assert_row(owner, row, **expected):
    for kind, value in expected.items():
        assert owner.kind_of(f"my_{kind}") is AttributeKind(kind)
        np.testing.assert_allclose(owner.attributes[f"my_{kind}"][row], value, atol=1e-6)


def test_halfway_between_two_nodes():
    finer, half = smoothing.split(stick(), np.array([1, 2])), 0.5**0.5
    assert_row(finer, 1, number=3, length=3, vector=(0.5, 0.5, 0), direction=(half, half, 0), id=4)
    assert_row(finer, 1, color=(0.5, 0.5, 0), rotation=-rotations.about((0, 0, 1), np.pi / 4))


@pytest.mark.parametrize(
    ("stage", "value"),
    [(stages.Transform, stick()), (stages.TransformPoints, with_every_kind(Points(np.eye(3)[:2])))],
)
def test_transforms_turn_and_scale_by_kind(stage, value):
    moved = stage(move=(5, 5, 5), rotate=(0, 0, 90), scale=3).run(Context(), value)
    assert_row(moved, 0, number=2, length=6, vector=(0, 3, 0), direction=(0, 1, 0), id=2)
    assert_row(moved, 0, color=(1, 0, 0), rotation=rotations.about((0, 0, 1), np.pi / 2))


def test_merges_default_what_one_side_lacks():
    plain, points = Skeleton.of_roots(np.ones((1, 3))), with_every_kind(Points(np.eye(3)[:2]))
    for merged in (
        stages.Merge().run(Context(), plain, stick()),
        stages.MergePoints().run(Context(), Points(np.ones((1, 3))), points),
    ):
        assert_row(merged, 0, number=0, vector=0, rotation=(1, 0, 0, 0), id=0)
        assert_row(merged, 2, number=4, color=(0, 1, 0))
    with pytest.raises(ValueError, match="'my_color' is a color in one input, and a vector"):
        stages.Merge().run(
            Context(), stick(), stick().with_attribute("my_color", np.eye(3)[:2], "vector")
        )


def test_a_graft_keeps_the_attributes_of_both():
    stock = Skeleton.of_roots(np.zeros((1, 3))).with_attribute("soil", [7.0])
    both = grafting.graft(stock, np.array([0]), stick())
    assert_row(both, 1, number=4, color=(0, 1, 0), id=4)
    assert both.attributes["soil"].tolist() == [7, 7] and both.attributes["my_number"][0] == 0


@pytest.mark.parametrize(
    "stage",
    [each for each in STAGES.values() if each.inputs[:1] and each.inputs[0].name == "skeleton"],
)
def test_every_stage_that_takes_a_skeleton_keeps_them(stage):
    inputs = usual_inputs(stage)
    tree = inputs["skeleton"]
    inputs["skeleton"] = tree.with_attribute("wet", np.ones((len(tree), 3)), "color")
    result = outcome(stage(), **inputs)
    result = result[0] if isinstance(result, tuple) else result
    assert result.kind_of("wet") is AttributeKind.COLOR
    assert (
        result.attributes["wet"].shape == (len(result), 3) and (result.attributes["wet"] == 1).all()
    )


@pytest.mark.parametrize("preset", ["OAK", "SURFACE_VEINS"])
def test_a_sources_attributes_pass_to_its_points_and_to_the_branches(preset):
    mesh = Mesh.of(*meshes.sphere((0, 0, 4), 2))
    sides = (mesh.vertices[mesh.triangles, 0].mean(axis=1) > 0).astype(np.int32)
    mesh = replace(
        mesh.with_attribute("time", mesh.vertices[:, 0]),
        corner_attributes={"side": np.repeat(sides, 3)},
    )
    graph, evaluator = small(preset, mesh=mesh), Evaluator()
    wall = Mesh.of(*meshes.sphere((1, 0, 4), 0.5))
    plant = evaluator.cook(graph, {"Object": mesh, wiring.direct(graph, "OBSTACLES")[0]: wall})
    points = evaluator.result("Scatter")
    assert np.corrcoef(points.positions[:, 0], points.attributes["time"])[0, 1] > 0.97
    assert np.corrcoef(plant.positions[:, 0], plant.attributes["custom_time"])[0, 1] > 0.9
    is_far = np.abs(plant.positions[:, 0]) > 0.8
    assert (plant.attributes["side"] == (plant.positions[:, 0] > 0))[is_far].all()


def test_another_attribute_on_the_source_is_another_cook():
    mesh, evaluator = Mesh.of(*meshes.box()), Evaluator()
    graph = presets.load("CORAL", mesh)
    for value in (1, 2):
        source = mesh.with_attribute("wet", np.full(len(mesh.vertices), value, float))
        assert evaluator.cook(graph, {"Object": source}).attributes["wet"] == pytest.approx(value)
    assert mesh.vertices.flags.writeable


def test_they_reach_exported_files(tmp_path):
    tree = oak()
    tree = tree.with_attribute("wet\u00e9 x", tree.positions[:, 2]).with_attribute("file", tree.ids)
    tree = tree.with_attribute("up", np.tile((0, 0, 1), (len(tree), 1)), "direction")
    for suffix in ("npz", "ply", "glb"):
        files.write(tree, tmp_path / f"a.{suffix}", triangles=5000)
    assert {"custom_file", "up", "wet\u00e9 x"} <= set(np.load(tmp_path / "a.npz"))
    table = trimesh.load(tmp_path / "a.ply", process=False).metadata["_ply_raw"]["vertex"]["data"]
    assert np.corrcoef(table["z"], table["wete_x"])[0, 1] > 0.95 and (table["up_2"] == 1).all()
    for part in trimesh.load(tmp_path / "a.glb", process=False).geometry.values():
        assert (part.vertex_attributes["_UP"] == (0, 1, 0)).all()


@pytest.mark.parametrize(
    ("name", "values", "kind", "cause"),
    [
        ("a", [1, 2, 3], None, "2 rows"),
        ("a", [1, 2], "vector", "needs 3 columns"),
        ("a", ["x", "y"], None, "must hold numbers"),
        ("a" * 57, [1, 2], None, "1 to 56 bytes"),
        ("a", [1, 2], "colour", "not a valid AttributeKind"),
    ],
)
def test_a_bad_attribute_is_refused(name, values, kind, cause):
    with pytest.raises(ValueError, match=cause):
        stick().with_attribute(name, values, kind)
