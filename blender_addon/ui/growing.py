"""The operators that start and cook plants."""

import math
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty
from bpy.types import Context, Event

from sapwood import Graph
from sapwood.stages import Trait

from .. import runtime
from ..cook.states import BEHIND
from ..editing import copying, making, preset_library
from ..geonodes import skin
from ..live import door, timer, upkeep
from ..nodes.stage_nodes import first_node, nodes_of
from ..plant import finding
from ..plant.forest import forests, selected_forests
from ..plant.plant import Plant, families
from .base import Operator, PlantOperator, select_only
from .panels import progress_text

# Far apart, so that New Seed on one variation does not give its neighbour.
_SEED_STEP = 1009
# A tree this small would look bald with only a share of its leaves in the viewport.
_FEW_POINTS = 6000


def _typical_age(plant: Plant) -> int:
    """0 if it has none, or if its size decides that, so that variations follow the size too."""
    node, source = first_node(plant.tree, Trait.AGES), finding.source_node(plant.tree)
    sizes = ("auto_tree_height", "auto_crown_width")
    is_sized = (source and source.source) or not all(getattr(node, each, True) for each in sizes)
    return 0 if node is None or (is_sized and getattr(node, "auto_age", False)) else node.age


class Starter(Operator):
    """Works on the active plant, or else starts one in the chosen object."""

    # The first node with this trait is displayed, in place of the Output.
    shown: Trait | None = None

    def start(self, context: Context, graph: Graph, name: str, preset: str = "") -> Plant:
        plant = making.create(context, graph, name, finding.selected_objects(context), preset)
        # It may only lack the objects that the artist has yet to pick.
        self.keeps_faults = bool(graph.with_trait(Trait.PICKS))
        self.show(plant)
        try:
            self.cook([plant])
        except ValueError:
            making.remove(plant)
            raise
        if nodes_of(plant.tree, Trait.GROWS_TO_SIZE) and 0 < len(plant.data.points) < _FEW_POINTS:
            skin.set_input(plant.object, "Viewport Leaves", 1.0)
        select_only(context, plant.object)
        return plant

    def show(self, plant: Plant) -> None:
        plant.check_thawed("regrow it")
        wanted = first_node(plant.tree, self.shown) if self.shown else None
        for node in nodes_of(plant.tree):
            if node.is_displayed != (node == wanted):
                node.is_displayed = node == wanted
        skin.ensure(plant.object)


class _FromPreset(Starter):
    preset: EnumProperty(
        name="Preset",
        description="The kind of plant. An existing plant keeps its values, unless this differs",
        items=preset_library.items,
        options={"SKIP_SAVE"},
    )

    def run(self, context: Context) -> None:
        is_given = self.properties.is_property_set("preset")
        plant = finding.active_plant(context)
        if plant is None:
            preset = self.preset if is_given else context.scene.sapwood_preset
            self.start(context, preset_library.load(preset), preset_library.label(preset), preset)
            return
        plant.check_editable()

        def prepare(each: Plant) -> None:
            if is_given and self.preset != each.tree.preset and not each.settings.frozen:
                making.switch_preset(each, self.preset)
            self.show(each)

        self.cook(self.for_each(chosen := finding.selected_plants(context), prepare))
        if len(chosen) == 1:
            select_only(context, plant.object)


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

    def run(self, context: Context) -> None:
        door.update(is_asked=True)
        every = upkeep.Survey(families(), forests()).owners
        if faults := [f"{each.name}, {each.cook.error}" for each in every if each.cook.error]:
            raise ValueError("; ".join(faults))


class SAPWOOD_OT_new_seed(PlantOperator):
    """Grow another plant of the same kind"""

    bl_idname = "sapwood.new_seed"
    bl_label = "New Seed"

    acts_on_selection = True

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) or bool(selected_forests(context))

    def change(self, context: Context, plant: Plant) -> None:
        if plant.settings.is_variation or len(plant.family) > 1:
            plant.settings.seed += 1
        else:
            making.reseed(plant.tree)

    def run(self, context: Context) -> None:
        super().run(context)
        for forest in (chosen := selected_forests(context)):
            forest.settings.seed += 1
        self.cook(chosen)


class SAPWOOD_OT_refit(PlantOperator):
    """Scale every length again, to the size that the source or the built-in crown has now"""

    bl_idname = "sapwood.refit"
    bl_label = "Refit"
    acts_on_selection = True

    def change(self, context: Context, plant: Plant) -> None:
        making.refit(plant.tree)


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

    def change(self, context: Context, plant: Plant) -> None:
        step = self.spacing * (making.width(door.current(plant, is_asked=True)) or plant.tree.size)
        last_seed, copies = max(each.settings.seed for each in plant.family), [plant]
        age = plant.settings.age or _typical_age(plant)
        for number in range(1, self.count + 1):
            copies.append(copy := copying.copy(plant, self.linked))
            copy.object.location.x += number * step
            if self.linked:
                share = 1 + self.age_range * (2 * (number * 0.618 % 1) - 1)
                copy.settings.age = math.ceil(age * share)
                copy.settings.seed = (last_seed + _SEED_STEP * number) % 2**31
            else:
                making.reseed(copy.tree, _SEED_STEP * number)
        self.cook([plant] if self.linked else copies[1:])


class SAPWOOD_OT_unlink_variation(PlantOperator):
    """Give the variation a graph of its own"""

    bl_idname = "sapwood.unlink_variation"
    bl_label = "Unlink"
    acts_on_selection = True

    def change(self, context: Context, plant: Plant) -> None:
        if plant.settings.is_variation:
            copying.unlink(plant)


class SAPWOOD_OT_watch_for_escape(bpy.types.Operator):
    """Show a long cook's progress in the status bar, and cancel it on Esc"""

    bl_idname = "sapwood.watch_for_escape"
    bl_label = "Growing"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, event: Event) -> set[Any]:
        if any(each.bl_idname == self.bl_idname for each in context.window.modal_operators):
            return {"CANCELLED"}
        self._timer = context.window_manager.event_timer_add(0.1, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[Any]:
        is_escape = event.type == "ESC" and event.value == "PRESS"
        if is_escape:
            timer.cancel_all()
        cook = next((each for each in runtime.cooks.values() if each.state in BEHIND), None)
        if cook is None:
            self.cancel(context)
            return {"CANCELLED"} if is_escape else {"CANCELLED", "PASS_THROUGH"}
        context.workspace.status_text_set(f"Sapwood: {progress_text(cook)}")
        return {"PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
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
