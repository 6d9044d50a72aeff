from dataclasses import replace

import numpy as np
import pytest

import sapwood
from benchmarks import scenes
from sapwood import Evaluator, Skeleton, advise, plots, read_out
from sapwood.analysis import charts
from tests.plants import oak, small

CLOUD = scenes.ball(3000).attractors  # spaced 0.11 apart
CENTRE = [(0, 0, 1.2)]


def test_the_readouts_of_a_known_fork():
    positions = np.array([(0, 0, 0), (0, 0, 2), (0, 0, 5), (1, 0, 3)], np.float32)
    radii = np.array([5, 5, 4, 3], np.float32)
    fork = Skeleton(positions, np.array([-1, 0, 1, 1], "i4"), radii, np.array([0, 1, 2, 2], "i4"))
    readout = read_out(replace(fork, exponent=2))
    assert (readout.nodes, readout.tips, readout.forks, readout.iterations) == (4, 2, 1, 2)
    assert (readout.total_length, readout.median_fork_angle) == pytest.approx((5 + 2**0.5, 45))
    assert readout.pipe == (2, 25, 25) and readout.reached_share is readout.stop is None


def test_the_pipe_identity_sees_past_flare_and_taper_but_not_a_later_cut():
    pipe = read_out(oak()).pipe
    assert pipe.roots == pytest.approx(pipe.tips, rel=1e-5)
    pipe = read_out(sapwood.stages.Prune(stubs=4).run(sapwood.stages.Context(), oak())).pipe
    assert pipe.tips < 0.9 * pipe.roots


@pytest.mark.parametrize("depth", [0, 6])
def test_vein_spacing_is_that_of_parallel_veins(depth):
    feet = np.array([(x, 0, z) for x in range(0, 8, 2) for z in range(0, depth + 1, 2)])
    positions = np.concatenate([feet + np.array((0, y, 0)) for y in range(11)]).astype("f")
    parents = np.maximum(np.arange(len(positions)) - len(feet), -1).astype("i4")
    attractors = np.random.default_rng(0).uniform(0, (6, 10, depth), (5000, 3)).astype("f")
    veins = Skeleton(
        positions, parents, positions[:, 0] + 1, parents * 0, attractors, np.zeros(5000, "i4")
    )
    assert read_out(veins).vein_spacing == pytest.approx(2, rel=0.03)


def test_the_growth_chart_is_what_stepping_sees():
    grower = sapwood.Grower(CLOUD, CENTRE, influence_distance=0.25)
    seen = [grower.progress]
    while grower.advance():
        seen.append(grower.progress)
    live, nodes = charts.growth_chart(grower.skeleton().record).series
    assert nodes.y.tolist() == [each.nodes for each in seen]
    assert live.y[:-1] == pytest.approx([3000 - each.reached for each in seen[1:]], abs=3)


def test_the_other_charts_count_forks_and_show_the_pipe_line():
    _, forks, radii = charts.charts(oak())
    angles = forks.series[0]
    assert angles.y.sum() == oak().is_tip.sum() - 1 and 40 < angles.x[angles.y.argmax()] < 65
    dots, line = radii.series
    assert (dots.y < dots.x).all() and line.y[1] / line.x[1] == pytest.approx(0.5**0.5)
    assert [axes.get_title() for axes in plots.figure(oak()).axes][1] == "Fork angles"


def test_a_plant_that_never_grew_has_readouts_and_charts():
    seedling = sapwood.grow([(9, 9, 9)], CENTRE, influence_distance=1)
    assert dict(read_out(seedling).rows())["Reached"] == "0.0%"
    assert len(plots.figure(seedling).axes) == 3


FAULTS = [
    ("kill_distance", CENTRE, {"step": 0.05, "kill_distance": 0.02}),
    ("reach", CENTRE, {"step": 0.02, "influence_distance": 0.09}),
    ("crowded", CENTRE, {"step": 0.4}),
    ("root", [(0, 0, -3)], {"influence_distance": 0.5}),
    ("cap", CENTRE, {"max_nodes": 700}),
    ("cap", CENTRE, {"max_iterations": 9}),
]


@pytest.mark.parametrize(("topic", "roots", "settings"), FAULTS)
def test_each_fault_gets_advice_whose_cure_works(topic, roots, settings):
    (advice,) = advise(sapwood.grow(CLOUD, roots, **settings))
    assert advice.topic == topic
    cured = sapwood.grow(CLOUD, roots, **settings | dict(advice.cure))
    assert advise(cured) == [] and cured.stop == "all_reached"


@pytest.mark.parametrize("preset", sapwood.presets.PRESETS)
def test_no_preset_needs_advice(preset):
    evaluator = Evaluator()
    evaluator.cook(sapwood.presets.load(preset))
    assert [report for report in evaluator.reports.values() if report.advice] == []


def test_a_graph_reports_a_bridged_root_on_its_grow_node():
    graph, evaluator = small(), Evaluator()
    graph.mute("Trunk")
    graph.set("Grow", influence_distance=1.5)
    evaluator.cook(graph)
    (advice,) = evaluator.reports["Grow"].advice
    graph.set("Grow", **advice.cure)
    evaluator.cook(graph)
    assert advice.topic == "root" and not evaluator.reports["Grow"].advice
