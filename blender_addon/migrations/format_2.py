"""Release 0.2 kept shed wood among the leaves, and every attribute on every point."""

import bpy
import numpy as np
from bpy.types import Object

from ..geonodes import forest as forest_nodes
from ..nodes.changes import BUSY
from ..output import attributes, children, curves, tables, thick_wood
from ..plant.forest import PLAN, STORED_SITE, Forest
from ..plant.plant import Plant

# How the stamp of an autosave from the middle of a drag begins.
_PROXY = "proxy "
_LOCKED = "sapwood_locked_for_proxy"


def holds(own: Object) -> bool:
    found = own.data.attributes
    return "point_id" in found and "plant_id" in found and found["plant_id"].domain == "POINT"


def convert(plant: Plant) -> None:
    data, settings = plant.data, plant.settings
    firsts = np.cumsum(sizes := curves.read(data).sizes) - sizes
    for name in curves.BY_LIMB:
        values = attributes.read(data, name, "POINT", len(data.points), np.int32, 1)
        attributes.write(data, name, "CURVE", values[firsts])
    points = tables.read(data, "instances")
    if (is_shed := points["shed_time"] > 0).any():
        tables.write(data, "instances", points.only(~is_shed), is_forced=True)
        tables.write(data, "shed_wood", points.only(is_shed), is_forced=True)
    if (holder := settings.thick_wood) and holder.data.vertices:
        count = holder.data.attributes["wood_points"].data[0].value
        attributes.write(data, "wood_points", "CURVE", np.full(len(sizes), count, np.int32))
    if holder:
        data[thick_wood.STAMP] = holder.data[thick_wood.STAMP] = holder.get("sapwood_fitted_to", "")
    if settings.stamp.startswith(_PROXY) or children.REQUEST in data:
        data[BUSY] = True


def convert_forest(forest: Forest) -> None:
    """Its trees stay where they are, and as many are whole."""
    own, modifier = forest.object, forest_nodes.MODIFIER
    if (checksum := forest.data.pop("sapwood_made_from", None)) is not None:
        forest.data[PLAN], forest.data[STORED_SITE] = checksum, ""
    gain = forest.tree_weight / modifier.get_input(own, "Tree Weight")
    modifier.set_input(own, "Tree Weight", float(forest.tree_weight))
    for name in ("Render Trees", "Viewport Trees"):
        modifier.set_input(own, name, round(modifier.get_input(own, name) * gain))


def lift_lock() -> None:
    for scene in bpy.data.scenes:
        if not scene.library and scene.pop(_LOCKED, False):
            scene.render.use_lock_interface = False
