"""Leaves and dots are instances of real objects, and the curves hold only wood."""

import bpy
import numpy as np
import pytest

from tests.blender import artist
from tests.blender.artist import grow, leaves, nodes, ops, set_input, values, wait
from tests.blender.test_lifecycle import disabled
from tools import extension


@pytest.fixture
def plant():
    plant = grow(count=150)
    set_input(plant, "Viewport Leaves", 1.0)
    return plant


def places(plant):
    return np.array([matrix[:3, 3] for matrix, _ in leaves(plant)])


def test_the_curves_hold_only_wood(plant):
    skeleton = artist.state(plant).result()
    assert not values(plant.data, "part").any()
    assert len(plant.data.curves) == len(skeleton.limbs()[1]) - 1
    np.testing.assert_allclose(places(plant), skeleton.foliage.positions, atol=1e-5)


@pytest.mark.parametrize("is_own", [False, True])
def test_make_instances_real_gives_one_small_mesh_for_each_leaf(plant, is_own):
    if is_own:
        bpy.ops.mesh.primitive_plane_add()
        set_input(plant, "Leaf Object", bpy.context.object)
    expected, before = leaves(plant), set(bpy.context.scene.objects)
    artist.select(plant)
    bpy.ops.object.duplicates_make_real()
    wait()
    made = set(bpy.context.scene.objects) - before
    meshes = [each for each in made if each.type == "MESH"]
    assert len(meshes) == len(expected) > 100 and len(made) <= len(meshes) + 1
    assert {len(each.data.loop_triangles) for each in meshes} == {expected[0][1]}
    assert min(each.scale.x for each in meshes) > 0
    assert is_own or meshes[0]["tint"][1] > meshes[0]["tint"][2]
    nodes(plant)["Leaves"].shape = "IVY"
    ops.cook()
    assert all(len(each.data.polygons) for each in meshes)


def test_dots_are_instances_and_a_scatter_preview_is_a_point_cloud():
    plate = grow(preset="VENATION_PLATE")
    set_input(plate, "Growth", 0.3)

    def kinds():
        instances = bpy.context.evaluated_depsgraph_get().object_instances
        return [each.object.type for each in instances if each.is_instance]

    assert kinds().count("MESH") > 100 and "POINTCLOUD" not in kinds()
    ops.scatter()
    assert kinds() == ["POINTCLOUD"] and len(artist.dots(plate)) == 600


def by_collection(plant):
    collection = bpy.data.collections.new("Trees")
    collection.objects.link(plant)
    empty = artist.add("Instancer")
    empty.instance_type, empty.instance_collection = "COLLECTION", collection
    collection.instance_offset = plant.location


def by_nodes(plant):
    group = bpy.data.node_groups.new("Instancer", "GeometryNodeTree")
    group.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    b = extension.module("node_builder").Builder(group)
    info = b.node("GeometryNodeObjectInfo", {0: plant, "As Instance": True})
    b.node("NodeGroupOutput", {0: info["Geometry"]})
    artist.add("Host", bpy.data.meshes.new("Host")).modifiers.new("M", "NODES").node_group = group


@pytest.mark.parametrize("instance", [by_collection, by_nodes])
def test_an_instanced_plant_renders_whole(plant, instance, tmp_path):
    artist.set_up_camera()
    expected = artist.rendered_coverage(tmp_path / "own.png")
    plant.location.x = 500
    instance(plant)
    assert artist.rendered_coverage(tmp_path / "a.png") == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("kind", ["OBJECT", "COLLECTION"])
def test_particles_render_the_wood_and_with_one_press_the_leaves(plant, kind, tmp_path):
    artist.set_up_camera(height=0)
    plant.location.x = 500
    bpy.ops.mesh.primitive_plane_add(size=4)
    ground = bpy.context.object
    ground.show_instancer_for_render = False
    settings = ground.modifiers.new("Trees", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count, settings.particle_size = "HAIR", 4, 0.15
    settings.render_type, settings.instance_object = kind, plant
    settings.instance_collection = bpy.data.collections.new("Trees")
    settings.instance_collection.objects.link(plant)
    wait()
    bare = artist.rendered_coverage(tmp_path / "bare.png")
    artist.select(plant)
    ops.mesh_for_particles()
    assert artist.rendered_coverage(tmp_path / "whole.png") > 1.3 * bare > 0.005
    assert not extension.module("output.particles").users(plant)


def test_leaves_follow_wood_that_is_moved_or_deleted_by_hand(plant):
    before = places(plant)
    moved = values(plant.data, "position") + np.float32([0, 0, 2])
    plant.data.attributes["position"].data.foreach_set("vector", moved.ravel())
    plant.data.update_tag()
    np.testing.assert_allclose(places(plant), before + np.array([0, 0, 2]), atol=1e-4)

    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.curves.set_selection_domain(domain="CURVE")
    bpy.ops.curves.select_random(probability=0.5)
    bpy.ops.curves.delete()
    bpy.ops.object.mode_set(mode="OBJECT")
    left = places(plant)
    assert 0.2 * len(before) < len(left) < 0.8 * len(before)
    gaps = np.linalg.norm(left[:, None] - (before + np.array([0, 0, 2])), axis=2).min(axis=1)
    assert gaps.max() < 1e-4
    faces = leaves(plant)[0][1]
    ops.make_mesh(leaves="FULL")
    assert values(bpy.context.object.data, "material_index").sum() == len(left) * faces


def test_a_duplicate_changes_its_leaves_alone(plant):
    before = artist.bits(plant)
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    wait()
    copy.data.materials[1] = red = bpy.data.materials.new("Red")
    wait()
    nodes(copy)["Leaves"].shape = "NARROW"
    wait()
    assert artist.bits(plant) == before and leaves(plant)[0][1] != leaves(copy)[0][1]
    materials = [each.data.sapwood.prototypes.objects[0].active_material for each in (plant, copy)]
    assert materials[0] != materials[1] == red


@pytest.mark.parametrize("bring", ["link", "append"])
def test_another_file_renders_it_without_the_add_on(plant, bring, tmp_path):
    artist.set_up_camera()
    expected = artist.rendered_coverage(tmp_path / "own.png")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    with disabled():
        bpy.ops.wm.read_homefile(use_empty=True)
        getattr(bpy.ops.wm, bring)(directory=f"{tmp_path}/library.blend/Object/", filename="Oak")
        artist.set_up_camera()
        assert artist.rendered_coverage(tmp_path / "other.png") == expected
    artist.add("Anything")
    wait()
    assert not [each for each in bpy.context.scene.objects if each.type == "MESH"]
    assert leaves(bpy.data.objects["Oak"])


def test_regrowing_leaves_no_datablocks_behind(plant):
    counts = [len(each) for each in (bpy.data.objects, bpy.data.meshes, bpy.data.collections)]
    for shape in ("NARROW", "IVY", "LOBED"):
        nodes(plant)["Leaves"].shape = shape
        ops.new_seed()
    assert counts == [len(e) for e in (bpy.data.objects, bpy.data.meshes, bpy.data.collections)]
