"""Pruning, bending and drawing by hand, and curves as a skeleton."""

import numpy as np
import pytest
from scipy.spatial import cKDTree

from sapwood import Evaluator, Mesh, graph_json, groups, presets, stages
from sapwood.graph import hand_edits
from sapwood.growth.from_curves import RADIUS
from sapwood.skeleton import picking
from tests.plants import assert_whole, oak, run, small

# From the front, 50 pixels a metre.
FRONT = np.array([[50, 0, 0, 0], [0, 0, 50, 0], [0, 0.01, 0, 0], [0, 0, 0, 1.0]])


def young(age=25):
    graph = presets.load("ENGLISH_OAK")
    graph.set("Years", age=age)
    return graph


def wood(graph):
    return Evaluator().cook(graph, target=hand_edits.place(graph))


def on_a_limb(tree):
    """A node some way along the heaviest limb."""
    is_limb = (tree.branch_orders == 1) & ~tree.is_bare
    first = np.argmax(tree.tip_counts * is_limb)
    carried = tree.sum_from_root(np.arange(len(tree)) == first) > 0
    run = np.flatnonzero(carried & is_limb)
    return run[len(run) // 3]


def edited(graph, tool, *moves):
    """Returns the wood before, and the node that the stroke began on."""
    tree = wood(graph)
    stroke = 50 * (tree.positions[on_a_limb(tree), ::2] + np.array([(0, 0), *moves]))
    hand_edits.add(graph, tool(tree, stroke, FRONT))
    return tree, picking.clicked(tree, stroke[0], FRONT)


both = pytest.mark.parametrize("make", [small, young])


@both
def test_a_click_cuts_a_branch_with_all_it_carries_and_its_leaves(make):
    graph = make()
    tree, node = edited(graph, hand_edits.snip)
    gone = tree.ids[tree.sum_from_root(np.arange(len(tree)) == node) > 0]
    assert len(gone) > 20 and set(tree.ids) - set(wood(graph).ids) == set(gone)
    assert len(Evaluator().cook(graph).foliage) < len(Evaluator().cook(make()).foliage)


def test_a_slash_cuts_all_that_it_crosses():
    graph = small()
    stroke = np.array([(-1000, 400), (0, 400), (1000, 400)])
    hand_edits.add(graph, hand_edits.snip(wood(graph), stroke, FRONT))
    assert 7.7 < wood(graph).positions[:, 2].max() <= 8
    with pytest.raises(ValueError, match="crosses no branch"):
        hand_edits.snip(oak(), stroke + 900, FRONT)
    with pytest.raises(ValueError, match="no branch there"):
        hand_edits.snip(oak(), stroke[:1], FRONT)


@both
def test_a_bent_limb_points_at_its_goal_and_keeps_its_length(make):
    graph = make()
    tree, node = edited(graph, hand_edits.bend, (0.3, -1))
    bent = wood(graph)
    assert_whole(bent)
    np.testing.assert_allclose(bent.segment_lengths, tree.segment_lengths, atol=1e-5)
    has_moved = (bent.positions != tree.positions).any(axis=1)
    assert has_moved[tree.sum_from_root(np.arange(len(tree)) == node) > 0].all()
    assert not has_moved[tree.branch_orders < tree.branch_orders[node]].any()
    base = tree.positions[tree.parents[has_moved.argmax()]]
    got, goal = bent.positions[node] - base, tree.positions[node] + (0.3, 0, -1) - base
    assert got @ goal / np.linalg.norm(got) / np.linalg.norm(goal) > 0.99
    for owner in (tree, bent) if len(tree.foliage) else ():
        gaps = np.linalg.norm(
            owner.foliage.positions - owner.positions[owner.foliage.nodes], axis=1
        )
        np.testing.assert_allclose(
            gaps,
            np.linalg.norm(tree.foliage.positions - tree.positions[tree.foliage.nodes], axis=1),
            atol=1e-4,
        )


@both
def test_a_drawn_limb_follows_its_stroke_and_gets_twigs_and_leaves(make):
    graph = make()
    tree, node = edited(graph, hand_edits.draw, (6, 0), (12, 1))
    plant = Evaluator().cook(graph)
    assert_whole(plant)
    new = slice(len(tree), len(wood(graph)))
    assert (
        np.linalg.norm(plant.positions[new] - tree.positions[node] - (12, 0, 1), axis=1).min() < 0.1
    )
    assert plant.is_tip[new].sum() > 30 and plant.radii[new].max() < plant.radii[node]
    assert np.sum(plant.foliage.positions[:, 0] > tree.positions[:, 0].max() + 1) > 20


@pytest.mark.parametrize("species", ["ENGLISH_OAK", "BEECH", "SILVER_BIRCH"])
def test_a_drawn_limb_is_about_as_leafy_as_the_crown(species):
    def neighbours(leaves):
        return np.median(cKDTree(leaves).query_ball_point(leaves[::20], 1.2, return_length=True))

    graph, evaluator = presets.load(species), Evaluator()
    crown = evaluator.cook(graph).foliage.positions
    edge, tree = crown[:, 0].max(), evaluator.cook(graph, target=hand_edits.place(graph))
    stroke = 50 * np.array([(0, 1.5), (edge, 1.5), (edge + 6, 2)])
    hand_edits.add(graph, hand_edits.draw(tree, stroke, FRONT))
    leaves = evaluator.cook(graph).foliage.positions
    assert 0.5 < neighbours(leaves[leaves[:, 0] > edge + 0.3]) / neighbours(crown) < 2


def test_edits_outlive_tweaks_saving_and_age():
    graph = small()
    tree, node = edited(graph, hand_edits.snip)
    graph = graph_json.loads(graph_json.dumps(graph))
    graph.set("Droop", amount=0.5)
    graph.set("Gnarl", amount=0.2)
    assert tree.ids[node] not in wood(graph).ids and tree.ids[tree.parents[node]] in wood(graph).ids

    graph = young()
    tree, node = edited(graph, hand_edits.snip)
    graph.set("Years", age=30)
    assert tree.ids[node] in wood(young(30)).ids and tree.ids[node] not in wood(graph).ids
    graph.set("Years", age=2)
    evaluator = Evaluator()
    evaluator.cook(graph)
    assert "branch is gone" in evaluator.reports["Snip"].warnings[0]


def test_after_a_regrowth_an_edit_finds_like_wood_in_the_same_place():
    graph = small()
    tree, node = edited(graph, hand_edits.snip)
    graph.set("Scatter", count=1520)
    whole = wood(small(count=1520))
    first = np.flatnonzero(~np.isin(whole.ids, wood(graph).ids))[0]
    assert np.linalg.norm(whole.positions[first] - tree.positions[node]) < 1
    assert 1 / 4 < whole.radii[first] / tree.radii[node] < 4


def test_a_perspective_view_is_undone_at_the_depth_of_the_wood():
    view = np.array([[900, 400, 0, 8000], [0, 300, 900, 1000], [0, 1.01, 0, 20], [0, 1, 0, 20.0]])
    node = on_a_limb(oak())
    seen = view @ (*oak().positions[node], 1)
    pixel = seen[:2] / seen[3]
    hit = picking.clicked(oak(), pixel, view)
    assert oak().radii[hit] >= 0.7 * oak().radii[node]
    back = picking.unprojected(pixel[None], oak().positions[node], view)[0]
    np.testing.assert_allclose(back, oak().positions[node], atol=1e-3)


def as_curves(tree, gap=0):
    nodes, offsets = tree.limbs()
    is_end = np.isin(np.arange(len(nodes)), offsets[1:] - 1)
    points, radii = tree.positions[nodes], tree.radii[nodes]
    points[offsets[1:-1]] += gap
    radii[offsets[1:-1]] = radii[offsets[1:-1] + 1]
    edges = np.flatnonzero(~is_end)[:, None] + (0, 1)
    mesh = Mesh.of(points, edges=edges).with_attribute(RADIUS, radii)
    return mesh.with_attribute("node", nodes)


def test_curves_become_the_skeleton_that_they_came_from():
    tree = run(stages.FromCurves(), as_curves(oak()))
    old = tree.attributes["node"]
    assert len(tree) == len(oak()) and np.array_equal(tree.radii, oak().radii[old])
    assert np.array_equal(old[tree.parents_or_self], oak().parents_or_self[old])


def test_curves_that_nearly_touch_join_and_others_stand_alone():
    curves = as_curves(oak(), gap=0.004)
    assert np.sum(run(stages.FromCurves(), curves).parents < 0) == 1
    assert np.sum(run(stages.FromCurves(snap=0), curves).parents < 0) > 0.9 * oak().is_tip.sum()
    ring = Mesh.of([(0, 0, 1), (1, 0, 0), (2, 0, 1)], edges=[(0, 1), (1, 2), (2, 0)])
    assert run(stages.FromCurves(), ring).parents.tolist() == [-1, 0, 0]


def test_branches_join_a_curve_between_its_points():
    points = [(0, 0, 0), (0, 0, 4), (0, 0, 2), (2, 0, 3), (0.01, 0, 3), (-2, 0, 4)]
    tree = run(stages.FromCurves(), Mesh.of(points, edges=[(0, 1), (2, 3), (4, 5)]))
    assert np.sum(tree.parents < 0) == 1 and tree.is_tip.sum() == 3
    assert tree.root_distances.max() == pytest.approx(3 + 5**0.5, abs=0.03)


def test_an_edit_goes_before_groups_and_attributes_that_only_dress_the_wood():
    graph = small()
    graph.insert_after("Colour", "Set", stages.SetAttribute())
    groups.make_group(graph, ["Leaves", "Thickness", "Colour"])
    assert hand_edits.place(graph) == "Droop"
    graph.insert_after("Set", "Sag", stages.Droop())
    edited(graph, hand_edits.draw, (6, 0))
    evaluator = Evaluator()
    evaluator.cook(graph)
    assert "no leaves" in evaluator.reports["Drawn Limb"].warnings[0]
