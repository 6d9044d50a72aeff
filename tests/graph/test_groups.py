"""Groups: making, cooking, saving and scaling them."""

import contextlib
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sapwood import Evaluator, Graph, GraphError, graph_json, groups, stages
from sapwood.graph import fitting, varying
from tests.plants import small


def shape(graph):
    plant = Evaluator().cook(graph)
    return plant.positions.tobytes(), plant.radii.tobytes(), plant.foliage.sizes.tobytes()


def with_fields():
    graph = small(count=100)
    _, ramp = varying.vary(graph, "Droop", "amount", "height")
    graph.set(ramp, curve=[(0, 0), (1, 1)])
    graph.link("Gnarl", "mask", ramp)
    graph.link("Grow", "noise", graph.add("Constant", stages.Constant(value=0.3)))
    return graph


@settings(max_examples=60)
@given(st.data())
def test_any_nodes_can_be_grouped_and_nested_and_saved_and_give_the_same_plant(data):
    graph = with_fields()
    wanted = shape(graph)
    for _ in range(3):
        before = graph_json.dumps(graph)
        try:
            groups.make_group(
                graph, data.draw(st.sets(st.sampled_from(list(graph.nodes)), max_size=4))
            )
        except GraphError as error:
            assert graph_json.dumps(graph) == before and (
                "cycle" in str(error) or "Select" in str(error)
            )
    assert shape(graph) == shape(graph_json.loads(graph_json.dumps(graph))) == wanted


def sagging():
    graph = small(count=100)
    inner = graph.groups["Sag"] = Graph(size=graph.size)
    inner.add("Wood", stages.GroupInput())
    inner.add("Weight", stages.GroupInput(takes="FIELD", value=0.3))
    inner.add("Gnarl", stages.Gnarl(), skeleton="Wood")
    inner.add("Droop", stages.Droop(), skeleton="Gnarl", amount="Weight")
    inner.add("Sagged", stages.GroupOutput(), result="Droop")
    inner.add("Gnarled", stages.GroupOutput(), result="Gnarl")
    graph.link("Output", "skeleton", graph.add("Sag", stages.Group(group="Sag"), Wood="Colour"))
    return graph


def plain(amount=0.3, seed=0):
    graph = small(count=100)
    graph.insert_after("Colour", "Bends", stages.Gnarl(seed=seed))
    graph.insert_after("Bends", "Sag", stages.Droop(amount=amount))
    return graph


def test_named_inputs_outputs_and_the_seed():
    graph = sagging()
    assert shape(graph) == shape(plain())
    graph.set("Sag", numbers={"Weight": 0.7}, seed=4)
    assert shape(graph_json.loads(graph_json.dumps(graph))) == shape(plain(0.7, 4))
    graph.link("Output", "skeleton", ("Sag", "Gnarled"))
    assert shape(graph) == shape(plain(0, 4))
    graph.mute("Sag")
    assert shape(graph) == shape(small(count=100))


def test_a_groups_lengths_follow_the_graphs_size():
    graph, other = sagging(), plain()
    for each in (graph, other):
        fitting.rescale(each, 4 * each.size)
    assert shape(graph) == shape(other)


def _into_itself(graph):
    graph.groups["Sag"].add("Again", stages.Group(group="Sag"), Wood="Wood")
    graph.groups["Sag"].link("Gnarl", "skeleton", "Again")


def _with_a_root(graph):
    graph.groups["Sag"].link("Gnarl", "skeleton", graph.groups["Sag"].add("Root", stages.Root()))


@pytest.mark.parametrize(
    ("change", "inner", "cause"),
    [
        (_into_itself, ("Again",), "'Sag' is inside itself"),
        (_with_a_root, ("Root",), "cannot be in a group"),
        (lambda graph: graph.groups.clear(), (), "no group named 'Sag'"),
        (lambda graph: graph.link("Sag", "Wod", "Colour"), (), "no input named 'Wod'"),
        (lambda graph: graph.link("Sag", "Wood", None), ("Gnarl",), "gets nothing"),
        (lambda graph: graph.link("Sag", "Wood", "Scatter"), ("Gnarl",), "not points"),
        (lambda graph: graph.set("Sag", numbers={"Weight": 9}), ("Droop",), "between"),
        (lambda graph: graph.groups["Sag"].link("Gnarl", "skeleton", "Droop"), ("Gnarl",), "cycle"),
    ],
)
def test_a_fault_is_on_the_group_and_names_the_node_within(change, inner, cause):
    graph = sagging()
    change(graph)
    with pytest.raises(GraphError, match=cause) as caught:
        Evaluator().cook(graph)
    assert (caught.value.node, caught.value.inner) == ("Sag", inner)


def test_groups_that_double_at_each_depth_are_refused():
    graph = sagging()
    for depth in range(25):
        inner = graph.groups[f"G{depth}"] = Graph()
        for name in "ab":
            inner.add(name, stages.Group(group=f"G{depth - 1}" if depth else "Sag"))
        inner.add("Out", stages.GroupOutput(), result="a")
    graph.add("Many", stages.Group(group="G24"))
    with pytest.raises(GraphError, match="5,000 nodes") as caught:
        Evaluator().cook(graph)
    assert caught.value.node == "Many"


@pytest.mark.parametrize(
    ("groups_given", "cause"),
    [
        ([], "must be a JSON object"),
        ({"": {"nodes": {}}}, "not a name"),
        ({"A": {"nodes": {}, "groups": {}}}, "In the group 'A'.*'groups'"),
        ({"A": {"nodes": {"D": {"stage": "Droop", "promoted": {"x": ""}}}}}, "In the group 'A': D"),
        ({f"G{i}": {"nodes": {}} for i in range(2000)}, "at most 1,000"),
    ],
)
def test_bad_groups_in_a_file_are_named(groups_given, cause):
    data = json.loads(graph_json.dumps(small())) | {"groups": groups_given}
    with pytest.raises(GraphError, match=cause):
        graph_json.loads(json.dumps(data))


def test_an_edit_inside_cooks_only_what_follows():
    graph, evaluator = sagging(), Evaluator()
    before = evaluator.cook(graph).positions
    graph.groups["Sag"].set("Droop", trail=3)
    assert not np.array_equal(evaluator.cook(graph).positions, before)
    assert (
        evaluator.reports["Sag/Gnarl"].was_cached and not evaluator.reports["Sag/Droop"].was_cached
    )


@pytest.mark.parametrize("members", [["Above", "Droop"], ["Above"], ["Height"], ["Droop", "Bends"]])
def test_a_length_is_known_for_one_across_the_ends_of_a_group(members):
    def made():
        graph = small(count=100)
        graph.set("Droop", amount=0.8)
        height = graph.add("Height", stages.Attribute())
        above = stages.Math(operation="GREATER", b=6)
        graph.link("Droop", "mask", graph.add("Above", above, a=height))
        graph.link("Droop", "bend_length", graph.add("Bends", stages.Constant(value=2)))
        return graph

    plain, grouped = made(), made()
    groups.make_group(grouped, members)
    for each in (plain, grouped):
        fitting.rescale(each, 2 * each.size)
    assert plain.nodes["Above"].stage.b == 12 and shape(grouped) == shape(plain)


def test_a_typed_length_scales_and_a_muted_group_hands_on_its_wood():
    graph = small(count=100)
    graph.link("Droop", "bend_length", graph.add("Bends", stages.Constant(value=2)))
    graph.link("Droop", "skeleton", None)
    graph.link("Droop", "skeleton", "Gnarl")
    name = groups.make_group(graph, ["Droop"])
    graph.mute(name)
    assert shape(graph) == shape(small(count=100))
    graph.link(name, "Bend Length", None)
    graph.set(name, numbers={"Bend Length": 3})
    fitting.rescale(graph, 2 * graph.size)
    assert graph.nodes[name].stage.numbers == (("Bend Length", 6),)


@settings(max_examples=60)
@given(st.data())
def test_ungrouping_gives_the_same_plant_and_leaves_no_group(data):
    graph = with_fields()
    names, wanted = {*graph.nodes}, shape(graph)
    for _ in range(3):
        with contextlib.suppress(GraphError):
            chosen = data.draw(st.sets(st.sampled_from(list(graph.nodes)), max_size=4))
            groups.make_group(graph, chosen)
    while left := list(graph.stages(stages.Group)):
        groups.ungroup(graph, data.draw(st.sampled_from(left)))
        assert shape(graph) == wanted
    assert {*graph.nodes} == names and not graph.groups


def test_ungrouping_keeps_a_groups_seed_size_and_typed_values():
    graph = small(count=100)
    inner = groups.make_group(graph, ["Gnarl"])
    own = graph.groups[inner]
    own.link("Gnarl", "wavelength", own.add("Bends", stages.GroupInput(takes="FIELD", value=1)))
    graph.set(inner, numbers={"Bends": 0.3}, seed=2)
    outer = groups.make_group(graph, [inner, "Droop"], "Outer")
    graph.set(outer, seed=5)
    fitting.rescale(graph, 2 * graph.size)
    wanted = shape(graph)
    groups.ungroup(graph, groups.ungroup(graph, outer)[inner])
    assert shape(graph) == wanted
    assert graph.nodes["Bends"].stage.value == pytest.approx(0.6)
    assert graph.nodes["Gnarl"].stage.seed == small().nodes["Gnarl"].stage.seed + 7


def test_what_cannot_be_ungrouped_stays_as_it_was():
    graph = small(count=100)
    graph.mute(name := groups.make_group(graph, ["Gnarl"]))
    before = graph_json.dumps(graph)
    for node, cause in ((name, "muted"), ("Droop", "no Group node")):
        with pytest.raises(GraphError, match=cause):
            groups.ungroup(graph, node)
    assert graph_json.dumps(graph) == before
