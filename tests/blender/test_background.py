"""Cooks on threads, and the proxies that are shown during a drag and while wind plays."""

import gc
import itertools
import math
import threading
import time
from typing import NamedTuple

import bpy
import numpy as np
import pytest

from sapwood import stages
from tests.blender import artist
from tests.blender.artist import bits, grow, nodes, set_input, state, tubes, values, wait
from tools import extension


def task(steps):
    return extension.module("background").Task(steps)


def join_all():
    extension.module("background").join_all()


def test_a_task_runs_off_the_main_thread_and_its_error_is_raised_on_it():
    def steps():
        yield
        raise ValueError(f"main: {threading.current_thread() is threading.main_thread()}")

    failing = task(steps())
    assert failing.advance(60)
    with pytest.raises(ValueError, match="main: False"):
        failing.result()


@pytest.mark.parametrize("is_dropped", [True, False])
def test_an_endless_task_stops_once_nobody_asks_for_it(is_dropped):
    endless = task(each for each in itertools.count())
    assert not endless.advance(0.01) and not gc.isenabled()
    if is_dropped:
        del endless
    join_all()
    assert gc.isenabled()


def test_a_users_stage_runs_on_the_main_thread_where_it_may_use_bpy():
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


@pytest.fixture
def heavy():
    return grow(count=25_000)


def drag(plant, monkeypatch):
    """Until a proxy shows. However slow the machine, the slider never counts as at rest."""
    monkeypatch.setattr(extension.module("plants.jobs"), "REST_SECONDS", math.inf)
    nodes(plant)["Grow"].seed = 1
    for _ in range(2000):
        artist.tick()
        if extension.module("plants.dragging").shows_proxy(plant):
            return monkeypatch.undo()
    raise AssertionError("No proxy is shown")


class Skin(NamedTuple):
    positions: bytes
    faces: int
    names: set


def skinned(plant):
    depsgraph = bpy.context.evaluated_depsgraph_get()
    for each in depsgraph.object_instances:
        if each.parent and each.parent.original == plant and each.object.name == plant.name:
            mesh = each.object.data
            names = {name for name in mesh.attributes.keys() if name[0] != "."}  # noqa: SIM118
            return Skin(values(mesh, "position").tobytes(), len(mesh.polygons), names)
    raise AssertionError("The plant has no skin")


def drag_thickness(plant, monkeypatch):
    monkeypatch.setattr(extension.module("plants.jobs"), "REST_SECONDS", math.inf)
    nodes(plant)["Thickness"].exponent += 0.1
    while state(plant).is_dirty or state(plant).job:
        artist.tick()
    monkeypatch.undo()


def set_shading(**settings):
    for screen in bpy.data.screens:
        for area in (each for each in screen.areas if each.type == "VIEW_3D"):
            for name, value in settings.items():
                setattr(area.spaces.active.shading, name, value)


@pytest.mark.parametrize("end", ["rest", "grow", "save", "undo", "disable"])
def test_a_drag_has_the_same_tubes_without_uvs_until_it_ends(monkeypatch, tmp_path, end):
    plant = grow()
    names = skinned(plant).names
    drag_thickness(plant, monkeypatch)
    quick = skinned(plant)
    assert {"UVMap", "grain", "tint"} <= names - quick.names
    if end == "rest":
        while state(plant).is_quick:
            time.sleep(artist.tick())
    elif end == "grow":
        artist.ops.cook()
    elif end == "save":
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "dragged.blend"))
    elif end == "disable":
        extension.module("plants.dragging").end_all()
    else:
        bpy.ops.ed.undo_push()
        bpy.ops.ed.undo_push()
        bpy.ops.ed.undo()
        (plant,) = artist.plants()
    assert skinned(plant) == quick._replace(names=names)


@pytest.mark.parametrize("end", ["rest", "save"])
def test_the_uvs_return_even_while_a_cook_is_under_way(monkeypatch, tmp_path, end):
    plant = grow()
    drag_thickness(plant, monkeypatch)
    endless = task(time.sleep(0.001) for _ in itertools.count())
    state(plant).job = extension.module("plants.jobs").Job("", endless, print)
    if end == "save":
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "dragged.blend"))
    else:
        time.sleep(0.35)
        artist.tick()
    assert state(plant).job and "UVMap" in skinned(plant).names
    state(plant).job = None


def test_a_file_that_was_autosaved_during_a_drag_opens_with_uvs(tmp_path):
    set_input(grow(), "Quick Skin", True)
    bpy.data.libraries.write(str(tmp_path / "autosave.blend"), {bpy.context.scene})
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "autosave.blend"))
    assert "UVMap" in skinned(*artist.plants()).names


@pytest.mark.parametrize(
    "user", ["materials", "textures", "modifier", "object info", "source", "growth"]
)
def test_a_drag_keeps_the_uvs_if_anything_may_show_them(monkeypatch, user):
    plant = grow()
    if user == "materials":
        set_shading(type="MATERIAL")
    elif user == "textures":
        set_shading(color_type="TEXTURE")
    elif user == "modifier":
        plant.modifiers.new("Own", "NODES")
    elif user == "source":
        bpy.ops.object.select_all(action="DESELECT")
        nodes(grow())["Object"].source = plant
    elif user == "object info":
        reader = bpy.data.node_groups.new("Own", "GeometryNodeTree")
        reader.nodes.new("GeometryNodeObjectInfo").inputs[0].default_value = plant
    else:
        set_input(plant, "Growth", 0.5)
    drag_thickness(plant, monkeypatch)
    assert "UVMap" in skinned(plant).names


def test_a_render_during_a_drag_shows_the_whole(heavy, monkeypatch, tmp_path):
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.render.resolution_x = scene.render.resolution_y = 32
    scene.render.film_transparent, scene.render.filepath = True, str(tmp_path / "plant.png")
    bpy.ops.object.camera_add(location=(0, 0, 30))
    scene.camera = bpy.context.object

    def outline():
        bpy.ops.render.render(write_still=True)
        return bpy.data.images.load(scene.render.filepath).pixels[:][3::4]

    drag(heavy, monkeypatch)
    assert scene.render.use_lock_interface
    early = outline()
    wait(for_surfaces=True)
    assert any(early) and early == outline()
    assert not scene.render.use_lock_interface


@pytest.mark.parametrize("case", ["edited", "animated"])
def test_the_lock_for_a_proxy_stays_only_for_an_animated_plant(heavy, monkeypatch, tmp_path, case):
    drag(heavy, monkeypatch)
    if case == "edited":
        heavy.data.points[9].position.x += 1
        heavy.data.update_tag()
        state(heavy).job.starts_at = 0
        wait(for_surfaces=True)
        assert heavy.data.sapwood.frozen
    else:
        heavy.sapwood.graph.regrows_each_frame = True
        heavy.update_tag()
        bpy.context.view_layer.update()
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "dragged.blend"))
    assert bpy.context.scene.render.use_lock_interface == (case == "animated")


def test_a_drag_shows_a_proxy_and_then_the_whole(heavy, monkeypatch):
    count = len(heavy.data.points)
    drag(heavy, monkeypatch)
    assert len(heavy.data.points) < count / 2 and skinned(heavy).faces
    state(heavy).job.starts_at = 0
    wait()
    assert len(heavy.data.points) == pytest.approx(count, rel=0.1)
    assert bits(heavy) == artist.regrown_bits(heavy)


def test_a_save_during_a_drag_holds_the_whole(heavy, monkeypatch, tmp_path):
    drag(heavy, monkeypatch)
    artist.reopen(tmp_path / "dragged.blend")
    (plant,) = artist.plants()
    assert bits(plant) == artist.regrown_bits(plant)


@pytest.mark.parametrize("cause", ["esc", "error", "auto update"])
def test_the_old_plant_returns_if_no_whole_follows_the_proxy(heavy, monkeypatch, cause):
    before = bits(heavy)
    drag(heavy, monkeypatch)
    if cause == "esc":
        extension.module("plants.cooking").cancel_all()
    elif cause == "error":
        nodes(heavy)["Scatter"].count = 0
    else:
        heavy.data.sapwood.auto_update = False
        nodes(heavy)["Grow"].seed = 2
    wait(for_surfaces=True)
    assert bits(heavy) == before and (state(heavy).notice or state(heavy).error)


def test_make_mesh_never_takes_a_proxy(heavy, monkeypatch):
    def triangles():
        artist.select(heavy)
        artist.ops.make_mesh()
        return len(bpy.context.object.data.polygons)

    before = triangles()
    drag(heavy, monkeypatch)
    extension.module("plants.cooking").cancel_all()
    assert triangles() == pytest.approx(before, rel=0.1)


def test_a_plant_that_is_frozen_on_a_proxy_gets_its_whole_and_then_stays(heavy, monkeypatch):
    count = len(heavy.data.points)
    drag(heavy, monkeypatch)
    heavy.data.sapwood.frozen, state(heavy).job.starts_at = True, 0
    wait()
    frozen = bits(heavy)
    nodes(heavy)["Grow"].seed = 2
    wait()
    assert bits(heavy) == frozen and len(heavy.data.points) == pytest.approx(count, rel=0.1)


def test_an_edit_by_hand_during_a_cook_is_kept():
    plant = grow()
    nodes(plant)["Grow"].seed = 1
    extension.module("plants.cooking").begin(plant.sapwood.graph, [plant], is_asked=False)
    plant.data.points[5].position.x += 1
    edited = bits(plant)
    wait()
    assert bits(plant) == edited and plant.data.sapwood.frozen


def play(is_playing=True):
    extension.module("plants.playback").show(is_playing, math.inf)


def shown(plant):
    return len(tubes(plant).vertices), len(artist.leaves(plant))


def test_wind_plays_on_a_proxy_that_no_render_or_file_has(heavy, tmp_path):
    heavy.sapwood.wind = True
    artist.set_up_camera()
    whole, objects = shown(heavy), len(bpy.data.objects)
    picture = artist.rendered_coverage(tmp_path / "whole.png")
    play()
    light, before = shown(heavy), values(tubes(heavy), "position")
    assert 0 < light[0] < whole[0] / 2 and 0 < light[1] < whole[1]
    assert artist.rendered_coverage(tmp_path / "playing.png") == picture
    leaves = np.array([matrix[:3, 3] for matrix, _ in artist.leaves(heavy)])
    bpy.context.scene.frame_set(30)
    assert 0.01 < np.abs(values(tubes(heavy), "position") - before).max() < 1
    moved = np.array([matrix[:3, 3] for matrix, _ in artist.leaves(heavy)])
    assert 0.01 < np.abs(moved - leaves).max() < 1
    artist.reopen(tmp_path / "playing.blend")
    assert shown(*artist.plants()) == whole and len(bpy.data.objects) == objects


@pytest.mark.parametrize("reason", ["light", "still", "growing", "asked", "modified"])
def test_a_plant_that_needs_no_wind_proxy_or_cannot_use_one_plays_whole(reason):
    plant = grow(count=600 if reason == "light" else 25_000)
    plant.sapwood.wind = reason != "still"
    set_input(plant, "Growth", 0.95 if reason == "growing" else 1.0)
    set_input(plant, "Viewport Twigs", reason == "asked")
    if reason == "modified":
        plant.modifiers.new("Mine", "NODES")
        plant.modifiers.move(len(plant.modifiers) - 1, 0)
    whole = shown(plant)
    play()
    assert shown(plant) == whole


def test_a_cache_that_is_exported_during_playback_holds_the_whole(heavy, tmp_path):
    def size(name):
        artist.select(heavy)
        artist.ops.export(filepath=str(tmp_path / name), target="ALEMBIC")
        return (tmp_path / name).stat().st_size

    heavy.sapwood.wind, bpy.context.scene.frame_end = True, 1
    whole = size("a.abc")
    play()
    assert size("b.abc") == pytest.approx(whole, rel=0.01)
