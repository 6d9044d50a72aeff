"""The operators that start and cook plants."""

import math
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty

from sapwood import Graph
from sapwood.stages import Trait

from ..geonodes import skin
from ..nodes import activity
from ..nodes.stage_nodes import nodes_of
from ..plants import cooking, finding, forests, live, making, selection, upkeep, variations
from . import preset_library
from .base import Operator, PlantOperator, check_editable, select_only


class Starter(Operator):
    """Works on the active plant, or else starts one in the chosen object."""

    def start(self, context: Any, graph: Graph, name: str, shown: Trait | None = None) -> Any:
        plant = making.create(context, graph, name, selection.objects(context))
        try:
            self.show(plant, shown)
        except ValueError as error:
            if not graph.with_trait(Trait.PICKS):
                making.remove(plant)
                raise
            # It may only lack the objects that the artist has yet to pick.
            self.report({"WARNING"}, str(error))
        select_only(context, plant)
        return plant

    def show(self, plant: Any, shown: Trait | None = None) -> None:
        """Cooks the Output, or the first node that has the trait `shown`."""
        if plant.data.sapwood.frozen:
            raise ValueError(f"'{plant.name}' is frozen: turn Freeze off to regrow it")
        tree = plant.sapwood.graph
        wanted = finding.first_node(tree, shown) if shown else None
        for node in nodes_of(tree):
            if node.is_displayed != (node == wanted):
                node.is_displayed = node == wanted
        skin.ensure(plant)
        self.cook(plant)


class _FromPreset(Starter):
    preset: EnumProperty(
        name="Preset",
        description="The kind of plant. An existing plant keeps its values, unless this differs",
        items=preset_library.items,
        options={"SKIP_SAVE"},
    )
    shown: Trait | None = None

    def run(self, context: Any) -> None:
        is_given = self.properties.is_property_set("preset")
        plant = finding.active_plant(context)
        if plant is None:
            # A script that never set the picker gets what it got before the picker had species.
            is_picked = self.options.is_invoke or context.scene.is_property_set("sapwood_preset")
            picked = context.scene.sapwood_preset if is_picked else ""
            preset = self.preset if is_given else picked or "OAK"
            graph = preset_library.load(preset)
            plant = self.start(context, graph, preset_library.label(preset), self.shown)
            plant.sapwood.graph.preset = preset
            return
        check_editable(plant)

        def act(each: Any) -> None:
            is_other = is_given and self.preset != each.sapwood.graph.preset
            if is_other and not each.data.sapwood.frozen:
                switch_preset(each, self.preset)
            self.show(each, self.shown)

        self.for_each(chosen := selection.plants(context), act)
        if len(chosen) == 1:
            select_only(context, plant)


def switch_preset(plant: Any, preset: str) -> None:
    making.replace_graph(plant, preset_library.load(preset))
    plant.sapwood.graph.preset = preset


class SAPWOOD_OT_scatter(_FromPreset):
    """Show the attractors that the plant will grow toward"""

    bl_idname = "sapwood.scatter"
    bl_label = "Scatter"
    shown = Trait.SCATTER


class SAPWOOD_OT_grow(_FromPreset):
    """Grow the active plant, or a new one in the selected object or in a built-in crown"""

    bl_idname = "sapwood.grow"
    bl_label = "Grow"


class SAPWOOD_OT_cook(Operator):
    """Bring every plant that is out of date up to date"""

    bl_idname = "sapwood.cook"
    bl_label = "Update All Plants"

    def run(self, context: Any) -> None:
        errors = [(each.name, forests.cook(each)) for each in finding.forests()]
        errors += [
            (plants[0].name, cooking.cook(tree, plants))
            for tree, groups in upkeep.tend_all().items()
            for plants in groups
        ]
        if faults := [f"{name}, {error}" for name, error in errors if error]:
            raise ValueError("; ".join(faults))


class SAPWOOD_OT_new_seed(PlantOperator):
    """Grow another plant of the same kind"""

    bl_idname = "sapwood.new_seed"
    bl_label = "New Seed"

    acts_on_selection = True

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) or bool(selection.forests(context))

    def change(self, context: Any, plant: Any) -> None:
        if plant.data.sapwood.is_variation or len(finding.with_variations(plant)) > 1:
            plant.data.sapwood.seed += 1
        else:
            making.reseed(plant.sapwood.graph)

    def run(self, context: Any) -> None:
        super().run(context)
        for forest in selection.forests(context):
            forest.data.sapwood_forest.seed += 1
            if not self.is_click and (error := forests.cook(forest)):
                self.report({"WARNING"}, f"{forest.name}: {error}")


class SAPWOOD_OT_refit(PlantOperator):
    """Scale every length again, to the size that the source or the built-in crown has now"""

    bl_idname = "sapwood.refit"
    bl_label = "Refit"
    acts_on_selection = True

    def change(self, context: Any, plant: Any) -> None:
        making.refit(plant.sapwood.graph)


class SAPWOOD_OT_variations(PlantOperator):
    """Add copies of the plant side by side, each with a seed of its own"""

    bl_idname = "sapwood.variations"
    bl_label = "Variations"

    count: IntProperty(
        name="Count", description="How many to add", default=4, min=1, max=200, soft_max=20
    )
    spacing: FloatProperty(
        name="Spacing",
        description="The distance between them, in plant widths",
        default=1.1,
        min=0,
        soft_max=3,
    )
    linked: BoolProperty(
        name="Linked",
        description="Keep them all on this plant's graph, so that one edit changes them all",
    )
    age_range: FloatProperty(
        name="Age Range",
        description="How much younger or older than this tree the linked ones are",
        default=0.2,
        min=0,
        max=0.9,
        subtype="FACTOR",
    )
    acts_on_selection = True

    def change(self, context: Any, plant: Any) -> None:
        self.cook(plant)
        step = self.spacing * (making.width(plant) or plant.sapwood.graph.size)
        last_seed = max(each[0].data.sapwood.seed for each in finding.with_variations(plant))
        for number in range(1, self.count + 1):
            copy = variations.copy(plant, self.linked)
            copy.location.x += number * step
            if self.linked:
                share = 1 + self.age_range * (2 * (number * 0.618 % 1) - 1)
                copy.data.sapwood.age = math.ceil(variations.age_of(plant) * share)
                copy.data.sapwood.seed = (last_seed + variations.SEED_STEP * number) % 2**31
            else:
                making.reseed(copy.sapwood.graph, variations.SEED_STEP * number)
                self.cook(copy)
        self.cook(plant)


class SAPWOOD_OT_unlink_variation(PlantOperator):
    """Give the variation a graph of its own"""

    bl_idname = "sapwood.unlink_variation"
    bl_label = "Unlink"
    acts_on_selection = True

    def change(self, context: Any, plant: Any) -> None:
        if plant.data.sapwood.is_variation:
            variations.unlink(plant)


class SAPWOOD_OT_watch_for_escape(bpy.types.Operator):
    """Show a long cook's progress in the status bar, and cancel it on Esc"""

    bl_idname = "sapwood.watch_for_escape"
    bl_label = "Growing"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Any, event: Any) -> set[Any]:
        if any(each.bl_idname == self.bl_idname for each in context.window.modal_operators):
            return {"CANCELLED"}
        self._timer = context.window_manager.event_timer_add(0.1, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
        is_escape = event.type == "ESC" and event.value == "PRESS"
        if is_escape:
            cooking.cancel_all()
            live.redraw()
        job = next((state.job for state in activity.everything() if state.job), None)
        if job is None:
            self.cancel(context)
            return {"CANCELLED"} if is_escape else {"CANCELLED", "PASS_THROUGH"}
        context.workspace.status_text_set(f"Sapwood: {job.progress_text}")
        return {"PASS_THROUGH"}

    def cancel(self, context: Any) -> None:
        context.window_manager.event_timer_remove(self._timer)
        context.workspace.status_text_set(None)


CLASSES = [
    SAPWOOD_OT_scatter,
    SAPWOOD_OT_grow,
    SAPWOOD_OT_cook,
    SAPWOOD_OT_new_seed,
    SAPWOOD_OT_refit,
    SAPWOOD_OT_variations,
    SAPWOOD_OT_unlink_variation,
    SAPWOOD_OT_watch_for_escape,
]
