"""What makes the Oak preset a tree and not a broom."""

import numpy as np
import pytest

from sapwood import Evaluator, Mesh, presets
from sapwood.analysis import measures
from tests import meshes
from tests.skeleton.measures import stub_share, turn_angles

SOURCES = {
    "its own crown": None,
    "a ball of 5 cm": meshes.sphere((0, 0, 0.04), 0.025),
    "a box of 2 m": meshes.box(),
    "a ball of 50 m": meshes.sphere((300, 0, 40), 25),
}


def oak(source, seed, **growth):
    mesh = source and Mesh.of(*source)
    graph = presets.load("OAK", mesh)
    for name in ("Scatter", "Trunk", "Gnarl"):
        graph.set(name, seed=seed)
    graph.set("Grow", seed=seed, **growth)
    return Evaluator().cook(graph, {"Object": mesh} if mesh else {})


@pytest.mark.parametrize("source", SOURCES)
def test_the_oak_keeps_its_habit_over_seeds_and_sizes(source):
    slider = presets.load("OAK").nodes["Grow"].stage.fork_angle
    heavy = []
    for seed in (*range(10), 29, 38, 39, 42):
        tree = oak(SOURCES[source], seed)
        median = np.median(measures.fork_angles(tree))
        assert 40 <= median <= 65 and abs(median - slider) <= 8
        assert stub_share(tree) < 0.1
        assert np.mean(turn_angles(tree) > 45) < 0.01
        is_limb = tree.starts_side_branch(tree.main_children) & (tree.branch_orders == 1)
        shares = np.sort(tree.tip_counts[is_limb])[::-1] / tree.tip_counts[0]
        assert shares[0] <= 0.4
        heavy.append(shares[:6].sum())
    # Over 600 oaks, the six heaviest limbs carry 41% to 85% of the tips.
    assert min(heavy) > 0.35 and np.median(heavy) > 0.5


@pytest.mark.parametrize("slider", [35, 45, 65])
def test_the_finished_forks_follow_the_slider(slider):
    tree = oak(None, 0, fork_angle=slider)
    assert np.median(measures.fork_angles(tree)) == pytest.approx(slider, abs=8)


def test_the_measures_tell_a_broom():
    graph = presets.load("OAK")
    graph.set("Grow", fork_angle=90, waves=1, noise=0)
    broom = Evaluator().cook(graph, target="Grow")
    assert np.median(measures.fork_angles(broom)) > 75 and stub_share(broom) > 0.25
