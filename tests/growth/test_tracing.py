"""Scans are made up here: noisy points on the bark of known trees."""

import numpy as np
import pytest
from scipy.spatial import cKDTree

import sapwood
from sapwood import Evaluator, meshing, presets
from sapwood.skeleton.proximity import offsets_from_wood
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
    assert volumes[0] == pytest.approx(volumes[1], rel=0.25)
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
