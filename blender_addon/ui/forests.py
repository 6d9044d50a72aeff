"""The Forest button, and a forest's panels."""

from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty

from sapwood import presets
from sapwood.stages import Trait

from ..geonodes import forest as nodes
from ..nodes import activity, drawing, picks
from ..nodes.stage_nodes import nodes_of
from ..plants import finding, forests, selection
from ..scene import sources
from . import forest_settings, preset_library
from .base import BUTTON_SECONDS, Operator, select_only
from .panels import Tab, change_all, modifier_inputs, say, stage_panels

_WOODLAND = ("ENGLISH_OAK", "SILVER_BIRCH", "BEECH", "NORWAY_SPRUCE")


class _Planting(Operator):
    def replant(self, forest: Any) -> None:
        """A script gets the finished forest. A click leaves the trees to the timer."""
        if (
            error := forests.update(forest, BUTTON_SECONDS)
            if self.is_click
            else forests.cook(forest)
        ):
            self.report({"WARNING"}, str(error))


class SAPWOOD_OT_forest(_Planting):
    """Cover the selected terrain with trees, or line the selected path with the picked species"""

    bl_idname = "sapwood.forest"
    bl_label = "Forest"
    bl_options = {"UNDO"}

    count: IntProperty(
        name="Trees", description="0 for as many as have room", min=0, options={"SKIP_SAVE"}
    )

    def run(self, context: Any) -> None:
        chosen = [
            each
            for each in selection.objects(context)
            if sources.has_geometry(each) and not (each.sapwood.graph or finding.is_forest(each))
        ]
        paths = [each for each in chosen if each.type == "CURVE" or sources.is_path(each)]
        terrains = [each for each in chosen if each not in paths]
        if not chosen or len(paths) > 1 or len(terrains) > 1:
            raise ValueError("Select one terrain, one path, or one of each")
        forest = forests.create(context, preset_library.metre())
        settings, picked = forest.data.sapwood_forest, context.scene.sapwood_preset
        settings.source, settings.path = next(iter(terrains), None), next(iter(paths), None)
        if paths:  # an avenue is planted at one time
            settings.ages = (42, 46)
        if self.count:
            settings.place_by, settings.count = "COUNT", self.count
        is_tree = picked in presets.GROUPS["Species"] or preset_library.is_own(picked)
        for preset in ((picked if is_tree else _WOODLAND[0]),) if paths else _WOODLAND:
            forest_settings.set_preset(settings.mix.add(), preset)
        select_only(context, forest)
        self.replant(forest)


class _OnForest(_Planting):
    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Select a forest of this file")
        return (forest := finding.active_forest(context)) is not None and not forest.data.library


class SAPWOOD_OT_add_species(_OnForest):
    """Add a species to the forest's mix"""

    bl_idname = "sapwood.add_species"
    bl_label = "Add Species"

    preset: EnumProperty(
        name="Species", items=preset_library.grouped_items, default=preset_library.FIRST
    )

    def run(self, context: Any) -> None:
        forest: Any = finding.active_forest(context)
        settings = forest.data.sapwood_forest
        preset_library.load(self.preset)  # an own preset may be unreadable
        forest_settings.set_preset(settings.mix.add(), self.preset)
        settings.active_species = len(settings.mix) - 1
        self.replant(forest)


class SAPWOOD_OT_remove_species(_OnForest):
    """Take the highlighted species out of the forest's mix"""

    bl_idname = "sapwood.remove_species"
    bl_label = "Remove Species"

    def run(self, context: Any) -> None:
        forest: Any = finding.active_forest(context)
        settings = forest.data.sapwood_forest
        settings.mix.remove(settings.active_species)
        settings.active_species = max(min(settings.active_species, len(settings.mix) - 1), 0)
        self.replant(forest)


class SAPWOOD_UL_species(bpy.types.UIList):
    def draw_item(
        self,
        context: Any,
        layout: Any,
        data: Any,
        item: Any,
        icon: Any,
        active_data: Any,
        active_property: Any,
    ) -> None:
        row = layout.split(factor=0.62, align=True)
        picture = layout.enum_item_icon(item, "preset", item.preset)
        row.label(text=item.graph.name if item.graph else "None", icon_value=picture)
        row.prop(item, "share", text="")


class _ForestTab(Tab):
    @classmethod
    def poll(cls, context: Any) -> bool:
        return (forest := finding.active_forest(context)) is not None and not forest.data.library


def _status(layout: Any, context: Any, forest: Any) -> None:
    states = [finding.state_of([plant]) for plant in forests.trees(forest)]
    errors = (each.error for each in (activity.of(forest.data), *states) if each.error)
    if error := next(errors, None):
        say(layout, context, str(error), "CANCEL")
    if activity.of(forest.data).notice:
        say(layout, context, "Cancelled, so this is the old forest: press Update")
    if job := activity.of(forest.data).job:
        layout.progress(factor=job.status.share if job.status else 0, text=job.progress_text)
    elif left := sum(bool(each.job or each.is_dirty) for each in states):
        layout.progress(factor=1 - left / len(states), text=f"{left} to grow, Esc to cancel")
    layout.label(text=f"{len(forest.data.vertices):,} trees, from {len(states)} that are grown")


class SAPWOOD_PT_forest(_ForestTab):
    bl_label = "Forest"

    def _draw_mix(self, settings: Any) -> None:
        row = self.layout.row()
        row.template_list(
            "SAPWOOD_UL_species", "", settings, "mix", settings, "active_species", rows=3
        )
        buttons = row.column(align=True)
        buttons.operator_menu_enum("sapwood.add_species", "preset", text="", icon="ADD")
        buttons.operator("sapwood.remove_species", text="", icon="REMOVE")

    def draw(self, context: Any) -> None:
        layout, forest = self.layout, finding.active_forest(context)
        assert forest is not None
        settings = forest.data.sapwood_forest
        change_all(layout, context)
        self._draw_mix(settings)
        row = layout.row(align=True)
        row.operator("sapwood.new_seed", icon="FILE_REFRESH")
        row.operator("sapwood.cook", text="Update", icon="OUTLINER_OB_CURVES")
        values = layout.column()
        values.use_property_split, values.use_property_decorate = True, False
        names = ["source", "path", *["width"] * bool(settings.path), "place_by"]
        names += {"SPACING": ["spacing"], "COUNT": ["count"]}.get(settings.place_by, [])
        for name in (*names, "ages", "is_unique", *["variants"] * (not settings.is_unique)):
            values.prop(settings, name)
        if settings.source and not settings.path:
            picks.draw_density(values, settings)
        for tree in selection.graphs_of(forest)[:1]:
            for node in (*nodes_of(tree, Trait.SOURCE)[:1], *nodes_of(tree, Trait.LEAVES)[:1]):
                shown = node.shown_parameters()
                drawing.parameters(values, node, [n for n in selection.FOREST_WIDE if n in shown])
        _status(layout, context, forest)


class SAPWOOD_PT_forest_species(_ForestTab):
    bl_label = "Highlighted Species"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        forest: Any = finding.active_forest(context)
        settings = forest.data.sapwood_forest
        for species in settings.mix[settings.active_species : settings.active_species + 1]:
            self.layout.prop(species, "preset", text="")
            if species.graph:
                self.layout.operator("sapwood.open_graph", icon="NODETREE")
                stage_panels(self.layout, context, species.graph)


class SAPWOOD_PT_forest_detail(_ForestTab):
    bl_label = "Detail"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        names = (name for name in nodes.INPUTS if name not in nodes.LEVELS)
        modifier_inputs(
            self.layout, finding.active_forest(context), *names, modifier=nodes.MODIFIER
        )


CLASSES = [
    SAPWOOD_OT_forest,
    SAPWOOD_OT_add_species,
    SAPWOOD_OT_remove_species,
    SAPWOOD_UL_species,
    SAPWOOD_PT_forest,
    SAPWOOD_PT_forest_species,
    SAPWOOD_PT_forest_detail,
]
