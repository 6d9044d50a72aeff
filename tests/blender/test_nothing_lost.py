"""Saving, undoing, duplicating and deleting lose no work."""

import gc
import os
from pathlib import Path

import bpy
import numpy as np
import pytest

from tests.blender import artist
from tests.blender.artist import ball, bits, grow, in_world, nodes, ops, select, state, wait
from tools import studio


@pytest.fixture
def source():
    return ball()


@pytest.fixture
def plant(source):
    return grow(source)


def the_plant():
    """Opening and undoing replace every Python reference."""
    (plant,) = artist.plants()
    return plant


def reseed(plant, seed=9):
    nodes(plant)["Grow"].seed = seed
    wait()


def test_a_reopened_plant_cooks_to_the_same_bits(plant, source, tmp_path):
    source.rotation_euler, source.scale = (0.3, 0.2, 0.1), (1.3, 1, -0.7)
    nodes(plant)["Grow"].fork_angle = 0.8123
    wait()
    before = bits(plant)
    artist.reopen(tmp_path / "saved.blend")
    wait()
    assert not state(the_plant()).reports, "opening must not cook"
    assert artist.regrown_bits(the_plant()) == before


def load(path, link):
    studio.empty_scene()
    operator = bpy.ops.wm.link if link else bpy.ops.wm.append
    operator(directory=f"{path}/Object/", filename="Oak")
    wait()
    return the_plant()


def test_an_appended_plant_is_editable(plant, tmp_path):
    before, place = bits(plant), in_world(plant)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    plant = load(tmp_path / "library.blend", link=False)
    reseed(plant)
    assert bits(plant) != before
    reseed(plant, 0)
    assert bits(plant) == before
    np.testing.assert_allclose(in_world(plant), place, atol=1e-5)


def test_a_linked_plant_shows_and_never_cooks(plant, tmp_path):
    before = bits(plant)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    plant = load(tmp_path / "library.blend", link=True)
    ops.cook()
    select(plant)
    with pytest.raises(RuntimeError, match="append it"):
        ops.grow()
    assert bits(plant) == before and artist.tubes(plant)


@pytest.mark.parametrize("is_cooked_before_the_step", [False, True])
def test_undo_and_redo_leave_geometry_that_matches_the_values(plant, is_cooked_before_the_step):
    bpy.ops.ed.undo_push()
    expected = {0: bits(plant)}
    for seed in (1, 2):
        nodes(plant)["Grow"].seed = seed
        if is_cooked_before_the_step:
            wait()
        bpy.ops.ed.undo_push()
        wait()
        expected[seed] = bits(plant)
    for step, seed in (("undo", 1), ("undo", 0), ("redo", 1), ("redo", 2)):
        getattr(bpy.ops.ed, step)()
        wait()
        assert nodes(the_plant())["Grow"].seed == seed
        assert bits(the_plant()) == expected[seed]
        assert not the_plant().data.sapwood.frozen


def test_undoing_a_change_of_the_source_restores_the_plant(plant, source):
    bpy.ops.ed.undo_push()
    before, place = bits(plant), in_world(plant)
    source.scale.x = 2
    wait()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    wait()
    assert bits(the_plant()) == before
    np.testing.assert_allclose(in_world(the_plant()), place, atol=1e-5)


def test_renaming_anything_never_makes_a_second_output(plant, source):
    before, tree = bits(plant), plant.sapwood.graph
    named = [plant, plant.data, source, source.data, tree, *tree.nodes, *plant.modifiers]
    for number, each in enumerate([*named, tree.nodes["Root"].handle, *plant.data.materials]):
        each.name = f'Renamed "{number}"'
    select(source)
    ops.grow()
    assert artist.regrown_bits(the_plant()) == before
    assert len(bpy.context.scene.objects) == 3 and len(plant.modifiers) == 1


def test_two_plants_keep_their_own_settings(plant):
    before = bits(plant)
    other = grow(ball((9, 0, 3)), "BIRCH")
    reseed(other)
    assert nodes(plant)["Grow"].seed == 0 and artist.regrown_bits(plant) == before


def duplicate(*objects, linked=False):
    select(*objects)
    bpy.ops.object.duplicate(linked=linked)
    bpy.ops.transform.translate(value=(10, 0, 0))
    wait()
    return bpy.context.object


def test_shift_d_gives_an_independent_plant(plant):
    nodes(plant)["Gnarl"].keyframe_insert("amount", frame=1)
    before = bits(plant)
    copy = duplicate(plant)
    assert artist.regrown_bits(copy) == before
    reseed(copy)
    assert nodes(plant)["Grow"].seed == 0 and bits(plant) == before != bits(copy)
    assert nodes(copy)["Root"].handle.parent == copy
    assert copy.sapwood.graph.animation_data.action != plant.sapwood.graph.animation_data.action
    np.testing.assert_allclose(in_world(copy)[0], (10, 0, 0), atol=1e-5)


def test_alt_d_gives_a_linked_plant_that_survives_regrowing(plant):
    before = bits(plant)
    twin = duplicate(plant, linked=True)
    reseed(twin)
    assert twin.data == plant.data and bits(plant) != before
    assert len(artist.tubes(twin).polygons) == len(artist.tubes(plant).polygons)
    np.testing.assert_allclose(in_world(twin), in_world(plant) + np.array((10, 0, 0)), atol=1e-5)


def test_a_plant_duplicated_with_its_source_uses_the_new_source(plant, source):
    before = bits(plant)
    copy = duplicate(plant, source, nodes(plant)["Root"].handle)
    new_source = nodes(copy)["Object"].source
    assert new_source not in (source, None) and len(bpy.context.scene.objects) == 6
    assert artist.regrown_bits(copy) == before
    new_source.scale.y = 2
    wait()
    assert bits(plant) == before != bits(copy)
    np.testing.assert_allclose(in_world(copy)[0], (10, 0, 0), atol=1e-5)


def test_modifiers_materials_parent_and_transform_survive_regrowing(plant):
    parent, gold = artist.add("Pot"), bpy.data.materials.new("Gold")
    plant.parent, plant.location, plant.scale = parent, (1, 2, 3), (2, 2, 2)
    plant.modifiers.new("Mine", "NODES")
    plant.data.materials.append(gold)
    plant.data["note"] = "mine"
    wait()
    world, name = plant.matrix_world.copy(), plant.data.name
    select(plant)
    ops.new_seed()
    ops.grow(preset="BUSH")
    wait()
    assert (plant.parent, plant.matrix_world) == (parent, world)
    assert [each.name for each in plant.modifiers] == ["Sapwood", "Mine"]
    assert (plant.data.materials[2], plant.data["note"], plant.data.name) == (gold, "mine", name)


def delete_as_a_script(source):
    bpy.data.objects.remove(source)


def delete_as_an_artist(source):
    select(source)
    bpy.ops.object.delete()


@pytest.mark.parametrize("delete", [delete_as_an_artist, delete_as_a_script])
@pytest.mark.parametrize("is_reopened", [False, True])
def test_deleting_the_source_keeps_the_plant_until_another_is_picked(
    plant, source, delete, is_reopened, tmp_path
):
    source.location.x, source.rotation_euler.y = 5, 0.4
    wait()
    before, place = bits(plant), in_world(plant)
    delete(source)
    wait()
    if is_reopened:
        artist.reopen(tmp_path / "orphan.blend")
        plant = the_plant()
    reseed(plant)
    assert "'Icosphere' was deleted" in nodes(plant)["Object"].error
    assert bits(plant) == before
    np.testing.assert_allclose(in_world(plant), place, atol=1e-5)
    nodes(plant)["Object"].source = ball((-20, 0, 3))
    wait()
    assert not nodes(plant)["Object"].error
    assert np.median(in_world(plant), axis=0) == pytest.approx((-20, 0, 3), abs=0.7)


def test_deleting_the_plant_takes_its_handle_and_frees_the_source_for_another(plant, source):
    delete_as_an_artist(plant)
    wait()
    assert bpy.context.scene.objects[:] == [source]
    assert artist.tubes(grow(source))


def test_500_tweaks_leak_no_datablocks_and_no_memory(plant, source):
    def tweak(rounds):
        for number in range(rounds):
            nodes(plant)["Grow"].seed += 1
            if number % 10 == 0:
                source.scale.x = 1 + number % 7 / 10
            wait()
        for _ in range(4):  # each pass stops counting one more level of nested tuples
            gc.collect()
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        return len(bpy.data.user_map()), len(gc.get_objects()), pages * os.sysconf("SC_PAGESIZE")

    source.hide_viewport = True  # so that it is read by way of a helper object
    # The first 300 fill the caches, which hold up to 256 entries.
    (blocks, objects, memory), after = tweak(300), tweak(500)
    assert after[0] == blocks
    assert after[1] < objects + 100
    assert after[2] < memory + 15e6  # keeping each cooked plant would take over 100 MB
