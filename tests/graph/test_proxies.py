"""What is shown of a heavy plant while a slider is dragged, and while wind plays."""

from functools import cache

import numpy as np
import pytest
from scipy.spatial import cKDTree

from sapwood import Evaluator, presets
from sapwood.graph import proxies
from sapwood.graph.evaluator import fingerprints, prepared
from sapwood.meshing.curves import Part
from sapwood.meshing.instances import separate
from sapwood.meshing.wind_proxy import wind_proxy
from tests.plants import assert_whole, small

HEAVY = {"ENGLISH_OAK": ("Years", {"age": 45}), "OAK": ("Scatter", {"count": 30_000})}


def recipe(preset, node=None, **values):
    graph = presets.load(preset)
    graph.set(HEAVY[preset][0], **HEAVY[preset][1])
    if node:
        graph.set(node, **values)
    graph, target = prepared(graph)
    return proxies.Recipe(graph, fingerprints(graph, target, {}))


@cache
def whole(preset):
    evaluator = Evaluator()
    tree = evaluator.cook(recipe(preset).graph)
    assert len(tree) > proxies.HEAVY
    return tree, evaluator


def dragged(preset, node, **values):
    """The proxy, and the nodes that had to run for it."""
    tree, lender = whole(preset)
    graph, target = proxies.proxy_of(recipe(preset, node, **values), recipe(preset), tree)
    evaluator = Evaluator().copy(lender)
    proxy = evaluator.cook(graph, target=target)
    assert_whole(proxy)
    return proxy, {name for name, each in evaluator.reports.items() if not each.was_cached}


def gaps(points, others):
    return cKDTree(others).query(points)[0]


@pytest.mark.parametrize("preset", HEAVY)
def test_a_tweak_after_growth_shows_on_part_of_the_same_wood(preset):
    tree, (proxy, cooked) = whole(preset)[0], dragged(preset, "Leaves", size=0.5)
    assert len(proxy) < len(tree) / 2 and not cooked & {"Years", "Grow"}
    assert not gaps(proxy.positions, tree.positions).any()
    assert np.median(proxy.foliage.sizes) > 1.5 * np.median(tree.foliage.sizes)


@pytest.mark.parametrize(("preset", "grower"), [("ENGLISH_OAK", "Years"), ("OAK", "Grow")])
def test_a_tweak_of_growth_shows_on_a_coarser_plant_of_the_same_size(preset, grower):
    tree, (proxy, cooked) = whole(preset)[0], dragged(preset, grower, seed=5)
    assert len(proxy) < len(tree) / 2 and grower in cooked
    assert np.ptp(proxy.positions, axis=0) == pytest.approx(np.ptp(tree.positions, axis=0), rel=0.3)


def test_age_shows_the_true_tree():
    older = Evaluator().cook(recipe("ENGLISH_OAK", "Years", age=46).graph)
    proxy = dragged("ENGLISH_OAK", "Years", age=46)[0]
    assert np.mean(gaps(proxy.positions, older.positions) == 0) > 0.9


def test_a_copy_of_an_evaluator_starts_with_its_results_and_leaves_them_alone():
    graph, first = small(), Evaluator()
    before, second = first.cook(graph), first.copy()
    graph.set("Leaves", seed=3)
    second.cook(graph)
    assert second.reports["Grow"].was_cached and not second.reports["Leaves"].was_cached
    assert first.result("Output") is before


@pytest.mark.parametrize("most", [1000, 10_000])
def test_a_wind_proxy_keeps_its_budget_the_trunk_and_the_cover_of_leaves(most):
    wood, leaves = separate(whole("ENGLISH_OAK")[0])
    light, few = wind_proxy(wood, leaves, most, most // 2, 0.4)
    assert 0.9 * most < light.sizes.sum() <= most and light.sizes.min() >= 2
    assert light.points["radius"].max() == wood.points["radius"].max()
    assert len(few.columns["anchor"]) == pytest.approx(most // 2, rel=0.15)
    shown = (leaves.columns["part"] == Part.LEAF) & (leaves.columns["leaf_lot"] < 0.4)
    cover = np.sum(leaves.columns["leaf_size"][shown] ** 2)
    assert np.sum(few.columns["leaf_size"] ** 2) == pytest.approx(cover, rel=0.15)
    stalks = few.columns["position"] - light.points["position"][few.columns["anchor"]]
    assert np.median(np.linalg.norm(stalks, axis=1)) < 1.5
