"""Veins, the flow tree, scans and advice, in a scene."""

import bpy
import numpy as np
import pytest

from sapwood import cli
from tests.blender import artist
from tests.blender.artist import bits, grow, in_world, nodes, ops, state, wait
from tools import extension


def test_a_closed_curve_with_a_hole_is_filled_in_its_own_plane():
    bpy.ops.curve.primitive_bezier_circle_add(radius=2, rotation=(np.pi / 2, 0, 0))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.curve.primitive_bezier_circle_add(radius=1, rotation=(np.pi / 2, 0, 0))
    ops.grow(preset="VENATION_PLATE")
    plant = bpy.context.object
    radii = np.linalg.norm(in_world(plant, state(plant).result().record.attractors), axis=1)
    assert radii.min() > 0.99 and np.mean(radii < 1.5) == pytest.approx(5 / 12, abs=0.08)
    assert np.abs(in_world(plant)[:, 1]).max() < 1e-4


def test_the_plates_dots_go_as_it_grows():
    plant = grow(preset="VENATION_PLATE", count=300)
    counts = []
    for growth in (0.0, 0.5, 0.7, 1.0):
        artist.set_input(plant, "Growth", growth)
        counts.append(len(artist.dots(plant)))
    assert 300 == counts[0] > counts[1] > counts[2] > counts[3] == 0


def fields(frames):
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        found.append(bits(artist.plants()[0]))
    return [list(dict.fromkeys(found)).index(each) for each in found]


@pytest.fixture
def looping():
    plant = grow(preset="MYCELIUM", count=1200)
    artist.key_input(plant, "Growth", 0.0, frame=1)
    artist.key_input(plant, "Growth", 1.0, frame=11)
    nodes(plant)["Scatter"].is_fresh_each_loop = True
    return plant


def test_each_cycle_of_a_keyed_growth_gets_its_own_field(looping):
    next(extension.module("versions").fcurves(looping)).modifiers.new("CYCLES")
    assert fields([2, 9, 13, 19, 23, 15, 5]) == [0, 0, 1, 1, 2, 1, 0]
    nodes(looping)["Scatter"].is_fresh_each_loop = False
    wait()
    assert fields([2, 13, 23]) == [0, 0, 0]


def test_playback_that_wraps_round_gets_a_fresh_field(looping):
    bpy.context.scene.frame_end = 11
    assert fields([1, 10, 11, 1, 2, 11, 1]) == [0, 0, 0, 1, 1, 1, 2]


def test_keyed_ticks_grow_the_flow_tree_on_the_timeline():
    ops.grow(preset="FLOW_TREE")
    plant = bpy.context.object
    for frame, ticks in ((1, 0), (11, 1000)):
        nodes(plant)["Flow"].ticks = ticks
        nodes(plant)["Flow"].keyframe_insert("ticks", frame=frame)
    counts = []
    for frame in (1, 3, 11):
        bpy.context.scene.frame_set(frame)
        counts.append(len(state(plant).result()))
    assert counts[0] == 3 < counts[1] < counts[2] == 2 * 299 + 1 and artist.leaves(plant)


def test_advice_is_taken_with_one_button():
    plant = grow(preset="MYCELIUM", count=1200)
    before = bits(plant)
    nodes(plant)["Grow"].kill_distance = 0.01
    wait()
    ops.apply_advice(topic="kill_distance")
    assert bits(plant) == before
    with pytest.raises(RuntimeError, match="no such advice"):
        ops.apply_advice()


def test_the_overlay_shows_attractors_and_distances_to_scale():
    plant = state(grow(preset="MYCELIUM", count=300)).result()
    reached, unreached, *hoops = (s[1] for s in extension.module("ui.overlay").shapes(plant))
    assert len(reached) == np.sum(plant.reached_by >= 0) == 300 - len(unreached)
    assert [np.ptp(each[:, 0]) / 2 for each in hoops] == pytest.approx([0.08, 0.4])


@pytest.mark.parametrize("preset", ["OAK", "HEDGE", "SCAN"])
def test_the_command_line_gives_the_same_skeleton(preset, tmp_path):
    points = np.random.default_rng(0).uniform((4, 5, 2), (6, 8, 5), (900, 3)).astype("f")
    np.save(tmp_path / "points.npy", points)
    artist.bare_vertices(points)
    ops.grow(preset=preset)
    plant = bpy.context.object

    def assert_same(*recipe):
        output = tmp_path / "plant.npz"
        assert cli.main(["grow", str(tmp_path / "points.npy"), "-o", str(output), *recipe]) == 0
        saved, here = np.load(output), state(plant).result()
        np.testing.assert_array_equal(saved["parents"], here.parents)
        np.testing.assert_allclose(saved["positions"], in_world(plant, here.positions), atol=1e-5)

    assert_same("--preset", preset)
    ops.new_seed()
    assert_same("--preset", preset, "--seeds", "1")
    if "Root" in nodes(plant):
        nodes(plant)["Root"].position = (0.3, 0.2, -0.1)
    ops.cook()
    ops.export_graph(filepath=str(tmp_path / "graph.json"))
    assert_same("--graph", str(tmp_path / "graph.json"))
