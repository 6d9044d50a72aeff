"""Scans are made up here: noisy points on the bark of known trees."""

from functools import cache

import numpy as np
import pytest
from scipy.spatial import cKDTree

import sapwood
from sapwood import Evaluator, Mesh, Points, Skeleton, meshing, presets, stages
from sapwood.growth import radius_fitting
from sapwood.skeleton.proximity import offsets_from_wood
from sapwood.util.work import finish
from tests.growth.scans import scan_of, volume
from tests.plants import assert_whole


def crossings(tree, height):
    heights = tree.positions[:, 2] + tree.origin[2]
    return np.flatnonzero((heights >= height) != (heights[tree.parents_or_self] >= height))


def palm(is_one_sided, gap):
    random = np.random.default_rng(0)
    z, turn = random.uniform(0, 18, 15_000), random.uniform(0, 2 * np.pi, 15_000)
    z, turn = z[abs(z - 9) > gap], turn[abs(z - 9) > gap] * (0.55 if is_one_sided else 1)
    radii = 0.13 - 0.003 * z + random.normal(0, 0.006, len(z))
    trunk = np.column_stack([0.004 * z * z + radii * np.cos(turn), radii * np.sin(turn), z])
    out, turn = random.uniform(0, 2.2, 15_000), random.integers(0, 11, 15_000) * 0.571
    fronds = np.column_stack(
        [1.3 + out * np.cos(turn), out * np.sin(turn), 18 + out - 0.6 * out**2]
    )
    return np.vstack([trunk, fronds + random.normal(0, 0.1, fronds.shape)])


@pytest.mark.parametrize(
    ("is_one_sided", "gap", "scale", "place"),
    [(False, 0, 1, 0), (True, 0.4, 1, 0), (False, 0, 1000, 0), (False, 0, 1, (5e5, 6e6, 300))],
)
def test_a_palm_gets_one_trunk_of_its_own_radius(is_one_sided, gap, scale, place):
    points = palm(is_one_sided, gap) * scale + place
    tree = sapwood.trace(points)
    assert_whole(tree)
    gaps = cKDTree(tree.positions + tree.origin).query(points)[0]
    assert np.mean(gaps < 0.011 * np.ptp(points[:, 2])) > 0.95
    for height in range(1, 17):
        (node,) = crossings(tree, height * scale + points[:, 2].min())
        assert tree.radii[node] / scale == pytest.approx(0.13 - 0.003 * height, rel=0.25)


def test_a_stout_branching_tree_keeps_its_limbs_and_its_wood():
    real = Evaluator().cook(presets.load("DEAD_TREE"))
    bark = meshing.wood(real)
    points = sapwood.scatter(bark.vertices, bark.triangles, 80_000, "surface")
    nodes, offsets = offsets_from_wood(real, points)
    points = points[np.linalg.norm(offsets, axis=1) > 0.7 * real.radii[nodes]]
    tree = sapwood.trace(points + np.random.default_rng(0).normal(0, 0.005, points.shape))
    volumes = [(each.radii**2 * each.segment_lengths).sum() for each in (tree, real)]
    assert volumes[0] == pytest.approx(volumes[1], rel=0.2)
    assert len(crossings(tree, 1.2)) == 1
    assert np.quantile(cKDTree(tree.positions).query(real.positions)[0], 0.95) < 0.2


@pytest.mark.parametrize(
    "points", [np.zeros((99, 3)), np.eye(3), np.indices((9, 9)).reshape(2, -1).T]
)
def test_what_is_no_tree_is_refused(points):
    with pytest.raises(ValueError, match="upright tree"):
        sapwood.trace(points)


def test_a_bare_line_of_points_is_traced():
    tree = sapwood.trace(np.outer(np.linspace(0, 1, 200), (0, 0, 1)))
    assert_whole(tree)
    assert tree.is_tip.sum() == 1


def cylinder(radius, height, count, arc=360):
    random = np.random.default_rng(1)
    turns = np.radians(arc) * random.uniform(0, 1, count)
    points = np.column_stack(
        [radius * np.cos(turns), radius * np.sin(turns), random.uniform(0, height, count)]
    )
    return points + random.normal(0, 0.003, points.shape)


@pytest.mark.parametrize("arc", [360, 180, 135, 90])
@pytest.mark.parametrize(
    ("radius", "height", "count"), [(0.15, 4, 3000), (0.15, 8, 40_000), (0.4, 1.5, 9000)]
)
def test_a_bare_stem_seen_from_any_side_is_one_limb_of_its_radius(radius, height, count, arc):
    stem = sapwood.trace(cylinder(radius, height, count, arc))
    assert stem.is_tip.sum() == 1 and np.abs(stem.positions[:, :2]).max() < 0.3 * radius
    assert np.median(stem.radii) == pytest.approx(radius, rel=0.05)
    assert volume(stem) == pytest.approx(np.pi * radius**2 * height, rel=0.1)


@cache
def species(name, age):
    graph = presets.load(name)
    graph.set("Years", age=age, seed=3)
    return Evaluator().cook(graph, target="Years")


@pytest.mark.parametrize(("count", "noise", "arc"), [(100_000, 0.002, 360), (50_000, 0.004, 180)])
@pytest.mark.parametrize(("name", "age"), [("BEECH", 40), ("CHERRY", 25), ("ENGLISH_OAK", 45)])
def test_a_leafless_scan_measures_true(name, age, count, noise, arc):
    real = species(name, age)
    found, true = map(sapwood.read_out, (sapwood.trace(scan_of(real, count, noise, arc)), real))
    assert true.wood_volume == pytest.approx(volume(real))
    assert found.wood_volume == pytest.approx(true.wood_volume, rel=0.2)
    assert found.height == pytest.approx(true.height, rel=0.03)
    assert found.breast_diameter == pytest.approx(true.breast_diameter, rel=0.07)


@pytest.mark.parametrize("strays", [[(1.5, 0.5, -1)], [(0, 0, -0.6), (0.01, 0, -0.6), (2, 2, 9)]])
def test_stray_points_change_nothing(strays):
    points = cylinder(0.1, 3, 1500)
    clean, dirty = sapwood.trace(points), sapwood.trace(np.vstack([points, strays]))
    np.testing.assert_array_equal(dirty.positions, clean.positions)


@pytest.mark.parametrize("place", [(2.5, 0, 0.4), (12, 3, -0.5)])
def test_each_of_two_trees_gets_its_own_root(place):
    first, second = species("BEECH", 40), species("CHERRY", 25)
    both = sapwood.trace(
        np.vstack([scan_of(first, 40_000, 0.003), scan_of(second, 20_000, 0.003) + place])
    )
    roots = both.positions[both.parents < 0]
    np.testing.assert_allclose(roots[np.argsort(roots[:, 0])], [(0, 0, 0), place], atol=0.08)


def test_shoots_that_hang_to_the_ground_are_no_trunks():
    assert (
        np.sum(sapwood.trace(scan_of(species("WEEPING_WILLOW", 20), 40_000, 0.003)).parents < 0)
        == 1
    )


def test_a_crown_from_the_air_gets_a_thin_trunk_and_a_warning_as_the_built_in_shape_does():
    ways = np.random.default_rng(0).normal(size=(3000, 3))
    dome = ways / np.linalg.norm(ways, axis=1, keepdims=True) * (4, 4, 7)
    for sources in ({"Object": Mesh.of(dome[dome[:, 2] > 0])}, {}):
        graph, evaluator = presets.load("SCAN"), Evaluator()
        graph.set("Scatter", count=5000)
        assert evaluator.cook(graph, sources).radii.max() < 0.2
        assert "needs the scanned points" in evaluator.reports["Trace"].warnings[0]


@pytest.mark.parametrize("grower", [stages.Grow(), stages.Years(age=15)], ids=["Grow", "Years"])
def test_a_crown_grown_on_a_traced_trunk_keeps_its_radii(grower):
    trunk = sapwood.trace(cylinder(0.15, 3, 3000))
    crown = Points(np.random.default_rng(0).normal(size=(500, 3)) + np.array([0, 0, 6]))
    tree = finish(grower.run(stages.Context(), crown, trunk))
    for each in (tree, stages.Thickness(tip_radius=0.05).run(stages.Context(), tree)):
        np.testing.assert_array_equal(each.radii[: len(trunk)], trunk.radii)
        assert len(each) > 5 * len(trunk) and each.radii.max() == trunk.radii.max()


def leafy_pole(seed, radius):
    """20 m tall, narrowing to half its radius, under tufts of leaves."""
    random = np.random.default_rng(seed)
    z, turn = 20 * random.random(8000), 6.283 * random.random(8000)
    radii = radius * (1 - z / 40) + random.normal(0, 0.003, 8000)
    tufts = random.normal(size=(40, 3)) * (0.7, 0.7, 1.2) + (0, 0, 19)
    leaves = tufts[random.integers(40, size=20_000)] + random.normal(0, 0.15, (20_000, 3))
    return np.vstack([np.column_stack([radii * np.cos(turn), radii * np.sin(turn), z]), leaves])


@pytest.mark.parametrize(("seed", "detail"), [(1, 1), (5, 1), (9, 2)])
def test_tufts_of_leaves_are_not_taken_for_thick_twigs(seed, detail):
    tree = sapwood.trace(leafy_pole(seed, 0.08), detail)
    assert volume(tree) == pytest.approx(np.pi * 0.08**2 * 20 * 7 / 12, rel=0.1)


def test_a_stem_that_is_hidden_above_a_swelling_does_not_keep_that_width():
    places = np.outer([*range(39), 100], (0, 0, 1))
    stem = Skeleton(places, np.arange(40) - 1, np.ones(40), np.arange(40))
    measured = np.array([0.1] * 37 + [0.12, np.inf, np.inf])
    assert radius_fitting.radii(stem, measured, 0.001)[37:].tolist() == pytest.approx(
        [0.12, 0.1, 0.1]
    )


def test_a_shrub_of_thin_rods_gets_no_stout_trunk():
    real = species("HAZEL", 10)
    assert sapwood.trace(scan_of(real, 60_000, 0.004, 180)).radii.max() < 2 * real.radii.max()
