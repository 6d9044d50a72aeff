"""One node class for each stage."""

from typing import Any

import bpy
from bpy.props import BoolProperty, PointerProperty, StringProperty
from bpy.types import Context, NodeSocket, NodeTree, UILayout

from sapwood import stages
from sapwood.graph.evaluator import Report
from sapwood.graph.graph import Missing
from sapwood.stages import Trait

from .. import runtime
from ..cook.cook import Cook
from . import changes, drawing, picks, properties, sockets, widgets
from .tree import SapwoodTree, StageNode

WIDTH = 190
# The rest are in the sidebar, so that a whole graph fits on a screen.
PARAMETERS_ON_NODE = 3
# Blender keeps a node whose class is gone, but does not tell what the class was.
STAGE_KEY = "sapwood_stage"


def node_type(stage: type[stages.Stage]) -> str:
    return f"SapwoodNode{stage.__name__}"


def nodes_of(
    tree: SapwoodTree, trait: Trait | type[stages.Stage] = stages.Stage
) -> list[StageNode]:
    """The nodes of stages that have a trait, or are of a class."""
    # Attributes of a node's class are found several times faster than its own.
    pairs = [(node, type(node).stage) for node in tree.nodes if isinstance(node, StageNode)]
    if isinstance(trait, Trait):
        return [node for node, stage in pairs if stage.has_trait(trait, node)]
    return [node for node, stage in pairs if issubclass(stage, trait)]


def missing_name(node: bpy.types.Node) -> str:
    """The name of the node's stage, if that is not registered."""
    return str(node.get(STAGE_KEY, "")) if getattr(node, "stage", Missing) is Missing else ""


def first_node(tree: SapwoodTree, trait: Trait) -> StageNode | None:
    return next(iter(nodes_of(tree, trait)), None)


def _whereabouts(node: StageNode) -> tuple[Cook, tuple[str, ...]]:
    """Its plant's cook, and its path. In a group, that is by way of the editor that shows it."""
    steps = [each.node_tree for each in getattr(bpy.context.space_data, "path", ())]
    outer = [tree.nodes.active for tree in steps[:-1]] if steps[-1:] == [node.id_data] else []
    if not (outer and all(outer)):
        return runtime.cooks.of(node.id_data), (node.name,)
    return runtime.cooks.of(steps[0]), tuple(each.name for each in (*outer, node))


def _report(node: StageNode) -> Report:
    cook, path = _whereabouts(node)
    return cook.reports.get("/".join(path), Report())


def _error(node: StageNode) -> str:
    cook, path = _whereabouts(node)
    if not (error := cook.error) or (error.node, *error.inner)[: len(path)] != path:
        return ""
    return error.reason.removeprefix("".join(f"{each}: " for each in path[1:]))


def _summary(node: StageNode) -> str:
    report = _report(node)
    return report.summary and f"{report.summary}, {report.seconds * 1e3:.1f} ms"


def _display_changed(node: StageNode, context: Context) -> None:
    for other in nodes_of(node.id_data):
        if node.is_displayed and other != node and other.is_displayed:
            other.is_displayed = False
    changes.note(node.id_data)


class PlainNode(StageNode):
    bl_width_default = WIDTH

    @classmethod
    def poll(cls, tree: NodeTree | None) -> bool:
        return isinstance(tree, SapwoodTree)

    def init(self, context: Context) -> None:
        if not self.stage.is_built_in():
            self[STAGE_KEY] = self.stage.__name__
        if hasattr(self, "widgets"):
            self.widgets = widgets.new()
            self.width = 240
        sockets.add_missing(self)

    def copy(self, original: bpy.types.Node) -> None:
        with changes.own_writes():
            self.is_displayed = False

    def draw_input(self, layout: UILayout, socket: NodeSocket) -> None:
        """Of a socket that is not wired."""
        if socket.identifier not in self.stage.parameters:
            layout.label(text=socket.name)
            return
        column = layout.column()
        column.active = drawing.is_relevant(self, socket.identifier)
        drawing.value(column, self, socket.identifier)

    def shown_parameters(self) -> list[str]:
        return drawing.relevant(self)

    def draw_scene_inputs(self, layout: UILayout) -> None:
        """What the node takes from the scene, which is no parameter of its stage."""

    def draw_buttons(self, context: Context, layout: UILayout) -> None:
        row = layout.row(align=True)
        icon = "RESTRICT_VIEW_OFF" if self.is_displayed else "RESTRICT_VIEW_ON"
        if not self.id_data.is_group:
            row.prop(self, "is_displayed", text="", icon=icon)
        report = _report(self)
        counts, _, more = report.summary.partition(", ")
        leaves = more.partition(", ")[0]
        if counts:
            row.label(text=f" {leaves if self.has_trait(Trait.LEAVES) and leaves else counts}")
            time = row.row()
            time.alignment, time.active = "RIGHT", not report.was_cached
            time.label(text=f"{report.seconds * 1e3:.0f} ms")
        for text, icon in ((self.error, "CANCEL"), (self.warning, "ERROR")):
            if text:
                drawing.message(layout, text, icon, self.width)
        self.draw_scene_inputs(layout)
        on_sockets = {each.identifier for each in self.inputs if not each.hide}
        is_field = self.stage.output is stages.Kind.FIELD
        column = layout.column()
        for name in self.shown_parameters()[: None if is_field else PARAMETERS_ON_NODE]:
            if name not in on_sockets:
                drawing.value(column, self, name)

    def draw_buttons_ext(self, context: Context, layout: UILayout) -> None:
        layout.use_property_split = True
        self.draw_scene_inputs(layout)
        drawing.parameters(layout.column(), self, self.shown_parameters())


class ObjectNode(PlainNode):
    def shown_parameters(self) -> list[str]:
        has_source = bool(self.source or self.source_name)
        bind = self.stage.traits_if.get(Trait.BOUND, ("",))[0]
        return [
            name
            for name in drawing.relevant(self)
            if (name == bind) == has_source or self.stage.parameters[name].is_read_first
        ]

    def draw_scene_inputs(self, layout: UILayout) -> None:
        layout.prop(self, "source", text="Source" if layout.use_property_split else "")
        if self.source and (layout.use_property_split or self.more_sources):
            layout.prop(self, "more_sources", text="And" if layout.use_property_split else "")
        if self.source and (layout.use_property_split or self.density != "NONE"):
            picks.draw_density(layout, self)


class ObjectsNode(PlainNode):
    def draw_scene_inputs(self, layout: UILayout) -> None:
        picks.draw_objects(layout, self)


class GroupNode(PlainNode):
    def shown_parameters(self) -> list[str]:
        return ["numbers", "seed"]

    def draw_label(self) -> str:
        return self.subgraph.name if self.subgraph else "Group"

    def draw_scene_inputs(self, layout: UILayout) -> None:
        layout.prop(self, "subgraph", text="Group" if layout.use_property_split else "")

    def draw_input(self, layout: UILayout, socket: NodeSocket) -> None:
        if hasattr(socket, "value"):
            layout.prop(socket, "value", text=socket.name)
        else:
            layout.label(text=socket.name)


class GroupEndNode(PlainNode):
    def draw_scene_inputs(self, layout: UILayout) -> None:
        layout.prop(self, "name", text="Name" if layout.use_property_split else "")


def _group_picked(node: StageNode, context: Context) -> None:
    sockets.add_missing(node)
    changes.note(node.id_data)


_SUBGRAPH = PointerProperty(
    type=bpy.types.NodeTree,
    name="Group",
    poll=lambda node, tree: getattr(tree, "is_group", False) and tree != node.id_data,
    update=_group_picked,
)


class MissingNode(PlainNode):
    """Keeps what a graph file holds of a stage that is not registered, until that is."""

    def init(self, context: Context) -> None:
        """Its sockets are those that the file links."""

    def draw_label(self) -> str:
        return f"{missing_name(self)} (missing)"


_COMMON = {
    "is_displayed": BoolProperty(
        name="Display",
        description="Show this node's result in the viewport, in place of the Output's",
        options=set(),
        update=_display_changed,
    ),
    "promoted": StringProperty(options={"HIDDEN"}),
    "error": StringProperty(description="Why this node cannot cook", get=_error),
    "warning": StringProperty(get=lambda node: "; ".join(_report(node).warnings)),
    "summary": StringProperty(description="The counts and time of the last cook", get=_summary),
}
_BY_TRAIT: dict[Trait, tuple[type, dict[str, Any]]] = {
    Trait.SOURCE: (ObjectNode, picks.SOURCE),
    Trait.PICKS: (ObjectsNode, picks.OBJECTS),
    Trait.GROUP: (GroupNode, {"subgraph": _SUBGRAPH}),
    Trait.GROUP_INPUT: (GroupEndNode, {}),
    Trait.GROUP_OUTPUT: (GroupEndNode, {}),
    Trait.ROOT: (PlainNode, {"handle": PointerProperty(type=bpy.types.Object, name="Handle")}),
}


def node_class(stage: type[stages.Stage]) -> type:
    special = (each for trait, each in _BY_TRAIT.items() if trait in stage.traits)
    base, declared = next(special, (PlainNode, {}))
    if stage is Missing:
        base, declared = MissingNode, {"saved_parameters": StringProperty(options={"HIDDEN"})}
    for name, parameter in stage.parameters.items():
        declared = declared | properties.declare(name, parameter)
    members = {
        "__annotations__": _COMMON | declared,
        "__doc__": stage.description(),
        "bl_label": stage.label,
        "stage": stage,
    }
    return type(node_type(stage), (base,), members)
