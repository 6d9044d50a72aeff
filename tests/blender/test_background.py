"""Cooks on threads."""

import gc
import itertools
import math
import threading

import bpy
import pytest

from sapwood import stages
from tests.blender import artist
from tests.blender.artist import bits, grow, nodes, state, tubes, wait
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


def test_every_update_of_a_drag_is_the_whole_plant(monkeypatch):
    """However slow the machine, the slider never counts as at rest."""
    monkeypatch.setattr(extension.module("plants.jobs"), "REST_SECONDS", math.inf)
    plant = grow(count=25_000)
    for seed in (1, 2):
        nodes(plant)["Grow"].seed = seed
        while state(plant).is_dirty or state(plant).job:
            artist.tick()
    dragged = bits(plant)
    assert {"UVMap", "grain", "tint"} <= set(tubes(plant).attributes.keys())
    assert not bpy.context.scene.render.use_lock_interface
    assert dragged == artist.regrown_bits(plant)


def test_an_edit_by_hand_during_a_cook_is_kept():
    plant = grow()
    nodes(plant)["Grow"].seed = 1
    extension.module("plants.cooking").begin(plant.sapwood.graph, [plant], is_asked=False)
    plant.data.points[5].position.x += 1
    edited = bits(plant)
    wait()
    assert bits(plant) == edited and plant.data.sapwood.frozen
