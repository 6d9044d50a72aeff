"""What Sapwood's operators share."""

import math
import time
from collections.abc import Callable
from typing import Any

import bpy

from sapwood import graph_json

from .. import undo
from ..plants import cooking, finding, outputs, selection, upkeep

# A button cooks for this long, and leaves the rest to the timer.
BUTTON_SECONDS = 0.08


def select_only(context: Any, chosen: Any) -> None:
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    context.view_layer.update()
    for each in list(context.view_layer.objects.selected):
        each.select_set(False)
    if chosen.name in context.view_layer.objects:
        chosen.select_set(True)
        context.view_layer.objects.active = chosen


def hide(plant: Any) -> None:
    for each in filter(None, (plant, outputs.of(plant))):
        each.hide_set(True)
        each.hide_render = True


def check_editable(plant: Any) -> None:
    if finding.is_linked(plant):
        raise ValueError(f"'{plant.name}' is linked from another file: append it to change it")
    graph_json.check_version(plant.sapwood.graph.format_version)


class Operator(bpy.types.Operator):
    """A subclass's `run` raises ValueError or OSError to tell the artist what is wrong."""

    bl_options = {"REGISTER", "UNDO"}
    # One for all the cooks of an `execute`. A modal tool has none.
    _deadline = None

    def run(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> set[Any]:
        self._deadline = time.monotonic() + BUTTON_SECONDS
        try:
            # No undo step follows one that fails, or that a script calls.
            with undo.late_writes():
                context.view_layer.update()
                upkeep.tend_all()
                with selection.unshared():
                    self.run(context)
        except (ValueError, OSError, MemoryError) as error:
            self.report({"ERROR"}, str(error) or "There is not enough memory")
            return {"CANCELLED"}
        return {"FINISHED"}

    @property
    def is_click(self) -> bool:
        return self.options.is_invoke and not bpy.app.background

    def cook(self, plant: Any) -> None:
        """With its linked variations. A script gets them finished. A click gets the interface
        back soon."""
        deadline = self._deadline or time.monotonic() + BUTTON_SECONDS
        for plants in finding.with_variations(plant):
            seconds = max(deadline - time.monotonic(), 0) if self.is_click else math.inf
            if error := cooking.cook(plant.sapwood.graph, plants, seconds):
                raise error
        for report in finding.state(plant).evaluator.reports.values():
            for warning in report.warnings:
                self.report({"WARNING"}, warning)

    def for_each(self, plants: list[Any], act: Callable[[Any], None]) -> None:
        """Among several, a fault is a warning, so that what was done stays an undo step."""
        for plant in plants:
            try:
                act(plant)
            except ValueError as error:
                if len(plants) == 1:
                    raise
                self.report({"WARNING"}, f"{plant.name}: {error}")


class PlantOperator(Operator):
    """Changes the active plant's graph, or that of each selected one, and then cooks it if Auto
    Update is on."""

    acts_on_selection = False

    @classmethod
    def poll(cls, context: Any) -> bool:
        plant = finding.active_plant(context)
        cls.poll_message_set("Select a plant of this file")
        return plant is not None and finding.is_editable(plant)

    def change(self, context: Any, plant: Any) -> None:
        raise NotImplementedError

    def run(self, context: Any) -> None:
        def act(plant: Any) -> None:
            self.change(context, plant)
            upkeep.tend(plant.sapwood.graph, finding.with_variations(plant))
            if plant.data.sapwood.auto_update:
                self.cook(plant)

        self.for_each(selection.plants(context)[: None if self.acts_on_selection else 1], act)
