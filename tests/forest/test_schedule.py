"""How a planting plan's rows become plants that grow."""

import functools

import numpy as np
import pytest

from sapwood import Evaluator, presets
from sapwood.analysis.sizes import measures_of
from sapwood.forest import Settings, crown_of
from sapwood.forest.planning import MAX_VARIANTS
from sapwood.forest.schedule import Schedule, plan_of
from sapwood.forest.species import suit
from sapwood.geometry.rotations import rotated
from tests.forest.test_planning import slope

NAMES = ("SILVER_BIRCH", "FAN_PALM", "BOX")


def graph_of(kind):
    suit(graph := presets.load(NAMES[kind]))
    return graph


@functools.cache
def crowns():
    return [crown_of(graph_of(kind)) for kind in range(len(NAMES))]


def schedule(kinds, **columns):
    count = len(kinds)
    places = np.column_stack([np.linspace(0, 150, count), np.zeros((count, 2))])
    names = ("heights", "spreads", "trunks", "ages")
    sizes = (np.broadcast_to(np.array(columns.get(e, np.nan), float), count) for e in names)
    return Schedule(places, np.array(kinds, np.int32), *sizes)


def planned(rows, years=0, terrain=None):
    return plan_of(rows, crowns(), years, Settings(), terrain)


def grown(plan, row=0):
    """The plant, and its height and spread where it stands."""
    kind, variation = plan.variants[plan.picks[row]]
    variation.apply(graph := graph_of(kind))
    tree = Evaluator().cook(graph)
    leaves = tree.foliage
    tips = leaves.positions + rotated(leaves.rotations, np.outer(leaves.sizes, (0, 1, 0)))
    points = np.vstack([tree.positions, tips]) * plan.scales_by_axis[row]
    return tree, points[:, 2].max(), np.ptp(points[:, :2], axis=0).mean()


@pytest.mark.parametrize(
    ("kind", "height", "spread"), [(0, 4, 1.8), (0, 14, 9), (1, 5, np.nan), (2, 0.5, 0.9)]
)
def test_a_plant_has_the_size_of_its_row(kind, height, spread):
    _, tall, wide = grown(planned(schedule([kind], heights=height, spreads=spread)))
    assert tall == pytest.approx(height, rel=0.15)
    assert np.isnan(spread) or wide == pytest.approx(spread, rel=0.25)


@pytest.mark.parametrize("diameter", [0.07, 0.15, 0.3])
def test_a_trunk_alone_gives_a_tree_with_that_trunk(diameter):
    tree, _, _ = grown(planned(schedule([0], trunks=diameter)))
    assert measures_of(tree).trunk == pytest.approx(diameter, rel=0.3)


def test_plants_grow_with_the_years_and_stay_in_place():
    rows = schedule([0, 1, 2], ages=[6, np.nan, np.nan])
    plans = [planned(rows, years) for years in (0, 10, 30)]
    assert [each.variants[0].variation.age for each in plans] == [6, 16, 36]
    for row in range(3):
        heights = [grown(each, row)[1] for each in plans]
        assert heights[0] * 1.3 < heights[1] < heights[2] * 1.001
    assert all(np.array_equal(each.positions, plans[0].positions) for each in plans)
    assert all(np.array_equal(each.turns, plans[0].turns) for each in plans)


def test_like_plants_share_a_variant_and_no_plan_grows_too_many():
    alike = planned(schedule([0] * 40 + [2] * 40, heights=[5] * 40 + [0.4, 0.9] * 20))
    assert len(alike.variants) == 2 * Settings().variants
    draws = np.random.default_rng(1).uniform(0.3, 3, (3, 5000))
    rows = schedule([0] * 5000, heights=9 * draws[0], spreads=5 * draws[1], ages=30 * draws[2])
    plan = planned(rows)
    assert MAX_VARIANTS / 2 < len(plan.variants) <= MAX_VARIANTS
    made = np.array([each.variation.overrides[0][2] for each in plan.variants])
    np.testing.assert_allclose(made[plan.picks] * plan.scales, rows.heights, 1e-4)


def test_plants_stand_on_the_terrain_and_none_off_it_is_dropped():
    x, _, z = planned(schedule([2] * 4), terrain=slope()).positions.T
    np.testing.assert_allclose(x, [0, 50, 100, 150])
    np.testing.assert_allclose(z[:3], 0.15 * x[:3], atol=1e-3)
    assert z[3] == pytest.approx(15, abs=0.5)
