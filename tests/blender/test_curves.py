"""The Skeleton output, and any curves as a skeleton."""

import bpy
import numpy as np

from tests.blender import artist
from tests.blender.artist import grow, link, new, nodes, values, wait, wood
from tests.blender.inspection import gaps
from tools import props


def fed_from(plant, curves):
    new(plant, "Objects", "Objects", role="CURVES", object=curves)
    new(plant, "FromCurves", "From Curves")
    link(plant, "Objects", "From Curves")
    link(plant, "From Curves", "Colour")
    wait()
    assert not artist.state(plant).error


def test_the_skeleton_output_is_plain_curves_that_can_become_a_plant_again():
    plant = grow(count=300)
    new(plant, "SetAttribute", "Set", attribute="wet", value=0.25)
    link(plant, "Colour", "Set")
    link(plant, "Set", "Output")
    nodes(plant)["Output"].form = "SKELETON"
    wait()
    output = plant.sapwood.output
    shown = output.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    assert artist.tubes(plant) is None and not artist.leaves(plant)
    assert np.array_equal(values(shown, "position"), wood(plant))
    assert np.array_equal(values(shown, "radius"), values(plant.data, "radius"))
    assert set(values(shown, "wet")) == {0.25} and "root_distance" in shown.attributes

    copy = artist.add("Copy", output.data.copy())
    copy.modifiers.new("Skeleton", "NODES").node_group = output.modifiers["Skeleton"].node_group
    other = grow(count=100)
    fed_from(other, copy)
    assert len(other.data.curves) == len(plant.data.curves)
    assert gaps(wood(other), wood(plant)).max() < 1e-5 and set(values(other.data, "wet")) == {0.25}
    assert np.isclose(*(values(each.data, "radius").max() for each in (plant, other)))
    nodes(plant)["Output"].form = "TUBES"
    wait()
    assert plant.sapwood.output is None and artist.tubes(plant)


def test_bevelled_curves_keep_their_radii_and_follow_an_edit():
    drawn = props.stroke([(0, 0, 0), (0, 0, 4)], [(0, 0, 2), (2, 0, 3)])
    drawn.data.bevel_depth = 0.1
    drawn.data.splines[0].bezier_points[0].radius = 3
    plant = grow(count=100)
    fed_from(plant, drawn)
    assert np.isclose(values(plant.data, "radius").max(), 0.3)
    assert np.sum(values(plant.data, "root_distance") == 0) == 1
    drawn.data.splines[1].bezier_points[1].co.x = 3
    wait()
    assert np.isclose(wood(plant)[:, 0].max(), 3)


def test_a_geometry_nodes_result_becomes_a_skeleton():
    host = props.block((1, 1, 1), (0, 0, 0))
    group = bpy.data.node_groups.new("Spiral", "GeometryNodeTree")
    group.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    spiral, end = (group.nodes.new(each) for each in ("GeometryNodeCurveSpiral", "NodeGroupOutput"))
    group.links.new(spiral.outputs[0], end.inputs[0])
    host.modifiers.new("Spiral", "NODES").node_group = group
    plant = grow(count=100)
    fed_from(plant, host)
    spiral.inputs["Height"].default_value = 5
    wait()
    assert len(wood(plant)) == 65 and np.isclose(np.ptp(wood(plant)[:, 2]), 5)


def test_a_graph_that_lacks_its_curves_is_imported_all_the_same(tmp_path):
    plant = grow(count=100)
    fed_from(plant, props.stroke([(0, 0, 0), (0, 0, 4)]))
    artist.select(plant)
    artist.ops.export_graph(filepath=str(tmp_path / "graph.json"))
    artist.select()
    artist.ops.import_graph(filepath=str(tmp_path / "graph.json"))
    assert "no curves" in nodes(bpy.context.object)["From Curves"].error
