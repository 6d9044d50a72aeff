import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sapwood import Evaluator, Graph, GraphError, graph_json, presets, stages
from sapwood.graph.migrations import FORMAT_VERSION
from sapwood.meshing.curves import limb_curves
from sapwood.stages.registry import STAGES
from sapwood.util.pictures import Picture
from tests import pictures
from tests.plants import assert_whole, oak, small

FIXTURES = Path(__file__).parents[1] / "fixtures"


def cooked(evaluator):
    return [name for name, report in evaluator.reports.items() if not report.was_cached]


def test_only_what_follows_a_change_cooks_and_leaves_never_move_a_branch():
    graph, evaluator = small(), Evaluator()
    evaluator.cook(graph)
    graph.set("Leaves", seed=3)
    np.testing.assert_array_equal(evaluator.cook(graph).positions, oak().positions)
    assert cooked(evaluator) == ["Leaves", "Thickness", "Colour", "Output"]
    evaluator.cook(graph)
    assert cooked(evaluator) == []


def test_a_cook_that_is_dropped_keeps_its_finished_nodes():
    graph, evaluator = small(), Evaluator()
    next(status for status in evaluator.work(graph) if status.node == "Prune")
    np.testing.assert_array_equal(evaluator.cook(graph).positions, oak().positions)
    assert cooked(evaluator)[0] == "Prune"


def test_twigs_grow_from_limbs_toward_a_second_cloud():
    graph = small(count=60)
    limbs = Evaluator().cook(graph, target="Grow")
    graph.add("Fine", stages.Scatter(count=2000), mesh="Object")
    graph.add("Twigs", stages.Grow(), attractors="Fine", roots="Grow")
    twigs = Evaluator().cook(graph, target="Twigs")
    assert_whole(twigs)
    np.testing.assert_array_equal(twigs.positions[: len(limbs)], limbs.positions)
    assert len(twigs.reached_by) == 2060 and (twigs.reached_by >= 0).all()


@pytest.mark.parametrize(
    ("node", "change", "blamed", "cause"),
    [
        ("Prune", {"links": {"skeleton": "Scatter"}}, "Prune", "not points"),
        ("Prune", {"links": {"skeleton": "Smooth"}}, "Prune", "cycle"),
        ("Prune", {"links": {}}, "Prune", "not connected"),
        ("Prune", {"links": {"skeleton": "Nowhere"}}, "Prune", "does not exist"),
        ("Scatter", {"is_muted": True}, "Trunk", "Scatter is muted"),
    ],
)
def test_a_broken_graph_blames_a_node(node, change, blamed, cause):
    graph = small()
    graph.nodes[node] = replace(graph.nodes[node], **change)
    with pytest.raises(GraphError, match=cause) as caught:
        Evaluator().cook(graph)
    assert caught.value.node == blamed


@pytest.mark.parametrize("value", [math.nan, math.inf, -1e30, "a", [1, 2], {}])
@pytest.mark.parametrize("stage", STAGES.values())
def test_every_parameter_refuses_nonsense_by_name(stage, value):
    for name, parameter in stage.parameters.items():
        if (parameter.type, value) in (("text", "a"), ("named", {})):
            continue
        with pytest.raises((ValueError, TypeError), match=parameter.label):
            stage(**{name: value})


def values_of(parameter):
    low, high = parameter.soft_limits
    if parameter.type == "picture":
        return st.sampled_from([None, Picture("leaf", pixels=pictures.leaf())])
    if parameter.type == "choice":
        return st.sampled_from(list(parameter.choices))
    if parameter.type in ("int", "bool"):
        return st.booleans() if parameter.type == "bool" else st.integers(low, high)
    number = st.floats(low, high)
    return number if parameter.type == "float" else st.tuples(number, number, number)


@settings(max_examples=150)
@given(st.sampled_from(list(presets.PRESETS)), st.data())
def test_any_slider_position_gives_a_whole_plant_or_an_error_on_a_node(preset, data):
    graph = presets.load(preset)
    for _ in range(4):
        name = data.draw(st.sampled_from([n for n, v in graph.nodes.items() if v.stage.parameters]))
        key, parameter = data.draw(st.sampled_from([*graph.nodes[name].stage.parameters.items()]))
        graph.set(name, **{key: data.draw(values_of(parameter))})
    for name in graph.stages(stages.Scatter):
        graph.set(name, count=150)
    for name in graph.stages(stages.Grow):
        graph.set(name, max_nodes=5000)
    try:
        plant = Evaluator().cook(graph)
    except GraphError as error:
        assert error.node in graph.nodes and type(error.__cause__) in (ValueError, type(None))
        return
    assert_whole(plant)
    assert all(np.isfinite(values).all() for values in limb_curves(plant).points.values())


@pytest.mark.parametrize("preset", presets.PRESETS)
def test_json_round_trips(preset):
    graph = presets.load(preset)
    assert graph_json.loads(graph_json.dumps(graph)).nodes == graph.nodes


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_graph_saved_by_a_text_editor_reads_the_same(encoding, tmp_path):
    graph = Graph()
    graph.add('Wurzel "ä"', stages.Root(count=2))
    (tmp_path / "a.json").write_text(graph_json.dumps(graph), encoding, newline="\r\n")
    assert graph_json.load(tmp_path / "a.json") == graph


def document(node=None, **changes):
    nodes = {"Grow": {"stage": "Grow"} | (node or {})}
    return json.dumps({"format": "sapwood-graph", "version": 1, "nodes": nodes} | changes)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", "not a Sapwood graph"),
        (document(version=FORMAT_VERSION + 1, novelty=1), "update Sapwood"),
        (document(version="1"), "'version' must be a number"),
        (document(size=0), "'size' must be above zero"),
        (document(nodes={str(n): {"stage": "Root"} for n in range(1001)}), "at most 1,000"),
        (document({"stage": "__import__"}), "no stage '__import__'"),
        (document({"inputs": {"roots": "Root"}}), "Grow: It is linked to 'Root'"),
        (document({"parameters": {"stepp": 1}}), "no parameter 'stepp'"),
        (document({"parameters": {"step": 10**400}}), "Step has too many digits"),
        (document().replace('"version": 1', '"version": 1, "version": 1'), "given twice"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_gets_a_message(text, cause):
    with pytest.raises(GraphError, match=cause):
        graph_json.loads(text)


def test_a_file_past_the_limit_is_refused_by_its_size():
    with pytest.raises(GraphError, match="at most 120,000,000 bytes"):
        graph_json.loads(" " * 120_000_001)


def test_whole_numbers_may_be_written_with_a_point():
    graph = graph_json.loads(document({"parameters": {"waves": 3.0}}, version=1.0))
    assert graph.nodes["Grow"].stage == stages.Grow(waves=3)


def test_a_failed_save_leaves_the_old_file(tmp_path):
    graph, path = small(), tmp_path / "graph.json"
    graph_json.save(graph, path)
    graph.nodes["Grow"] = replace(graph.nodes["Grow"], fault="broken")
    with pytest.raises(GraphError):
        graph_json.save(graph, path)
    assert graph_json.load(path).nodes == small().nodes and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_json_of_every_format_opens_whole(version):
    assert (FIXTURES / f"format_{version}.blend").exists()
    path = FIXTURES / f"format_{version}.json"
    graph = graph_json.load(path)
    rewritten = json.loads(graph_json.dumps(graph))["nodes"]
    for name, node in json.loads(path.read_text())["nodes"].items():
        assert node["parameters"].items() <= rewritten[name]["parameters"].items()
    assert_whole(Evaluator().cook(graph))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda g: g.add("Old", stages.Years(), age=8), r"a value goes in Years\(age=\.\.\.\)"),
        (lambda g: g.add("Old", stages.Years), r"needs its parentheses: Years\(\)"),
        (lambda g: g.add("Old", "Years"), "a stage is one of sapwood.stages"),
        (lambda g: g.add("Old", stages.Years(), root="Root"), "no input named 'root'.* roots"),
        (lambda g: g.add("Old", stages.Years(), roots=stages.Root()), "must name the node"),
        (lambda g: g.insert_after("Root", "Old", stages.Prune), "needs its parentheses"),
        (lambda g: g.link("Droop", "amount", 0.5), r"graph.set\('Droop', amount="),
        (lambda g: g.link("Droop", "sag", "Root"), "no input named 'sag'"),
        (lambda g: g.mute("Drop"), "no node named 'Drop'"),
    ],
)
def test_a_mistake_in_a_script_is_refused_where_it_is_made(mistake, message):
    graph = presets.load("OAK")
    before = dict(graph.nodes)
    with pytest.raises((TypeError, GraphError), match=message):
        mistake(graph)
    assert graph.nodes == before
