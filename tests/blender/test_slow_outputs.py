"""Mesh and Curve outputs, which are made in the background once the plant rests."""

import math
import zlib

import bpy
import numpy as np
import pytest

from tests.blender import artist
from tests.blender.artist import State, ball, grow, nodes, ops, state, tubes, wait
from tools import extension

each_form = pytest.mark.parametrize("form", ["MESH", "CURVE"])


def with_output(form, count=200):
    plant = grow(ball(), count=count)
    nodes(plant)["Output"].form = form
    wait()
    return plant


def points(plant):
    data = plant.sapwood.output.data
    if isinstance(data, bpy.types.Mesh):
        return [each.co[:] for each in data.vertices]
    return [each.co[:3] for spline in data.splines for each in spline.points]


def remade_points(plant):
    plant.data.sapwood.output_stamp = ""
    artist.select(plant)
    ops.cook()
    return points(plant)


def change(plant, monkeypatch, is_drag, node="Grow", key="seed", value=1):
    """Until the wood is there. However slow the machine, the output is not."""
    with monkeypatch.context() as patch:
        patch.setattr(extension.module("cook.cook"), "REST_SECONDS", math.inf)
        state(plant)._delivered_at = 0 if is_drag else -math.inf
        setattr(nodes(plant)[node], key, value)
        artist.tick()
        while state(plant).state is not State.RESTING:
            artist.tick()
        bpy.context.view_layer.update()


def shown_count(output):
    mesh = output.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
    return len(mesh.vertices) if mesh else 0


def is_skinned(plant):
    return not extension.module("geonodes.skin").get_input(plant, "Hide Wood")


@each_form
def test_a_drag_shows_tubes_and_then_the_output(form, monkeypatch):
    plant = with_output(form)
    before, data = points(plant), plant.sapwood.output.data
    change(plant, monkeypatch, is_drag=True)
    assert not shown_count(plant.sapwood.output) and is_skinned(plant) and artist.leaves(plant)
    wait()
    assert plant.sapwood.output.data == data and not is_skinned(plant)
    assert shown_count(plant.sapwood.output)
    assert before != points(plant) == remade_points(plant)
    assert not plant.data.sapwood.frozen


@each_form
def test_the_old_output_stays_after_one_click(form, monkeypatch):
    plant = with_output(form)
    before = points(plant)
    change(plant, monkeypatch, is_drag=False)
    assert points(plant) == before and not is_skinned(plant)
    wait()
    assert before != points(plant) == remade_points(plant)


@pytest.mark.parametrize("use", ["property", "modifier", "constraint", "data"])
def test_an_output_that_something_else_uses_stays_in_a_drag(use, monkeypatch):
    plant, other = with_output("MESH"), ball()
    before, output = points(plant), plant.sapwood.output
    if use == "property":
        other["target"] = output
    elif use == "modifier":
        other.modifiers.new("Wrap", "SHRINKWRAP").target = output
    elif use == "constraint":
        other.constraints.new("SHRINKWRAP").target = output
    else:
        other.data = output.data
    wait()
    change(plant, monkeypatch, is_drag=True)
    assert points(plant) == before and not is_skinned(plant)
    wait()
    assert before != points(plant) == remade_points(plant)


def test_a_value_that_is_put_back_meanwhile_keeps_the_old_output(monkeypatch):
    plant = with_output("MESH")
    before = points(plant)
    change(plant, monkeypatch, False, "Output", "leaves", "NONE")
    nodes(plant)["Output"].leaves = "AUTO"
    artist.select(plant)
    ops.cook()
    assert points(plant) == before


def test_the_output_follows_once_it_leaves_edit_mode(monkeypatch):
    plant = with_output("MESH")
    change(plant, monkeypatch, is_drag=True)
    artist.select(plant.sapwood.output)
    bpy.ops.object.mode_set(mode="EDIT")
    wait()
    bpy.ops.object.mode_set(mode="OBJECT")
    wait()
    assert points(plant) and points(plant) == remade_points(plant)


@pytest.mark.parametrize(("setting", "value"), [("auto_update", False), ("frozen", True)])
def test_an_undo_to_a_plant_that_does_not_regrow_gets_its_output(setting, value, monkeypatch):
    plant = with_output("MESH")
    change(plant, monkeypatch, is_drag=True)
    setattr(plant.data.sapwood, setting, value)
    bpy.ops.ed.undo_push()
    wait()
    whole = points(plant)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    wait()
    assert whole and points(*artist.plants()) == whole


def test_a_variation_that_is_unlinked_meanwhile_gets_its_output(monkeypatch):
    copying = extension.module("editing.copying")
    plant = copying.copy(artist.wrapped(with_output("MESH")), is_linked=True).object
    plant.data.sapwood.seed = 5
    wait()
    change(plant, monkeypatch, is_drag=True)
    copying.unlink(artist.wrapped(plant))
    wait()
    assert points(plant) and points(plant) == remade_points(plant)


@pytest.mark.parametrize("how", ["as an artist", "as a script"])
def test_the_output_of_a_plant_that_is_deleted_meanwhile_stays_whole(how, monkeypatch):
    plant = with_output("MESH")
    output = plant.sapwood.output
    change(plant, monkeypatch, is_drag=True)
    artist.select(plant)
    bpy.ops.object.delete() if how == "as an artist" else bpy.data.objects.remove(plant)
    wait()
    assert shown_count(output) == len(output.data.vertices) > 0


def test_a_plant_that_is_deleted_before_its_first_output_leaves_nothing(monkeypatch):
    plant = grow(count=200)
    change(plant, monkeypatch, False, "Output", "form", "MESH")
    bpy.ops.object.delete()
    wait()
    assert not bpy.context.scene.objects


@pytest.mark.parametrize("then", ["save", "render", "freeze", "cancel", "undo"])
def test_the_output_follows_whatever_ends_the_drag(then, monkeypatch, tmp_path):
    plant = with_output("MESH")
    artist.set_up_camera()
    change(plant, monkeypatch, is_drag=True)
    if then == "save":
        artist.reopen(tmp_path / "dragged.blend")
    elif then == "render":
        artist.rendered_coverage(tmp_path / "dragged.png")
    elif then == "freeze":
        plant.data.sapwood.frozen = True
        wait()
    elif then == "cancel":
        extension.module("live.timer").cancel_all()
        wait()
    else:
        for _ in range(2):
            bpy.ops.ed.undo_push()
        bpy.ops.ed.undo()
        wait()
    (plant,) = artist.plants()
    shown = points(plant)
    assert shown and tubes(plant) is None
    plant.data.sapwood.frozen = False
    assert shown == remade_points(plant)


def test_an_edit_made_meanwhile_is_kept(monkeypatch):
    plant = with_output("MESH")
    change(plant, monkeypatch, is_drag=False)
    plant.sapwood.output.data.vertices[0].co.x = 7
    wait()
    nodes(plant)["Grow"].seed = 2
    wait()
    assert points(plant)[0][0] == 7 and plant.data.sapwood.frozen


def test_an_output_that_is_deleted_meanwhile_gives_way_to_tubes(monkeypatch):
    plant = with_output("MESH")
    change(plant, monkeypatch, is_drag=True)
    artist.select(plant.sapwood.output)
    bpy.ops.object.delete()
    wait()
    assert tubes(plant) and not state(plant).error


def test_a_mesh_that_is_too_large_blames_the_output_and_leaves_the_old_one():
    plant = with_output("MESH", count=600)
    before, leaves = points(plant), nodes(plant)["Leaves"]
    leaves.per_twig, leaves.sprig, nodes(plant)["Output"].leaves = 500, 12, "FULL"
    wait()
    assert state(plant).error.node == "Output" and "triangle budget" in state(plant).error.reason
    assert points(plant) == before


def test_a_curves_checksum_is_the_one_that_saved_files_hold():
    curve = with_output("CURVE").sapwood.output.data
    stored = b"".join(
        np.float32([getattr(point, field) for point in spline.points]).tobytes()
        for spline in curve.splines
        for field in ("co", "radius")
    )
    assert extension.module("output.bevelled").checksum(curve) == f"{zlib.crc32(stored):08x}"
