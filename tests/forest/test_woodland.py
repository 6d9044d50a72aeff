"""Stands, their floors, and obstacles."""

import numpy as np
import pytest

from sapwood import Evaluator, Mesh, forest, presets
from sapwood.forest import Settings, Species, floor
from sapwood.forest.species import suit
from tests import meshes
from tests.forest.test_planning import BROAD, gaps, slope

WOOD = Settings(is_woodland=True, has_floor=True)


def values_of(plan, key):
    """By tree: what its variant sets a value of Years to."""
    own = [{name: value for _, name, value in each.variation.overrides} for each in plan.variants]
    return np.array([each.get(key, np.nan) for each in own])[plan.picks]


def west_half():
    return slope(weights=lambda points: 1.0 * (points[:, 0] < 0))


def test_a_stand_is_closer_than_a_park_with_clear_trunks_inside_and_none_at_its_edge():
    park, stand = (forest.plan([BROAD], each, slope()) for each in (Settings(), WOOD))
    assert np.median(gaps(stand)) < 0.7 * np.median(gaps(park))
    assert np.isnan(values_of(park, "clear_height")).all() and park.floor is None
    to_edge, clear = 100 - np.abs(stand.positions[:, :2]).max(1), values_of(stand, "clear_height")
    assert np.mean(clear[to_edge < 1.5] < 0.5) > 0.9 and np.mean(clear[to_edge > 15] > 3) > 0.75


@pytest.mark.parametrize("preset", ["BEECH", "NORWAY_SPRUCE"])
def test_the_grown_trees_have_those_forms(preset):
    suit(graph := presets.load(preset))
    settings = Settings(ages=(30, 30), variants=1, is_woodland=True)
    plan = forest.plan([Species(forest.crown_of(graph, 30))], settings, slope(30))
    found = []
    for variant in (each for each in plan.variants if len(each.variation.overrides) > 1):
        suit(graph := presets.load(preset))
        variant.variation.apply(graph)
        heights = Evaluator().cook(graph).foliage.positions[:, 2]
        found.append((np.quantile(heights, 0.02), heights.max()))
    (inner_base, inner_top), (edge_base, edge_top) = found
    assert inner_base > 0.35 * inner_top and edge_base < 0.22 * edge_top and inner_top > edge_top


def test_the_floor_follows_the_light():
    plan = forest.plan([BROAD], WOOD, west_half())
    under, edge = plan.floor, np.quantile(plan.positions[:, 0], 0.99)
    x, y, _ = under.places.T
    of = dict(zip(floor.KINDS, under.densities.T, strict=True))
    assert under.light[(x < edge - 20) & (x > -80) & (np.abs(y) < 80)].mean() < 0.25
    dark, bright = under.light < 0.15, (under.light > 0.45) & (under.light < 0.8)
    assert of["FERN"][dark].mean() > 0.1 and not of["FERN"][bright].any()
    assert of["MEADOW_GRASS"][bright].mean() > 5 and not of["MEADOW_GRASS"][dark].round().any()
    assert of["LEAF_LITTER"][dark].min() > 5 and of["FALLEN_WOOD"][dark].mean() > 0
    middle = np.abs(y) < 70
    at_edge, inside = middle & (np.abs(x - edge - 2) < 4), middle & (np.abs(x + 50) < 30)
    assert of["BRAMBLE"][at_edge].mean() > 4 * of["BRAMBLE"][inside].mean()
    assert not under.densities[x > edge + 18].any()
    assert len(plan.variants) == under.first_variant + len(floor.KINDS)
    assert plan.picks.max() < under.first_variant


def house_and_road():
    vertices, triangles = meshes.box((20, 20, 30))
    house = Mesh.of(vertices + np.array((40, 40, 20)), triangles)
    road = Mesh.of([(-3, -99, 0), (3, -99, 0), (3, 99, 0), (-3, 99, 0)], [(0, 1, 2), (0, 2, 3)])
    return Mesh.joined([house, road, Mesh.of([(-60, -99, 0), (-60, 99, 0)], edges=[(0, 1)])])


@pytest.mark.parametrize("place_by", ["CROWNS", "COUNT"])
def test_trees_and_the_floor_keep_clear_of_obstacles(place_by):
    settings = Settings(is_woodland=True, has_floor=True, place_by=place_by, count=900)
    plan = forest.plan([BROAD], settings, slope(), obstacles=house_and_road())
    x, y, _ = plan.positions.T
    to_house = np.hypot(*np.maximum(np.abs([x - 40, y - 40]) - 10, 0))
    assert to_house.min() > 0.5 * 0.3 * 45, "a crown clears a wall"
    assert 4.5 < np.abs(x[np.abs(y) < 98]).min() < 5.5, "but hangs over a road"
    assert 2.25 < np.abs(x[np.abs(y) < 98] + 60).min() < 3.2
    x, y, _ = plan.floor.places.T
    is_taken = (
        (np.abs(x) < 3) | (np.abs(x + 60) < 0.7) | (np.maximum(abs(x - 40), abs(y - 40)) < 10)
    )
    assert not plan.floor.densities[is_taken & (np.abs(y) < 98)].any()


def test_an_avenue_skips_a_crossing_and_a_covered_site_is_refused():
    line = Mesh.of([(-50, 0, 0), (50, 0, 0)], edges=[(0, 1)])
    settings = Settings(place_by="SPACING", spacing=2)
    x = forest.plan([BROAD], settings, None, line, house_and_road()).positions[:, 0]
    assert len(x) == 46 and np.abs(x).min() > 4.5
    with pytest.raises(ValueError, match="obstacles everywhere"):
        forest.plan([BROAD], settings, slope(2), obstacles=house_and_road())


def test_roots_dive_as_steeply_as_the_ground_falls():
    level = Mesh.of(50 * meshes.plane(0)[0], meshes.plane(0)[1])
    dives = [values_of(forest.plan([BROAD], Settings(), e), "dive")[0] for e in (level, slope())]
    assert np.isnan(dives[0]) and dives[1] == pytest.approx(0.15 * 2**0.5, abs=0.1)
