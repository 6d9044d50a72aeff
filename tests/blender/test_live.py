"""A plant follows its values, its root and its source."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from tests.blender import artist
from tests.blender.artist import State, ball, bits, grow, in_world, nodes, ops, select, state, wait
from tools import extension, props


@pytest.fixture
def source():
    return ball()


@pytest.fixture
def plant(source):
    return grow(source)


def test_the_last_value_wins(plant):
    for count in (30_000, 200, 40_000, 700):
        nodes(plant)["Scatter"].count = count
        extension.module("live.door").update(seconds=0.001)
    wait()
    assert nodes(plant)["Scatter"].summary.startswith("700 points")
    assert bits(plant) == artist.regrown_bits(plant)


def test_only_the_nodes_after_a_change_cook_again(plant):
    nodes(plant)["Thickness"].exponent = 2.5
    wait()
    cooked = [name for name, each in state(plant).reports.items() if not each.was_cached]
    assert cooked == ["Thickness", "Colour", "Output"]


def test_auto_update_can_be_switched_off(plant):
    before = bits(plant)
    plant.data.sapwood.auto_update = False
    nodes(plant)["Grow"].seed = 1
    wait()
    assert bits(plant) == before and state(plant).state is State.PAUSED
    ops.grow()
    grown = bits(plant)
    wait()
    assert before != grown == bits(plant) and state(plant).state is State.CURRENT


def test_a_slip_on_step_keeps_the_plant_and_says_what_would_do(plant):
    before, grow = bits(plant), nodes(plant)["Grow"]
    grow.auto_step, grow.step = False, 0.0001
    wait()
    assert bits(plant) == before and state(plant).state is State.FAILED
    assert "Step 0.0001 is too short" in grow.error


def test_a_plant_too_large_to_skin_is_not_handed_to_blender(plant, monkeypatch):
    before = bits(plant)
    monkeypatch.setattr("sapwood.meshing.curves.MAX_SHOWN_POINTS", 20_000)
    monkeypatch.setattr("sapwood.worker.client.start", lambda: None)  # so that the limit holds
    nodes(plant)["Leaves"].per_twig = 1000
    wait()
    assert bits(plant) == before and "the limit is 20,000" in nodes(plant)["Output"].error


def test_a_long_cook_goes_in_slices_and_a_cancel_keeps_the_old_plant(plant):
    before = bits(plant)
    nodes(plant)["Scatter"].count = 5_000_000
    artist.tick()
    while state(plant).task.status is None:
        artist.tick()
    assert extension.module("ui.panels").progress_text(state(plant)).startswith("Scatter")
    extension.module("live.timer").cancel_all()
    wait()
    assert bits(plant) == before and state(plant).state is State.CANCELLED
    nodes(plant)["Scatter"].count = 600
    wait()
    assert all(node.summary for node in nodes(plant)) and state(plant).state is State.CURRENT


def test_dragging_the_root_regrows_from_there(plant):
    ops.select_root()
    bpy.ops.transform.translate(value=(1, 2, -1))
    wait()
    np.testing.assert_allclose(in_world(plant)[0], (1, 2, -1), atol=1e-5)
    assert in_world(plant)[:, 2].max() == pytest.approx(5, abs=0.5)


def test_the_root_snaps_to_the_cursor_and_resets(plant, source):
    source.rotation_euler.z = 1
    bpy.context.scene.cursor.location = (3, 1, 0.5)
    ops.root_to_cursor()
    np.testing.assert_allclose(in_world(plant)[0], (3, 1, 0.5), atol=1e-5)
    handle = nodes(plant)["Root"].handle
    np.testing.assert_allclose(handle.matrix_world.translation, (3, 1, 0.5), atol=1e-5)
    ops.reset_root()
    np.testing.assert_allclose(in_world(plant)[0], (0, 0, 0), atol=1e-5)


def test_moving_the_source_carries_the_plant_without_regrowing(plant, source):
    before, place = bits(plant), in_world(plant)
    move = Matrix.Translation((30, -7, 2)) @ Matrix.Rotation(0.7, 4, (1, 2, 3))
    source.matrix_world = move @ source.matrix_world
    wait()
    assert bits(plant) == before == artist.regrown_bits(plant)
    move = np.array(move)
    np.testing.assert_allclose(in_world(plant), place @ move[:3, :3].T + move[:3, 3], atol=1e-4)


def test_scaling_the_source_regrows_and_does_not_stretch(plant, source):
    source.scale.x = -3
    wait()
    assert np.ptp(in_world(plant)[:, 0]) == pytest.approx(12, rel=0.15)
    np.testing.assert_allclose(plant.matrix_world, np.eye(4), atol=1e-5)


def test_editing_the_source_regrows(plant, source):
    select(source)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.transform.resize(value=(1, 3, 1))
    wait()
    assert np.ptp(in_world(plant)[:, 1]) == pytest.approx(12, rel=0.15)
    assert source.mode == "EDIT"


def test_applying_the_sources_transform_leaves_the_plant_in_place(plant, source):
    source.scale.y, source.rotation_euler.z = 2, 0.5
    wait()
    place = in_world(plant)
    select(source)
    bpy.ops.object.transform_apply()
    wait()
    np.testing.assert_allclose(in_world(plant)[0], place[0], atol=1e-4)
    for bound in (np.min, np.max):
        np.testing.assert_allclose(bound(in_world(plant), axis=0), bound(place, axis=0), atol=0.7)


def test_refit_scales_the_lengths_to_the_source(plant, source):
    radius = nodes(plant)["Thickness"].trunk_radius
    source.scale = (3, 3, 3)
    ops.refit()
    assert nodes(plant)["Thickness"].trunk_radius == pytest.approx(3 * radius)


def test_a_field_on_auto_shows_the_value_in_use_until_it_is_typed_in(plant):
    node = nodes(plant)["Grow"]
    step = node.step
    nodes(plant)["Scatter"].count *= 8
    wait()
    assert node.auto_step and node.step == pytest.approx(step / 2, rel=0.2)
    node.step = 0.2
    wait()
    assert not node.auto_step and node.kill_distance == pytest.approx(0.4)


def key(owner, name, *frames_and_values):
    for frame, value in frames_and_values:
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)


def trunk_radius(plant):
    return artist.values(artist.tubes(plant), "thickness").max()


def test_keyed_values_play(plant):
    key(nodes(plant)["Thickness"], "trunk_radius", (1, 0.1), (10, 0.5))
    bpy.context.scene.frame_set(1)
    thin = trunk_radius(plant)
    bpy.context.scene.frame_set(10)
    assert trunk_radius(plant) == pytest.approx(5 * thin)


def test_driven_values_follow_their_target(plant):
    target = artist.add("Dial")
    target.location.x = 0.1
    driver = nodes(plant)["Thickness"].driver_add("trunk_radius").driver
    driver.type = "SUM"
    variable = driver.variables.new().targets[0]
    variable.id, variable.data_path = target, "location.x"
    wait()
    thin = trunk_radius(plant)
    target.location.x = 0.3
    wait()
    assert trunk_radius(plant) == pytest.approx(3 * thin)


@pytest.mark.parametrize("keyed", ["count", "root"])
def test_keyed_values_reach_a_final_render_of_a_reopened_file(plant, tmp_path, keyed):
    scene = bpy.context.scene
    artist.set_up_camera()
    if keyed == "count":
        key(nodes(plant)["Scatter"], "count", (1, 30), (3, 3000))
    else:
        key(nodes(plant)["Root"].handle, "location", (1, (0, 0, 0)), (3, (4, 0, -1)))
    stills = []
    for frame in (3, 2, 1):
        scene.frame_set(frame)
        stills.insert(0, artist.rendered_coverage(tmp_path / f"still{frame}.png"))
    assert len(set(stills)) == 3
    scene.frame_end, scene.render.filepath = 3, str(tmp_path / "#")
    artist.reopen(tmp_path / "keyed.blend")
    bpy.ops.render.render(animation=True)
    assert [artist.coverage(tmp_path / f"{frame}.png") for frame in (1, 2, 3)] == stills


def test_moving_an_unrelated_object_looks_at_no_plant_until_it_is_picked(monkeypatch):
    plant, wall = grow(), props.block((0.3, 5, 6), (1.5, 0, 3))

    upkeep, runs = extension.module("live.upkeep"), []
    wait()
    with monkeypatch.context() as patch:
        patch.setattr(upkeep, "run", lambda *_, run=upkeep.run: runs.append(1) or run())
        for _ in range(2):
            wall.location.x += 0.1
            bpy.context.view_layer.update()
        assert not runs
        plant.location.z += 1
        bpy.context.view_layer.update()
        assert runs
    artist.select(plant, wall)
    ops.direct(role="OBSTACLES")
    wait()
    before = bits(plant)
    wall.location.x -= 0.5
    wait()
    assert bits(plant) != before
