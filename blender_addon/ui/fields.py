"""The buttons beside a value: Vary By, and promoting it to the N-panel."""

from typing import Any

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Event

from sapwood import Graph, Skeleton
from sapwood.geometry import attributes
from sapwood.graph import varying
from sapwood.stages import Kind, Trait

from ..nodes import layout, properties, translation
from ..nodes.tree import StageNode
from ..plant import finding
from .base import Operator


class _OnAValue(Operator):
    bl_options = {"UNDO", "INTERNAL"}

    tree: StringProperty(
        description="By default the active plant's", options={"HIDDEN", "SKIP_SAVE"}
    )
    node: StringProperty(options={"HIDDEN"})
    parameter: StringProperty(options={"HIDDEN"})

    def found(self, context: Context) -> StageNode:
        plant = finding.active_plant(context)
        if plant and not self.tree:
            plant.check_editable()
        own = plant.tree if plant else None
        tree = bpy.data.node_groups.get((self.tree, None)) if self.tree else own
        node = tree and tree.nodes.get(self.node)
        if not isinstance(node, StageNode) or self.parameter not in node.stage.parameters:
            raise ValueError(f"There is no node '{self.node}' with a value '{self.parameter}'")
        return node


def _attributes(context: Context, node: StageNode) -> dict[str, Any]:
    """The custom ones that reach the node, as far as the last cook tells."""
    plant = finding.active_plant(context)
    if plant is None or plant.tree != node.id_data:
        return {}
    found: dict[str, Any] = {}
    for feeder in translation.to_graph(node.id_data).nodes[node.name].links.values():
        given = plant.cook.result(feeder)
        if not (node.has_trait(Trait.GROWER) and isinstance(given, Skeleton)):
            found |= getattr(given, "attributes", {}) | getattr(given, "corner_attributes", {})
    return attributes.custom(found)


class SAPWOOD_OT_vary(_OnAValue):
    """Vary by… Make this value differ along the plant, by a curve that you shape"""

    bl_idname = "sapwood.vary"
    bl_label = "Vary By"

    attribute: StringProperty(name="Attribute", default="height", options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> set[Any]:
        node = self.found(context)
        graph = translation.to_graph(node.id_data)
        names = [*varying.measures_for(graph, node.name), *_attributes(context, node)]
        where = {"tree": self.tree, "node": self.node, "parameter": self.parameter}

        def draw(menu: bpy.types.Menu, context: Context) -> None:
            menu.layout.operator_context = "EXEC_DEFAULT"
            for name in dict.fromkeys(names):
                button = menu.layout.operator("sapwood.vary", text=name.replace("_", " ").title())
                for key, value in (where | {"attribute": name}).items():
                    setattr(button, key, value)

        context.window_manager.popup_menu(draw, title="Vary by…")
        return {"INTERFACE"}

    def run(self, context: Context) -> None:
        node = self.found(context)
        graph = translation.to_graph(node.id_data)
        _unwire(graph, node.name, self.parameter)
        translation.apply_edits(node.id_data, graph, {})
        if properties.read_one(node, self.parameter) is None:  # on Auto, it shows the value in use
            graph.set(node.name, **{self.parameter: getattr(node, self.parameter)})
        values = _attributes(context, node).get(self.attribute)
        is_vector = values is not None and values.ndim > 1
        source, ramp = varying.vary(
            graph, node.name, self.parameter, self.attribute, "AVERAGE" if is_vector else "WHOLE"
        )
        x = (graph.nodes[node.name].location or (0, 0))[0] - layout.COLUMN_WIDTH - 50
        near = (each.location for each in graph.nodes.values() if each.location)
        y = min((at[1] for at in near if -2 < (at[0] - x) / layout.COLUMN_WIDTH < 1), default=0)
        y -= 1.3 * layout.ROW_HEIGHT
        translation.apply_edits(
            node.id_data, graph, {ramp: (x, y), source: (x - layout.COLUMN_WIDTH, y)}
        )


def _unwire(graph: Graph, name: str, key: str) -> None:
    """Also removes the field nodes that fed nothing else."""
    unused = [graph.nodes[name].links[key]] if key in graph.nodes[name].links else []
    graph.link(name, key, None)
    for each in unused:
        node = graph.nodes.get(each)
        is_used = any(each in other.links.values() for other in graph.nodes.values())
        if node and node.stage.output is Kind.FIELD and not is_used:
            unused += graph.nodes.pop(each).links.values()


class SAPWOOD_OT_stop_varying(_OnAValue):
    """Go back to the typed value"""

    bl_idname = "sapwood.stop_varying"
    bl_label = "Stop Varying"

    def run(self, context: Context) -> None:
        tree = self.found(context).id_data
        graph = translation.to_graph(tree)
        _unwire(graph, self.node, self.parameter)
        translation.apply_edits(tree, graph, {})


class SAPWOOD_OT_promote(_OnAValue):
    """Show this value at the top of the N-panel, or show it there no more"""

    bl_idname = "sapwood.promote"
    bl_label = "Promote"

    label: StringProperty(name="Label", maxlen=63, options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> set[Any]:
        node = self.found(context)
        if self.parameter in properties.promoted(node):
            return self.execute(context)
        self.label = node.stage.parameters[self.parameter].label
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> None:
        node = self.found(context)
        labels = properties.promoted(node)
        if labels.pop(self.parameter, None) is None:
            labels[self.parameter] = " ".join(self.label.split())
        properties.write_promoted(node, labels)
        for area in context.screen.areas if context.screen else ():
            area.tag_redraw()


CLASSES = [SAPWOOD_OT_vary, SAPWOOD_OT_stop_varying, SAPWOOD_OT_promote]
