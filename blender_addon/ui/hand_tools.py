"""The toolbar's tools that prune, bend and draw. Each stroke is one node and one undo step."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, cast

import bpy
import gpu
import numpy as np
from bpy.props import CollectionProperty, FloatVectorProperty
from bpy.types import Context, Event, Region
from gpu_extras.batch import batch_for_shader

from sapwood import Skeleton
from sapwood.graph import hand_edits
from sapwood.stages import Stage
from sapwood.util.arrays import Array

from ..live import door
from ..nodes import properties, translation
from ..nodes.tree import SapwoodTree, StageNode
from ..output import binding
from ..plant import finding
from ..plant.plant import Plant
from .base import PlantOperator


def _wood(plant: Plant) -> Skeleton:
    """As it is where the edit will go."""
    plant.check_thawed("edit it with this tool")
    if shown := translation.displayed(tree := plant.tree):
        raise ValueError(f"The viewport shows {shown}: press Grow for the plant")
    door.current(plant, is_asked=True)
    if binding.is_posed(tree):
        raise ValueError(f"'{plant.name}' is bound: put its source in the pose that it grew on")
    wood = plant.cook.result(hand_edits.place(translation.to_graph(tree)))
    if not isinstance(wood, Skeleton):
        raise ValueError(f"'{plant.name}' is out of date: press Grow")
    return wood


def _add(tree: SapwoodTree, edit: Stage) -> str:
    graph = translation.to_graph(tree)
    name = hand_edits.add(graph, edit)
    return translation.insert(tree, graph, name)[name].name


def _projection(context: Context, plant: Plant) -> Array:
    x, y = context.region.width / 2, context.region.height / 2
    to_pixels = np.array([[x, 0, 0, x], [0, y, 0, y], [0, 0, 1, 0], [0, 0, 0, 1]])
    return to_pixels @ np.array(context.region_data.perspective_matrix @ plant.object.matrix_world)


def _draw_line(pixels: list[tuple[int, int]], region: Region) -> None:
    if bpy.context.region == region and len(pixels) > 1:
        shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
        shader.bind()
        shader.uniform_float("viewportSize", (region.width, region.height))
        shader.uniform_float("lineWidth", 3)
        shader.uniform_float("color", (1, 0.6, 0.1, 1))
        batch_for_shader(shader, "LINE_STRIP", {"pos": [(*at, 0) for at in pixels]}).draw(shader)


class _StrokeOperator(PlantOperator):
    bl_options = {"UNDO", "BLOCKING"}
    edit: ClassVar[Callable[[Skeleton, Array, Array], Stage]]
    # The plant follows while the pointer moves.
    is_live = False
    keeps_faults = True

    stroke: CollectionProperty(type=bpy.types.OperatorMousePath, options={"HIDDEN", "SKIP_SAVE"})
    projection: FloatVectorProperty(
        description="From the plant's space to the stroke's pixels, row by row",
        size=16,
        options={"HIDDEN", "SKIP_SAVE"},
    )

    def _edit(self, wood: Skeleton, pixels: Sequence[Sequence[float]]) -> Stage:
        projection = np.reshape(self.projection, (4, 4))
        if not len(pixels) or not np.isfinite(projection).all() or not np.linalg.det(projection):
            raise ValueError("It needs a stroke and a projection: use its tool in the viewport")
        return type(self).edit(wood, np.array(pixels, float), projection)

    def change(self, context: Context, plant: Plant) -> None:
        _add(plant.tree, self._edit(_wood(plant), [each.loc[:] for each in self.stroke]))

    def invoke(self, context: Context, event: Event) -> set[Any]:
        if context.region_data is None:
            return self.execute(context)
        plant = finding.the_plant(context)
        try:
            self._wood = _wood(plant)
        except ValueError as error:
            self.report({"WARNING"}, str(error))
            return {"CANCELLED"}
        self.projection = _projection(context, plant).ravel()
        self._pixels, self._node = [(event.mouse_region_x, event.mouse_region_y)], ""
        self._drawing = bpy.types.SpaceView3D.draw_handler_add(
            _draw_line, (self._pixels, context.region), "WINDOW", "POST_PIXEL"
        )
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _apply(self, tree: SapwoodTree) -> None:
        edit = self._edit(self._wood, self._pixels)
        if self._node:
            properties.write(cast(StageNode, tree.nodes[self._node]), edit.values())
        else:
            self._node = _add(tree, edit)

    def _take_back(self, tree: SapwoodTree) -> None:
        graph = translation.to_graph(tree)
        if self._node in graph.nodes:
            graph.dissolve(self._node)
            translation.apply_edits(tree, graph, {})

    def modal(self, context: Context, event: Event) -> set[Any]:
        plant = finding.active_plant(context)
        context.area.tag_redraw()
        is_done = event.type == "LEFTMOUSE" and event.value == "RELEASE"
        if plant is None or event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        if not (is_done or event.type == "MOUSEMOVE"):
            return {"RUNNING_MODAL"}
        self._pixels.append((event.mouse_region_x, event.mouse_region_y))
        if self.is_live:
            del self._pixels[1:-1]
        try:
            if is_done or self.is_live:
                self._apply(plant.tree)
        except ValueError as error:
            if is_done:
                self.report({"WARNING"}, str(error))
                self.cancel(context)
                return {"CANCELLED"}
        if not is_done:
            return {"RUNNING_MODAL"}
        bpy.types.SpaceView3D.draw_handler_remove(self._drawing, "WINDOW")
        self.cook([plant])
        return {"FINISHED"}

    def cancel(self, context: Context) -> None:
        bpy.types.SpaceView3D.draw_handler_remove(self._drawing, "WINDOW")
        if plant := self._node and finding.active_plant(context):
            self._take_back(plant.tree)


class SAPWOOD_OT_prune_branch(_StrokeOperator):
    """Click a branch of the active plant, or slash across several, to cut them off"""

    bl_idname = "sapwood.prune_branch"
    bl_label = "Prune Branch"
    edit = hand_edits.snip


class SAPWOOD_OT_bend_limb(_StrokeOperator):
    """Drag a limb of the active plant to bend it, with all that it carries"""

    bl_idname = "sapwood.bend_limb"
    bl_label = "Bend Limb"
    edit = hand_edits.bend
    is_live = True


class SAPWOOD_OT_draw_limb(_StrokeOperator):
    """Draw a new limb from any wood of the active plant. It grows twigs"""

    bl_idname = "sapwood.draw_limb"
    bl_label = "Draw Limb"
    edit = hand_edits.draw


def _tool(operator: Any, icon: str) -> Any:
    members = {
        "bl_space_type": "VIEW_3D",
        "bl_context_mode": "OBJECT",
        "bl_idname": operator.bl_idname,
        "bl_label": operator.bl_label,
        "bl_description": operator.__doc__,
        "bl_icon": icon,
        "bl_cursor": "CROSSHAIR",
        "bl_keymap": ((operator.bl_idname, {"type": "LEFTMOUSE", "value": "PRESS"}, None),),
    }
    return type(f"{operator.__name__}_tool", (bpy.types.WorkSpaceTool,), members)


CLASSES = [SAPWOOD_OT_prune_branch, SAPWOOD_OT_bend_limb, SAPWOOD_OT_draw_limb]
_ICONS = ("ops.mesh.knife_tool", "ops.gpencil.edit_bend", "ops.curve.draw")
_tools: list[Any] = []


def add_tools() -> None:
    for index, (operator, icon) in enumerate(zip(CLASSES, _ICONS, strict=True)):
        _tools.append(_tool(operator, icon))
        bpy.utils.register_tool(_tools[-1], separator=not index)


def remove_tools() -> None:
    while _tools:
        bpy.utils.unregister_tool(_tools.pop())
