"""What Sapwood's operators share."""

import math
from typing import Any

import bpy

from sapwood import graph_json

from ..nodes import activity
from ..plants import cooking, finding, outputs, upkeep

# A button cooks for this long, and leaves the rest to the timer.
_BUTTON_SECONDS = 0.4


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

    def run(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> set[Any]:
        try:
            context.view_layer.update()
            upkeep.tend_all()
            self.run(context)
        except (ValueError, OSError, MemoryError) as error:
            self.report({"ERROR"}, str(error) or "There is not enough memory")
            return {"CANCELLED"}
        return {"FINISHED"}

    def cook(self, plant: Any) -> None:
        """A script gets the finished plant. A click gets the interface back soon."""
        is_click = self.options.is_invoke and not bpy.app.background
        tree = plant.sapwood.graph
        error = cooking.cook(tree, finding.twins(plant), _BUTTON_SECONDS if is_click else math.inf)
        if error:
            raise error
        for report in activity.of(tree).evaluator.reports.values():
            for warning in report.warnings:
                self.report({"WARNING"}, warning)


class PlantOperator(Operator):
    """Changes the active plant's graph, and then cooks it if Auto Update is on."""

    @classmethod
    def poll(cls, context: Any) -> bool:
        plant = finding.active_plant(context)
        cls.poll_message_set("Select a plant of this file")
        return plant is not None and finding.is_editable(plant)

    def change(self, context: Any, plant: Any) -> None:
        raise NotImplementedError

    def run(self, context: Any) -> None:
        plant = finding.active_plant(context)
        self.change(context, plant)
        upkeep.tend(plant.sapwood.graph, finding.twins(plant))
        if plant.data.sapwood.auto_update:
            self.cook(plant)
