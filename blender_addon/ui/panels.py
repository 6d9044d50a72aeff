"""The Sapwood tab of the N-panel. It draws the graph's and the modifier's own values."""

from collections.abc import Callable
from functools import partial
from typing import Any

import bpy
from bpy.types import Context, Object, Scene, UILayout

from sapwood.graph.evaluator import PREVIEW
from sapwood.graph.graph import missing_fault
from sapwood.stages import Trait
from sapwood.stages.registry import STAGES

from ..cook.cook import Cook
from ..cook.states import BEHIND, State
from ..editing import preset_library
from ..geonodes import skin
from ..geonodes.modifiers import Modifier
from ..nodes import drawing, properties, translation
from ..nodes.stage_nodes import first_node, missing_name, nodes_of
from ..nodes.tree import SapwoodTree, StageNode, groups_in
from ..output import binding, children, particles
from ..plant import finding
from ..plant.forest import active_forest, selected_forests
from ..plant.plant import Plant

_WHY_BEHIND = {
    State.PAUSED: "Out of date: press Grow",
    State.EDITING: "Out of date: the plant is being edited",
    State.CANCELLED: "Cancelled, so this is the old plant: press Grow",
}


def say(layout: UILayout, context: Context, text: str, icon: str = "INFO") -> None:
    width = context.region.width / (context.preferences.system.ui_scale or 1)
    drawing.message(layout, text, icon, width - 40)


def modifier_inputs(
    layout: UILayout, own: Object, *names: str, modifier: Modifier = skin.MODIFIER
) -> None:
    for name in names:
        if found := modifier.input_property(own, name):
            kind = modifier.inputs[name][0]
            if kind in ("Object", "Collection"):
                layout.prop_search(*found, bpy.data, f"{kind.lower()}s", text=name)
            else:
                layout.prop(*found, text=name)


def promoted(layout: UILayout, tree: SapwoodTree, panel: str) -> None:
    """Draws the parameters that ask for this panel, from the first node of each stage."""
    is_free = any(not node.source for node in nodes_of(tree, Trait.GROWS_FREE))
    idle = (Trait.SCATTER, Trait.COVERS) if is_free else ()
    used = (node for node in nodes_of(tree) if not any(map(node.has_trait, idle)))
    firsts = {node.stage: node for node in reversed(list(used))}
    for stage in STAGES.values():
        names = [name for name, each in stage.parameters.items() if each.panel == panel]
        if names and (node := firsts.get(stage)) and not node.mute:
            shown = [each for each in node.shown_parameters() if each in names]
            drawing.parameters(
                layout, node, [n for n in shown if n not in properties.promoted(node)]
            )


def _promoted_by_author(layout: UILayout, tree: SapwoodTree) -> None:
    for node in (node for owner in (tree, *groups_in(tree)) for node in nodes_of(owner)):
        labels = properties.promoted(node)
        drawing.parameters(
            layout, node, {k: v for k, v in labels.items() if k in node.stage.parameters}
        )


def _buttons(layout: UILayout) -> None:
    row = layout.row(align=True)
    row.scale_y = 1.5
    row.operator_context = "INVOKE_DEFAULT"
    row.operator("sapwood.scatter", icon="OUTLINER_DATA_POINTCLOUD")
    row.operator("sapwood.grow", icon="OUTLINER_OB_CURVES")


def change_all(layout: UILayout, context: Context) -> None:
    if (count := len(finding.selected_plants(context)) + len(selected_forests(context))) > 1:
        layout.prop(context.scene, "sapwood_change_all", text=f"Change All {count} Selected")


def _variation(layout: UILayout, plant: Plant) -> None:
    settings = plant.settings
    if settings.is_variation or settings.seed or settings.age:
        box = layout.box().column()
        box.use_property_split, box.use_property_decorate = True, False
        box.prop(settings, "seed")
        if nodes_of(plant.tree, Trait.AGES):
            box.prop(settings, "age")
        if settings.is_variation:
            box.operator("sapwood.unlink_variation", text="Unlink from the Others", icon="UNLINKED")


def _preset_picker(layout: UILayout, owner: Object | Scene) -> UILayout:
    """Returns the row under the thumbnail, for more buttons."""
    column = layout.column(align=True)
    column.template_icon_view(
        owner, "sapwood_preset_tile", show_labels=True, scale=4.5, scale_popup=4.2
    )
    row = column.row(align=True)
    row.prop(owner, "sapwood_preset", text="")
    row.operator("sapwood.find_preset", text="", icon="VIEWZOOM")
    return row


def progress_text(cook: Cook) -> str:
    status = cook.task and cook.task.status
    return f"{f'{status.node.strip()} {status.share:.0%}' if status else 'Starting'}, Esc to cancel"


def progress(layout: UILayout, cook: Cook) -> None:
    status = cook.task and cook.task.status
    layout.progress(factor=status.share if status else 0, text=progress_text(cook))


def _status(layout: UILayout, context: Context, plant: Plant) -> None:
    tree, cook = plant.tree, plant.cook
    if cook.task and cook.state in BEHIND:
        progress(layout, cook)
    elif cook.is_busy and children.REQUEST in plant.data:
        say(layout, context, "Making the output", "TIME")
    elif cook.outcome in _WHY_BEHIND:
        say(layout, context, _WHY_BEHIND[cook.outcome])
    missing = {missing_fault(name) for name in map(missing_name, tree.nodes) if name}
    if cook.error and cook.error.reason not in missing:
        say(layout, context, str(cook.error), "CANCEL")
    for fault in sorted(missing):
        say(layout, context, fault, "CANCEL")
    if particles.users(plant.object):
        say(layout, context, "Particles can show only bare wood, unless they get a mesh", "ERROR")
        layout.operator("sapwood.mesh_for_particles")
    if fault := binding.fault(tree, context.view_layer.depsgraph):
        say(layout, context, fault, "ERROR")
    if cook.notice:
        say(layout, context, cook.notice)
    for name, report in cook.reports.items():
        for warning in report.warnings:
            say(layout, context, warning, "ERROR")
        for advice in report.advice if name in tree.nodes else ():
            box = layout.box()
            say(box, context, advice.sentence, "LIGHT")
            labels = (tree.nodes[name].stage.parameters[key].label for key in advice.cure)
            button = box.operator("sapwood.apply_advice", text=f"Fix {next(labels)}")
            button.node, button.topic = name, advice.topic
    if shown := translation.displayed(tree):
        say(layout, context, f"Showing {shown}: press Grow for the plant")
        if preview := cook.reports.get(PREVIEW):
            least, greatest = preview.chosen.values()
            say(
                layout, context, f"It runs from {least:.3g} (blue) to {greatest:.3g} (red)", "COLOR"
            )
        elif any(not node.source for node in nodes_of(tree, Trait.GROWS_FREE)):
            say(layout, context, "With no Source there are no attractors, and the tree grows free")


class Tab(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Sapwood"


class SAPWOOD_PT_plant(Tab):
    bl_label = "Sapwood"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_forest(context) is None

    def draw(self, context: Context) -> None:
        plant = finding.active_plant(context)
        if plant is None:
            self._draw_start(context)
            return
        try:
            plant.check_editable()
        except ValueError as error:
            say(self.layout, context, str(error), "ERROR")
            return
        self._draw_plant(context, plant)

    def _draw_start(self, context: Context) -> None:
        layout = self.layout
        row = _preset_picker(layout, context.scene)
        row.operator("sapwood.import_graph", text="", icon="IMPORT")
        row.operator("sapwood.import_plan", text="", icon="SPREADSHEET")
        _buttons(layout)
        chosen = finding.chosen_object(context)
        if chosen is None:
            say(layout, context, "Grows at the 3D cursor. Select a mesh to fill that instead")
        else:
            layout.operator("sapwood.forest", icon="OUTLINER_OB_GROUP_INSTANCE")
            say(layout, context, f"Fills '{chosen.name}'. Select nothing for its own shape")
            if chosen.sapwood.is_crown:
                layout.prop(chosen.sapwood, "is_crown")

    def _draw_plant(self, context: Context, plant: Plant) -> None:
        layout = self.layout
        tree = plant.tree
        change_all(layout, context)
        row = _preset_picker(layout, plant.object)
        row.operator("sapwood.save_preset", text="", icon="ADD")
        if preset_library.is_own(tree.preset):
            row.operator("sapwood.delete_preset", text="", icon="REMOVE")
        _buttons(layout)
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        grid.operator("sapwood.new_seed", icon="FILE_REFRESH")
        grid.operator("sapwood.variations", icon="DUPLICATE")
        grid.operator("sapwood.select_root", icon="RESTRICT_SELECT_OFF")
        grid.operator("sapwood.root_to_cursor", text="To Cursor", icon="PIVOT_CURSOR")
        grid.prop(plant.settings, "auto_update", toggle=True)
        grid.prop(plant.settings, "frozen", icon="FREEZE")

        values = layout.column()
        values.use_property_split, values.use_property_decorate = True, False
        values.enabled = not plant.settings.frozen
        if source := finding.source_node(tree) or first_node(tree, Trait.SOURCE):
            values.prop(source, "source")
            if source.more_sources:
                values.prop(source, "more_sources")
            if tree.true_size and "scale" in source.stage.parameters:
                drawing.parameters(values, source, ["scale"])
        _promoted_by_author(values, tree)
        promoted(values, tree, "first")
        promoted(values, tree, "main")
        _variation(values, plant)
        growth = layout.column()
        growth.use_property_split = True
        modifier_inputs(growth, plant.object, "Growth")
        # Under the values, so that a message never moves a slider that is being dragged.
        _status(layout, context, plant)
        row = layout.row(align=True)
        row.operator("sapwood.open_graph", icon="NODETREE")
        row.operator("sapwood.import_graph", text="", icon="IMPORT")
        row.operator("sapwood.export_graph", text="", icon="EXPORT")


class Details(Tab):
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        plant = finding.active_plant(context)
        return plant is not None and plant.is_editable


def _in_flow_order(tree: SapwoodTree) -> list[Any]:
    graph = translation.to_graph(tree)
    try:
        order = graph.upstream(graph.output())
    except ValueError:
        order = list(graph.nodes)
    return [tree.nodes[name] for name in order if not missing_name(tree.nodes[name])]


def stage_panels(
    layout: UILayout,
    context: Context,
    tree: SapwoodTree,
    draw_extras: Callable[[UILayout, StageNode], None] | None = None,
) -> None:
    """One closed sub-panel for each node that the plant is made by."""
    for node in _in_flow_order(tree):
        if not node.stage.parameters or node.has_trait(Trait.OUTPUT):
            continue
        header, body = layout.panel(f"sapwood_{node.name}", default_closed=True)
        header.alert = bool(node.error)
        if node.stage.bypass() or node.has_trait(Trait.GROUP):
            header.prop(node, "mute", text="", invert_checkbox=True)
        header.label(text=node.label or node.name)
        if body:
            body.active = not node.mute
            node.draw_buttons_ext(context, body)
            if draw_extras:
                draw_extras(body, node)


class SAPWOOD_PT_leaves(Details):
    bl_label = "Leaves"
    bl_options = set()

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and bool(
            nodes_of(finding.the_plant(context).tree, Trait.LEAVES)
        )

    def draw_header(self, context: Context) -> None:
        node = first_node(finding.the_plant(context).tree, Trait.LEAVES)
        self.layout.prop(node, "mute", text="", invert_checkbox=True)

    def draw(self, context: Context) -> None:
        plant, values = finding.the_plant(context), self.layout.column()
        values.use_property_split, values.use_property_decorate = True, False
        values.enabled = not plant.settings.frozen
        promoted(values, plant.tree, "leaves")
        modifier_inputs(values, plant.object, "Leaf Object")


class SAPWOOD_PT_stages(Details):
    bl_label = "All Settings"
    bl_order = 2

    def draw(self, context: Context) -> None:
        plant = finding.the_plant(context)
        self.layout.enabled = not plant.settings.frozen
        stage_panels(self.layout, context, plant.tree, partial(self._draw_extras, plant))

    def _draw_extras(self, plant: Plant, layout: UILayout, node: StageNode) -> None:
        tree = plant.tree
        if node.has_trait(Trait.SOURCE):
            if node.source:
                layout.prop(node.source.sapwood, "is_crown")
            if node.source or not node.has_trait(Trait.GROWS_FREE):
                layout.operator("sapwood.refit")
        elif node == first_node(tree, Trait.ROOT):
            layout.operator("sapwood.reset_root")
        elif node.has_trait(Trait.LEAVES):
            modifier_inputs(layout, plant.object, "Leaf Object", "Leaf Collection")
            if nodes_of(tree, Trait.FACES_CAMERA):
                modifier_inputs(layout, plant.object, "Camera")
        for trait in filter(node.has_trait, (Trait.BLOSSOM, Trait.FRUIT, Trait.LITTER)):
            name = trait.name.title()
            modifier_inputs(layout, plant.object, f"{name} Object", f"{name} Collection")


class SAPWOOD_PT_display(Details):
    bl_label = "Materials and Detail"
    bl_order = 1

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        plant = finding.the_plant(context)
        for slot, label in zip(plant.object.material_slots, ("Bark", "Leaves"), strict=False):
            layout.prop(slot, "material", text=label)
        if colour := first_node(plant.tree, Trait.BARK_COLOR):
            shown = [
                name for name in colour.shown_parameters() if name.endswith(("_image", "_repeats"))
            ]
            drawing.parameters(layout.column(), colour, shown)
        modifier_inputs(layout, plant.object, "Viewport Leaves", "Viewport Sides", "Render Sides")
        layout.prop(context.scene, "sapwood_outline")


CLASSES = [SAPWOOD_PT_plant, SAPWOOD_PT_leaves, SAPWOOD_PT_stages, SAPWOOD_PT_display]
