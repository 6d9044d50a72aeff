"""The one way to a plant that is up to date. Buttons, the timer, saves and renders all take it."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import bpy
from bpy.types import Depsgraph

from .. import undo
from ..cook import scheduler
from ..cook.states import BEHIND
from ..editing import sharing
from ..nodes import changes
from ..plant.forest import Forest
from ..plant.plant import Plant, families
from ..sources import inputs
from . import upkeep
from .cooking import ForestSubject, PlantSubject

Owner = Plant | Forest
# Looking a large scene over may take a whole slice, so the cooks get at least this much.
_LEAST_SECONDS = 0.005


@contextmanager
def _writing() -> Iterator[None]:
    with undo.late_writes(), sharing.paused(), changes.own_writes():
        yield


def _subjects(plants: Sequence[Plant], frame: Depsgraph | None = None) -> list[PlantSubject]:
    by_graph = families()
    known = {each: each for family in by_graph.values() for each in family}
    own = (known.get(each, each) for each in dict.fromkeys(plants))
    return [PlantSubject(each, by_graph.get(each.tree, [each]), frame) for each in own]


def _run(
    plants: Sequence[PlantSubject], forests: Sequence[Forest], deadline: float, is_asked: bool
) -> None:
    woods = list(map(ForestSubject, forests))
    replanted = [each for each in woods if any(t.cook.state in BEHIND for t in each.owner.trees)]
    try:
        scheduler.cook(plants, max(deadline, time.monotonic() + _LEAST_SECONDS), is_asked)
        for each in woods if is_asked else replanted:
            each.cook.touch(each)
        scheduler.follow_up([*plants, *woods], max(deadline, time.monotonic() + _LEAST_SECONDS))
    finally:
        upkeep.mark_busy([*(each.owner for each in plants), *forests])


def update(
    chosen: Sequence[Owner] | None = None, *, is_asked: bool = False, seconds: float = math.inf
) -> None:
    """Brings these, or else all, up to date. If `seconds` is too short, the timer does the rest.

    With `is_asked`, as for the Grow button, sources are read again, and neither Auto Update nor Esc
    holds a plant back. A fault is left in the owner's `cook.error`.
    """
    deadline = time.monotonic() + seconds
    if seconds == math.inf or is_asked:
        bpy.context.view_layer.update()  # which tells of what a script has moved
    with _writing():
        scene = upkeep.run(chosen)
        forests = scene.forests if chosen is None else [e for e in chosen if isinstance(e, Forest)]
        if is_asked:
            inputs.read_again([each.data for each in forests])
        if is_asked or any(each.cook.state in BEHIND for each in forests):
            scheduler.cook(list(map(ForestSubject, forests)), deadline, is_asked)
            upkeep.mark_busy(forests)
            scene = upkeep.run(chosen) if forests else scene
        plants = scene.plants if chosen is None else [e for e in chosen if isinstance(e, Plant)]
        subjects = _subjects([*plants, *(tree for each in forests for tree in each.trees)])
        if is_asked:
            upkeep.read_sources_again({each.owner.tree: each.family for each in subjects})
        _run(subjects, forests, deadline, is_asked)


def update_for_frame(plants: Sequence[Plant], forests: Sequence[Forest], frame: Depsgraph) -> None:
    """With the values and the places that are keyed for this frame."""
    with _writing():
        _run(_subjects(plants, frame), forests, math.inf, is_asked=True)


def current(plant: Plant, is_asked: bool = False) -> Plant:
    """For whatever is about to read it. Raises GraphError if it is behind and cannot cook."""
    if plant.is_editable:
        upkeep.run([plant])
        was_behind = is_asked or plant.cook.is_busy
        update([plant], is_asked=is_asked)
        if was_behind and plant.cook.error:
            raise plant.cook.error
    return plant
