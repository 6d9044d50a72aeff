"""Undo after writes that came later than the undo step."""

import time

import bpy
import numpy as np
import pytest

from tests.blender import artist, changes, expectations, walk
from tests.blender.artist import bits, grow, nodes, wait
from tools import extension

undo = extension.module("undo")


def stepping(operator):
    def step():
        operator()
        yield from ()

    return step


def record():
    """Twice, since the step after a write also differs by the flags that tell of that write."""
    wait()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()


def click_and_wait():
    bpy.ops.ed.undo_push()
    wait()


def undone():
    bpy.ops.ed.undo()
    wait()
    expectations.check_scene()
    return artist.plants()[0]


@pytest.fixture
def plant():
    """No full read is due."""
    grow(preset="BUSH", count=200)
    record()
    bpy.ops.ed.undo_push()
    return undone()


def test_a_random_walk_of_changes_undos_and_redos(monkeypatch):
    monkeypatch.setattr(extension.module("cook.cook"), "REST_SECONDS", 0.02)
    for _ in walk.walk(stepping(bpy.ops.ed.undo), stepping(bpy.ops.ed.redo), steps=150):
        bpy.context.view_layer.update()
        time.sleep(min(artist.tick(), 0.005))


@pytest.mark.parametrize("form", ["CURVE", "MESH", "SKELETON"])
def test_an_output_that_came_after_its_step_is_undone(plant, form):
    nodes(plant)["Output"].form = form
    click_and_wait()
    assert plant.sapwood.output
    assert undone().sapwood.output is None


def test_a_material_that_was_handed_on_after_its_step_is_undone(plant):
    before = plant.material_slots[0].name
    plant.data.materials[0] = bpy.data.materials.new("Own")
    click_and_wait()
    assert extension.module("geonodes.skin").get_input(undone(), "Bark Material").name == before


def test_a_root_that_followed_its_handle_after_the_step_is_undone(plant):
    before = bits(plant)
    nodes(plant)["Root"].handle.location.x = 1
    click_and_wait()
    assert bits(plant) != before
    plant = undone()
    assert bits(plant) == before and nodes(plant)["Root"].position[0] == 0


def test_undoing_a_thaw_brings_back_the_edits_with_their_leaves(plant):
    plant.data.points[-1].position.z = 9
    nodes(plant)["Leaves"].seed += 1
    record()
    before = bits(plant)
    assert plant.data.sapwood.frozen
    plant.data.sapwood.frozen = False
    click_and_wait()
    assert bits(plant) != before and bits(undone()) == before


def test_the_blocks_of_two_cooks_are_never_left_mixed(plant):
    before = bits(plant)
    plant.data.name = "Renamed"  # so undo reads the curves again, and keeps the leaves
    nodes(plant)["Leaves"].size *= 2
    click_and_wait()
    assert bits(plant) != before and bits(undone()) == before


@pytest.mark.parametrize("has_begun", [False, True])
@pytest.mark.parametrize("kind", ["plant", "variation", "forest"])
def test_a_duplicate_of_one_that_is_behind_catches_up_too(kind, has_begun):
    if kind == "forest":
        changes.plant_forest(None)
        wait()
        (owner,) = changes.forests()
        owner.data.sapwood_forest.ages = (8, 9)
    else:
        owner = grow(preset="BUSH", count=200)
        if kind == "variation":
            artist.ops.variations(count=1, linked=True)
            wait()
            owner = changes.plants()[1]
        nodes(owner)["Scatter"].count = 300
    bpy.context.view_layer.update()
    if has_begun:
        artist.start_cooks()
    artist.select(owner)
    bpy.ops.object.duplicate()
    wait()
    assert len(changes.forests() + changes.plants()) == 2 + (kind == "variation")
    expectations.check_scene()


def test_a_preset_can_be_picked_before_a_new_source_has_been_cooked():
    artist.select()
    artist.ops.grow(preset="CORAL")
    plant = bpy.context.object
    nodes(plant)["Object"].source = artist.ball()
    plant.sapwood_preset = "BUSH"
    assert plant.sapwood.graph.preset == "BUSH"
    wait()
    assert plant.parent == nodes(plant)["Object"].source
    expectations.check_scene()


def test_undoing_a_tweak_reads_no_other_block_and_leaves_the_preferences_alone(plant):
    preferences = bpy.context.preferences
    preferences.is_dirty, address = False, bpy.context.scene.as_pointer()
    nodes(plant)["Leaves"].size *= 2
    click_and_wait()
    plant = undone()
    assert bpy.context.scene.as_pointer() == address
    nodes(plant)["Output"].form = "SKELETON"
    click_and_wait()
    undone()
    assert bpy.context.scene.as_pointer() != address
    assert preferences.edit.use_global_undo and not preferences.is_dirty


def test_a_full_read_stays_due_through_the_steps_of_edit_mode(plant):
    ball = artist.ball()
    bpy.ops.ed.undo_push()
    for _ in range(2):
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.ed.undo_push()
    with undo.late_writes():
        plant.sapwood.source_hint = ball
    for _ in range(3):
        bpy.ops.ed.undo()
    assert artist.plants()[0].sapwood.source_hint is None


def test_a_block_at_a_freed_one_s_address_makes_its_user_differ():
    holder, marks = artist.add("Holder"), []
    for _ in range(4):
        with undo.late_writes():
            bpy.data.batch_remove(bpy.data.meshes[:])
            holder["mesh"] = bpy.data.meshes.new("Mesh")
        marks.append(holder.sapwood_newest_link)
    assert np.all(np.diff(marks) > 0)
