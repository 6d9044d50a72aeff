"""The node editor: opening it, and its Add menu."""

import functools
import zlib
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Region

from sapwood.stages.registry import STAGES

from ..live import timer
from ..nodes.stage_nodes import node_type
from ..nodes.tree import TREE_TYPE, graph_of
from ..plant import finding
from ..plant.forest import active_forest
from . import groups
from .base import select_only

_LAYOUT = [("Frame", "NodeFrame"), ("Reroute", "NodeReroute")]

# By category.
_menus: dict[str, Any] = {}


def _editor_area(context: Context) -> bpy.types.Area:
    """The graph editor that is open already, or a new one under the current area."""
    before = list(context.screen.areas)
    for area in before:
        if area.ui_type == TREE_TYPE:
            return area
    bpy.ops.screen.area_split(direction="HORIZONTAL", factor=0.499)
    new = next((area for area in context.screen.areas if area not in before), context.area)
    new.ui_type = TREE_TYPE
    new.spaces.active.show_region_ui = False
    return new


def zoom_to(nodes: list[bpy.types.Node], region: Region) -> None:
    """Frame All leaves wide margins, and so makes the nodes too small to read."""
    scale, corners = bpy.context.preferences.system.ui_scale, []
    for node in nodes:
        (x, y), (width, height) = node.location * scale, node.dimensions
        for corner in ((x - 40, y + 40), (x + width + 40, y - height - 40)):
            corners.append(region.view2d.view_to_region(*corner, clip=False)[:])
    if not corners:
        return
    (left, bottom), (right, top) = np.min(corners, axis=0), np.max(corners, axis=0)
    share = max((right - left) / region.width, (top - bottom) / region.height) / 2
    x, y = (left + right) / 2, (bottom + top) / 2
    wide, high = share * region.width, share * region.height
    box = {"xmin": x - wide, "xmax": x + wide, "ymin": y - high, "ymax": y + high}
    bpy.ops.view2d.zoom_border(
        **{key: int(value) for key, value in box.items()}, wait_for_input=False
    )


def _frame_all(area_address: int) -> bool:
    """Returns False if the nodes have not been drawn yet, and so have no size."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            is_ours = area.as_pointer() == area_address and area.ui_type == TREE_TYPE
            if not (is_ours and (tree := area.spaces.active.edit_tree)):
                continue
            if not all(node.dimensions.x for node in tree.nodes):
                return False
            region = next(each for each in area.regions if each.type == "WINDOW")
            with bpy.context.temp_override(window=window, area=area, region=region):
                bpy.ops.node.view_all()
                zoom_to([node for node in tree.nodes if node.parent is None], region)
    return True


def _frame_all_soon(area_address: int) -> None:
    def steps() -> Iterator[float]:
        # Twice, because a new editor recentres itself after its first draw.
        for _ in range(2):
            while not _frame_all(area_address):
                yield 0.1
            yield 0.1

    bpy.app.timers.register(functools.partial(next, steps(), None), first_interval=0.1)


class SAPWOOD_OT_open_graph(bpy.types.Operator):
    """Show the plant's nodes in an editor under the viewport"""

    bl_idname = "sapwood.open_graph"
    bl_label = "Open Graph"

    @classmethod
    def poll(cls, context: Context) -> bool:
        owner = active_forest(context) or finding.active_plant(context)
        return context.area is not None and owner is not None

    def execute(self, context: Context) -> set[Any]:
        select_only(context, owner := (active_forest(context) or finding.the_plant(context)).object)
        area = _editor_area(context)
        area.spaces.active.node_tree = graph_of(owner)
        _frame_all_soon(area.as_pointer())
        timer.redraw()
        return {"FINISHED"}


def _menu_class(category: str, entries: list[tuple[str, str]]) -> type:
    def draw(self: bpy.types.Menu, context: Context) -> None:
        for label, kind in entries:
            button = self.layout.operator("node.add_node", text=label)
            button.type, button.use_transform = kind, True
        if category == "Group":
            groups.draw_menu(self.layout, context)

    is_plain = (
        category.isascii() and category.isalpha() and category.istitle() and len(category) < 40
    )
    name = category.lower() if is_plain else f"{zlib.crc32(category.encode()):08x}"
    return type(f"SAPWOOD_MT_add_{name}", (bpy.types.Menu,), {"bl_label": category, "draw": draw})


def sync_with_registry(is_enabled: bool = True) -> None:
    """Makes a submenu of the Add menu for each category of stages."""
    while _menus:
        bpy.utils.unregister_class(_menus.popitem()[1])
    entries: dict[str, list[tuple[str, str]]] = {}
    for stage in STAGES.values():
        entries.setdefault(stage.category, []).append((stage.label, node_type(stage)))
    entries["Layout"] = entries.pop("Layout", []) + _LAYOUT
    for category in entries if is_enabled else ():
        _menus[category] = _menu_class(category, entries[category])
        bpy.utils.register_class(_menus[category])


def draw_add_menu(menu: bpy.types.Menu, context: Context) -> None:
    """Blender's own search finds whatever is in this menu."""
    if context.space_data.tree_type == TREE_TYPE:
        for each in _menus.values():
            menu.layout.menu(each.__name__)


CLASSES = [SAPWOOD_OT_open_graph]
