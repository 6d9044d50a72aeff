"""Whether each plant and forest is the one that its values describe. It changes nothing."""

import bpy
import numpy as np

from sapwood import Evaluator, GraphError
from sapwood.meshing import instances as layout
from sapwood.skeleton.layers import Layer
from tests.blender import artist, changes
from tools import extension

module = extension.module


def _regrown(plant):
    """With nothing cached. None if its graph does not cook."""
    tree, translation = plant.sapwood.graph, module("nodes.translation")
    graph = translation.to_graph(tree)
    artist.wrapped(plant).variation.apply(graph)
    try:
        target = translation.displayed(tree) or graph.output()
        meshes = module("sources.inputs").meshes(tree, graph.upstream(target))
        return layout.separate(Evaluator().cook(graph, meshes, target))
    except GraphError:
        return None


def _check_output(plant):
    outputs, form = module("output.children"), plant.sapwood.graph.nodes["Output"].form
    output = outputs.child_of(plant)
    types = {"TUBES": None, "CURVE": "CURVE", "MESH": "MESH", "SKELETON": "CURVES"}
    assert (output and output.type) == types[form] and not outputs.was_edited(artist.wrapped(plant))
    assert plant.data.sapwood.stamp in plant.data.sapwood.output_stamp or not output


def _gaps(table, wood):
    """How far each point is from the segment that it is anchored to."""
    ends = wood.points["written_position"]
    anchors, back = table["anchor"], table["anchor_back"][:, None]
    seats = ends[anchors] * (1 - back) + ends[anchors - 1] * back
    return np.linalg.norm(table["position"] - seats, axis=1)


def _check_seats(stored):
    """Leaves and sprays of another cook would float."""
    points = stored.instances
    is_held = (points["anchor"] >= 0) & (points["layer"] < Layer.FALLEN)
    assert _gaps(points, stored.limbs)[is_held].max(initial=0) < 0.5
    known = {0, *stored.spray_wood["spray"].tolist(), *stored.spray_leaves["spray"].tolist()}
    assert set(points["spray"].tolist()) <= known


def _check_parts_agree(plant):
    """Even a plant that may not regrow has the leaves and the surface of its own wood."""
    data, skin = plant.data, module("geonodes.skin")
    if not len(data.points):
        return
    assert skin.get_input(plant, "Bark Material") == plant.material_slots[0].material
    stored = module("output.geometry").read_stored(data)
    for name, socket in module("output.tables").INPUTS.items():
        modifier = skin.MODIFIER if socket in skin.INPUTS else module("geonodes.wind").MODIFIER
        if modifier.find(plant):
            assert modifier.get_input(plant, socket) == getattr(data.sapwood, name)
    if plant.sapwood.wind:
        rows = module("output.tables").of_mesh(data.sapwood.bones.data)
        assert artist.values(data, "wind_bone").max() < len(rows)
    _check_seats(stored)
    if (holder := data.sapwood.thick_wood) and holder.data.vertices:
        assert data.attributes["wood_points"].data[0].value == len(data.points)
        surface = module("output.tables").of_mesh(holder.data)
        assert _gaps(surface, stored.limbs).max() < 6 * stored.limbs.points["radius"].max()
        assert "covered" in data.attributes
    else:
        assert "covered" not in data.attributes


def check_plant(plant):
    _check_parts_agree(plant)
    own = plant.data.sapwood
    is_edited = own.checksum != module("output.curves").checksum(plant.data)
    if own.frozen or is_edited or not own.auto_update or (regrown := _regrown(plant)) is None:
        return
    stored = module("output.geometry").read_stored(plant.data)
    assert np.array_equal(stored.limbs.points["position"], regrown.limbs.points["position"])
    assert stored.forms == regrown.forms
    for table in module("output.tables").INPUTS:
        found = module("output.tables").read(plant.data, table)
        for name, column in getattr(regrown, table).columns.items():
            assert np.array_equal(found[name], column), (table, name)
    _check_output(plant)


def check_forest(own):
    forest = module("plant.forest").Forest(own)
    if forest.cook.error or not ((terrain := forest.settings.source) and terrain.users_collection):
        return
    plan, trees = module("forest.planting").start_plan(forest).result(), forest.trees
    assert np.allclose([each.co[:] for each in forest.data.vertices], plan.positions, atol=1e-5)
    assert [each.variation for each in trees] == [variation for _, variation in plan.variants]
    for tree in trees:
        check_plant(tree.object)
    for collection in forest.collections[1:]:
        assert [bool(each.data.polygons) for each in collection.objects] == [True] * len(trees)


def check_scene():
    assert bpy.context.preferences.edit.use_global_undo
    for plant in changes.plants():
        check_plant(plant)
    for forest in changes.forests():
        check_forest(forest)
    graphs = [each.sapwood.graph for each in changes.plants() if not each.data.sapwood.is_variation]
    owners = {each.data for each in changes.plants() if not each.data.sapwood.is_variation}
    assert len(set(graphs)) == len(owners), "a duplicate has a graph of its own"
