"""Trees that grow by years, in Blender."""

import bpy
import numpy as np
import pytest

from tests.blender import artist
from tests.blender.artist import leaves, nodes, ops, set_input, tubes, values, wait
from tests.blender.test_lifecycle import disabled
from tools import extension, props


def oak(age=25):
    artist.select()
    ops.scatter(preset="ENGLISH_OAK")
    nodes(bpy.context.object)["Years"].age = age
    nodes(bpy.context.object)["Buttresses"].mute = True
    ops.grow()
    return bpy.context.object


def test_a_script_with_no_preset_does_what_the_button_does():
    assert bpy.context.scene.sapwood_preset == "ENGLISH_OAK"
    ops.scatter()
    assert bpy.context.object.sapwood.graph.preset == "ENGLISH_OAK"
    artist.select()
    bpy.context.scene.sapwood_preset = "HAZEL"
    ops.scatter()
    assert bpy.context.object.sapwood.graph.preset == "HAZEL"


def test_the_picker_has_a_heading_for_each_group():
    items = extension.module("editing.preset_library").grouped_items()
    assert items[0][:2] == ("", "Broadleaves") and items[1][0] == "ENGLISH_OAK"
    assert sum(not item[0] for item in items) == 13


def test_age_and_season_are_live_and_can_be_keyed():
    tree = oak()
    nodes(tree)["Sprays"].mute = True
    wait()
    height = artist.wood(tree)[:, 2].max()
    assert nodes(tree)["Years"].tree_height == pytest.approx(height)
    assert values(tree.data, "year").max() == 24
    nodes(tree)["Sprays"].mute = False
    nodes(tree)["Years"].age = 12
    wait()
    assert artist.wood(tree)[:, 2].max() < 0.7 * height
    for frame, season in ((1, 0.5), (10, 1)):
        nodes(tree)["Leaves"].season = season
        nodes(tree)["Leaves"].keyframe_insert("season", frame=frame)
    bpy.context.scene.frame_set(1)
    assert leaves(tree)
    bpy.context.scene.frame_set(10)
    assert not leaves(tree) and tubes(tree)


def test_growth_plays_its_life_with_shed_branches_and_leaves():
    young = artist.wood(oak(10))
    tree = oak(40)
    set_input(tree, "Viewport Leaves", 1.0)
    set_input(tree, "Growth", 0.9 * 10 / 40)
    mesh = tubes(tree)
    points = values(mesh, "position")
    assert points[:, 2].max() == pytest.approx(young[:, 2].max(), rel=0.1)
    # The grown tree has no branch this low, and the young one has.
    for wood, is_branched in ((artist.wood(tree), False), (points, True)):
        assert (np.hypot(*wood[wood[:, 2] < 1.2].T[:2]).max() > 0.5) == is_branched
    assert values(mesh, "thickness").max() < 0.3 * values(tree.data, "radius").max()
    places = np.array([matrix[:3, 3] for matrix, _ in leaves(tree)])
    assert len(places) > 100 and places[:, 2].max() < 1.05 * points[:, 2].max()


def test_its_life_renders_without_the_add_on(tmp_path):
    tree = oak()
    artist.set_up_camera()
    artist.key_input(tree, "Growth", 0.0, frame=0)
    artist.key_input(tree, "Growth", 1.0, frame=10)
    tree.sapwood.wind = True

    def pictures(name):
        for frame in (3, 6, 10):
            bpy.context.scene.frame_set(frame)
            yield artist.rendered_coverage(tmp_path / f"{name}{frame}.png")

    expected = list(pictures("with"))
    assert 0 < expected[0] < expected[1] < expected[2]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "life.blend"))
    with disabled():
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "life.blend"))
        assert list(pictures("without")) == expected


def test_it_fills_a_mesh_and_keeps_out_of_an_obstacle():
    source = artist.ball()
    ops.grow(preset="CHERRY")
    tree = bpy.context.object
    wall = props.block((0.2, 6, 6), (1, 0, 3))
    artist.select(tree, wall)
    ops.direct(role="OBSTACLES")
    with_sprays = extension.module("output.modelling").read(artist.wrapped(tree)).whole.wood
    points = artist.in_world(tree, with_sprays.points["position"])
    assert source.display_type == "BOUNDS" and points[:, 0].max() < 0.9
    assert 4.7 < points[:, 2].max() < 5.5 and points[:, 0].min() < -1.7


def test_make_mesh_has_no_shed_wood():
    tree = oak(30)
    ops.make_mesh(leaves="NONE")
    points = values(bpy.context.object.data, "position")
    assert np.hypot(*points[points[:, 2] < 0.7].T[:2]).max() < 0.4 < np.ptp(artist.wood(tree))


def test_a_long_life_can_be_cancelled():
    tree = oak(5)
    before = artist.bits(tree)
    nodes(tree)["Years"].age = 500
    artist.tick()
    while not ((status := artist.state(tree).task.status) and status.node == "Years"):
        artist.tick()
    extension.module("live.timer").cancel_all()
    wait()
    assert artist.bits(tree) == before


def test_the_first_press_on_the_start_up_cube_gives_a_small_real_tree():
    bpy.ops.mesh.primitive_cube_add()
    ops.grow()
    tree = bpy.context.object
    years = nodes(tree)["Years"]
    assert len(tree.data.points) < 10_000 and years.auto_age and 15 < years.age < 30
    assert nodes(tree)["Leaves"].size == pytest.approx(0.14) and nodes(tree)["Object"].scale == 1
    assert years.crown_width == pytest.approx(2, rel=0.15)
    assert extension.module("geonodes.skin").get_input(tree, "Viewport Leaves") == 1
    years.tree_height = 6
    wait()
    assert artist.in_world(tree)[:, 2].max() - tree.matrix_world[2][3] == pytest.approx(6, rel=0.1)
    assert years.age > 28 and years.auto_age


def test_the_tiles_have_no_headings_and_solid_view_has_the_species_colours():
    tree = oak(8)
    library = extension.module("editing.preset_library")
    labels = [item[1] for item in library.items()]
    assert all(item[0] for item in library.items()) and "Oak" not in labels
    tree.sapwood_preset_tile = "JAPANESE_MAPLE"
    assert tree.sapwood_preset == tree.sapwood_preset_tile == "JAPANESE_MAPLE"
    red, green, *_ = tree.material_slots[1].material.diffuse_color
    assert red > 2 * green
    own = tree.material_slots[1].material
    own.diffuse_color = (0, 0, 1, 1)
    tree.sapwood_preset_tile = "CHERRY"
    assert tree.material_slots[1].material == own


def test_a_length_in_metres_has_a_unit_or_else_is_set_by_its_number():
    years = nodes(oak(8))["Years"]
    assert years.bl_rna.properties["clear_height"].unit == "LENGTH"
    years.clear_height_in_metres = 4
    assert years.clear_height == years.clear_height_in_metres == 4
