"""Whatever reads a plant gets the one that its values describe, and Blender is left as it was."""

import gc
import math
import threading

import bpy
import numpy as np
import pytest

from sapwood import stages
from sapwood.worker import client
from tests.blender import artist, changes, expectations
from tests.blender.artist import State, ball, bits, grow, nodes, ops, state, tubes, wait
from tools import extension


def changed(plant, how):
    """Its cook has not ended."""
    if how == "source":
        nodes(plant)["Object"].source.scale.x = 2
    else:
        nodes(plant)["Scatter"].count = 90
    if how == "cooking":
        artist.start_cooks()
        assert state(plant).state is State.COOKING


each_change = pytest.mark.parametrize("how", ["value", "source", "cooking"])


@each_change
@pytest.mark.parametrize("form", ["TUBES", "MESH"])
def test_a_render_right_after_a_change_shows_it(how, form, tmp_path):
    plant = grow(ball(), count=300)
    nodes(plant)["Output"].form = form
    artist.set_up_camera()
    before = artist.rendered_coverage(tmp_path / "before.png")
    changed(plant, how)
    at_once = artist.rendered_coverage(tmp_path / "at once.png")
    assert not artist.is_busy() and not bpy.context.scene.render.use_lock_interface
    ops.cook()
    assert before != at_once == artist.rendered_coverage(tmp_path / "later.png")


@each_change
def test_a_save_right_after_a_change_holds_it(how, tmp_path):
    plant = grow(ball())
    before = bits(plant)
    changed(plant, how)
    artist.reopen(tmp_path / "saved.blend")
    (plant,) = artist.plants()
    assert not state(plant).reports and before != bits(plant) == artist.regrown_bits(plant)


@each_change
def test_a_mesh_that_is_made_right_after_a_change_has_it(how):
    plant = grow(ball())
    changed(plant, how)
    counts = []
    for _ in range(2):
        artist.select(plant)
        ops.make_mesh(leaves="NONE")
        counts.append(len(bpy.context.object.data.vertices))
        ops.cook()
    assert counts[0] == counts[1]


def recover_an_autosave(path):
    """Blender calls no handler before one."""
    bpy.context.view_layer.update()
    handlers = bpy.app.handlers.save_pre[:]
    bpy.app.handlers.save_pre.clear()
    try:
        bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    finally:
        bpy.app.handlers.save_pre.extend(handlers)
    bpy.ops.wm.recover_auto_save(filepath=str(path))


@each_change
@pytest.mark.parametrize("form", ["TUBES", "MESH"])
def test_a_recovered_autosave_catches_up(how, form, tmp_path):
    plant = grow(ball(), count=300)
    nodes(plant)["Output"].form = form
    wait()
    before = bits(plant)
    changed(plant, how)
    recover_an_autosave(tmp_path / "autosave.blend")
    assert bits(*artist.plants()) != before
    expectations.check_scene()


def test_a_recovered_forest_catches_up(tmp_path):
    changes.plant_forest(None)
    wait()
    changes.forests()[0].data.sapwood_forest.ages = (8, 9)
    recover_an_autosave(tmp_path / "autosave.blend")
    expectations.check_scene()


@pytest.mark.parametrize("hold", ["auto_update", "frozen"])
def test_a_plant_that_the_artist_holds_is_saved_as_it_is(hold, tmp_path):
    plant = grow()
    before = bits(plant)
    setattr(plant.data.sapwood, hold, hold == "frozen")
    nodes(plant)["Grow"].seed = 1
    artist.reopen(tmp_path / "held.blend")
    assert bits(*artist.plants()) == before


def test_a_cook_leaves_no_thread_and_the_collector_alone():
    plant, threads = grow(), threading.enumerate()
    nodes(plant)["Scatter"].count = 2_000_000
    artist.tick()
    assert state(plant).task and threading.enumerate() == threads and gc.isenabled()


def test_blender_outlives_a_crash_of_the_core():
    plant = grow()
    before = bits(plant)
    nodes(plant)["Scatter"].count = 2_000_000
    artist.start_cooks()
    client.start().process.kill()
    wait()
    assert "has ended" in str(state(plant).error) and bits(plant) == before
    nodes(plant)["Scatter"].count = 500
    wait()
    assert state(plant).state is State.CURRENT and bits(plant) != before


def test_an_unticked_wind_costs_nothing_and_keeps_its_settings():
    plant, wind = grow(), extension.module("geonodes.wind").MODIFIER
    evaluated = []

    def note(scene, depsgraph):
        evaluated.extend(each.id.original for each in depsgraph.updates if each.is_updated_geometry)

    def is_evaluated_on_a_frame():
        wait()
        evaluated.clear()
        bpy.context.scene.frame_set(bpy.context.scene.frame_current + 1)
        return plant in evaluated

    bpy.app.handlers.frame_change_post.append(note)
    try:
        plant.sapwood.wind = True
        wind.set_input(plant, "Strength", 3.0)
        assert is_evaluated_on_a_frame()
        plant.sapwood.wind = False
        assert not is_evaluated_on_a_frame()
        still = artist.values(tubes(plant), "position")
        wind.find(plant).show_viewport = True  # as in the modifier's own panel
        assert is_evaluated_on_a_frame() and wind.get_input(plant, "Strength") == 3
        assert np.abs(artist.values(tubes(plant), "position") - still).max() > 0.01
    finally:
        bpy.app.handlers.frame_change_post.remove(note)


def test_a_users_stage_runs_in_blender_where_it_may_use_bpy():
    threads = []

    @stages.register
    class Witness(stages.Stage):
        """Notes its thread."""

        category = "Look"

        def run(self, context, skeleton):
            threads.append(threading.current_thread())
            return skeleton

    try:
        plant = grow()
        artist.new(plant, "Witness", "Witness")
        artist.link(plant, "Colour", "Witness")
        artist.link(plant, "Witness", "Output")
        wait()
    finally:
        stages.unregister(Witness)
    assert threads == [threading.main_thread()]


def test_every_update_of_a_drag_is_the_whole_plant(monkeypatch):
    """However slow the machine, the slider never counts as at rest."""
    monkeypatch.setattr(extension.module("cook.cook"), "REST_SECONDS", math.inf)
    plant = grow(count=25_000)
    for seed in (1, 2):
        nodes(plant)["Grow"].seed = seed
        wait()
    dragged = bits(plant)
    assert {"UVMap", "grain", "tint"} <= set(tubes(plant).attributes.keys())
    assert dragged == artist.regrown_bits(plant)


def test_an_edit_by_hand_during_a_cook_is_kept():
    plant = grow()
    nodes(plant)["Grow"].seed = 1
    artist.start_cooks()
    plant.data.points[5].position.x += 1
    edited = bits(plant)
    wait()
    assert bits(plant) == edited and plant.data.sapwood.frozen
