"""One node class for each stage."""

from typing import Any, ClassVar

import bpy
from bpy.props import BoolProperty, PointerProperty, StringProperty

from sapwood import stages
from sapwood.graph.evaluator import Report

from . import activity, drawing, picks, properties
from .tree import TREE_TYPE, socket_type

WIDTH = 190
# The rest are in the sidebar, so that a whole graph fits on a screen.
PARAMETERS_ON_NODE = 3


def node_type(stage: type[stages.Stage]) -> str:
    return f"SapwoodNode{stage.__name__}"


def nodes_of(tree: Any, stage: type[stages.Stage] = stages.Stage) -> list[Any]:
    return [node for node in tree.nodes if issubclass(getattr(node, "stage", object), stage)]


def _report(node: Any) -> Report:
    return activity.of(node.id_data).evaluator.reports.get(node.name, Report())


def _error(node: Any) -> str:
    error = activity.of(node.id_data).error
    return error.reason if error and error.node == node.name else ""


def _summary(node: Any) -> str:
    report = _report(node)
    return report.summary and f"{report.summary}, {report.seconds * 1e3:.1f} ms"


def _display_changed(node: Any, context: Any) -> None:
    for other in nodes_of(node.id_data):
        if node.is_displayed and other != node and other.is_displayed:
            other.is_displayed = False
    activity.mark_dirty(node.id_data)


class StageNode:
    stage: ClassVar[type[stages.Stage]]
    bl_width_default = WIDTH

    @classmethod
    def poll(cls, tree: Any) -> bool:
        return tree.bl_idname == TREE_TYPE

    def init(self: Any, context: Any) -> None:
        for wanted in self.stage.inputs:
            self.inputs.new(socket_type(wanted.kind), wanted.label, identifier=wanted.name)
        if self.stage is not stages.Output:
            self.outputs.new(socket_type(self.stage.output), self.stage.output.value.title())

    def copy(self: Any, original: Any) -> None:
        with activity.own_writes():
            self.is_displayed = False

    def shown_parameters(self) -> list[str]:
        return drawing.relevant(self)

    def draw_scene_inputs(self, layout: Any) -> None:
        """What the node takes from the scene, which is no parameter of its stage."""

    def draw_buttons(self: Any, context: Any, layout: Any) -> None:
        row = layout.row(align=True)
        icon = "RESTRICT_VIEW_OFF" if self.is_displayed else "RESTRICT_VIEW_ON"
        row.prop(self, "is_displayed", text="", icon=icon)
        report = _report(self)
        counts, _, more = report.summary.partition(", ")
        leaves = more.partition(", ")[0]
        if counts:
            row.label(text=f" {leaves if self.stage is stages.Leaves and leaves else counts}")
            time = row.row()
            time.alignment, time.active = "RIGHT", not report.was_cached
            time.label(text=f"{report.seconds * 1e3:.0f} ms")
        for text, icon in ((self.error, "CANCEL"), (self.warning, "ERROR")):
            if text:
                drawing.message(layout, text, icon, self.width)
        self.draw_scene_inputs(layout)
        drawing.parameters(layout.column(), self, self.shown_parameters()[:PARAMETERS_ON_NODE])

    def draw_buttons_ext(self, context: Any, layout: Any) -> None:
        layout.use_property_split = True
        self.draw_scene_inputs(layout)
        drawing.parameters(layout.column(), self, self.shown_parameters())


class ObjectNode(StageNode):
    def shown_parameters(self: Any) -> list[str]:
        return [] if self.source or self.source_name else drawing.relevant(self)

    def draw_scene_inputs(self: Any, layout: Any) -> None:
        layout.prop(self, "source", text="Source" if layout.use_property_split else "")
        if self.source and (layout.use_property_split or self.density != "NONE"):
            picks.draw_density(layout, self)


class ObjectsNode(StageNode):
    def draw_scene_inputs(self, layout: Any) -> None:
        picks.draw_objects(layout, self)


class RootNode(StageNode):
    def shown_parameters(self: Any) -> list[str]:
        return ["position", "count", *["row"] * (self.count > 1)]


_COMMON = {
    "is_displayed": BoolProperty(
        name="Display",
        description="Show this node's result in the viewport, in place of the Output's",
        options=set(),
        update=_display_changed,
    ),
    "error": StringProperty(description="Why this node cannot cook", get=_error),
    "warning": StringProperty(get=lambda node: "; ".join(_report(node).warnings)),
    "summary": StringProperty(description="The counts and time of the last cook", get=_summary),
}
_SPECIAL: dict[type[stages.Stage], tuple[type, dict[str, Any]]] = {
    stages.Object: (ObjectNode, picks.SOURCE),
    stages.Objects: (ObjectsNode, picks.OBJECTS),
    stages.Root: (RootNode, {"handle": PointerProperty(type=bpy.types.Object, name="Handle")}),
}


def _node_class(stage: type[stages.Stage]) -> type:
    base, declared = _SPECIAL.get(stage, (StageNode, {}))
    for name, parameter in stage.parameters.items():
        declared = declared | properties.declare(name, parameter)
    members = {
        "__annotations__": _COMMON | declared,
        "__doc__": stage.description(),
        "bl_label": stage.label,
        "stage": stage,
    }
    return type(node_type(stage), (base, bpy.types.Node), members)


CLASSES = [_node_class(stage) for stage in stages.STAGES.values()]
