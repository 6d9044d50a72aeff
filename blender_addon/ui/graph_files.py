"""The operators and the picker that save and load graphs."""

import dataclasses
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event, Object
from bpy_extras.io_utils import ExportHelper, ImportHelper

from sapwood import GraphError, graph_json
from sapwood.graph.about import About
from sapwood.util.pictures import Picture

from .. import units
from ..editing import making, preset_library, preset_looks, sharing
from ..nodes import images, translation
from ..plant import finding
from ..plant.plant import Plant, is_plant
from ..shading import textured
from .base import PlantOperator, select_only
from .growing import Starter


class SAPWOOD_OT_export_graph(PlantOperator, ExportHelper):
    """Save the plant's graph as JSON"""

    bl_idname = "sapwood.export_graph"
    bl_label = "Export Graph"
    bl_options = set()
    filename_ext = ".json"
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def run(self, context: Context) -> None:
        graph = translation.to_graph(finding.the_plant(context).tree)
        graph.metre = units.metre()
        images.add_files(graph)
        graph_json.save(graph, bpy.path.abspath(self.filepath))


class SAPWOOD_OT_import_graph(Starter, ImportHelper):
    """Load a JSON graph into the active plant, or grow a new plant from it"""

    bl_idname = "sapwood.import_graph"
    bl_label = "Import Graph"
    bl_options = {"UNDO"}
    filename_ext = ".json"
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def run(self, context: Context) -> None:
        path = Path(bpy.path.abspath(self.filepath))
        graph = preset_library.in_scene_units(graph_json.load(path))
        graph.upstream(graph.output())
        plant = finding.active_plant(context)
        if plant is None:
            if not any(node.saved for node in graph.nodes.values()):
                self.start(context, graph, path.stem)
                return
            # It cannot grow until its missing stages are there, and is kept all the same.
            plant = making.create(context, graph, path.stem, finding.selected_objects(context))
        else:
            plant.check_editable()
            making.replace_graph(plant, graph, keeps_root=False)
            plant.tree.preset = ""
        select_only(context, plant.object)
        try:
            self.show(plant)
            self.cook([plant])
        except ValueError as error:  # the graph is in, so this must stay an undo step
            self.report({"WARNING"}, str(error))


class SAPWOOD_OT_save_preset(PlantOperator):
    """Keep this plant's graph, pictures, materials and leaf objects as a preset of your own"""

    bl_idname = "sapwood.save_preset"
    bl_label = "Save Preset"
    bl_options = {"UNDO"}

    name: StringProperty(name="Name", default="My Plant")
    latin: StringProperty(name="Latin Name", description="The search finds it by this too")
    replace: BoolProperty(
        name="Replace", description="Overwrite your preset of this name", options={"SKIP_SAVE"}
    )

    def invoke(self, context: Context, event: Event) -> set[Any]:
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> None:
        tree = (plant := finding.the_plant(context)).tree
        graph = translation.to_graph(tree)
        leaf = next((each for _, key, each in images.pictures_in(graph) if key == "image"), None)
        thumbnail = leaf and Picture("thumbnail.png", textured.pngs([leaf.small])[0])
        about = About.of({"name": self.name.strip(), "latin": self.latin.strip()})
        tree.preset = preset_library.save(
            graph, dataclasses.replace(about, thumbnail=thumbnail), self.replace
        )
        preset_looks.save(tree.preset, plant)


class SAPWOOD_OT_delete_preset(PlantOperator):
    """Delete the file of the preset of your own that this plant uses. The plant stays"""

    bl_idname = "sapwood.delete_preset"
    bl_label = "Delete Preset"
    bl_options = set()

    def invoke(self, context: Context, event: Event) -> set[Any]:
        return context.window_manager.invoke_confirm(self, event)

    def run(self, context: Context) -> None:
        tree = finding.the_plant(context).tree
        if not preset_library.is_own(tree.preset):
            raise ValueError("Only presets of your own can be deleted")
        preset_library.delete(tree.preset)
        preset_looks.delete(tree.preset)
        tree.preset = ""


class SAPWOOD_OT_find_preset(bpy.types.Operator):
    """Find a preset by its English or its Latin name"""

    bl_idname = "sapwood.find_preset"
    bl_label = "Find Preset"
    bl_options = {"UNDO"}
    bl_property = "preset"

    preset: EnumProperty(name="Preset", items=preset_library.searchable_items)

    def invoke(self, context: Context, event: Event) -> set[Any]:
        context.window_manager.invoke_search_popup(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> set[Any]:
        plant = finding.active_plant(context)
        (plant.object if plant else context.scene).sapwood_preset = self.preset
        for area in context.screen.areas if context.screen else ():
            area.tag_redraw()
        return {"FINISHED"}


def _picked(own: Object) -> int:
    return preset_library.number_of(Plant(own).tree.preset if is_plant(own) else "")


def _pick(own: Object, number: int) -> None:
    for each in (Plant(own), *sharing.others(own)):
        try:
            if isinstance(each, Plant):
                each.check_editable()
                with sharing.paused():
                    making.switch_preset(each, preset_library.of_number(number))
        except (ValueError, OSError) as error:
            each.cook.error = GraphError(str(error))


def _picked_tile(owner: Any) -> int:
    return preset_library.number_of(owner.sapwood_preset)


def _pick_tile(owner: Any, number: int) -> None:
    owner.sapwood_preset = preset_library.of_number(number)


CLASSES = [
    SAPWOOD_OT_export_graph,
    SAPWOOD_OT_import_graph,
    SAPWOOD_OT_save_preset,
    SAPWOOD_OT_delete_preset,
    SAPWOOD_OT_find_preset,
]
# The same choice without headings, of which a grid of thumbnails would make empty tiles.
_TILE = EnumProperty(
    name="Preset",
    description="The kind of plant",
    items=preset_library.items,
    options=set(),
    get=_picked_tile,
    set=_pick_tile,
)
POINTERS = [
    *((owner, "sapwood_preset_tile", _TILE) for owner in (bpy.types.Scene, bpy.types.Object)),
    (
        bpy.types.Scene,
        "sapwood_preset",
        EnumProperty(
            name="Preset",
            description="The kind of plant that Grow starts",
            default=preset_library.FIRST,
            items=preset_library.grouped_items,
            options=set(),
        ),
    ),
    (
        bpy.types.Object,
        "sapwood_preset",
        EnumProperty(
            name="Preset",
            description="Replace the graph with a preset. The source, root and hand edits stay",
            items=preset_library.grouped_items,
            options=set(),
            get=_picked,
            set=_pick,
        ),
    ),
]
