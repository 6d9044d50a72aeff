import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sapwood import Evaluator, flow_tree, presets
from sapwood.growth import flow


@given(
    st.integers(0, 300),
    st.sampled_from(flow.SHARES),
    st.floats(0.01, 0.2),
    st.floats(0.5, 0.9),
    st.floats(0, 1),
)
def test_the_wood_is_the_feed_that_was_not_dropped(ticks, share, feed, ratio, kept):
    tree = flow_tree(ticks, share=share, feed=feed, ratio=ratio, fixed_share=kept)
    assert (tree.areas * tree.lengths).sum() == pytest.approx(ticks * feed - tree.dropped, 1e-9)


def test_the_three_shares_give_their_known_trees():
    cases = [("balanced", 200), ("balanced", 1000), ("proportional", 1000)]
    assert [len(flow_tree(t, share=share).parents) for share, t in cases] == [191, 299, 35]
    few, many = (flow_tree(200, share="fixed", fixed_share=kept) for kept in (0.7, 0.3))
    assert len(few.parents) < len(many.parents)


def test_a_young_tree_is_the_start_of_an_old_one():
    young, old = flow_tree(200, seed=4), flow_tree(1000, seed=4)
    count = len(young.parents)
    for name in ("parents", "birth", "directions"):
        np.testing.assert_array_equal(getattr(young, name), getattr(old, name)[:count])
    assert (old.lengths[:count] >= young.lengths).all() and (old.birth[count:] > 200).all()
    forks = young.parents[1:]
    np.testing.assert_array_equal(old.lengths[forks], young.lengths[forks])


def test_the_stronger_child_goes_straighter_and_the_two_part():
    tree = flow_tree(300)
    strong, weak = tree.directions[1::2], tree.directions[2::2]
    parent = tree.directions[tree.parents[1::2]]
    along = [(each * parent).sum(axis=1, keepdims=True) for each in (strong, weak)]
    assert (along[0] > along[1]).all()
    assert (((strong - along[0] * parent) * (weak - along[1] * parent)).sum(axis=1) < 0).all()


def test_avoidance_keeps_branches_farther_from_the_canopy():
    def clearances(avoidance):
        """At a fork, how near the nearer child's heading comes to the ancestor's leaves' mean."""
        found = []
        for seed in range(10):
            tree = flow_tree(400, avoidance=avoidance, seed=seed)
            ends = tree.skeleton().positions[2::2].astype(float)
            means = ends.copy()
            for child in range(len(ends) - 2, 0, -2):
                means[tree.parents[child]] = 0.6 * means[child] + 0.4 * means[child + 1]
            forks = ancestors = tree.parents[1::2]
            for _ in range(3):
                ancestors = np.maximum(tree.parents[ancestors], 0)
            tips = (ends[forks] + tree.directions[side::2] for side in (1, 2))
            found += [np.minimum(*(np.linalg.norm(t - means[ancestors], axis=1) for t in tips))]
        return np.concatenate(found).mean()

    assert clearances(0.7) > 1.02 * clearances(0)


def test_branches_taper_and_leaves_stay_on_their_twigs_as_it_grows():
    def plant(ticks):
        graph = presets.load("FLOW_TREE")
        graph.set("Flow", ticks=ticks)
        graph.set("Leaves", spread=0)
        return Evaluator().cook(graph)

    young, old = plant(500), plant(600)
    np.testing.assert_allclose(old.radii[2::2] / old.radii[1::2], 0.525, rtol=1e-5)
    assert len(old.foliage) == 30 * old.is_tip.sum() and old.foliage.faces_camera.all()
    offsets = [
        (each.foliage.positions - each.positions[each.foliage.nodes])[
            young.is_tip[np.minimum(each.foliage.nodes, len(young) - 1)]
            & (each.foliage.nodes < len(young))
            & old.is_tip[each.foliage.nodes]
        ]
        for each in (young, old)
    ]
    assert len(offsets[0]) > 1000
    np.testing.assert_allclose(*offsets, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "value"),
    [("ticks", -1), ("ticks", 10**9), ("feed", 0), ("share", "all"), ("ratio", 2)],
)
def test_bad_input_names_the_argument(name, value):
    with pytest.raises(ValueError, match=name):
        flow_tree(**{name: value})
