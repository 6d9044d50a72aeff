"""Flat shapes, flat growth, and joins on their way through the stages."""

import numpy as np
import pytest

import sapwood
from sapwood import Evaluator, Graph, Mesh, meshing, presets, shapes, stages
from sapwood.meshing.curves import Part, limb_curves
from sapwood.meshing.instances import parts_of, separate
from tests.plants import run

SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


def area(mesh):
    a, b, c = mesh.vertices[mesh.triangles].transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


@pytest.mark.parametrize(
    ("shape", "share"), [("disk", np.pi / 4), ("ring", np.pi * 3 / 16), ("rectangle", 1)]
)
def test_built_in_shapes_have_their_areas(shape, share):
    assert area(shapes.flat(shape, 2, 3, normal=(1, 2, 3))) == pytest.approx(6 * share, rel=2e-3)


def test_outlines_within_outlines_are_holes_whichever_way_they_run():
    assert area(shapes.fill([3 * SQUARE, 2 * SQUARE, SQUARE[::-1], SQUARE + 9])) == 36 - 16 + 4 + 4


def test_closed_flat_edges_are_filled_and_others_are_followed():
    def scattered(edges, mode="VOLUME"):
        graph = Graph()
        graph.add("Object", stages.Object())
        graph.add("Scatter", stages.Scatter(mode=mode), mesh="Object")
        mesh = Mesh.of(np.vstack([2 * SQUARE, SQUARE]), edges=edges)
        points = Evaluator().cook(graph, {"Object": mesh}, "Scatter").positions
        return np.abs(points).max(axis=1)

    edges = [(first + i, first + (i + 1) % 4) for first in (0, 4) for i in range(4)]
    rings = scattered(edges)
    assert rings.min() >= 1 and np.mean(rings < 1.5) == pytest.approx(5 / 12, abs=0.03)
    assert set(scattered(edges[1:])) == set(scattered(edges, "EDGES")) == {1, 2}


@pytest.mark.parametrize("normal", [(0, 0, 1), (0, 1, 0), (1, 2, 3)])
@pytest.mark.parametrize("preset", ["MYCELIUM", "VENATION_PLATE", "LEAF_VEINS"])
def test_flat_presets_fill_a_shape_in_any_plane_and_stay_in_it(preset, normal):
    mesh = shapes.flat("leaf", 30, 50, centre=(5, 6, 7), normal=normal)
    graph = presets.load(preset, mesh)
    graph.set("Grow", noise=0.3, tropism=(0.1, 0.1, 0.1))
    veins = Evaluator().cook(graph, {"Object": mesh})
    assert np.abs((veins.positions - (5, 6, 7)) @ normal).max() < 0.005
    assert np.mean(veins.reached_by >= 0) > 0.95


@pytest.mark.parametrize(
    ("preset", "nodes", "iterations"), [("MYCELIUM", 3500, 131), ("VENATION_PLATE", 770, 96)]
)
def test_the_reference_scenes_are_presets(preset, nodes, iterations):
    readout = sapwood.read_out(Evaluator().cook(presets.load(preset)))
    assert (readout.nodes, readout.iterations) == pytest.approx((nodes, iterations), rel=0.25)


def test_the_plate_has_three_bands_and_dots_that_go_when_reached():
    graph = presets.load("VENATION_PLATE")
    graph.set("Grow", max_nodes=400)
    plate = Evaluator().cook(graph)
    assert len(np.unique(plate.attributes["color"], axis=0)) == 3
    dots = separate(plate).instances
    assert parts_of(dots).tolist() == [Part.DOT] * 300
    np.testing.assert_array_equal(dots["growth_time"] > 1, plate.reached_by < 0)


@pytest.fixture(scope="module")
def leaf():
    return Evaluator().cook(presets.load("LEAF_VEINS"))


def test_a_leaf_starts_at_its_petiole_and_keeps_murrays_law(leaf):
    assert leaf.positions[0, 1] == leaf.positions[:, 1].min() < leaf.attractors[:, 1].min()
    pipe = sapwood.read_out(leaf).pipe
    assert pipe.exponent == 3 and pipe.roots == pytest.approx(pipe.tips, rel=1e-4)


@pytest.mark.parametrize(
    "stage",
    [stages.Prune(stubs=5), stages.Smooth(decimate=4, subdivide=2), stages.Thickness(taper=0.9)],
)
def test_joins_are_kept(leaf, stage):
    after = run(stage, leaf)
    np.testing.assert_array_equal(after.ids[after.joins], leaf.ids[leaf.joins])
    assert after.radii[after.joins].min() >= leaf.attributes["pipe_radius"].min()


def test_a_join_goes_with_a_branch_that_is_cut(leaf):
    after = run(stages.Prune(max_order=2), leaf)
    assert set(map(tuple, after.ids[after.joins])) < set(map(tuple, leaf.ids[leaf.joins]))


def test_joins_are_skinned_and_meshed(leaf):
    curves, limbs = limb_curves(leaf), len(leaf.limbs()[1]) - 1
    assert len(curves.sizes) == limbs + len(leaf.joins)
    last_rings = meshing.wood(leaf).vertices[-10:-2].reshape(2, 4, 3)
    np.testing.assert_allclose(last_rings.mean(axis=1), leaf.positions[leaf.joins[-1]], atol=1e-6)
