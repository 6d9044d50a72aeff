"""Stages from other packages."""

import copy
import json
import pickle
import runpy
from dataclasses import replace

import numpy as np
import pytest

from sapwood import Evaluator, Graph, GraphError, Skeleton, cli, graph_json, stages
from sapwood.graph.evaluator import fingerprints
from sapwood.stages import Kind, Socket, Stage, Trait
from sapwood.stages import parameters as p
from sapwood.stages.registry import STAGES
from tests import example_stage
from tests.doc_pages import examples
from tests.plants import small


@pytest.fixture(autouse=True)
def _only_built_in_stages_afterwards():
    yield
    for stage in [each for each in STAGES.values() if not each.is_built_in()]:
        stages.unregister(stage)


@pytest.fixture
def script(tmp_path):
    path = example_stage.script(tmp_path)
    runpy.run_path(str(path))
    return path


def declared(name="Mine", run=lambda self, context, skeleton: skeleton, traits=(), **parameters):
    members = {"__annotations__": dict.fromkeys(parameters, float), "__module__": __name__}
    return type(name, (Stage,), members | parameters | {"run": run, "traits": traits})


def cooked_through(stage):
    graph = small(count=100)
    return Evaluator().cook(graph, target=graph.add("Mine", stage, skeleton="Leaves"))


def test_the_documented_stage_is_short_and_its_attributes_survive_later_stages(script):
    assert len(script.read_text().splitlines()) < 30
    plant = Evaluator().cook(graph_json.loads(graph_json.dumps(example_stage.graph())))
    assert 1.5 < plant.attributes["exposure"].max() <= 2 and plant.attributes["exposure"][0] == 0
    outward, far = plant.attributes["outward"], np.hypot(*plant.positions.T[:2]) > 3
    np.testing.assert_allclose(np.linalg.norm(outward[far], axis=1), 1, atol=1e-5)
    assert (np.sum(outward[far, :2] * plant.positions[far, :2], axis=1) > 1.5).all()


def test_the_command_takes_its_values(script, tmp_path, capsys):
    graph_json.save(example_stage.graph(), tmp_path / "mine.json")
    stages.unregister(STAGES["Exposure"])
    words = ["grow", "--graph", str(tmp_path / "mine.json"), "-o", str(tmp_path / "a.npz")]
    words += ["--set", "Exposure.strength=4"]
    assert cli.main(words) == 1 and "'Exposure' is missing" in capsys.readouterr().err
    assert cli.main([*words, "--stages", str(script)]) == 0
    assert 3 < np.load(tmp_path / "a.npz")["exposure"].max() <= 4


def test_the_command_finds_the_stages_of_installed_packages(script, tmp_path, monkeypatch):
    graph_json.save(example_stage.graph(), tmp_path / "mine.json")
    stages.unregister(STAGES["Exposure"])
    (info := tmp_path / "exposure-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: exposure\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[sapwood.stages]\nexposure = exposure\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert cli.main(["grow", "--graph", f"{tmp_path}/mine.json", "-o", f"{tmp_path}/a.swc"]) == 0


def test_a_graph_with_a_missing_stage_opens_and_loses_nothing(script):
    text = graph_json.dumps(example_stage.graph())
    stages.unregister(STAGES["Exposure"])
    graph = graph_json.loads(text)
    graph.reseed(0)
    assert json.loads(graph_json.dumps(graph)) == json.loads(text)
    with pytest.raises(GraphError, match="Exposure: The stage 'Exposure' is missing"):
        Evaluator().cook(graph)
    graph.mute("Exposure")
    assert len(Evaluator().cook(graph)) > 100


@pytest.mark.parametrize(
    ("stage", "cause"),
    [
        (declared(name="Grow"), "built-in stage named Grow"),
        (declared(name="Größe"), "ASCII"),
        (declared(height=p.factor(0, "Height", "")), "parameter 'height'"),
        (declared(auto_x=p.factor(0, "X", "")), "parameter 'auto_x'"),
        (declared(traits=(Trait.ROOT,)), "needs a parameter 'position'"),
        (int, "subclass of sapwood.stages.Stage"),
    ],
)
def test_register_says_what_is_wrong(stage, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        stages.register(stage)


@pytest.mark.parametrize(
    ("run", "cause"),
    [
        (lambda self, context, skeleton: None, "must give skeleton, not nonetype"),
        (lambda self, context, skeleton: 1 / 0, "ZeroDivisionError"),
        (lambda self, context, skeleton: replace(skeleton, attributes={"a": [1]}), "'a' must be"),
        (lambda self, context, skeleton: skeleton.positions.fill(0), "read-only"),
        (lambda self, context, skeleton: skeleton.tip_counts.fill(0), "read-only"),
        (lambda self, context, skeleton: skeleton.foliage.sizes.fill(0), "read-only"),
        (lambda self, context, skeleton: skeleton.attributes["id"].fill(0), "read-only"),
        (lambda self, context, skeleton: skeleton.attributes.clear(), "read-only"),
    ],
)
def test_a_fault_in_a_stage_is_shown_on_its_node(run, cause):
    with pytest.raises(GraphError, match=f"Mine: .*{cause}"):
        cooked_through(stages.register(declared(run=run))())


def test_a_result_can_be_pickled_and_copied():
    plant = cooked_through(declared()())
    for again in (pickle.loads(pickle.dumps(plant)), copy.deepcopy(plant)):
        np.testing.assert_array_equal(again.ids, plant.ids)


def test_the_cache_tells_stages_apart_by_class_and_values_not_by_repr():
    def key(stage):
        graph = small()
        return fingerprints(graph, graph.add("Mine", stage, skeleton="Grow"), {})["Mine"]

    first, second = (declared(amount=p.factor(0, "Amount", "")) for _ in range(2))
    first.__repr__ = second.__repr__ = lambda self: "Mine"
    assert (
        key(first()) == key(first()) and len({*map(key, (first(), first(amount=1), second()))}) == 3
    )


def test_a_stage_can_have_several_outputs():
    @stages.register
    class Pair(Stage):
        inputs = ()
        outputs = (Socket("near", Kind.SKELETON), Socket("far", Kind.SKELETON))

        def run(self, context):
            return tuple(Skeleton.of_roots(np.array([[x, 0, 0]])) for x in (1, 7))

    graph, evaluator = Graph(), Evaluator()
    graph.add("Output", stages.Output(), skeleton=graph.add("Pair", Pair()))
    assert evaluator.cook(graph).positions[0, 0] == 1
    graph.link("Output", "skeleton", ("Pair", "far"))
    assert evaluator.cook(graph_json.loads(graph_json.dumps(graph))).positions[0, 0] == 7
    assert evaluator.reports["Pair"].was_cached
    graph.link("Output", "skeleton", ("Pair", "middle"))
    with pytest.raises(GraphError, match="Pair: It has no output named 'middle'"):
        evaluator.cook(graph)


@pytest.mark.parametrize(
    ("old", "new", "cause", "is_on_run"),
    [
        ("axis=0)", "axis=0) + np.zeros(7)", "broadcast", False),
        ("np.linalg.norm", "np.nrom", "AttributeError", False),
        ('attribute("exposure"', 'attribute(""', "name must be", False),
        ("return skeleton.with", "skeleton.with", "must give skeleton", True),
    ],
)
def test_a_fault_in_a_stage_names_its_file_and_line(script, old, new, cause, is_on_run):
    text = script.read_text().replace(old, new)
    script.write_text(text)
    runpy.run_path(str(script))
    line = text[: text.index("def run" if is_on_run else new)].count("\n") + 1
    with pytest.raises(GraphError, match=rf"Exposure: .*{cause}.*\(exposure.py, line {line}\)$"):
        Evaluator().cook(example_stage.graph())


@pytest.mark.parametrize("fault", ["1 / 0", "def ("])
def test_the_command_names_the_line_at_which_a_script_fails(fault, tmp_path, capsys):
    (tmp_path / "mine.py").write_text(f"import numpy\n\n{fault}\n")
    assert cli.main(["grow", "--stages", f"{tmp_path}/mine.py", "-o", f"{tmp_path}/a.swc"]) == 1
    assert "(mine.py, line 3)" in capsys.readouterr().err


def test_every_kind_of_parameter_is_documented_and_the_stage_that_adds_wood_works(tmp_path):
    page = example_stage.PAGE.read_text("utf-8")
    assert [name for name in p.__all__ if f"`{name}(" not in page] == []
    (tmp_path / "thorns.py").write_text(examples(example_stage.PAGE, "python")[1])
    runpy.run_path(str(tmp_path / "thorns.py"))
    plain, thorny = (cooked_through(STAGES["Thorns"](share=each)) for each in (0, 1))
    assert len(thorny) == 2 * len(plain) and len(thorny.foliage) == len(plain.foliage)
