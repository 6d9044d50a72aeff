"""Stages from a user's script, and attributes."""

import runpy

import bpy
import numpy as np
import pytest

from sapwood import Graph, Skeleton, graph_json, stages
from sapwood.stages import Input, Kind, Socket, registry
from sapwood.stages import parameters as p
from sapwood.stages.registry import STAGES
from tests import example_stage
from tests.blender import artist
from tests.blender.artist import ball, bits, grow, nodes, ops, values, wait
from tools import extension


def forget_stages():
    for stage in [each for each in STAGES.values() if not each.is_built_in()]:
        stages.unregister(stage)


@pytest.fixture(autouse=True)
def _only_built_in_stages_afterwards():
    yield
    forget_stages()


def imported(graph, folder):
    graph_json.save(graph, folder / "Mine.json")
    artist.select()
    ops.import_graph(filepath=str(folder / "Mine.json"))
    return bpy.context.object


@pytest.fixture
def plant(tmp_path):
    runpy.run_path(str(example_stage.script(tmp_path)))
    return imported(example_stage.graph(), tmp_path)


def test_its_attributes_reach_the_curves_the_tubes_the_leaves_and_the_mesh(plant, tmp_path):
    artist.reopen(tmp_path / "mine.blend")
    plant = bpy.data.objects["Mine"]
    artist.select(plant)
    ops.make_mesh()
    blocks = (plant.data, artist.tubes(plant), plant.data.sapwood.instances.data)
    for data in (*blocks, bpy.context.object.data):
        assert 1.5 < values(data, "exposure").max() <= 2
        assert data.attributes["outward"].data_type == "FLOAT_VECTOR"
    before = bits(plant)
    assert artist.regrown_bits(plant) == before
    nodes(plant)["Exposure"].mute = True
    wait()
    assert "exposure" not in {*plant.data.attributes.keys(), *artist.tubes(plant).attributes.keys()}


def test_a_file_keeps_the_node_of_a_missing_stage(plant, tmp_path):
    before = bits(plant)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "with.blend"))
    forget_stages()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "with.blend"))
    with pytest.raises(RuntimeError, match="Exposure: The stage 'Exposure' is missing"):
        ops.cook()
    artist.reopen(tmp_path / "without.blend")
    plant = bpy.data.objects["Mine"]
    assert bits(plant) == before
    runpy.run_path(str(example_stage.script(tmp_path)))
    assert nodes(plant)["Exposure"].strength == 2 and artist.regrown_bits(plant) == before


def test_a_graph_with_a_missing_stage_imports_exports_and_recovers(plant, tmp_path):
    before = bits(plant)
    forget_stages()
    artist.select()
    ops.import_graph(filepath=str(tmp_path / "Mine.json"))
    other = bpy.context.object
    assert other != plant and "'Exposure' is missing" in nodes(other)["Exposure"].error
    ops.export_graph(filepath=str(tmp_path / "again.json"))
    assert graph_json.load(tmp_path / "again.json").nodes["Exposure"].saved[1]["strength"] == 2
    runpy.run_path(str(example_stage.script(tmp_path)))
    wait()
    assert nodes(other)["Exposure"].strength == 2 and bits(other) == before


def test_a_node_gains_a_socket_and_a_parameter_and_keeps_values_keys_and_links(plant, tmp_path):
    nodes(plant)["Exposure"].keyframe_insert("strength", frame=1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "old.blend"))

    @stages.register
    class Exposure(stages.Stage):
        inputs = (Input("mask", Kind.MESH, is_optional=True), Input("skeleton", Kind.SKELETON))
        offset: float = p.factor(0.25, "Offset", "")
        strength: float = p.factor(1, "Strength", "", most=5)

        def run(self, context, mask, skeleton):
            return skeleton.with_attribute(
                "exposure", [self.strength + self.offset] * len(skeleton)
            )

    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "old.blend"))
    plant = bpy.data.objects["Mine"]
    sockets = [(each.identifier, each.is_linked) for each in nodes(plant)["Exposure"].inputs]
    assert sockets == [("mask", False), ("skeleton", True), ("strength", False), ("offset", False)]
    ops.cook()
    assert values(plant.data, "exposure").max() == 2.25
    (curve,) = extension.module("versions").fcurves(plant.sapwood.graph)
    assert plant.sapwood.graph.path_resolve(curve.data_path) == 2


def test_each_output_of_a_stage_has_a_socket(tmp_path):
    @stages.register
    class Pair(stages.Stage):
        inputs = ()
        outputs = (Socket("near", Kind.SKELETON), Socket("far_off", Kind.SKELETON))

        def run(self, context):
            return tuple(Skeleton.of_roots(np.array([[x, 0, 0]])) for x in (0, 7))

    graph = Graph()
    graph.add("Flow", stages.Flow(ticks=50), roots=(graph.add("Pair", Pair()), "far_off"))
    graph.add("Output", stages.Output(), skeleton="Flow")
    plant = imported(graph, tmp_path)
    assert nodes(plant)["Pair"].outputs[1].is_linked and artist.wood(plant)[0, 0] == 7


def test_no_parameter_can_take_a_name_that_a_node_owns():
    plant = grow(count=50)
    for node in nodes(plant):
        own = {*node.stage.parameters, *(f"auto_{name}" for name in node.stage.parameters)}
        names = {
            name for name in {*node.bl_rna.properties.keys()} - own if not name.startswith("bl_")
        }
        assert names - registry.RESERVED_NAMES == ({"density"} if node.name == "Object" else set())


@pytest.mark.parametrize("is_hidden", [False, True])
def test_a_sources_groups_colours_and_attributes_reach_the_branches(is_hidden):
    source = ball()
    mesh, xs = source.data, values(source.data, "position")[:, 0]
    mesh.attributes.new("radius_hint", "FLOAT", "POINT").data.foreach_set("value", xs)
    colors = np.zeros((len(mesh.loops), 4), np.float32)
    colors[:, 0] = xs[values(mesh, ".corner_vert")] > 0
    mesh.attributes.new("Paint", "BYTE_COLOR", "CORNER").data.foreach_set("color", colors.ravel())
    for name in ("Right", "tint"):
        source.vertex_groups.new(name=name).add(np.flatnonzero(xs > 0).tolist(), 1, "REPLACE")
    plant = grow(source)
    source.hide_viewport = is_hidden
    artist.regrown_bits(plant)
    x = artist.in_world(plant)[:, 0]
    assert np.corrcoef(x, values(plant.data, "radius_hint"))[0, 1] > 0.9
    reds = values(plant.data, "Paint")[:, 0]
    for found in (values(plant.data, "Right"), values(plant.data, "custom_tint"), reds):
        assert found[x > 0.8].min() > 0.9 and found[x < -0.8].max() < 0.1
