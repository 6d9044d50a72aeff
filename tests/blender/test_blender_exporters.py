"""Blender's own ways to get a mesh of a plant."""

import bpy
import pytest

from tests.blender import artist
from tests.blender.artist import grow, nodes, ops, select, wait


def triangles_in(path, **options):
    """By object, as the exported file has them."""
    before = {each.session_uid for each in bpy.data.user_map()}
    bpy.ops.export_scene.gltf(filepath=str(path), **options)
    assert {each.session_uid for each in bpy.data.user_map()} == before
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(path))
    return {e.name: len(e.data.polygons) for e in bpy.data.objects if e.type == "MESH"}


def whole_count(plant):
    select(plant)
    ops.make_mesh()
    count = len((mesh := bpy.context.object.data).polygons)
    bpy.data.batch_remove([mesh, *mesh.materials])
    return count


def test_gltf_has_the_plant_as_its_values_describe_it(tmp_path):
    plant = grow(count=100)
    plant.location.x, nodes(plant)["Grow"].seed = 5, 3
    count, nodes(plant)["Grow"].seed = whole_count(plant), 0
    wait()
    nodes(plant)["Grow"].seed = 3
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "oak.glb"))
    assert triangles_in(tmp_path / "oak.glb") == {"Oak Mesh": count}
    assert bpy.data.objects["Oak Mesh"].matrix_world.translation.x == pytest.approx(5)


def test_gltf_leaves_out_what_is_hidden_unselected_or_has_a_mesh(tmp_path):
    chosen, hidden, meshed, _ = (grow(count=50 + each) for each in range(4))
    select(meshed)
    ops.make_mesh()
    select(chosen, hidden, meshed, bpy.context.object)
    hidden.hide_render, meshed.name = True, "Renamed"
    assert triangles_in(tmp_path / "a.glb", use_selection=True).keys() == {
        "Oak Mesh",
        "Oak.002 Mesh",
    }


def test_gltf_has_a_forest(tmp_path):
    bpy.ops.mesh.primitive_plane_add(size=30)
    ops.forest(count=7)
    forest = bpy.context.object.data.sapwood_forest
    forest.variants, forest.ages = 1, (6, 6)
    ops.cook()
    trees = [each for name, each in triangles_in(tmp_path / "a.glb").items() if "Tree" in name]
    assert len(trees) == 7 and min(trees) > 1000


@pytest.mark.parametrize("keeps_original", [False, True])
def test_convert_to_mesh_keeps_the_leaves(keeps_original):
    leaf, plant = artist.ball(radius=0.5), grow(count=50)
    artist.set_input(plant, "Leaf Object", leaf)
    count = whole_count(plant)
    select(plant)
    wait()
    bpy.ops.object.convert(target="MESH", keep_original=keeps_original)
    wait()
    mesh = bpy.context.object.data
    assert len(mesh.polygons) == count and len(mesh.materials) == 2
    assert len(artist.plants()) == keeps_original


def test_a_part_that_was_split_off_converts_to_its_own_mesh():
    root = nodes(grow(count=100))["Root"]
    root.count, root.row = 2, (3, 0, 0)
    ops.split_plants()
    part = bpy.context.object
    count = whole_count(part)
    select(part)
    bpy.ops.object.convert(target="MESH")
    wait()
    assert len(part.data.polygons) == count
