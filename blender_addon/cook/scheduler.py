"""Shares a slice of time among cooks. With an infinite one, it returns when they are done."""

import itertools
import math
import time
from collections.abc import Iterable, Sequence

from .cook import Cook, Subject
from .states import BEHIND, State

_TURN_SECONDS = 0.002


def first_ended(cooks: Iterable[Cook], deadline: float) -> Cook | None:
    """Waits for any of their tasks, by `time.monotonic`."""
    tasks = {cook: task for cook in cooks if (task := cook.task)}
    for task in itertools.cycle(tasks.values()):
        ended = next((cook for cook, each in tasks.items() if each.has_ended), None)
        if ended or time.monotonic() >= deadline:
            return ended
        task.wait(_TURN_SECONDS)
    return None


def _deliver(subjects: Sequence[Subject], deadline: float) -> Iterable[Subject]:
    """Yields each once it has its result."""
    by_cook = {each.cook: each for each in subjects}
    while cook := first_ended(by_cook, deadline):
        cook.deliver(by_cook[cook])
        yield by_cook[cook]
        if time.monotonic() >= deadline:
            return


def cook(subjects: Sequence[Subject], deadline: float, is_asked: bool = False) -> None:
    """Plans those that have changed, or all if `is_asked`, and delivers what has been cooked."""
    is_urgent = deadline == math.inf
    for each in subjects:
        if is_asked or each.cook.needs_plan or (is_urgent and each.cook.state is State.OVERTAKEN):
            each.cook.plan(each, is_asked)
            if not is_asked and time.monotonic() >= deadline:
                break
    for each in _deliver([each for each in subjects if each.cook.state in BEHIND], deadline):
        if each.cook.needs_plan:  # its next cook can run while Blender shows this one
            each.cook.plan(each)


def follow_up(subjects: Sequence[Subject], deadline: float) -> None:
    """A follow-up waits for every cook, which the artist is watching."""
    is_free = not any(each.cook.state in BEHIND for each in subjects)

    def is_due(cook: Cook) -> bool:
        return is_free and (
            cook.has_rested or (deadline == math.inf and cook.state is State.RESTING)
        )

    for each in (each for each in subjects if is_due(each.cook)):
        each.cook.start_follow_up(each)
        if time.monotonic() >= deadline:
            break
    for each in _deliver([e for e in subjects if e.cook.state is State.FINISHING], deadline):
        if is_due(each.cook):
            each.cook.start_follow_up(each)


def has_work(cooks: Sequence[Cook], deadline: float) -> bool:
    """Whether `cook` or `follow_up` could do anything. It waits for a task until the deadline."""
    is_behind = any(each.state in BEHIND for each in cooks)
    is_due = any(each.needs_plan or (each.has_rested and not is_behind) for each in cooks)
    return is_due or first_ended(cooks, deadline) is not None
