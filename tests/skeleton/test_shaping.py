from dataclasses import replace

import numpy as np
import pytest

import sapwood
from sapwood import Evaluator, stages
from sapwood.meshing.curves import limb_curves
from tests.plants import assert_whole, oak, run, small
from tests.skeleton.measures import stub_share, turn_angles


def children_sum(skeleton, values):
    return np.bincount(skeleton.parents + 1, values, len(skeleton) + 1)[1:]


@pytest.mark.parametrize("exponent", [1.5, 2, 3])
def test_the_pipe_identity_holds_at_every_node(exponent):
    tree = oak("Grow")
    grown = sapwood.grow(tree.attractors, (0, 0, 0), tip_radius=0.01, exponent=exponent)
    for each in (grown, run(stages.Thickness(tip_radius=0.01, exponent=exponent), tree)):
        areas = each.radii.astype(float) ** exponent
        expected = np.where(each.is_tip, 0.01**exponent, children_sum(each, areas))
        np.testing.assert_allclose(areas, expected, rtol=1e-5)


def test_descendant_radii_count_the_nodes():
    tree = run(stages.Thickness(tip_radius=1, exponent=2, model="DESCENDANTS"), oak("Grow"))
    areas = tree.radii.astype(float) ** 2
    np.testing.assert_allclose(areas, 1 + children_sum(tree, areas), rtol=1e-5)


def test_thickness_by_trunk_with_flare_and_taper():
    plain = run(stages.Thickness(size_by="TRUNK", trunk_radius=0.5), oak("Grow"))
    shaped = run(stages.Thickness(size_by="TRUNK", trunk_radius=0.5, flare=1, taper=0.75), plain)
    assert (plain.radii[0], shaped.radii[0]) == pytest.approx((0.5, 1), rel=1e-3)
    np.testing.assert_allclose((shaped.radii / plain.radii)[plain.is_tip], 0.25, rtol=0.02)


def test_limbs_follow_the_thickest_child_and_twigs_start_at_their_own_radius():
    tree = oak()
    nodes, offsets = tree.limbs()
    limbs = np.split(nodes, offsets[1:-1])
    assert sorted(np.concatenate([limb[1:] for limb in limbs])) == list(range(1, len(tree)))
    for limb in limbs:
        assert (tree.parents[limb[1:]] == limb[:-1]).all() and tree.is_tip[limb[-1]]
    thickest = np.zeros(len(tree))
    np.maximum.at(thickest, tree.parents[1:], tree.radii[1:])
    for limb in limbs:
        np.testing.assert_array_equal(tree.radii[limb[2:]], thickest[limb[1:-1]])
    curves = limb_curves(tree)
    assert len(curves.sizes) == len(limbs)
    np.testing.assert_array_equal(*curves.points["radius"][[offsets[1:-1], offsets[1:-1] + 1]])


def test_prune_removes_stubs_short_branches_and_high_orders():
    tree = oak("Grow")
    assert stub_share(run(stages.Prune(), tree)) < 0.02 < stub_share(tree)
    assert run(stages.Prune(max_order=2), tree).branch_orders.max() == 2
    pruned = run(stages.Prune(min_length=2), tree)
    sides = pruned.starts_side_branch(pruned.leading_children)
    assert (pruned.tip_distances + pruned.segment_lengths)[sides].min() >= 2
    assert pruned.root_distances.max() == tree.root_distances.max()


@pytest.mark.parametrize("settings", [{"decimate": 3}, {"relax": 5}, {"subdivide": 3}])
def test_smoothing_keeps_forks_tips_and_roots(settings):
    tree = oak("Prune")
    smooth = run(stages.Smooth(**{"relax": 0} | settings), tree)
    for wanted in (0, 2, 3):
        old, new = (set(each.ids[each.child_counts == wanted]) for each in (tree, smooth))
        assert old == new
    np.testing.assert_allclose(smooth.positions[smooth.is_tip], tree.positions[tree.is_tip], 1e-6)
    if "decimate" in settings:
        assert len(smooth) < 0.7 * len(tree)
    else:
        assert turn_angles(smooth).mean() < 0.7 * turn_angles(tree).mean()


def test_gnarl_bends_limbs_and_keeps_their_length():
    tree = oak("Smooth")
    bent = run(stages.Gnarl(amount=1), tree)
    assert turn_angles(bent).mean() > 1.5 * turn_angles(tree).mean()
    assert bent.segment_lengths.sum() == pytest.approx(tree.segment_lengths.sum(), rel=0.25)


def test_droop_grows_toward_thin_tips_and_stops_at_the_ground():
    tree = oak("Smooth")
    drops = (tree.positions - run(stages.Droop(amount=0.3), tree).positions)[:, 2]
    assert drops[tree.is_tip].mean() > 10 * drops[tree.tip_counts > 50].mean() > 0
    weeping = run(stages.Droop(amount=1, bend_length=0.1, trail=20), tree)
    assert weeping.positions[:, 2].min() == 0


def trunk(**settings):
    graph = small()
    graph.set("Trunk", **{"wander": 0, "lean": 0, "leader": 0} | settings)
    evaluator = Evaluator()
    return evaluator.cook(graph, target="Trunk"), evaluator.cook(graph, target="Grow")


def test_a_trunk_is_bare_up_to_its_height_and_leans():
    stem, tree = trunk(trunk_height=4, lean=45, lean_direction=90)
    np.testing.assert_allclose(stem.positions[-1], (0, 4, 4), atol=1e-5)
    assert (tree.child_counts[: len(stem) - 1] == 1).all()


def test_a_leader_carries_on_through_the_crown():
    stem, tree = trunk(leader=1)
    assert stem.positions[-1, 2] == pytest.approx(tree.attractors[:, 2].max(), rel=0.03)
    assert np.sum(tree.child_counts[: len(stem)] > 1) > 8


def test_leaves_by_twig_and_by_attractor():
    tree = oak("Droop")
    assert len(run(stages.Leaves(per_twig=3, min_depth=0), tree).foliage) == 3 * tree.is_tip.sum()
    assert (
        0 < len(run(stages.Leaves(per_twig=3, min_depth=15), tree).foliage) < 2 * tree.is_tip.sum()
    )
    at_attractors = run(stages.Leaves(placement="ATTRACTORS", min_depth=0), tree).foliage
    assert len(at_attractors) > 0.95 * len(tree.attractors)
    assert set(map(tuple, at_attractors.positions)) <= set(map(tuple, tree.attractors))


def test_leaves_stay_put_when_other_twigs_go():
    tree, leaves = oak("Droop"), stages.Leaves(min_depth=0, facing="TWIG")
    before = set(map(tuple, run(leaves, tree).foliage.positions))
    after = run(leaves, run(stages.Prune(stubs=3), tree)).foliage.positions
    assert len(after) < len(before) and set(map(tuple, after)) <= before


def test_leaves_turn_to_the_light():
    for light in ((0, 0, 1), (-1, 0, 0)):
        w, x, y, z = run(stages.Leaves(light=light), oak("Droop")).foliage.rotations.T
        normals = np.column_stack(
            [2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)]
        )
        assert np.mean(normals @ light) > 0.5


@pytest.mark.parametrize(("mode", "shades"), [("THICKNESS", 20), ("BIRTH", 20), ("BANDS", 3)])
def test_colour_runs_from_the_trunk_to_the_tips(mode, shades):
    stage = stages.Colour(mode=mode, trunk_color=(0, 0, 0), tip_color=(1, 1, 1))
    tree = run(stage, oak())
    greys = tree.attributes["color"][:, 0]
    assert (greys[0], greys.max()) == (0, 1) and min(len(set(greys)), 20) == shades


def test_merge_and_transform_carry_everything():
    tree = replace(oak(), joins=np.array([[5, 9]], np.int32))
    moved = run(stages.Transform(move=(30, 0, 0), rotate=(0, 0, 90), scale=2), tree)
    expected = tree.foliage.positions[:, [1, 0, 2]] * (-2, 2, 2) + (30, 0, 0)
    np.testing.assert_allclose(moved.foliage.positions, expected, atol=1e-4)
    both = stages.Merge().run(stages.Context(), tree, moved)
    assert_whole(both)
    for nodes in (lambda s: s.joins.ravel(), lambda s: s.foliage.nodes, lambda s: s.reached_by):
        expected = np.concatenate([each.positions[nodes(each)] for each in (tree, moved)])
        np.testing.assert_array_equal(both.positions[nodes(both)], expected)
