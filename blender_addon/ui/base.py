"""What Sapwood's operators share."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import bpy
from bpy.types import Context, Object

from .. import undo
from ..editing import sharing
from ..live import door, timer, upkeep
from ..output import children
from ..plant import finding
from ..plant.forest import Forest
from ..plant.plant import Plant, families


def select_only(context: Context, chosen: Object) -> None:
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    context.view_layer.update()
    for each in list(context.view_layer.objects.selected):
        each.select_set(False)
    if chosen.name in context.view_layer.objects:
        chosen.select_set(True)
        context.view_layer.objects.active = chosen


def hide(plant: Plant) -> None:
    for each in filter(None, (plant.object, children.child_of(plant.object))):
        each.hide_set(True)
        each.hide_render = True


class Operator(bpy.types.Operator):
    """A subclass's `run` raises ValueError or OSError to tell the artist what is wrong."""

    bl_options = {"REGISTER", "UNDO"}
    # Whether a cook's fault is only a warning, so that the change before it stays an undo step.
    keeps_faults = False

    def run(self, context: Context) -> None:
        raise NotImplementedError

    def execute(self, context: Context) -> set[Any]:
        try:
            # No undo step follows one that fails, or that a script calls.
            with undo.late_writes():
                context.view_layer.update()
                upkeep.run()
                with sharing.paused():
                    self.run(context)
        except (ValueError, OSError, MemoryError) as error:
            self.report({"ERROR"}, str(error) or "There is not enough memory")
            return {"CANCELLED"}
        return {"FINISHED"}

    def cook(self, owners: Sequence[Plant | Forest]) -> None:
        """Plants with their linked variations. A script gets them finished. A click gets the window
        back soon, and leaves the rest to the timer."""
        by_graph, is_click = families(), self.options.is_invoke and not bpy.app.background
        related = [
            [each, *(by_graph.get(each.tree, ()) if isinstance(each, Plant) else ())]
            for each in owners
        ]
        every = [each for own in related for each in own]
        door.update(every, is_asked=True, seconds=timer.FIRST_SLICE if is_click else math.inf)
        for owner, own in zip(owners, related, strict=True):
            own += owner.trees if isinstance(owner, Forest) else ()
            error = next((each.cook.error for each in own if each.cook.error), None)
            if error and (self.keeps_faults or len(owners) > 1 or isinstance(owner, Forest)):
                self.report({"WARNING"}, f"{owner.name}: {error}")
            elif error:
                raise error
            for warning in (each for r in owner.cook.reports.values() for each in r.warnings):
                self.report({"WARNING"}, warning)

    def for_each(self, plants: list[Plant], act: Callable[[Plant], None]) -> list[Plant]:
        """Returns those that it worked on. Among several, a fault is only a warning."""
        done = []
        for plant in plants:
            try:
                act(plant)
                done.append(plant)
            except ValueError as error:
                if len(plants) == 1:
                    raise
                self.report({"WARNING"}, f"{plant.name}: {error}")
        return done


class PlantOperator(Operator):
    """Changes the active plant, or each selected one, and then cooks it if Auto Update is on."""

    acts_on_selection = False

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a plant of this file")
        return (plant := finding.active_plant(context)) is not None and plant.is_editable

    def change(self, context: Context, plant: Plant) -> None:
        raise NotImplementedError

    def run(self, context: Context) -> None:
        chosen = finding.selected_plants(context)[: None if self.acts_on_selection else 1]
        changed = self.for_each(chosen, partial(self.change, context))
        upkeep.run(changed)
        self.cook([each for each in changed if each.settings.auto_update])
