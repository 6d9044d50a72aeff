"""The Art Direction panel, and its operators."""

from typing import Any

from bpy.props import EnumProperty

from sapwood import Skeleton
from sapwood.stages import Trait

from ..nodes import drawing, picks
from ..nodes.stage_nodes import nodes_of
from ..plants import anchoring, cooking, direction, finding, splitting
from .base import PlantOperator, hide, select_only
from .panels import Details, promoted, say

_ROLES = {
    "OBSTACLES": ("Obstacles", "Objects that the branches must go round"),
    "GUIDES": ("Guides", "Curves that you drew as the trunk and the main limbs"),
    "ROOTS": ("Several Roots", "A terrain, some points, or objects that each mark a root"),
    "CUTTERS": ("Cuts", "Objects that cut off whatever passes through them"),
    "GROUND": ("Ground", "The terrain and rocks that roots run over, and leaves fall on"),
}


class SAPWOOD_OT_direct(PlantOperator):
    """Let objects of the scene direct the plant. It takes those that are selected with the plant"""

    bl_idname = "sapwood.direct"
    bl_label = "Direct Plant"

    role: EnumProperty(name="Role", items=[(role, *texts) for role, texts in _ROLES.items()])

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return f"{_ROLES[properties.role][1]}. Takes the objects that are selected with the plant"

    def change(self, context: Any, plant: Any) -> None:
        tree = plant.sapwood.graph
        own = [each for node in nodes_of(tree, Trait.SOURCE) for each in finding.sources_of(node)]
        chosen = [
            each
            for each in context.view_layer.objects.selected
            if not (each in own or each.sapwood.graph or finding.owner(each))
        ]
        if self.role in ("ROOTS", "GROUND") and not chosen:
            chosen = [each for each in own if each.select_get()]
        direction.add_picks(direction.ensure(tree, self.role), chosen, plant.name)
        if chosen and plant.visible_get():  # or the next role would take them too
            select_only(context, plant)

    def cook(self, plant: Any) -> None:
        try:
            super().cook(plant)
        except ValueError as error:  # the nodes are in, so this must stay an undo step
            self.report({"WARNING"}, str(error))


class SAPWOOD_OT_stay_inside(PlantOperator):
    """Keep the branches within the source, so that none crosses a hole or a hollow"""

    bl_idname = "sapwood.stay_inside"
    bl_label = "Stay Inside"
    acts_on_selection = True

    def change(self, context: Any, plant: Any) -> None:
        if not nodes_of(plant.sapwood.graph, Trait.CONFINES):
            direction.keep_inside(plant.sapwood.graph)


class SAPWOOD_OT_grow_here(PlantOperator):
    """Regrow among the obstacles, guides and cutters as they lie to the plant now"""

    bl_idname = "sapwood.grow_here"
    bl_label = "Grow Here"

    def change(self, context: Any, plant: Any) -> None:
        anchoring.place(plant.sapwood.graph, plant)


class SAPWOOD_OT_split_plants(PlantOperator):
    """Make an object of each root's plant, and hide this one. The parts do not regrow"""

    bl_idname = "sapwood.split_plants"
    bl_label = "Split into Objects"

    def run(self, context: Any) -> None:
        plant = finding.active_plant(context)
        if plant.data.sapwood.frozen:
            raise ValueError(f"'{plant.name}' is frozen: turn Freeze off to split it")
        if error := cooking.cook(plant.sapwood.graph, finding.twins(plant)):
            raise error
        grown = finding.state(plant).result
        if not isinstance(grown, Skeleton) or not grown.plant_ids.any():
            raise ValueError(f"'{plant.name}' shows only one plant, so there is nothing to split")
        parts = splitting.split(plant, grown)
        select_only(context, parts[0])
        hide(plant)


class SAPWOOD_PT_direction(Details):
    bl_label = "Art Direction"

    def draw(self, context: Any) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        plant = finding.active_plant(context)
        tree = plant.sapwood.graph
        layout.enabled = not plant.data.sapwood.frozen
        if (node := finding.source_node(tree)) and node.source:
            picks.draw_density(layout.column(), node)
            names = [name for name in node.shown_parameters() if name != "scale"]
            drawing.parameters(layout.column(), node, names)
        if confining := finding.first_node(tree, Trait.CONFINES):
            layout.prop(confining, "mute", text="Stay Inside", invert_checkbox=True)
        elif nodes_of(tree, Trait.SCATTER) and not nodes_of(tree, Trait.CLINGS):
            layout.operator("sapwood.stay_inside")
        for role, (label, _) in _ROLES.items():
            picking = list(filter(direction.is_in_use, direction.objects_nodes(tree, role)))
            if role == "GROUND" and not (picking or nodes_of(tree, Trait.USES_GROUND)):
                continue
            box = layout.box().column()
            header = box.row(align=True)
            header.use_property_split = False
            header.label(text=label)
            header.operator("sapwood.direct", text="", icon="ADD").role = role
            for node in picking:
                picks.draw_objects(box, node)
                if acting := direction.actor(node):
                    icon = "HIDE_ON" if acting.mute else "HIDE_OFF"
                    header.prop(acting, "mute", icon_only=True, icon=icon, emboss=False)
                    drawing.parameters(box, acting, acting.shown_parameters())
            if role == "ROOTS" and _has_several_roots(tree):
                promoted(box, tree, "roots")
                box.operator("sapwood.split_plants")
        if finding.source_node(tree) or nodes_of(tree, Trait.PICKS):
            layout.prop(tree, "regrows_each_frame")
        if nodes_of(tree, Trait.PICKS) and anchoring.has_left_its_place(tree, plant):
            say(layout, context, "The plant was moved, and is shaped for where it stood")
            layout.operator("sapwood.grow_here")


def _has_several_roots(tree: Any) -> bool:
    return len(nodes_of(tree, Trait.ROOT)) > 1 or bool(nodes_of(tree, Trait.SEVERAL_ROOTS))


CLASSES = [
    SAPWOOD_OT_direct,
    SAPWOOD_OT_stay_inside,
    SAPWOOD_OT_grow_here,
    SAPWOOD_OT_split_plants,
    SAPWOOD_PT_direction,
]
