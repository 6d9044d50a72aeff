"""One node class for each stage."""

from typing import Any, ClassVar

import bpy
from bpy.props import BoolProperty, PointerProperty, StringProperty

from sapwood import stages
from sapwood.graph.evaluator import Report
from sapwood.graph.graph import Missing
from sapwood.stages import Trait

from . import activity, drawing, picks, properties
from .tree import TREE_TYPE, socket_type

WIDTH = 190
# The rest are in the sidebar, so that a whole graph fits on a screen.
PARAMETERS_ON_NODE = 3
# Blender keeps a node whose class is gone, but does not tell what the class was.
STAGE_KEY = "sapwood_stage"


def node_type(stage: type[stages.Stage]) -> str:
    return f"SapwoodNode{stage.__name__}"


def nodes_of(tree: Any, trait: Trait | type[stages.Stage] = stages.Stage) -> list[Any]:
    """The nodes of stages that have a trait, or are of a class."""
    nodes = [node for node in tree.nodes if hasattr(node, "stage")]
    if isinstance(trait, Trait):
        return [node for node in nodes if node.has_trait(trait)]
    return [node for node in nodes if issubclass(node.stage, trait)]


def missing_name(node: Any) -> str:
    """The name of the node's stage, if that is not registered."""
    return str(node.get(STAGE_KEY, "")) if getattr(node, "stage", Missing) is Missing else ""


def add_missing_sockets(node: Any) -> None:
    """Sockets are known by their identifiers, so those that are there keep their links."""
    is_end = node.has_trait(Trait.OUTPUT)
    sides = (
        (node.inputs, {each.name: each for each in node.stage.inputs}),
        (node.outputs, {} if is_end else {each.label: each for each in node.stage.outputs}),
    )
    for sockets, declared in sides:
        for index, (identifier, wanted) in enumerate(declared.items()):
            if all(socket.identifier != identifier for socket in sockets):
                sockets.new(socket_type(wanted.kind), wanted.label, identifier=identifier)
                sockets.move(len(sockets) - 1, min(index, len(sockets) - 1))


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
        if not self.stage.is_built_in():
            self[STAGE_KEY] = self.stage.__name__
        add_missing_sockets(self)

    def has_trait(self, trait: Trait) -> bool:
        return self.stage.has_trait(trait, self)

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
            row.label(text=f" {leaves if self.has_trait(Trait.LEAVES) and leaves else counts}")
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


class MissingNode(StageNode):
    """Keeps what a graph file holds of a stage that is not registered, until that is."""

    def init(self, context: Any) -> None:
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
    "error": StringProperty(description="Why this node cannot cook", get=_error),
    "warning": StringProperty(get=lambda node: "; ".join(_report(node).warnings)),
    "summary": StringProperty(description="The counts and time of the last cook", get=_summary),
}
_BY_TRAIT: dict[Trait, tuple[type, dict[str, Any]]] = {
    Trait.SOURCE: (ObjectNode, picks.SOURCE),
    Trait.PICKS: (ObjectsNode, picks.OBJECTS),
    Trait.ROOT: (StageNode, {"handle": PointerProperty(type=bpy.types.Object, name="Handle")}),
}


def node_class(stage: type[stages.Stage]) -> type:
    special = (each for trait, each in _BY_TRAIT.items() if trait in stage.traits)
    base, declared = next(special, (StageNode, {}))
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
    return type(node_type(stage), (base, bpy.types.Node), members)
