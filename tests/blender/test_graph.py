"""The node tree as a place to work."""

import json

import bpy
import numpy as np
import pytest

import sapwood
from sapwood.meshing.curves import limb_curves
from sapwood.stages.registry import STAGES
from tests.blender import artist
from tests.blender.artist import bits, grow, link, new, nodes, ops, wait


@pytest.fixture
def plant():
    return grow()


@pytest.mark.parametrize("stage", STAGES.values())
def test_every_stage_is_a_node_with_its_defaults_units_and_tooltips(plant, stage):
    node = new(plant, stage.__name__, "New")
    translation = artist.extension.module("nodes.translation")
    assert translation.to_graph(plant.sapwood.graph).nodes["New"].stage == stage()
    for name, parameter in stage.parameters.items():
        if parameter.widget or parameter.type in ("rows", "named"):
            continue
        shown = node.bl_rna.properties[name]
        assert len(shown.description) > 10
        assert shown.is_animatable or shown.type in ("STRING", "POINTER")
        if parameter.unit in ("length", "angle"):
            assert shown.unit == {"length": "LENGTH", "angle": "ROTATION"}[parameter.unit]


def test_nodes_are_laid_out_apart(plant):
    places = np.array([node.location for node in nodes(plant)])
    gaps = np.abs(places[:, None] - places).max(axis=2) + 1000 * np.eye(len(places))
    assert gaps.min() > nodes(plant)["Grow"].width


def test_mute_bypasses_a_node(plant):
    nodes(plant)["Gnarl"].mute = True
    wait()
    muted = bits(plant)
    nodes(plant)["Gnarl"].mute = False
    wait()
    assert bits(plant) != muted
    link(plant, "Smooth", "Droop")
    wait()
    assert bits(plant) == muted


def test_reroutes_and_frames_change_nothing(plant):
    before = bits(plant)
    nodes(plant)["Grow"].parent = nodes(plant).new("NodeFrame")
    for name in ("A", "B"):
        nodes(plant).new("NodeReroute").name = name
    for feeder, fed in (("Grow", "A"), ("A", "B"), ("B", "Prune")):
        link(plant, feeder, fed)
    assert artist.regrown_bits(plant) == before


def test_the_display_flag_shows_any_nodes_result(plant):
    before = bits(plant)
    for node in nodes(plant):
        node.is_displayed = True
        wait()
        assert [each for each in nodes(plant) if each.is_displayed] == [node]
        assert len(artist.dots(plant)) or artist.tubes(plant)
        assert node.summary.endswith(" ms") and not node.error
        if node.name == "Grow":
            assert artist.tubes(plant) and not artist.leaves(plant)
    node.is_displayed = False
    wait()
    assert bits(plant) == before


@pytest.mark.parametrize(
    ("feeder", "fed", "cause"),
    [("Scatter", "Prune", "takes skeleton data, not points"), ("Gnarl", "Smooth", "cycle")],
)
def test_a_wrong_link_or_a_cycle_is_an_error_on_its_node(plant, feeder, fed, cause):
    before = bits(plant)
    link(plant, feeder, fed)
    wait()
    assert [node.name for node in nodes(plant) if cause in node.error] == [fed]
    assert bits(plant) == before


def test_a_warning_shows_on_its_node(plant):
    nodes(plant)["Grow"].max_nodes = 100
    wait()
    assert [node.name for node in nodes(plant) if "node cap" in node.warning] == ["Grow"]


def test_a_crown_and_its_roots_can_be_one_plant(plant):
    new(plant, "TransformPoints", "Below").rotate.x = np.pi
    new(plant, "Grow", "Roots")
    new(plant, "Merge", "Both")
    link(plant, "Scatter", "Below")
    link(plant, "Below", "Roots", 0)
    link(plant, "Root", "Roots", 1)
    link(plant, "Colour", "Both", 0)
    link(plant, "Roots", "Both", 1)
    link(plant, "Both", "Output")
    wait()
    heights = artist.wood(plant)[:, 2]
    assert heights.min() < -8 and heights.max() > 8


def test_a_second_source_feeds_a_second_grow():
    plant = grow(artist.ball())
    other = new(plant, "Object", "Other")
    other.source = artist.ball((6, 0, 3), 1)
    new(plant, "Scatter", "More").count = 200
    new(plant, "Grow", "Onward")
    link(plant, "Other", "More")
    link(plant, "More", "Onward", 0)
    link(plant, "Grow", "Onward", 1)
    link(plant, "Onward", "Prune")
    wait()
    assert artist.in_world(plant)[:, 0].max() > 6
    other.source.location.x = -6
    wait()
    assert artist.in_world(plant)[:, 0].max() < 3


def test_an_exported_graph_gives_the_same_plant_here_and_in_python(plant, tmp_path):
    path = tmp_path / "graph.json"
    nodes(plant)["Grow"].fork_angle = 0.7
    nodes(plant)["Gnarl"].mute = True
    nodes(plant)["Prune"].name = "Schere ✂"
    wait()
    ops.export_graph(filepath=str(path))
    in_python = limb_curves(sapwood.Evaluator().cook(sapwood.graph_json.load(path)))
    np.testing.assert_array_equal(
        in_python.points["position"], artist.values(plant.data, "position")
    )
    artist.select()
    ops.import_graph(filepath=str(path))
    assert bpy.context.object != plant and bits(bpy.context.object) == bits(plant)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not valid JSON"),
        (json.dumps({"format": "sapwood-graph", "version": 99}), "update Sapwood"),
        (json.dumps({"format": "sapwood-graph", "version": 1, "nodes": {}}), "no Output"),
        (None, "No such file"),
    ],
)
def test_a_bad_graph_file_leaves_the_plant_alone(plant, tmp_path, text, cause):
    before, path = bits(plant), tmp_path / "graph.json"
    if text:
        path.write_text(text)
    with pytest.raises(RuntimeError, match=cause):
        ops.import_graph(filepath=str(path))
    assert artist.regrown_bits(plant) == before
