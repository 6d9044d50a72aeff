"""The add-on's cook, under seeded random sequences of events. It needs no Blender."""

import math
import random
import sys

import pytest

from blender_addon.cook import scheduler
from blender_addon.cook.cook import PATIENCE, REST_SECONDS, Cook, Job
from blender_addon.cook.states import BUSY, TRANSITIONS, Event, State

REFUSED_BY_THE_PLAN, FAILS_IN_THE_COOK, HAS_NO_OUTPUT = 7, 8, 9


class Work:
    """A task that ends when it is told to, or when it is waited for."""

    status = None

    def __init__(self, value, fails):
        self.value, self.fails, self.has_ended = value, fails, False

    def wait(self, seconds):
        self.has_ended = True

    def result(self):
        assert self.has_ended
        if self.fails:
            raise ValueError("It failed")
        return self.value


class Model:
    """A plant that shows a number, and an output that follows what it shows."""

    def __init__(self, clock):
        self.owner, self.cook = self, Cook(clock)
        self.value = self.shown = self.output = self.edits = 0
        self.frozen, self.auto_update, self.is_editing = False, True, False
        self.started = []

    def _hold(self):
        return State.FROZEN if self.frozen else State.EDITING if self.is_editing else None

    def _work(self, value, failing):
        self.started.append(value)
        return Work(value, value == failing)

    def plan(self, is_asked):
        value = self.value
        if value == REFUSED_BY_THE_PLAN and not self.frozen:
            raise ValueError("It was refused")
        if self.frozen or value == self.shown:
            return State.FROZEN if self.frozen else State.CURRENT
        if not (is_asked or self.auto_update or self.cook.is_running(f"cook {value}")):
            return State.PAUSED
        job = Job(f"cook {value}", lambda: self._work(value, FAILS_IN_THE_COOK), Model._show)
        return self._hold() or job

    def _show(self, task):
        value = task.result()
        self.shown = self.shown if self._hold() else value
        return self._hold()

    def follow_up(self):
        if self.output == (shown := self.shown):
            return None
        return Job(
            f"output {shown} {self.edits}", lambda: self._work(shown, HAS_NO_OUTPUT), Model._fill
        )

    def _fill(self, task):
        assert task.value == self.shown, "a follow-up is of the plant that is there"
        self.output = task.result()


class World:
    def __init__(self, count):
        self.now = 0
        self.plants = [Model(lambda: self.now) for _ in range(count)]

    def run(self, deadline=0, is_asked=False):
        scheduler.cook(self.plants, deadline, is_asked)
        scheduler.follow_up(self.plants, deadline)

    def set(self, plant, **values):
        vars(plant).update(values)
        plant.cook.send(Event.CHANGE)

    def end_tasks(self, plants=None):
        for task in filter(None, (each.cook.task for each in plants or self.plants)):
            task.has_ended = True

    def wait(self):
        """As the timer does, with nobody at the keyboard."""
        for _ in range(12 * len(self.plants)):
            self.now += REST_SECONDS
            self.end_tasks()
            if scheduler.has_work([each.cook for each in self.plants], 0):
                self.run()


def assert_at_rest(plant, is_asked=False):
    cook, is_behind = plant.cook, plant.shown != plant.value
    assert not cook.is_busy and cook.task is None
    assert (cook.state is State.FAILED) <= (cook.error is not None)
    assert plant.output == plant.shown or cook.state is State.FAILED
    reasons = {
        State.CURRENT: not is_behind,
        State.FROZEN: plant.frozen,
        State.PAUSED: not (plant.auto_update or is_asked),
        State.EDITING: plant.is_editing,
        State.CANCELLED: not is_asked,
        State.FAILED: plant.value >= REFUSED_BY_THE_PLAN or plant.shown == HAS_NO_OUTPUT,
    }
    assert reasons[cook.state], cook.state


def act(world, chance):
    plant = chance.choice(world.plants)
    match chance.choice(["set"] * 4 + ["tick"] * 8 + ["end"] * 3 + [*range(9)]):
        case "set":
            world.set(plant, value=chance.randrange(10))
        case "tick":
            world.now += chance.choice((0.01, 0.1, REST_SECONDS, PATIENCE))
            world.run()
        case "end":
            world.end_tasks([plant])
        case 0:
            world.set(plant, frozen=chance.random() < 0.3)
        case 1:
            world.set(plant, auto_update=chance.random() < 0.7)
        case 2:
            plant.is_editing = chance.random() < 0.3
            plant.cook.touch(plant)
        case 3:
            plant.cook.send(Event.CANCEL)
        case 4:
            plant.value, plant.shown = chance.randrange(7), chance.randrange(7)
            plant.cook.send(Event.UNDO)
        case 5:  # by hand
            plant.output, plant.edits = -1, plant.edits + 1
            plant.cook.touch(plant)
        case 6:
            world.wait()
            for each in world.plants:
                assert_at_rest(each)
        case asking:
            world.run(math.inf, is_asked=asking == 8)
            for each in world.plants:
                assert_at_rest(each, is_asked=asking == 8)


def test_any_sequence_of_events_ends_in_the_plant_that_its_values_describe(monkeypatch):
    seen, send = set(), Cook.send
    monkeypatch.setattr(Cook, "send", lambda c, e: (seen.add((c.state, e)), send(c, e)))
    for seed in range(150):
        chance, world = random.Random(seed), World(1 + seed % 3)
        for _ in range(300):
            act(world, chance)
            assert all(each.cook.task is None or each.cook.is_busy for each in world.plants)
    assert {(state, event) for state, row in TRANSITIONS.items() for event in row} <= seen


def test_the_table_has_every_state_and_only_an_event_ends_a_rest():
    assert TRANSITIONS.keys() == set(State)
    for state in set(State) - BUSY:
        assert TRANSITIONS[state][Event.CHANGE] is State.WAITING
        assert not TRANSITIONS[state].keys() & {Event.START, Event.SETTLE}


@pytest.fixture
def cooking():
    world = World(1)
    world.set(world.plants[0], value=1)
    world.run()
    assert world.plants[0].cook.state is State.COOKING
    return world, world.plants[0]


def test_a_drag_shows_a_result_on_its_way_and_gives_up_only_a_slow_cook(cooking):
    world, plant = cooking
    world.set(plant, value=2)
    world.run()
    world.end_tasks()
    world.run()
    assert (plant.shown, plant.started, plant.cook.is_dragged) == (1, [1, 2], True)
    world.set(plant, value=3)
    world.now += PATIENCE + 0.01
    world.run()
    assert (plant.shown, plant.started) == (1, [1, 2, 3])


def test_a_cancelled_cook_starts_again_only_when_it_is_asked_for(cooking):
    world, plant = cooking
    plant.cook.send(Event.CANCEL)
    world.set(plant)
    world.run(math.inf)
    assert (plant.cook.state, plant.started) == (State.CANCELLED, [1])
    world.run(math.inf, is_asked=True)
    assert (plant.cook.state, plant.shown) == (State.CURRENT, 1)


def test_a_follow_up_waits_for_rest_and_outlasts_a_change_that_does_not_matter(cooking):
    world, plant = cooking
    world.end_tasks()
    world.run()
    assert (plant.cook.state, plant.started) == (State.RESTING, [1])
    world.now += REST_SECONDS
    world.run()
    world.set(plant)
    world.wait()
    assert (plant.output, plant.started) == (1, [1, 1])


def test_a_fault_in_the_add_on_is_raised_and_leaves_the_cook_at_rest(cooking):
    world, plant = cooking
    plant.cook.task.result = lambda: 1 / 0
    with pytest.raises(ZeroDivisionError):
        world.run(math.inf)
    assert plant.cook.state is State.FAILED


def test_it_needs_no_blender():
    assert "bpy" not in sys.modules
