"""The core's routing, against a whole new search for every target."""

import math

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from sapwood import Evaluator, Mesh, _core, presets
from sapwood.geometry import barriers, networks
from sapwood.growth.routing import Rule
from sapwood.util.randomness import stream, uniform
from tests import meshes

WEIGHT = 0.6


def routed_afresh(links, lengths, costs, targets, kill_distance):
    count = links.max() + 1
    starts, ends = links.ravel(), links[:, ::-1].ravel()
    by_length = csr_matrix((np.repeat(lengths, 2).astype(float), (starts, ends)))
    wood, parents = {0: 1.0}, {}
    for target in targets:
        if dijkstra(by_length, indices=list(wood), min_only=True)[target] <= kill_distance:
            continue
        # One more point leads to all the wood, and nothing else does.
        is_open = ~np.isin(ends, list(wood))
        pairs = np.append(starts[is_open], [count] * len(wood)), np.append(ends[is_open], [*wood])
        prices = np.append(costs.ravel()[is_open], list(wood.values()))
        graph = csr_matrix((prices, pairs), (count + 1, count + 1))
        totals, previous = dijkstra(graph, indices=count, return_predecessors=True)
        path = [target]
        while path[-1] not in wood:
            path.append(previous[path[-1]])
        base = wood[path[-1]]
        wood |= {each: base + WEIGHT * (totals[each] - base) for each in path[:-1]}
        parents |= {each: previous[each] for each in path[:-1]}
    return parents


@pytest.mark.parametrize("unevenness", [0, 3, 8])
def test_each_path_is_the_cheapest_however_much_the_links_differ_in_length(unevenness):
    chance = np.random.default_rng(unevenness)
    points = (chance.normal(size=(600, 3)) * chance.random((600, 1)) ** unevenness).astype("f")
    links = networks.bridged(points, networks.neighbour_links(points, 6), 0)
    links = np.unique(np.sort(links, axis=1), axis=0)
    lengths = networks.link_lengths(points, links)
    costs = (lengths[:, None] * chance.uniform(0.5, 1.5, (len(links), 2))).astype("f")
    start_costs, targets = (
        np.array([1, *[math.inf] * 599]),
        chance.permutation(600)[:120].astype("i"),
    )
    kill_distance = float(np.median(lengths)) * 1.01
    parents, order, _ = _core.route(
        links, lengths, costs, start_costs, targets, WEIGHT, kill_distance, math.inf
    )
    grown = {each: parents[each] for each in order[order >= 0]}
    assert len(grown) > 50 and grown == routed_afresh(links, lengths, costs, targets, kill_distance)


def test_a_link_costs_less_along_the_tropism_but_never_under_a_tenth_of_its_length():
    spans = np.random.default_rng(0).normal(size=(300_000, 3)).astype("f")
    lengths, rule = np.linalg.norm(spans, axis=1), Rule(0, tropism=(0, 0, 3), noise=0.5, seed=4)
    rough = lengths * (1 + (uniform(len(spans), stream(4, "links")) - 0.5) / 2)
    wanted = np.maximum(rough[:, None] + np.outer(spans[:, 2], (-1.5, 1.5)), lengths[:, None] / 10)
    assert np.allclose(rule.costs(spans, lengths), wanted, 1e-5, 1e-6)


def test_the_order_in_which_waypoints_are_searched_changes_nothing(monkeypatch):
    def ivy():
        graph = presets.load("IVY")
        graph.set("Scatter", count=2000)
        plant = Evaluator().cook(graph, {"Object": Mesh.of(*meshes.torus())})
        return plant.positions.tobytes(), plant.normals.tobytes(), plant.reached_by.tobytes()

    unsorted = ivy()
    monkeypatch.setattr(barriers, "_FITS_IN_CACHE", 0)
    assert ivy() == unsorted
