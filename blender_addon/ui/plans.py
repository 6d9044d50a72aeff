"""Importing a planting plan."""

from pathlib import Path

import bpy
import numpy as np
from bpy.props import IntProperty, StringProperty
from bpy.types import Context
from bpy_extras.io_utils import ImportHelper
from mathutils import Vector

from sapwood.files import planting_plans
from sapwood.forest.schedule import MAX_YEARS

from .. import units
from ..editing import preset_library
from ..forest import planting
from ..forest.settings import set_preset
from ..plant import finding
from ..plant.forest import NOTES, SCHEDULE, is_forest
from .base import Operator, select_only

_MOST_REPORTED = 20


class SAPWOOD_OT_import_plan(Operator, ImportHelper):
    """Plant a table of species and places as one site, on the selected terrain"""

    bl_idname = "sapwood.import_plan"
    bl_label = "Import Planting Plan"
    bl_options = {"UNDO"}

    filepath: StringProperty(name="File Path", subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.csv;*.tsv;*.txt", options={"HIDDEN"})
    years: IntProperty(
        name="Years On", description="How long after planting it is shown", min=0, max=MAX_YEARS
    )

    def run(self, context: Context) -> None:
        path = Path(bpy.path.abspath(self.filepath))
        table = planting_plans.read(path, preset_library.plantable())
        for entry in table.entries:
            preset_library.load(entry.preset)  # an own preset may be unreadable
        chosen = (each for each in finding.selected_objects(context) if each.type == "MESH")
        terrain = next((e for e in chosen if e.data.polygons and not is_forest(e)), None)
        site = planting.create(context, units.metre(), path.stem)
        if terrain:
            corners = np.array([terrain.matrix_world @ Vector(each) for each in terrain.bound_box])
            site.object.location = table.origin_on(corners / units.metre()) * units.metre()
            context.view_layer.update()
        site.data[SCHEDULE] = table.schedule.as_table().ravel()
        site.settings.source, site.settings.years_on = terrain, self.years
        for entry in table.entries:
            set_preset(site.settings.mix.add(), *entry)
        if table.notes:
            site.data[NOTES] = text = bpy.data.texts.new(f"{path.stem} Notes")
            text.write("\n".join(table.notes))
        for note in table.notes[:_MOST_REPORTED]:
            self.report({"WARNING"}, note)
        select_only(context, site.object)
        self.cook([site])


def draw_import_menu(menu: bpy.types.Menu, context: Context) -> None:
    menu.layout.operator("sapwood.import_plan", text="Sapwood Planting Plan (.csv)")


CLASSES = [SAPWOOD_OT_import_plan]
