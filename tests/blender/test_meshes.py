"""Make Mesh, the live outputs, and what comes back from an export."""

import resource
from pathlib import Path

import bmesh
import bpy
import numpy as np
import pytest

from tests.blender import artist
from tests.blender.artist import ball, grow, nodes, ops, select, set_input, values, wait
from tests.blender.inspection import gaps


@pytest.fixture
def plant():
    return grow(ball(), count=200)


def made(plant, **choices):
    select(plant)
    ops.make_mesh(**choices)
    return bpy.context.object


def points_of(mesh, material):
    corners = values(mesh, ".corner_vert").reshape(-1, 3)[
        values(mesh, "material_index") == material
    ]
    return values(mesh, "position")[np.unique(corners)]


def is_closed(mesh):
    shape = bmesh.new()
    shape.from_mesh(mesh)
    return all(each.is_manifold for each in (*shape.edges, *shape.verts))


def test_the_mesh_is_plain_and_stands_where_the_plant_does(plant):
    plant.rotation_euler, plant.scale = (0.2, 0, 1), (2, 2, 2)
    before = artist.bits(plant)
    copy = made(plant)
    assert copy.type == "MESH" and copy.select_get() and not copy.modifiers
    assert not copy.data.validate() and artist.bits(plant) == before
    assert len(copy.data.materials) == 2 and copy.data.uv_layers[0].name == "UVMap"
    np.testing.assert_allclose(copy.matrix_world, plant.matrix_world, atol=1e-6)
    assert (
        gaps(points_of(copy.data, 0), artist.wood(plant)).max()
        < 2 * values(plant.data, "radius")[0]
    )


def shown_leaves(plant):
    set_input(plant, "Viewport Leaves", 1.0)
    return np.concatenate([
        artist.in_world(each, values(each.object.data, "position"))
        for each in bpy.context.evaluated_depsgraph_get().object_instances
        if each.is_instance and "thickness" not in each.object.data.attributes
    ])  # fmt: skip


@pytest.mark.parametrize("facing", ["LIGHT", "CAMERA"])
def test_real_leaves_lie_where_the_instances_do(plant, facing):
    artist.set_up_camera()
    nodes(plant)["Leaves"].per_twig, nodes(plant)["Leaves"].sprig = 1, 2
    nodes(plant)["Leaves"].facing = facing
    wait()
    shown = shown_leaves(plant)
    copy = made(plant)
    real = artist.in_world(copy, points_of(copy.data, 1))
    assert max(gaps(real, shown).max(), gaps(shown, real).max()) < 1e-4


def test_an_artists_own_leaves_and_materials_go_into_the_mesh(plant):
    bpy.ops.mesh.primitive_plane_add()
    blade, paint, bark = bpy.context.object, *map(bpy.data.materials.new, ("Paint", "Mine"))
    blade.data.materials.append(paint)
    blade.hide_viewport = True
    set_input(plant, "Leaf Object", blade)
    plant.material_slots[0].material = bark
    shown = shown_leaves(plant)
    copy = made(plant)
    assert [copy.data.materials[0], copy.data.materials[2]] == [bark, paint]
    real = artist.in_world(copy, points_of(copy.data, 2))
    assert len(real) == len(shown) and gaps(real, shown).max() < 1e-4


def test_welded_wood_is_manifold_to_blender_even_after_edits_by_hand(plant):
    whole = made(plant, welded=True, leaves="NONE").data
    assert is_closed(whole) and len(whole.vertices) - len(whole.edges) + len(whole.polygons) == 2
    plant.data.sapwood.frozen = True
    for point in plant.data.curves[3].points:
        point.position.x += 10
    edited = made(plant, welded=True, leaves="NONE").data
    assert is_closed(edited) and values(edited, "position")[:, 0].max() > 8


def test_lods_meet_their_budgets_and_share_materials(plant):
    made(plant, triangles=8000, lods=3, hide_plant=True)
    levels = [bpy.data.objects[f"Oak_LOD{level}"].data for level in range(3)]
    assert [len(each.polygons) for each in levels] == pytest.approx([8000, 4000, 2000], rel=0.05)
    assert levels[2].materials[:] == levels[0].materials[:] and plant.hide_render


def test_scattered_attractors_make_no_mesh_and_say_so(plant):
    ops.scatter()
    with pytest.raises(RuntimeError, match="Nothing has grown"):
        ops.make_mesh()


def picture(path):
    artist.rendered_coverage(path)
    return np.array(bpy.data.images.load(str(path)).pixels).reshape(-1, 4).mean(axis=0)


def test_the_mesh_renders_as_the_plant_does(plant, tmp_path):
    artist.set_up_camera()
    bpy.context.scene.world = bpy.data.worlds.new("Grey")
    artist.add("Sun", bpy.data.lights.new("Sun", "SUN")).rotation_euler.x = 1.2
    before = picture(tmp_path / "plant.png")
    made(plant, hide_plant=True)
    np.testing.assert_allclose(picture(tmp_path / "mesh.png"), before, rtol=0.08)


ROUND_TRIPS = {
    "glb": (lambda **k: bpy.ops.export_scene.gltf(**k), lambda **k: bpy.ops.import_scene.gltf(**k)),
    "fbx": (lambda **k: bpy.ops.export_scene.fbx(**k), lambda **k: bpy.ops.import_scene.fbx(**k)),
    "obj": (lambda **k: bpy.ops.wm.obj_export(**k), lambda **k: bpy.ops.wm.obj_import(**k)),
}


def look(thing, slot):
    """The colour that a slot's material shows, on average."""
    mesh = thing.data
    shader = next(n for n in mesh.materials[slot].node_tree.nodes if n.type == "BSDF_PRINCIPLED")
    if not shader.inputs["Base Color"].is_linked:
        return np.array(shader.inputs["Base Color"].default_value[:3])
    layer = mesh.color_attributes[0]
    colors = values(mesh, layer.name)[:, :3]
    colors = colors[values(mesh, ".corner_vert")] if layer.domain == "POINT" else colors
    return colors[np.repeat(values(mesh, "material_index") == slot, 3)].mean(axis=0)


def uv_range(mesh, index):
    return np.sort(values(mesh, mesh.uv_layers[index].name), axis=0)


@pytest.mark.parametrize("welded", [False, True])
@pytest.mark.parametrize("suffix", ROUND_TRIPS)
def test_an_export_with_no_options_set_comes_back_whole(plant, suffix, welded, tmp_path):
    nodes(plant)["Colour"].trunk_color = nodes(plant)["Colour"].tip_color = (0.4, 0.1, 0.05)
    nodes(plant)["Leaves"].leaf_color = nodes(plant)["Leaves"].second_color = (0.1, 0.5, 0.2)
    copy = made(plant, welded=welded, leaves="SIMPLE")
    sent = copy.data
    bpy.data.batch_remove([each for each in bpy.data.objects if each != copy])
    export, import_ = ROUND_TRIPS[suffix]
    export(filepath=str(tmp_path / f"oak.{suffix}"))
    import_(filepath=str(tmp_path / f"oak.{suffix}"))
    (back,) = (each for each in bpy.data.objects if each != copy)
    for slot, color in enumerate([(0.4, 0.1, 0.05), (0.1, 0.5, 0.2)]):
        counts = [np.sum(values(each, "material_index") == slot) for each in (sent, back.data)]
        assert counts[0] == counts[1] > 0
        there = artist.in_world(back, points_of(back.data, slot))
        assert gaps(artist.in_world(copy, points_of(sent, slot))[::7], there).max() < 1e-4
        np.testing.assert_allclose(look(back, slot), color, atol=0.01)
    for index in range(1 if suffix == "obj" else 3):
        np.testing.assert_allclose(uv_range(back.data, index), uv_range(sent, index), atol=1e-3)


def output(plant, form):
    nodes(plant)["Output"].form = form
    wait()
    return plant.sapwood.output


def test_a_live_mesh_follows_the_graph_and_takes_the_place_of_the_tubes(plant):
    live = output(plant, "MESH")
    assert artist.tubes(plant) is None and not artist.leaves(plant)
    nodes(plant)["Output"].triangles, nodes(plant)["Output"].welded = 5000, True
    nodes(plant)["Grow"].seed = 3
    wait()
    materials = len(bpy.data.materials)
    nodes(plant)["Colour"].trunk_color = (1, 0, 0)
    wait()
    assert plant.sapwood.output == live and len(bpy.data.materials) == materials
    copy = made(plant, triangles=5000, welded=True)
    np.testing.assert_array_equal(values(live.data, "position"), values(copy.data, "position"))
    assert output(plant, "TUBES") is None and len(plant.children) == 1 and artist.tubes(plant)


def test_a_live_curve_has_a_bevel_and_keeps_the_leaves(plant):
    live = output(plant, "CURVE")
    points = [point for spline in live.data.splines for point in spline.points]
    np.testing.assert_array_equal([point.co[:3] for point in points], artist.wood(plant))
    assert points[0].radius * live.data.bevel_depth == values(plant.data, "radius")[0]
    assert artist.leaves(plant) and artist.tubes(plant) is None
    select(live)
    ops.new_seed()
    assert live.data.splines[0].points[-1].co[:3] in map(tuple, artist.wood(plant))


def edited(live):
    return live.data.vertices[0] if live.type == "MESH" else live.data.splines[0].points[0]


@pytest.mark.parametrize("change", [("Grow", "seed", 5), ("Output", "form", "TUBES")])
@pytest.mark.parametrize("form", ["CURVE", "MESH"])
def test_an_edit_to_the_output_freezes_the_plant(plant, form, change):
    edited(output(plant, form)).co.x = 7
    setattr(nodes(plant)[change[0]], *change[1:])
    wait()
    assert plant.data.sapwood.frozen and edited(plant.sapwood.output).co.x == 7
    plant.data.sapwood.frozen = False
    wait()
    assert not plant.data.sapwood.frozen
    assert plant.sapwood.output is None or edited(plant.sapwood.output).co.x != 7


def test_a_deleted_output_gives_way_to_tubes_until_grow(plant):
    select(output(plant, "MESH"))
    bpy.ops.object.delete()
    wait()
    assert artist.tubes(plant)
    select(plant)
    ops.grow()
    assert len(plant.sapwood.output.data.polygons) and artist.tubes(plant) is None


def test_a_duplicate_gets_an_output_of_its_own(plant, tmp_path):
    before = values(output(plant, "MESH").data, "position")
    select(plant)
    bpy.ops.object.duplicate()
    ops.new_seed()
    artist.reopen(tmp_path / "two.blend")
    first, second = (bpy.data.objects[name].sapwood.output for name in ("Oak", "Oak.001"))
    np.testing.assert_array_equal(values(first.data, "position"), before)
    assert second.parent.name == "Oak.001" and len(second.data.vertices) != len(before)


def test_a_live_mesh_and_the_work_on_it_outlast_a_change_of_preset(plant):
    end = nodes(plant)["Output"]
    end.form, end.triangles = "MESH", 3000
    wait()
    (output := plant.sapwood.output).modifiers.new("Mine", "DISPLACE")
    ops.grow(preset="CORAL")
    assert plant.sapwood.output == output and output.modifiers.keys() == ["Motion", "Mine"]
    assert len(output.data.polygons) == pytest.approx(3000, rel=0.05)


def test_a_copy_has_the_plants_attributes_and_numbers_its_limbs(plant):
    mesh = made(plant, leaves="SIMPLE").data
    corners = values(mesh, ".corner_vert")
    is_leaf = np.isin(np.arange(len(mesh.vertices)), corners[values(mesh, "thickness") == 0])
    limbs = values(mesh, "limb_id")
    assert set(limbs[~is_leaf]) == set(range(len(plant.data.curves))) >= set(limbs[is_leaf])
    for name in ("growth_time", "birth", "branch_order", "root_distance", "plant_id"):
        assert set(values(mesh, name)[~is_leaf]) == set(values(plant.data, name)), name
    leaves = plant.data.sapwood.instances.data
    assert set(values(mesh, "growth_time")[is_leaf]) == set(values(leaves, "growth_time"))


def test_copies_share_their_materials_until_the_colour_or_the_material_changes(plant):
    first = made(plant).data.materials[:]
    assert made(plant, triangles=20_000).data.materials[:] == first
    for form in ("MESH", "CURVE", "TUBES", "CURVE", "MESH"):
        live = output(plant, form)
    assert live.data.materials[:] == first and len(bpy.data.materials) == 5
    painted = first[0].diffuse_color[:]
    nodes(plant)["Colour"].trunk_color = (1, 0, 0)
    wait()
    assert live.data.materials[0] != first[0] and first[0].diffuse_color[:] == painted
    shader = next(n for n in plant.data.materials[1].node_tree.nodes if n.type == "BSDF_PRINCIPLED")
    shader.inputs["Metallic"].default_value = 1
    assert made(plant).data.materials[1] != first[1]


def test_a_copy_keeps_the_artists_modifiers_and_not_sapwoods(plant):
    group = bpy.data.node_groups.new("Mine", "GeometryNodeTree")
    plant.modifiers.new("Mine", "NODES").node_group = group
    plant.sapwood.wind = True
    output(plant, "MESH").modifiers.new("Rough", "DISPLACE").strength = 0.25
    made(plant, lods=2, triangles=2000)
    for copy in (bpy.data.objects[f"Oak_LOD{level}"] for level in range(2)):
        assert copy.modifiers.keys() == ["Mine", "Rough"]
        assert copy.modifiers[0].node_group == group and copy.modifiers[1].strength == 0.25


def test_a_leaf_collection_is_picked_from_as_the_viewport_does(plant):
    top, inner = map(bpy.data.collections.new, ("Mine", "leaf 3"))
    top.children.link(inner)
    inner.instance_offset = (0, 0, 1)
    names = {"leaf 10": top, "Leaf 9": top, "leaf.2": top, "Zed": top, "x": inner, "y": inner}
    for size, (name, collection) in enumerate(names.items(), 1):
        mesh = bpy.data.meshes.new(name)
        mesh.from_pydata([(0, 0, 0), (size / 3, 0, 0), (0, 1, 0)], [], [(0, 1, 2)])
        collection.objects.link(member := bpy.data.objects.new(name, mesh))
        member.location.x = size
    top.objects.link(bpy.data.objects.new("Leaf 5", None))
    set_input(plant, "Leaf Collection", top)
    set_input(plant, "Viewport Leaves", 1.0)
    shown = np.concatenate([
        artist.in_world(each, values(each.object.data, "position"))
        for each in bpy.context.evaluated_depsgraph_get().object_instances
        if each.is_instance and each.object.name in names
    ])  # fmt: skip
    copy = made(plant)
    real = artist.in_world(copy, points_of(copy.data, 1))
    assert len(real) == len(shown) and max(gaps(real, shown).max(), gaps(shown, real).max()) < 1e-4


def test_a_mesh_that_memory_cannot_hold_is_refused(plant):
    nodes(plant)["Leaves"].per_twig, nodes(plant)["Leaves"].sprig = 150, 12
    wait()
    before, limits = len(bpy.data.meshes), resource.getrlimit(resource.RLIMIT_AS)
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + 300_000_000, limits[1]))
    try:
        with pytest.raises(RuntimeError, match="GB, and Blender cannot get that much"):
            made(plant, leaves="FULL")
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)
    assert len(bpy.data.meshes) == before
