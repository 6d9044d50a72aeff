import bpy
import numpy as np
import pytest

from tests.blender import artist
from tests.blender.artist import ball, grow, set_input, values
from tests.blender.test_lifecycle import disabled
from tools import extension


def blow(plant, **inputs):
    plant.sapwood.wind = True
    for name, value in inputs.items():
        extension.module("geonodes.wind").MODIFIER.set_input(plant, name, value)


def swayed(plant, frame):
    """The curves as the skin gets them, and the leaves' axes."""
    bpy.context.scene.frame_set(frame)
    plant.modifiers["Sapwood"].show_viewport = True
    axes = np.array([matrix[:3, :3].ravel() for matrix, _ in artist.leaves(plant)])
    plant.modifiers["Sapwood"].show_viewport = False
    data = plant.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    return values(data, "position"), axes


@pytest.fixture
def plant():
    return grow(ball(), count=400)


def test_thin_wood_sways_most_and_the_root_not_at_all(plant):
    blow(plant)
    rest = values(plant.data, "position")
    moves = np.array([swayed(plant, frame)[0] - rest for frame in range(1, 200, 7)])
    reach, radii = np.linalg.norm(moves.std(axis=0), axis=1), values(plant.data, "radius")
    assert not moves[:, 0].any()
    assert (
        0.2 > reach[radii < 2 * radii.min()].mean() > 8 * reach[radii > radii.max() / 2].mean() > 0
    )


@pytest.mark.parametrize("preset", ["OAK", "LEAF_VEINS"])
def test_forks_and_joins_stay_attached(preset):
    plant = grow(preset=preset)
    blow(plant, Strength=3.0, Direction=(1, 2, 0))
    nodes, moved = values(plant.data, "node"), swayed(plant, 40)[0]
    by_node = np.zeros((nodes.max() + 1, 3))
    by_node[nodes] = moved
    assert len(set(nodes)) < len(nodes) and np.abs(moved - artist.wood(plant)).max() > 0.01
    np.testing.assert_allclose(moved, by_node[nodes], atol=1e-6)


def test_it_blows_the_same_way_in_the_world_however_the_plant_is_turned(plant):
    plant.rotation_euler.z = 2
    blow(plant, Direction=(0, -3, 0))
    rest = artist.in_world(plant)
    leans = [artist.in_world(plant, swayed(plant, f)[0]) - rest for f in range(1, 400, 9)]
    lean = np.mean(leans, axis=(0, 1))
    assert lean[1] < -0.97 * np.linalg.norm(lean) < 0


def test_it_loops_with_no_jump_and_leaves_flutter(plant):
    blow(plant, Loop=50)
    for first, again in zip(swayed(plant, 7), swayed(plant, 107), strict=True):
        np.testing.assert_allclose(first, again, atol=1e-4)
    frames = [swayed(plant, frame) for frame in range(45, 56)]
    for column in zip(*frames, strict=True):
        steps = np.abs(np.diff(column, axis=0)).mean(axis=(1, 2))
        assert 0 < steps.max() < 1.6 * steps.min()


def test_ivy_holds_on_while_its_leaves_flutter():
    ivy = grow(ball(), "IVY")
    still = swayed(ivy, 30)[1]
    blow(ivy)
    positions, axes = swayed(ivy, 30)
    np.testing.assert_array_equal(positions, values(ivy.data, "position"))
    assert np.abs(axes - still).max() > 0.05 * np.abs(still).max()


def test_the_switch_keeps_its_settings_and_does_not_freeze_the_plant(plant):
    set_input(plant, "Viewport Leaves", 1.0)
    still = values(artist.tubes(plant), "position")
    blow(plant, Strength=2.0)
    windy = values(artist.tubes(plant), "position")
    plant.sapwood.wind = False
    np.testing.assert_array_equal(values(artist.tubes(plant), "position"), still)
    plant.sapwood.wind = True
    np.testing.assert_array_equal(values(artist.tubes(plant), "position"), windy)
    artist.ops.new_seed()
    assert (windy != still).any() and not plant.data.sapwood.frozen and len(plant.modifiers) == 2


def test_it_renders_without_the_add_on(plant, tmp_path):
    artist.set_up_camera()
    blow(plant, Strength=3.0)

    def pictures(name):
        for frame in (1, 30):
            bpy.context.scene.frame_set(frame)
            yield artist.rendered_coverage(tmp_path / f"{name}{frame}.png")

    first, second = pictures("with")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "wind.blend"))
    with disabled():
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "wind.blend"))
        assert list(pictures("without")) == [first, second] != [second, first]
