"""Palms, ferns, grasses and shrubs, as an artist uses them."""

import bpy
import numpy as np
import pytest

from sapwood.presets import BUILT
from tests.blender import artist
from tests.blender.artist import bits, nodes, ops, set_input, wait
from tests.blender.test_wind import blow


def grown(preset):
    ops.grow(preset=preset)
    wait()
    return bpy.context.object


def matrices(plant):
    return np.array([matrix for matrix, _ in artist.leaves(plant)]).reshape(-1, 4, 4)


def test_each_shows_all_its_blades_and_copies_in_the_viewport():
    plant = grown("FERN")
    for preset in BUILT:
        plant.sapwood_preset = preset
        wait()
        leaves = artist.state(plant).result().foliage
        is_whole = "Leaf Shape" not in nodes(plant)
        assert not any(node.warning or node.error for node in nodes(plant))
        assert len(matrices(plant)) == pytest.approx(len(leaves), rel=0 if is_whole else 0.6)


def test_the_start_up_cube_gets_a_bed_on_top_and_a_shrub_within():
    bpy.ops.wm.read_homefile()
    cube, plant = bpy.data.objects["Cube"], grown("FOUNTAIN_GRASS")
    feet = matrices(plant)[:, :3, 3]
    assert len(feet) > 500 and np.abs(feet[:, 2] - 1).max() < 0.06 and not cube.hide_render
    plant.sapwood_preset = "BOX"
    wait()
    assert np.ptp(matrices(plant)[:, :3, 3], axis=0) == pytest.approx([2] * 3, abs=0.15)
    assert cube.hide_render


def test_a_bed_of_a_hundred_square_metres_is_a_small_file(tmp_path):
    bpy.ops.mesh.primitive_plane_add(size=10)
    plant = grown("FERN")
    for preset in ("FERN", "FOUNTAIN_GRASS", "MEADOW_GRASS"):
        plant.sapwood_preset = preset
        bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "a.blend"), compress=False)
        assert path.stat().st_size < 10e6 and len(plant.data.sapwood.instances.data.vertices) > 5000


def test_fronds_open_with_growth_and_lean_in_wind():
    plant = grown("FERN")
    rest, counts = matrices(plant), []
    for growth in (0.2, 0.7, 1):
        set_input(plant, "Growth", growth)
        counts.append(len(matrices(plant)))
    assert counts[0] == 0 < counts[1] < counts[2] == 24
    blow(plant, Strength=2.0, Flutter=0.0)
    leans = []
    for frame in range(1, 200, 20):
        bpy.context.scene.frame_set(frame)
        leans.append(matrices(plant)[:, :3, 1] - rest[:, :3, 1])
    x, y, _ = np.mean(leans, axis=(0, 1))
    assert x > 0.03 and abs(y) < x / 3


def test_a_reopened_plant_keeps_its_forms_and_exports_them(tmp_path):
    before = bits(grown("LAVENDER"))
    artist.reopen(tmp_path / "a.blend")
    plant = bpy.context.object
    assert bits(plant) == before
    ops.export(filepath=str(tmp_path / "a.glb"), target="GODOT", texture_size="256")
    assert (tmp_path / "a.glb").stat().st_size > 100_000
    ops.export(filepath=str(tmp_path / "a.usda"), target="USD")
    assert (
        'interpolation = "faceVarying"'
        in (tmp_path / "a.usda").read_text().split("displayColor", 1)[1]
    )
    ops.make_mesh()
    red, green, blue, _ = artist.values(bpy.context.object.data, "tint").T
    assert np.mean(blue > 1.5 * green) > 0.1 and np.mean(green > np.maximum(red, blue)) > 0.2


def test_a_render_shows_a_copys_flowers_and_stalks_in_their_own_colours(tmp_path):
    plant = grown("LAVENDER")
    nodes(plant)["Leaves"].mute = True
    artist.set_up_camera(0.4).location.y = -1.2
    bpy.context.scene.world = bpy.data.worlds.new("Sky")
    bpy.context.scene.world.color = (1, 1, 1)
    artist.rendered_coverage(path := tmp_path / "a.png")
    red, green, blue, alpha = np.reshape(bpy.data.images.load(str(path)).pixels[:], (-1, 4)).T
    assert np.sum((blue > 1.2 * green) & (alpha > 0.3)) > 50
    assert np.sum((green > 1.1 * np.maximum(red, blue)) & (alpha > 0.3)) > 50
