"""Growth that follows a deforming surface."""

import bpy
import numpy as np
import pytest

from tests.blender import artist
from tests.blender.artist import bits, grow, in_world, nodes, values, wait
from tests.blender.inspection import distances
from tests.blender.test_lifecycle import disabled
from tests.blender.test_meshes import output
from tests.blender.test_motion import shown
from tools import extension, props


def skin_of(plant):
    return in_world(plant, values(artist.tubes(plant), "position"))


def test_veins_follow_a_bending_arm_without_regrowing_and_without_the_add_on(tmp_path):
    arm, elbow = props.arm()
    plant = grow(arm, "ARM_VEINS", 800)
    before, straight, name = bits(plant), skin_of(plant), plant.name
    lift = distances(straight, arm).max()
    assert lift < 0.006
    for frame, angle in ((1, 0), (10, 1.4)):
        elbow.rotation_euler.x = angle
        elbow.keyframe_insert("rotation_euler", frame=frame)
    bpy.context.scene.frame_set(10)
    wait()
    bent = skin_of(plant)
    assert bits(plant) == before and np.abs(bent - straight).max() > 0.2
    assert distances(bent, arm).max() < lift + 0.003

    nodes(plant)["Scatter"].seed += 1
    wait()
    bent = skin_of(plant)
    assert artist.wood(plant)[:, 2].max() < 0.1 and distances(bent, arm).max() < lift + 0.003
    bpy.context.scene.frame_set(1)
    with disabled():
        artist.reopen(tmp_path / "arm.blend")
        bpy.context.scene.frame_set(10)
        np.testing.assert_allclose(skin_of(bpy.data.objects[name]), bent, atol=1e-5)


@pytest.fixture
def flag():
    """Ivy on a cloth whose shape key turns it a quarter about Z."""
    wall = props.window_wall()
    wall.shape_key_add()
    key = wall.shape_key_add()
    key.value = 0
    for point in key.data:
        point.co = (-point.co.y, point.co.x, point.co.z)
    plant = grow(wall, "IVY", 500)
    nodes(plant)["Object"].bind = True
    wait()
    return plant, wall, key


def test_leaves_turn_with_the_surface(flag):
    plant, wall, key = flag
    wall.location, wall.scale = (3, 1, 0), (2, 2, 2)
    wait()
    before = np.array([matrix for matrix, _ in artist.leaves(plant)])
    key.value = 1
    wait()
    turn = np.array([(0, -1, 0, 4), (1, 0, 0, -2), (0, 0, 1, 0), (0, 0, 0, 1)])
    np.testing.assert_allclose([each for each, _ in artist.leaves(plant)], turn @ before, atol=5e-3)


def test_a_surface_with_other_vertices_leaves_the_plant_at_rest_and_says_so(flag):
    plant, wall, _ = flag
    fault, before = extension.module("output.binding").fault, skin_of(plant)
    assert not fault(plant.sapwood.graph, bpy.context.view_layer.depsgraph)
    wall.modifiers.new("Finer", "SUBSURF")
    wait()
    np.testing.assert_allclose(skin_of(plant), before, atol=1e-4)
    assert "other vertices" in fault(plant.sapwood.graph, bpy.context.view_layer.depsgraph)


def test_turning_it_off_grows_on_the_pose_and_leaves_nothing_behind(flag):
    plant, _, key = flag
    key.value, nodes(plant)["Object"].bind = 1, False
    wait()
    assert np.ptp(in_world(plant)[:, 1]) > 4 and len(plant.modifiers) == 1
    (rest,) = (each for each in bpy.data.objects if each.name.endswith("Rest"))
    assert not bpy.data.user_map(subset=[rest])[rest]


def test_off_and_on_takes_the_new_pose_and_hand_tools_refuse_another(flag):
    plant, _, key = flag
    key.value = 1
    with pytest.raises(RuntimeError, match="is bound"):
        artist.ops.prune_branch()
    for bind in (False, True):
        nodes(plant)["Object"].bind = bind
    wait()
    assert np.ptp(in_world(plant)[:, 1]) > 4


def test_split_plants_stay_bound(flag):
    plant, wall, key = flag
    nodes(plant)["Root"].count, nodes(plant)["Root"].row = 2, (3, 0, 0)
    wait()
    artist.ops.split_plants()
    key.value = 1
    parts = [each for each in artist.plants() if each != plant]
    assert len(parts) == 2 and all(distances(skin_of(each), wall).max() < 0.1 for each in parts)


@pytest.mark.parametrize("form", ["MESH", "CURVE", "SKELETON"])
def test_every_output_follows_the_surface(flag, form):
    plant, _, key = flag
    live = output(plant, form)
    before = shown(live)
    key.value = 1
    wait()
    turned = before[:, [1, 0, 2]] * (-1, 1, 1)
    assert np.percentile(np.linalg.norm(shown(live) - turned, axis=1), 50) < 0.05


def test_it_follows_a_surface_that_is_finer_in_renders(flag):
    plant, wall, key = flag
    finer = wall.modifiers.new("Finer", "SUBSURF")
    finer.subdivision_type = "SIMPLE"
    for bind in (False, True):
        nodes(plant)["Object"].bind = bind
    wait()
    assert (finer.levels, finer.render_levels) == (1, 2)
    key.value = 1
    in_viewport = in_world(plant, values(artist.tubes(plant), "position"))
    in_render = artist.in_a_render(
        lambda depsgraph: values(artist.tubes(plant, depsgraph), "position")
    )
    for points in (in_viewport, in_world(plant, in_render)):
        assert np.ptp(points[:, 1]) > 4 > 10 * np.ptp(points[:, 0])
