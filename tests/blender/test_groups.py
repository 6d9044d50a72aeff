"""Groups, the library and promoted values."""

import bpy
import pytest

from tests.blender import artist
from tests.blender.artist import bits, grow, link, new, nodes, ops, regrown_bits, wait
from tools import extension


@pytest.fixture
def plant():
    return grow(count=300)


def grouped(plant, *names):
    for node in nodes(plant):
        node.select = node.name in names
    ops.make_group()
    wait()
    return nodes(plant).active


def test_nested_groups_give_the_same_plant_and_follow_an_edit_inside(plant, tmp_path):
    before, name = bits(plant), plant.name
    inner = grouped(plant, "Gnarl", "Droop").subgraph
    outer = grouped(plant, nodes(plant).active.name, "Smooth")
    assert not {"Gnarl", "Droop", "Smooth"} & {*nodes(plant).keys()} and not outer.error
    assert regrown_bits(plant) == before
    inner.nodes["Droop"].amount = 0.9
    wait()
    edited = bits(plant)
    assert edited != before
    ops.export_graph(filepath=str(tmp_path / "graph.json"))
    artist.reopen(tmp_path / "groups.blend")
    artist.select(bpy.data.objects[name])
    assert regrown_bits(bpy.context.object) == edited
    artist.select()
    ops.import_graph(filepath=str(tmp_path / "graph.json"))
    assert bpy.context.object.name != name and bits(bpy.context.object) == edited


def test_a_named_input_is_a_value_of_the_group_node_and_can_be_renamed(plant):
    nodes(plant)["Droop"].amount = 0.75
    wait()
    wanted, node = bits(plant), grouped(plant, "Droop")
    inner = node.subgraph
    weight = inner.nodes.new("SapwoodNodeGroupInput")
    weight.name, weight.takes = "Weight", "FIELD"
    inner.links.new(weight.outputs[0], inner.nodes["Droop"].inputs["Droop"])
    wait()
    assert bits(plant) != wanted
    node.inputs["Weight"].value = 0.75
    wait()
    assert bits(plant) == wanted
    weight.name, inner.nodes["Skeleton"].name = "Load", "Wood"
    ops.cook()
    assert node.inputs.keys() == ["Wood", "Load"] and regrown_bits(plant) == wanted


def test_keys_and_ramps_go_into_the_group(plant):
    ops.vary(node="Gnarl", parameter="amount")
    for frame, amount in ((1, 0), (9, 0.9)):
        nodes(plant)["Droop"].amount = amount
        nodes(plant)["Droop"].keyframe_insert("amount", frame=frame)

    def at(frame):
        bpy.context.scene.frame_set(frame)
        wait()
        return bits(plant)

    before = [at(9), at(1)]
    grouped(plant, "Droop", "Gnarl", "Gnarl Ramp")
    assert [at(9), at(1)] == before and before[0] != before[1]


def test_a_group_inside_itself_is_an_error_on_its_node(plant):
    before, node = bits(plant), grouped(plant, "Droop")
    again = node.subgraph.nodes.new("SapwoodNodeGroup")
    again.subgraph = node.subgraph
    node.subgraph.links.new(node.subgraph.nodes["Skeleton"].outputs[0], again.inputs[0])
    node.subgraph.links.new(again.outputs[0], node.subgraph.nodes["Droop"].inputs[0])
    wait()
    assert "inside itself" in node.error and bits(plant) == before


def test_a_group_from_the_library_works_in_another_file(plant):
    wanted = bits(plant)
    grouped(plant, "Gnarl", "Droop")
    ops.save_group(name="Old / Worn")
    with pytest.raises(RuntimeError, match="already"):
        ops.save_group(name="Old / Worn")
    bpy.ops.wm.read_homefile(use_empty=True)
    plant = grow(count=300)
    ops.add_group(name="Old / Worn", from_library=True)
    link(plant, "Smooth", "Old / Worn")
    link(plant, "Old / Worn", "Leaves")
    wait()
    assert bits(plant) == wanted


def test_a_duplicate_shares_no_group_with_its_original(plant):
    before, name = bits(plant), grouped(plant, "Droop").name
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    wait()
    nodes(copy)[name].subgraph.nodes["Droop"].amount = 0.9
    wait()
    assert bits(copy) != before == bits(plant)


def test_what_cannot_be_grouped_is_refused_and_nothing_changes(plant):
    names = nodes(plant).keys()
    for chosen, cause in ((("Object", "Output"), "Select nodes"), (("Prune", "Droop"), "cycle")):
        with pytest.raises(RuntimeError, match=cause):
            grouped(plant, *chosen)
    assert nodes(plant).keys() == names


def test_a_promoted_value_is_kept_in_the_graph(plant):
    translation = extension.module("nodes.translation")
    new(plant, "Constant", "Constant")
    for wanted in ({"value": "Sag"}, {}):
        ops.promote(node="Constant", parameter="value", label=" Sag ")
        assert translation.to_graph(plant.sapwood.graph).nodes["Constant"].promoted == wanted


def test_a_link_from_an_output_that_was_deleted_is_an_error(plant):
    node = grouped(plant, "Droop")
    inner = node.subgraph
    other = inner.nodes.new("SapwoodNodeGroupOutput")
    inner.links.new(inner.nodes["Skeleton"].outputs[0], other.inputs[0])
    wait()
    inner.nodes.remove(inner.nodes["Result"])
    wait()
    assert "no output named 'Result'" in node.error


def test_ungrouping_keeps_the_plant_and_its_keys(plant):
    droop = nodes(plant)["Droop"]
    droop.label = "Weight"
    for frame, amount in ((1, 0.1), (11, 0.9)):
        droop.amount = amount
        droop.keyframe_insert("amount", frame=frame)
    bpy.context.scene.frame_set(6)
    wait()
    before, names = bits(plant), {*nodes(plant).keys()}
    grouped(plant, grouped(plant, "Gnarl", "Droop").name, "Smooth").select = True
    for _ in range(2):
        ops.ungroup()
        wait()
        assert regrown_bits(plant) == before
    assert {*nodes(plant).keys()} == names and nodes(plant)["Droop"].label == "Weight"
    bpy.context.scene.frame_set(11)
    assert nodes(plant)["Droop"].amount == pytest.approx(0.9)
    with pytest.raises(RuntimeError, match="Select a Group"):
        ops.ungroup()


def test_ungrouping_keeps_what_was_keyed_within_the_group(plant):
    node = grouped(plant, "Droop")
    inner = node.subgraph
    weight = inner.nodes.new("SapwoodNodeGroupInput")
    weight.name, weight.takes = "Weight", "FIELD"
    inner.links.new(weight.outputs[0], inner.nodes["Droop"].inputs["Droop"])
    wait()
    for frame, value in ((1, 0.25), (11, 0.75)):
        node.inputs["Weight"].value = inner.nodes["Droop"].stiffness = value
        node.inputs["Weight"].keyframe_insert("value", frame=frame)
        inner.nodes["Droop"].keyframe_insert("stiffness", frame=frame)
    inner.nodes["Droop"].driver_add("trail").driver.expression = "frame / 11"
    ops.ungroup()
    for frame, value in ((1, 0.25), (11, 0.75)):
        bpy.context.scene.frame_set(frame)
        droop = nodes(plant)["Droop"]
        assert (nodes(plant)["Weight"].value, droop.stiffness) == (value, value)
        assert droop.trail == pytest.approx(frame / 11)
