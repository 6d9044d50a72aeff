"""Forests, and the scenes of docs/sites.md."""

import re
from collections import Counter
from pathlib import Path

import bmesh
import bpy
import numpy as np
import pytest
from mathutils import Matrix
from mathutils.bvhtree import BVHTree

from tests.blender import artist
from tests.blender.artist import in_world, nodes, ops, select, values, wait
from tests.blender.test_lifecycle import disabled
from tools import extension, sites


def settings(forest):
    return forest.data.sapwood_forest


def error(forest):
    return str(extension.module("runtime").cooks.of(forest.data).error or "")


def small_forest():
    """Twelve young trees of two species. The button leaves an unplantable forest to be mended."""
    bpy.ops.mesh.primitive_grid_add(size=20, rotation=(0.2, 0, 0))
    bpy.context.scene.sapwood_preset = "BEECH"
    ops.forest(count=10**6)
    own = settings(forest := bpy.context.object)
    assert "at most 200,000" in error(forest)
    ops.add_species(preset="NORWAY_SPRUCE")
    own.is_woodland = own.has_floor = False
    own.ages, own.variants, own.count = (8, 12), 2, 12
    ops.cook()
    return forest


def shown(forest):
    """Each tree's matrix, and the name of what it is an instance of."""
    return [
        (np.array(each.matrix_world), each.object.name)
        for each in bpy.context.evaluated_depsgraph_get().object_instances
        if each.is_instance and each.parent.original == forest
        if each.object.name.startswith("Forest")
        and each.object.type == each.instance_object.original.type
    ]


def levels(forest):
    return Counter(name.split()[1] for _, name in shown(forest))


def set_input(forest, name, value):
    extension.module("geonodes.forest").MODIFIER.set_input(forest, name, value)


def test_trees_stand_upright_on_the_terrain_and_follow_it():
    forest = small_forest()
    for lift in (0, 2):
        settings(forest).source.location.z = lift
        wait()
        matrices = np.array([matrix for matrix, _ in shown(forest)])
        assert len(matrices) == 12 and np.abs(matrices[:, :2, 2]).max() < 1e-6
        np.testing.assert_allclose(
            matrices[:, 2, 3], np.tan(0.2) * matrices[:, 1, 3] + lift, atol=1e-3
        )
    assert len(settings(forest).trees.objects) == 4 and len(bpy.context.scene.objects) == 2


def test_whole_trees_are_those_near_the_camera_and_stand_ins_match_them():
    forest = small_forest()
    camera = artist.set_up_camera()
    set_input(forest, "Viewport Stand-ins", 6)
    set_input(forest, "Viewport Trees", 2)
    assert levels(forest) == {"Tree": 2, "Near": 4, "Far": 6}
    by_distance = sorted(shown(forest), key=lambda e: np.linalg.norm(e[0][:3, 3] - camera.location))
    assert [name.split()[1] for _, name in by_distance[:3]] == ["Tree", "Tree", "Near"]
    camera.location.y = -500
    assert levels(forest) == {"Near": 6, "Far": 6}
    for number in range(1, 5):
        tree, near = (bpy.data.objects[f"Forest {each} {number}"] for each in ("Tree", "Near"))
        heights = (values(each.data, "position")[:, 2].max() for each in (tree, near))
        assert next(heights) == pytest.approx(next(heights), rel=0.2)


def test_stand_ins_follow_an_edit_of_the_artists_leaf():
    bpy.ops.mesh.primitive_plane_add(size=1)
    leaf, forest = bpy.context.object, small_forest()
    for tree in settings(forest).trees.objects:
        artist.set_input(tree, "Leaf Object", leaf)
    leaf.active_material = bpy.data.materials.new("Red")
    areas = []
    for _ in range(2):
        select(forest)
        ops.cook()
        near = bpy.data.objects["Forest Near 1"].data
        assert near.materials[2].name == "Red"
        areas.append(sum(face.area for face in near.polygons if face.material_index == 2))
        leaf.data.transform(Matrix.Scale(0.5, 4))
    assert areas[1] == pytest.approx(areas[0] / 4, rel=0.05)


def test_trees_with_many_instances_count_for_several():
    forest = small_forest()
    artist.set_up_camera()
    own = settings(forest)
    assert levels(forest)["Tree"] == 4
    while len(own.mix) > 1:
        own.mix.remove(1)
    own.ages, own.variants = (34, 34), 1
    own.mix[0].graph.nodes["Sprays"].mute = True
    select(forest)
    ops.cook()
    (tree,) = own.trees.objects
    assert 12_000 < len(tree.data.sapwood.instances.data.vertices) < 28_000
    assert levels(forest)["Tree"] == 2


def test_it_stays_editable_after_reopening_and_leaks_nothing(tmp_path):
    small_forest()
    artist.reopen(tmp_path / "a.blend")
    select(forest := bpy.data.objects["Forest"])
    own, counts = settings(forest), (len(bpy.data.objects), len(bpy.data.hair_curves))
    own.mix[0].graph.nodes["Leaves"].season = 1
    own.variants = 3
    ops.cook()
    assert own.mix[1].graph.nodes["Leaves"].season == 1 and len(own.trees.objects) > 4
    own.mix[0].graph.nodes["Leaves"].season, own.variants = 0.5, 2
    ops.cook()
    assert (len(bpy.data.objects), len(bpy.data.hair_curves)) == counts
    before = values(forest.data, "position")
    ops.add_species(preset="HAZEL")
    ops.new_seed()
    assert not np.array_equal(values(forest.data, "position"), before)
    assert {each.sapwood.graph.preset for each in own.trees.objects} == {
        "BEECH",
        "NORWAY_SPRUCE",
        "HAZEL",
    }


def test_a_duplicate_is_a_forest_of_its_own():
    first = small_forest()
    bpy.ops.object.duplicate()
    wait()
    second = bpy.context.object
    settings(second).mix[0].graph.nodes["Leaves"].season = 1
    ops.cook()
    assert settings(first).mix[0].graph.nodes["Leaves"].season == 0.5
    assert not set(settings(first).trees.objects) & set(settings(second).trees.objects)
    assert len(shown(first)) == len(shown(second)) == 12


def test_a_fault_gets_a_message_and_the_old_trees_stay():
    own = settings(forest := small_forest())
    own.source.vertex_groups.new(name="Empty")
    own.density = "VERTEX_GROUP"
    wait()
    assert "density is zero" in error(forest)
    own.density, own.path = "NONE", sites.props.stroke([(40, 0, 0), (60, 0, 0)])
    wait()
    assert "path is off the terrain" in error(forest)
    own.path = None
    select(forest)
    for _ in range(2):
        ops.remove_species()
    assert "mix is empty" in error(forest) and len(shown(forest)) == 12
    select()
    with pytest.raises(RuntimeError, match="Select one terrain"):
        ops.forest()


def test_it_sways_out_of_step_and_renders_without_the_add_on(tmp_path):
    forest = small_forest()
    forest.sapwood.wind = True
    artist.set_up_camera().location.y = -22
    set_input(forest, "Render Trees", 1)
    wait()
    assert all(each.sapwood.wind for each in settings(forest).trees.objects)
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "a.blend"))
    with disabled():
        bpy.ops.wm.open_mainfile(filepath=str(path))
        leans = []
        for frame in (1, 20):
            bpy.context.scene.frame_set(frame)
            leans.append(
                np.array([m[0, 2] / m[2, 2] for m, _ in shown(bpy.data.objects["Forest"])])
            )
        change = leans[1] - leans[0]
        assert np.abs(leans).max() < 0.06 and change.max() > 0.001 and change.min() < -0.001
        assert artist.rendered_coverage(tmp_path / "a.png") > 0.01


def test_an_appended_forest_brings_no_loose_trees_into_the_scene(tmp_path):
    small_forest()
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "a.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.append(directory=f"{path}/Object/", filename="Forest")
    ops.cook()
    assert {each.name for each in bpy.context.scene.objects} <= {"Forest", "Grid"}
    assert len(shown(bpy.data.objects["Forest"])) == 12


def replay(name, stop=None):
    """Returns the steps that are left."""
    steps = sites.SCENES[name]()
    page = (Path(__file__).parents[2] / "docs" / "sites.md").read_text()
    listed = "".join(f"{number}. {text}\n" for number, (text, _) in enumerate(steps, 1))
    assert len(steps) <= 10 and re.search(re.escape(listed) + r"\n", page)
    for _, step in steps[:stop]:
        step()
    ops.cook()
    return [step for _, step in steps[stop:]] if stop else []


def test_ivy_on_a_house():
    replay("ivy_house")
    x, y, z = in_world(plant := bpy.context.object).T
    assert np.ptp(x) > 32 and z.max() > 7.2 and np.sum(y < -7) > 300
    assert np.mean((np.abs(x) < 14.6) & (np.abs(y) < 4.1) & (z < 6.9)) < 0.1
    assert 0.06 < np.median(values(plant.data.sapwood.instances.data, "leaf_size")) < 0.1


def test_wisteria_on_a_pergola():
    replay("wisteria_pergola")
    leaves = (plant := bpy.context.object).data.sapwood.instances.data
    assert len(set(values(plant.data, "plant_id"))) == 6
    is_flower, heights = (
        values(leaves, "layer") == 1,
        in_world(plant, values(leaves, "position"))[:, 2],
    )
    assert is_flower.sum() > 300 and np.mean(heights > 1.8) > 0.9


def test_a_hedge_and_an_avenue_get_shorter_and_the_avenue_autumnal_in_two_edits():
    def measured():
        hedge, trees = (
            bpy.data.objects["Clipped Hedge"],
            settings(bpy.data.objects["Forest"]).trees.objects,
        )
        ground, top = bpy.data.objects["Terrain"], in_world(hedge)[::50]
        below = [ground.ray_cast((x, y, 99), (0, 0, -1))[1].z for x, y, _ in top.tolist()]
        heights = [np.max(top[:, 2] - below), np.mean([artist.wood(t)[:, 2].max() for t in trees])]
        holders = [each.data.sapwood.instances.data for each in (hedge, *trees)]
        tints = [values(each, "tint")[artist.are_leaves(each)] for each in holders]
        return np.array(heights), [each[:, :3].mean(axis=0).argmax() for each in tints]

    *ticking, shorter, autumn = replay("avenue", -4)
    # Younger, to keep the test quick.
    settings(bpy.data.objects["Forest"]).ages = (14, 16)
    for step in ticking:
        step()
    ops.cook()
    before, colours = measured()
    assert colours == [1] * 21
    shorter(), autumn(), ops.cook()
    after, colours = measured()
    assert after == pytest.approx(0.8 * before, rel=0.06)
    assert colours == [1] + [0] * 20  # the hedge is evergreen
    assert not nodes(bpy.data.objects["Clipped Hedge"])["Object"].auto_scale


def test_a_forested_hill():
    replay("forested_hill")
    forest = bpy.context.object
    places = values(forest.data, "position")
    assert len(places) > 2000 and len(settings(forest).mix) == 3
    assert places[np.abs(places[:, 0]) < 60, 1].min() > -170 and np.ptp(places[:, 2]) > 50


def young_birches(count):
    bpy.context.scene.sapwood_preset = "SILVER_BIRCH"
    ops.forest(count=10**6)
    forest = bpy.context.object
    settings = forest.data.sapwood_forest
    settings.is_woodland = settings.has_floor = False
    settings.variants, settings.ages, settings.count = 1, (10, 10), count
    extension.module("geonodes.forest").MODIFIER.set_input(forest, "Render Trees", 0)
    ops.cook()
    return forest


def test_trees_stand_on_the_ground_that_a_render_has():
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=10, y_subdivisions=10, size=200)
    land = bpy.context.object
    land.modifiers.new("Subdivision", "SUBSURF")
    hills = land.modifiers.new("Hills", "DISPLACE")
    hills.texture = bpy.data.textures.new("Hills", "CLOUDS")
    hills.texture.noise_scale, hills.strength = 40, 20
    forest = young_birches(60)

    def gaps(depsgraph):
        ground = BVHTree.FromObject(land, depsgraph)
        trees = (each for each in depsgraph.object_instances if each.is_instance)
        feet = [each.matrix_world.translation.copy() for each in trees]
        return [max(ground.find_nearest(p)[3] for p in places) for places in (feet, planted)]

    planted = [each.co.copy() for each in forest.data.vertices]
    shown, unmoved = artist.in_a_render(gaps)
    assert shown < 0.01 and unmoved > 0.3
    assert gaps(bpy.context.evaluated_depsgraph_get())[1] < 0.01


def test_far_trees_follow_a_keyed_season(tmp_path):
    bpy.ops.mesh.primitive_plane_add(size=6)
    bpy.context.object.hide_render = True
    leaves = young_birches(3).data.sapwood_forest.mix[0].graph.nodes["Leaves"]
    for frame, leaves.season in ((1, 0.5), (2, 1.0)):
        leaves.keyframe_insert("season", frame=frame)
    artist.set_up_camera()
    scene = bpy.context.scene
    scene.frame_end, scene.render.filepath = 2, f"{tmp_path}/"
    bpy.ops.render.render(animation=True)
    summer, winter = (artist.coverage(tmp_path / f"000{each}.png") for each in (1, 2))
    assert 0 < winter < 0.6 * summer


def test_trees_that_were_moved_or_deleted_by_hand_stay_so():
    bpy.ops.mesh.primitive_plane_add(size=60)
    forest = young_birches(10)
    mesh = bmesh.new()
    mesh.from_mesh(forest.data)
    first, second, *rest = mesh.verts
    first.co, wanted = (1, 2, 3), {(1, 2, 3), *(each.co[:] for each in rest)}
    mesh.verts.remove(second)
    mesh.to_mesh(forest.data)
    for forest.data.sapwood_forest.count in (12, 1, 10):
        ops.cook()
    assert {each.co[:] for each in forest.data.vertices} == wanted
    bpy.ops.object.origin_set(type="ORIGIN_GEOMETRY")
    forest.data.sapwood_forest.count = 4
    ops.cook()
    places = artist.in_world(forest, artist.values(forest.data, "position"))
    assert len(places) == 3 and np.abs(places - (1, 2, 3)).max(axis=1).min() < 1e-4
