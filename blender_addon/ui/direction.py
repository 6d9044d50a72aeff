"""The Art Direction panel, and its operators."""

from typing import Any

from bpy.props import EnumProperty
from bpy.types import Context

from sapwood import Skeleton
from sapwood.stages import Trait

from ..editing import direction, splitting
from ..live import door
from ..nodes import drawing, picks
from ..nodes.stage_nodes import first_node, nodes_of
from ..nodes.tree import SapwoodTree
from ..plant import anchoring, finding
from ..plant.forest import active_forest
from ..plant.plant import Plant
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
    keeps_faults = True

    role: EnumProperty(name="Role", items=[(role, *texts) for role, texts in _ROLES.items()])

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return f"{_ROLES[properties.role][1]}. Takes the objects that are selected with the plant"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_forest(context) is not None or super().poll(context)

    def run(self, context: Context) -> None:
        if (forest := active_forest(context)) is None:
            super().run(context)
            return
        if self.role != "OBSTACLES" or forest.is_from_plan:
            raise ValueError("A forest takes only obstacles, and a planting plan not even those")
        own = forest.settings
        chosen = [
            e for e in context.view_layer.objects.selected if e not in (forest.object, own.source)
        ]
        if not chosen:
            raise ValueError("Select the obstacles, and then the forest")
        own.obstacles = direction.collected(own.obstacles, chosen, f"{forest.name} Obstacles")
        select_only(context, forest.object)
        self.cook([forest])

    def change(self, context: Context, plant: Plant) -> None:
        tree = plant.tree
        own = finding.all_sources(tree)
        chosen = [
            each
            for each in context.view_layer.objects.selected
            if not (each in own or finding.graph_behind(each))
        ]
        if self.role in ("ROOTS", "GROUND") and not chosen:
            chosen = [each for each in own if each.select_get()]
        direction.add_picks(direction.ensure(tree, self.role), chosen, plant.name)
        if chosen and plant.object.visible_get():  # or the next role would take them too
            select_only(context, plant.object)


class SAPWOOD_OT_stay_inside(PlantOperator):
    """Keep the branches within the source, so that none crosses a hole or a hollow"""

    bl_idname = "sapwood.stay_inside"
    bl_label = "Stay Inside"
    acts_on_selection = True

    def change(self, context: Context, plant: Plant) -> None:
        if not nodes_of(plant.tree, Trait.CONFINES):
            direction.keep_inside(plant.tree)


class SAPWOOD_OT_grow_here(PlantOperator):
    """Regrow among the obstacles, guides and cutters as they lie to the plant now"""

    bl_idname = "sapwood.grow_here"
    bl_label = "Grow Here"

    def change(self, context: Context, plant: Plant) -> None:
        anchoring.place(plant.tree, plant.object)


class SAPWOOD_OT_split_plants(PlantOperator):
    """Make an object of each root's plant, and hide this one. The parts do not regrow"""

    bl_idname = "sapwood.split_plants"
    bl_label = "Split into Objects"

    def run(self, context: Context) -> None:
        plant = finding.the_plant(context)
        plant.check_thawed("split it")
        grown = door.current(plant, is_asked=True).cook.result()
        if not isinstance(grown, Skeleton) or not grown.plant_ids.any():
            raise ValueError(f"'{plant.name}' shows only one plant, so there is nothing to split")
        parts = splitting.split(plant, grown)
        select_only(context, parts[0])
        hide(plant)


class SAPWOOD_PT_direction(Details):
    bl_label = "Art Direction"

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        plant = finding.the_plant(context)
        tree = plant.tree
        layout.enabled = not plant.settings.frozen
        if (node := finding.source_node(tree)) and node.source:
            picks.draw_density(layout.column(), node)
            names = [name for name in node.shown_parameters() if name != "scale"]
            drawing.parameters(layout.column(), node, names)
        if confining := first_node(tree, Trait.CONFINES):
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
        if nodes_of(tree, Trait.PICKS) and anchoring.has_left_its_place(tree, plant.object):
            say(layout, context, "The plant was moved, and is shaped for where it stood")
            layout.operator("sapwood.grow_here")


def _has_several_roots(tree: SapwoodTree) -> bool:
    return len(nodes_of(tree, Trait.ROOT)) > 1 or bool(nodes_of(tree, Trait.SEVERAL_ROOTS))


CLASSES = [
    SAPWOOD_OT_direct,
    SAPWOOD_OT_stay_inside,
    SAPWOOD_OT_grow_here,
    SAPWOOD_OT_split_plants,
    SAPWOOD_PT_direction,
]
