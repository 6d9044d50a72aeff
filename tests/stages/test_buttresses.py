"""Roots, the foot, and the ground."""

import numpy as np
import pytest

from sapwood import Evaluator, GraphError, Mesh, presets, stages, wiring
from sapwood.geometry import ground
from sapwood.skeleton import sway
from sapwood.skeleton.clearance import crossing
from tests import meshes
from tests.meshing.test_close_ups import outline, rod, surface_of
from tests.plants import assert_whole, run, small


def terrain(height):
    x, y = np.mgrid[-8:8:161j, -8:8:161j]
    return Mesh.of(*meshes.sheet(np.stack([x, y, height(x, y)], axis=-1)))


def rocky_slope(x, y):
    return 0.4 * x + 0.3 * np.exp(-8 * (np.hypot(x, y) - 1.2) ** 2)


def oak(target="Output", **roles):
    graph = presets.load("ENGLISH_OAK")
    graph.set("Years", age=25)
    sources = {wiring.direct(graph, role)[0]: mesh for role, mesh in roles.items()}
    return Evaluator().cook(graph, sources, target)


def test_the_crown_stays_as_it_was():
    crown, whole = oak("Colour"), oak("Buttresses", GROUND=terrain(rocky_slope))
    assert_whole(whole)
    for name in ("positions", "radii", "parents", "ids", "branch_orders", "main_children"):
        assert np.array_equal(getattr(whole, name)[: len(crown)], getattr(crown, name)), name
    assert np.array_equal(whole.foliage.positions, crown.foliage.positions)
    moved, hosts = sway.at_nodes(whole), whole.parents[len(crown) :]
    assert moved[len(crown) :].max() <= moved[hosts[hosts < len(crown)]].max()


def test_buttresses_stand_out_by_more_than_a_tenth_of_the_radius():
    thick = surface_of(run(stages.Buttresses(), rod()), flutes=0)[1]
    low, high = outline(thick, 0.35), outline(thick, 3)
    assert np.ptp(low) > 0.2 * 0.4 > 3 * np.ptp(high)
    is_crest = (low > np.roll(low, 1)) & (low > np.roll(low, -1)) & (low > low.mean())
    assert 5 <= is_crest.sum() <= 8


def test_roots_lie_along_a_rocky_slope_and_end_under_it():
    standing = stages.Ground().run(stages.Context(), rod(), terrain(rocky_slope))
    tree = run(stages.Buttresses(reach=5), standing)
    x, y, z = tree.positions[40:].T
    heights, is_tip = (z - rocky_slope(x, y)) / tree.radii[40:], tree.is_tip[40:]
    assert (heights[is_tip] < -1).all() and is_tip.sum() == 8
    is_midway = np.abs(np.hypot(x, y) - 1) < 0.25
    assert is_midway.sum() > 20 and -1.3 < heights[is_midway].min() < heights[is_midway].max() < 0


@pytest.mark.parametrize("drop", [None, 1.5, 5.5])
def test_the_foot_reaches_below_a_steep_slope_or_down_to_the_ground(drop):
    tree = rod()
    if drop:
        tree = stages.Ground().run(stages.Context(), tree, terrain(lambda x, y: 0 * x - drop))
    thick = surface_of(run(stages.Buttresses(count=0), tree), flutes=0)[1]
    assert outline(thick, -(drop or 0) - 0.4 * np.tan(np.radians(50))).min() > 0.33


def test_roots_stop_at_a_wall():
    vertices, triangles = meshes.box((0.2, 9, 9))
    tree = oak(OBSTACLES=Mesh.of(np.add(vertices, (0.5, 0, 0)), triangles))
    assert (
        not crossing(tree, tree.positions, np.arange(len(tree))).any()
        and len(tree) < len(oak())
        and tree.is_bare.any()
    )


def test_a_ground_needs_a_node_that_uses_it():
    with pytest.raises(GraphError, match="no node that ground could act on"):
        wiring.direct(small(), "GROUND")


def test_heights_are_those_of_the_top_within_reach():
    block = Mesh.of(*meshes.box())
    points = np.array([(0, 0, 0.3), (5, 0, 0.3), (0, 0, 9)])
    assert ground.heights(block, points, 4) == pytest.approx([1, 0.3, 9], abs=1e-3)
