"""What is past a limit is refused before it is made: the cap on memory is far below its size."""

import json
import sys

import numpy as np
import pytest

import sapwood
from sapwood import Evaluator, GraphError, Points, graph_json, meshing, presets, stages
from sapwood.meshing.settings import Settings
from sapwood.meshing.whole_plant import WholePlant
from sapwood.util import checks

from .bench import outcome, usual_inputs
from .test_inputs import BOX, FACES, chain


def endless(count):
    """Takes no memory."""
    return np.broadcast_to(np.float32(1), (count, 3))


def test_too_many_attractors_or_nodes():
    for call in (
        lambda: sapwood.grow(endless(10**10), (0, 0, 0)),
        lambda: sapwood.grow(BOX, endless(10**10)),
        lambda: sapwood.grow(BOX, (0, 0, 0), max_nodes=10**10),
        lambda: sapwood.scatter(BOX, FACES, 10**10),
        lambda: Points(endless(10**10)),
        lambda: outcome(stages.Smooth(relax=0, subdivide=16), skeleton=chain(endless(4_000_000))),
    ):
        with pytest.raises(ValueError, match="50,000,000"):
            call()


def test_too_many_leaves_or_triangles():
    oak = Evaluator().cook(presets.load("OAK"))
    with pytest.raises(ValueError, match="leaves, and the limit is 10,000,000"):
        outcome(stages.Leaves(per_twig=10_000), skeleton=oak)
    lush = outcome(stages.Leaves(per_twig=100, sprig=24, shape="LOBED"), skeleton=oak)
    with pytest.raises(ValueError, match="20,000,000"):
        meshing.models(WholePlant.of(lush), Settings(leaves="full"))[0]


@pytest.mark.parametrize(
    ("stage", "start"), [(stages.Merge, "Root"), (stages.MergePoints, "Scatter")]
)
def test_a_graph_that_doubles_for_ever_is_stopped(stage, start, monkeypatch):
    monkeypatch.setattr(checks, "MAX_NODES", 100_000)
    monkeypatch.setattr(checks, "MAX_POINTS", 100_000)
    graph, last = presets.load("OAK"), start
    for number in range(100):
        last = graph.add(str(number), stage(), first=last, second=last)
    with pytest.raises(GraphError, match=r"It would make .* the limit is 100,000"):
        Evaluator().cook(graph, target=last)


@pytest.mark.parametrize(("preset", "node"), [("OAK", "Grow"), ("IVY", "Cling")])
def test_a_slip_on_step_is_refused_with_a_step_that_works(preset, node):
    graph, evaluator = presets.load(preset), Evaluator()
    graph.set("Scatter", count=1000)
    graph.set(node, step=0.0005)
    with pytest.raises(GraphError, match=f"{node}: Step 0.0005 is too short") as refusal:
        evaluator.cook(graph)
    graph.set(node, step=float(refusal.value.reason.split("least is ")[1].split(". ")[0]))
    assert 1000 < len(evaluator.cook(graph, target=node)) < 200_000


def test_a_short_step_is_allowed_under_a_low_node_cap():
    grow = stages.Grow(step=0.0005, max_nodes=3000)
    assert len(outcome(grow, **usual_inputs(grow))) == 3000


CODE = ["__import__('os').system('true')", "os.system", "{0.__class__}", "__class__", "../Grow"]


def with_code_in_each_place(value):
    yield from CODE
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from (value | {key: each} for each in with_code_in_each_place(inner))
            yield from (value | {code: inner} for code in CODE)


def test_a_graph_file_runs_no_code_and_opens_no_file():
    graph = presets.load("CORAL")
    graph.set("Scatter", count=20)
    Evaluator().cook(graph)  # numpy imports some of its parts on first use
    texts = [
        json.dumps(each) for each in with_code_in_each_place(json.loads(graph_json.dumps(graph)))
    ]
    events, is_watching, cooked = set(), True, 0
    sys.addaudithook(lambda event, _: is_watching and events.add(event))
    try:
        for text in texts:
            try:
                cooked += bool(Evaluator().cook(graph_json.loads(text)))
            except GraphError:
                continue
    finally:
        is_watching = False
    assert 0 < cooked < len(texts) / 5  # code is a fine name for a node, and nothing else
    assert events <= {"builtins.id", "object.__getattr__", "sys._getframe"}
