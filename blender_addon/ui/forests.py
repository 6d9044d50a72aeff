"""The Forest button, and a forest's panels."""

from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty
from bpy.types import Context, UILayout

from sapwood import presets
from sapwood.stages import Trait

from .. import units
from ..cook.states import BEHIND, State
from ..editing import preset_library, sharing
from ..forest import planting
from ..forest import settings as forest_settings
from ..geonodes import floor
from ..geonodes import forest as nodes
from ..nodes import drawing, picks
from ..nodes.stage_nodes import nodes_of
from ..plant import finding
from ..plant.forest import NOTES, SCHEDULE, Forest, active_forest, is_forest, the_forest
from ..plant.plant import is_plant
from ..sources import shapes
from .base import Operator, select_only
from .panels import Tab, change_all, modifier_inputs, progress, say, stage_panels

_USUAL_TREE = "ENGLISH_OAK"
_MOST_NOTES = 6


class SAPWOOD_OT_forest(Operator):
    """Cover the selected terrain, or line the selected path, with the picked species"""

    bl_idname = "sapwood.forest"
    bl_label = "Forest"
    bl_options = {"UNDO"}

    count: IntProperty(
        name="Trees", description="0 for as many as have room", min=0, options={"SKIP_SAVE"}
    )

    def run(self, context: Context) -> None:
        chosen = [
            each
            for each in finding.selected_objects(context)
            if shapes.has_geometry(each) and not (is_plant(each) or is_forest(each))
        ]
        paths = [each for each in chosen if each.type == "CURVE" or shapes.is_path(each)]
        terrains = [each for each in chosen if each not in paths]
        if not chosen or len(paths) > 1 or len(terrains) > 1:
            raise ValueError("Select one terrain, one path, or one of each")
        forest = planting.create(context, units.metre())
        settings, picked = forest.settings, context.scene.sapwood_preset
        settings.source, settings.path = next(iter(terrains), None), next(iter(paths), None)
        if paths:  # an avenue is planted at one time
            settings.ages = (42, 46)
        if self.count:
            settings.place_by, settings.count = "COUNT", self.count
        preset = picked if picked in preset_library.plantable() else _USUAL_TREE
        forest_settings.set_preset(settings.mix.add(), preset)
        settings.is_woodland = settings.has_floor = not paths and preset not in presets.BUILT
        select_only(context, forest.object)
        self.cook([forest])


class _OnForest(Operator):
    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a forest of this file")
        return active_forest(context) is not None


class SAPWOOD_OT_add_species(_OnForest):
    """Add a species to the forest's mix"""

    bl_idname = "sapwood.add_species"
    bl_label = "Add Species"

    preset: EnumProperty(
        name="Species", items=preset_library.grouped_items, default=preset_library.FIRST
    )

    def run(self, context: Context) -> None:
        forest = the_forest(context)
        settings = forest.settings
        preset_library.load(self.preset)  # an own preset may be unreadable
        forest_settings.set_preset(settings.mix.add(), self.preset)
        settings.active_species = len(settings.mix) - 1
        self.cook([forest])


class SAPWOOD_OT_remove_species(_OnForest):
    """Take the highlighted species out of the forest's mix"""

    bl_idname = "sapwood.remove_species"
    bl_label = "Remove Species"

    def run(self, context: Context) -> None:
        forest = the_forest(context)
        settings = forest.settings
        if forest.is_from_plan:
            raise ValueError(
                "A plan's species cannot be removed: pick another for it, or edit the table"
            )
        settings.mix.remove(settings.active_species)
        settings.active_species = max(min(settings.active_species, len(settings.mix) - 1), 0)
        self.cook([forest])


class SAPWOOD_UL_species(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Context,
        layout: UILayout,
        data: object,
        item: Any,
        icon: int,
        active_data: object,
        active_property: str,
    ) -> None:
        row = layout.split(factor=1 if SCHEDULE in item.id_data else 0.62, align=True)
        picture = layout.enum_item_icon(item, "preset", item.preset)
        row.label(text=item.graph.name if item.graph else "None", icon_value=picture)
        if SCHEDULE not in item.id_data:
            row.prop(item, "share", text="")


class _ForestTab(Tab):
    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_forest(context) is not None


def _status(layout: UILayout, context: Context, forest: Forest) -> None:
    own, trees = forest.cook, [each.cook for each in forest.trees]
    if error := next((each.error for each in (own, *trees) if each.error), None):
        say(layout, context, str(error), "CANCEL")
    if own.state in BEHIND:
        progress(layout, own)
    elif left := sum(each.state in BEHIND for each in trees):
        layout.progress(factor=1 - left / len(trees), text=f"{left} to grow, Esc to cancel")
    elif any(each.outcome is State.CANCELLED for each in (own, *trees)):
        say(layout, context, "Cancelled, so this is the old forest: press Update")
    elif own.outcome is State.EDITING:
        say(layout, context, "Out of date until it leaves Edit Mode")
    if notes := forest.data.get(NOTES):
        for line in notes.lines[:_MOST_NOTES]:
            say(layout, context, line.body, "ERROR")
        if more := len(notes.lines[_MOST_NOTES:]):
            say(layout, context, f"The text '{notes.name}' has {more:,} more")
    count = len(forest.data.vertices)
    layout.label(text=f"{count:,} plants, from {len(forest.canopy)} that are grown")


def _shown_values(forest: Forest) -> list[str]:
    own = forest.settings
    if forest.is_from_plan:
        return ["years_on", "source"]
    names = ["source", "path", *["width"] * bool(own.path), "place_by"]
    names += {"SPACING": ["spacing"], "COUNT": ["count"]}.get(own.place_by, [])
    names += ["ages", *["is_woodland", "has_floor"] * (not own.path)]
    return [*names, "is_unique", *["variants"] * (not own.is_unique)]


class SAPWOOD_PT_forest(_ForestTab):
    bl_label = "Forest"

    def _draw_mix(self, forest: Forest) -> None:
        row, settings = self.layout.row(), forest.settings
        row.template_list(
            "SAPWOOD_UL_species", "", settings, "mix", settings, "active_species", rows=3
        )
        if forest.is_from_plan:
            return
        buttons = row.column(align=True)
        buttons.operator_menu_enum("sapwood.add_species", "preset", text="", icon="ADD")
        buttons.operator("sapwood.remove_species", text="", icon="REMOVE")

    def _draw_limits(self, layout: UILayout, settings: Any) -> None:
        if settings.source and not settings.path:
            picks.draw_density(layout, settings)
        row = layout.row(align=True)
        row.prop(settings, "obstacles")
        row.operator("sapwood.direct", text="", icon="ADD").role = "OBSTACLES"
        if settings.obstacles:
            layout.prop(settings, "clearance")

    def draw(self, context: Context) -> None:
        layout, forest = self.layout, the_forest(context)
        settings = forest.settings
        change_all(layout, context)
        self._draw_mix(forest)
        row = layout.row(align=True)
        row.operator("sapwood.new_seed", icon="FILE_REFRESH")
        row.operator("sapwood.cook", text="Update", icon="OUTLINER_OB_CURVES")
        row.operator("sapwood.export", text="", icon="EXPORT")
        values = layout.column()
        values.use_property_split, values.use_property_decorate = True, False
        for name in _shown_values(forest):
            values.prop(settings, name)
        if not forest.is_from_plan:
            self._draw_limits(values, settings)
        sources = (node for tree in forest.graphs for node in nodes_of(tree, Trait.SOURCE))
        seasons = filter(None, map(sharing.season_node, forest.graphs))
        for found, name in zip((sources, seasons), sharing.FOREST_WIDE, strict=True):
            if node := next((each for each in found if name in each.shown_parameters()), None):
                drawing.parameters(values, node, [name])
        _status(layout, context, forest)


class SAPWOOD_PT_forest_species(_ForestTab):
    bl_label = "Highlighted Species"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        forest = the_forest(context)
        settings = forest.settings
        for species in settings.mix[settings.active_species : settings.active_species + 1]:
            self.layout.prop(species, "preset", text="")
            if species.graph:
                self.layout.operator("sapwood.open_graph", icon="NODETREE")
                stage_panels(self.layout, context, species.graph)


class SAPWOOD_PT_forest_detail(_ForestTab):
    bl_label = "Detail"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        forest = the_forest(context)
        for modifier in (nodes.MODIFIER, floor.MODIFIER)[: 1 + bool(forest.settings.light)]:
            names = (
                name for name, each in modifier.inputs.items() if "hide_in_modifier" not in each[2]
            )
            modifier_inputs(self.layout, forest.object, *names, modifier=modifier)
        self.layout.prop(context.scene, "sapwood_outline")


CLASSES = [
    SAPWOOD_OT_forest,
    SAPWOOD_OT_add_species,
    SAPWOOD_OT_remove_species,
    SAPWOOD_UL_species,
    SAPWOOD_PT_forest,
    SAPWOOD_PT_forest_species,
    SAPWOOD_PT_forest_detail,
]
