"""The palms, ferns, grasses and shrubs."""

from functools import cache

import numpy as np
import pytest
import trimesh

import sapwood
from sapwood import Evaluator, GraphError, Mesh, presets, wiring
from sapwood.geometry.rotations import rotated
from sapwood.meshing.leaf_meshes import extremes
from sapwood.skeleton.layers import Layer, layer_of
from tests import meshes
from tests.plants import assert_whole

# The least and the most height, and the same for the width, in metres. The palms' are the 10th and
# 90th percentiles of the trees that docs/levels.md credits.
SIZES = {
    "FAN_PALM": (4.4, 19.5, 2.5, 4.4),
    "DATE_PALM": (6, 18.8, 3.2, 7.2),
    "COCONUT_PALM": (8.5, 22.7, 4.5, 7.1),
    "FERN": (0.6, 1.3, 0.8, 1.8),
    "FOUNTAIN_GRASS": (0.7, 1.3, 0.8, 1.8),
    "MEADOW_GRASS": (0.4, 0.9, 0.3, 0.9),
    "BAMBOO": (4, 9, 2, 5),
    "LAVENDER": (0.5, 0.9, 0.6, 1.3),
    "BOX": (0.6, 1.3, 0.6, 1.3),
    "HYDRANGEA": (1, 1.8, 1.2, 2.2),
    "BRAMBLE": (0.9, 2, 2, 4.5),
}
TRUNKS = {"FAN_PALM": (0.241, 0.534), "DATE_PALM": (0.327, 0.555), "COCONUT_PALM": (0.263, 0.371)}
BEDS, SHRUBS = ("FERN", "FOUNTAIN_GRASS", "MEADOW_GRASS"), presets.GROUPS["Shrubs"]


def outline(tree):
    """Its wood, and the outermost corners of its leaves."""
    leaves = tree.foliage
    corners = extremes(leaves.forms)[leaves.form_indices] * leaves.sizes[:, None, None]
    corners = rotated(leaves.rotations[:, None], corners) + leaves.positions[:, None]
    return np.vstack([tree.positions, corners.reshape(-1, 3)])


@cache
def grown(name, season=None):
    graph = presets.load(name)
    if season is not None:
        graph.set("Leaves", season=season)
    return Evaluator().cook(graph)


def on(name, mesh, **bed):
    graph = presets.load(name, mesh)
    if bed:
        graph.set("Bed", **bed)
    assert_whole(tree := Evaluator().cook(graph, {"Object": mesh}))
    return tree


def slope(size, rise=0.0):
    corners = [(0, 0, 0), (size, 0, rise * size), (size, size, rise * size), (0, size, 0)]
    return Mesh.of(corners, [(0, 1, 2), (0, 2, 3)])


def roots(tree):
    return tree.positions[tree.parents < 0]


def test_these_are_all_of_them():
    assert {*presets.BUILT} == SIZES.keys()


@pytest.mark.parametrize("name", SIZES)
def test_each_has_its_true_size(name):
    points, (low, high, narrow, wide) = outline(grown(name)), SIZES[name]
    height = points[:, 2].max()
    crown = points[points[:, 2] > 0.6 * height * (name in TRUNKS)]
    assert low < height < high and narrow < np.ptp(crown[:, :2], axis=0).mean() < wide


@pytest.mark.parametrize("name", TRUNKS)
def test_a_palm_has_its_true_trunk_and_dead_fronds(name):
    palm, (low, high) = grown(name), TRUNKS[name]
    at_breast = palm.radii[np.argmin(np.abs(palm.root_distances - 1.3) + palm.is_bare)]
    assert low < 2 * at_breast < high
    is_leaf = np.array([layer_of(form.shape) == Layer.LEAVES for form in palm.foliage.forms])
    red, green, _ = palm.foliage.colors[is_leaf[palm.foliage.form_indices]].T
    assert 0.04 < np.mean(red > green) < 0.7


@pytest.mark.parametrize("name", BEDS)
def test_a_bed_covers_a_slope_evenly_at_true_size(name):
    spacing, bed = presets.load(name).nodes["Bed"].stage.spacing, on(name, slope(6, 0.3))
    feet = roots(bed)
    np.testing.assert_allclose(feet[:, 2], 0.3 * feet[:, 0], atol=0.05)
    probes = np.random.default_rng(0).uniform(0.5, 5.5, (300, 1, 2))
    assert np.linalg.norm(probes - feet[:, :2], axis=2).min(axis=1).max() < 1.1 * spacing
    alone = grown(name).foliage
    assert len(bed.foliage) / len(alone) == pytest.approx(37.6 / spacing**2, rel=0.1)
    assert bed.foliage.sizes.max() == pytest.approx(alone.sizes.max(), rel=0.35)


def test_a_bed_stands_only_on_top_and_a_palm_in_the_middle_of_a_small_one():
    cube = Mesh.of(*meshes.box())
    np.testing.assert_allclose(roots(on("MEADOW_GRASS", cube))[:, 2], 1, atol=1e-5)
    for mesh in (cube, Mesh.of(*meshes.flipped(meshes.box()))):
        palm = on("DATE_PALM", mesh)
        np.testing.assert_allclose(roots(palm), [(0, 0, 1)], atol=1e-5)
        assert len(palm.foliage) == len(grown("DATE_PALM").foliage)


def test_a_bed_follows_a_path_points_and_a_closed_outline():
    corners = np.array([(0, 0, 0), (4, 0, 0), (4, 4, 0), (0, 4, 0)])
    path, ring = (Mesh.of(corners, edges=[(i, (i + 1) % 4) for i in range(n)]) for n in (2, 4))
    counts = [
        len(roots(on("MEADOW_GRASS", e, spacing=0.5))) for e in (path, Mesh.of(corners), ring)
    ]
    assert counts == [16, 4, 64]


def test_a_wall_or_too_many_plants_get_a_message():
    wall = Mesh.of([(0, 0, 0), (4, 0, 0), (4, 0, 4)], [(0, 1, 2)])
    with pytest.raises(GraphError, match=r"Bed: .*no level face"):
        on("FERN", wall)
    with pytest.raises(GraphError, match=r"Bed: .*Plant Spacing.*100,000"):
        on("MEADOW_GRASS", slope(1000))


def test_a_bed_keeps_out_of_an_obstacle_that_stands_in_it():
    graph, (vertices, triangles) = presets.load("FERN", ground := slope(8)), meshes.box((4, 4, 4))
    house, (objects, _) = (
        Mesh.of(vertices + np.array([4, 4, 0]), triangles),
        wiring.direct(graph, "OBSTACLES"),
    )
    bed = Evaluator().cook(graph, {"Object": ground, objects: house})
    points = outline(bed)[len(bed) :]
    assert len(bed.foliage) > 1500 and np.abs(points[:, :2] - 4).max(axis=1).min() > 1.95


@pytest.mark.parametrize("name", SHRUBS)
def test_a_shrub_fills_a_mesh(name):
    vertices, triangles = meshes.box((3, 1, 1))
    places = on(name, Mesh.of(vertices, triangles)).foliage.positions
    low, high = np.quantile(places, (0.05, 0.95), axis=0)
    assert high - low == pytest.approx((3, 1, 1), abs=0.45)


@pytest.mark.parametrize("name", ["LAVENDER", "HYDRANGEA", "BRAMBLE", "FOUNTAIN_GRASS"])
def test_flowers_follow_the_season(name):
    def flowers(season):
        leaves = grown(name, season).foliage
        is_own = np.array([layer_of(form.shape) == Layer.BLOSSOM for form in leaves.forms], bool)
        return is_own[leaves.form_indices].sum()

    assert flowers(0.5) > 15 and flowers(0.25) == 0


def test_a_model_has_the_colours_of_flowers_and_of_stalks(tmp_path):
    sapwood.files.write(grown("LAVENDER"), tmp_path / "a.ply")
    red, green, blue, _ = trimesh.load(tmp_path / "a.ply").visual.vertex_colors.T.astype(int)
    assert np.mean(blue > green + 30) > 0.1 and np.mean(green > np.maximum(red, blue)) > 0.2


@pytest.mark.parametrize("name", ["FERN", "DATE_PALM", "BOX"])
def test_a_budget_is_kept(name, tmp_path):
    sapwood.files.write(grown(name), tmp_path / "a.obj", triangles=3000)
    assert 2000 < len(sapwood.files.read(tmp_path / "a.obj").triangles) < 3200
