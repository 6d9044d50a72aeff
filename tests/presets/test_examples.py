"""Each example graph shows what it says."""

import numpy as np
import pytest

from sapwood import Evaluator, Mesh, graph_json, presets
from tests import meshes
from tests.plants import assert_whole


def grown(name, sources=None):
    evaluator = Evaluator()
    plant = evaluator.cook(presets.load(name), sources)
    assert_whole(plant)
    assert not any(report.warnings for report in evaluator.reports.values())
    return plant


@pytest.mark.parametrize("name", presets.EXAMPLES)
def test_it_is_of_stock_nodes_and_has_a_field(name):
    graph = presets.load(name)
    assert graph_json.loads(graph_json.dumps(graph)) == graph
    stages = [node.stage for own in (graph, *graph.groups.values()) for node in own.nodes.values()]
    assert all(each.is_built_in() for each in stages) and any(e.category == "Field" for e in stages)


def test_the_pine_streams_downwind():
    x = grown("COASTAL_PINE").foliage.positions[:, 0]
    assert x.max() > -2 * x.min()


def test_the_oak_has_leaves_on_one_side_and_wood_on_both():
    oak = grown("HALF_DEAD_OAK")
    assert oak.foliage.positions[:, 0].max() < 3.5 and oak.positions[:, 0].max() > 7


def test_the_cherry_is_redder_in_the_light():
    cherry = grown("AUTUMN_CHERRY")
    leaves = cherry.foliage.subset(np.flatnonzero(cherry.foliage.nodes > 0))
    redness = leaves.colors[:, 0] / leaves.colors.sum(axis=1)
    assert np.corrcoef(redness, cherry.attributes["light"][leaves.nodes])[0, 1] > 0.8


def test_the_espalier_has_four_level_tiers():
    x, y, z = grown("ESPALIER").positions.T
    tiers = z[np.abs(x) > 0.5] / 0.58
    assert np.ptp(y) < 0.2 and np.abs(tiers % 1 - 0.5).min() > 0.2
    assert set(np.round(tiers)) == {1, 2, 3, 4} and x.min() < -1.8 < 1.8 < x.max()


def test_the_ivy_thins_toward_the_paint():
    vertices, triangles = meshes.box((5, 0.3, 3))
    wall = Mesh.of(np.add(vertices, (0, 0, 1.5)), triangles)
    wall = wall.with_attribute("Window", vertices[:, 0] > 0, "number")
    x = grown("WINDOW_IVY", {"Object": wall}).foliage.positions[:, 0]
    counts = np.histogram(x, 5, (-2.5, 2.5))[0]
    assert (np.diff(counts) < 0).all() and counts[-1] < 0.02 * counts[0]


def test_the_veins_are_bound():
    assert presets.load("ARM_VEINS").nodes["Object"].stage.bind and len(grown("ARM_VEINS")) > 1000
