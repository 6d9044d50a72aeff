"""The operators that place a plant's root."""

from bpy.types import Context

from sapwood.stages import Trait

from ..editing import making
from ..nodes.stage_nodes import first_node
from ..nodes.tree import StageNode
from ..plant import finding, handles
from ..plant.plant import Plant
from .base import PlantOperator, select_only


def _root(plant: Plant) -> StageNode:
    root = first_node(plant.tree, Trait.ROOT)
    if root is None:
        raise ValueError("The plant's graph has no Root node")
    return root


class SAPWOOD_OT_root_to_cursor(PlantOperator):
    """Move the root to the 3D cursor"""

    bl_idname = "sapwood.root_to_cursor"
    bl_label = "Root to Cursor"

    def change(self, context: Context, plant: Plant) -> None:
        _root(plant).position = (
            plant.object.matrix_world.inverted_safe() @ context.scene.cursor.location
        )


class SAPWOOD_OT_reset_root(PlantOperator):
    """Put the root where this kind of plant would have it"""

    bl_idname = "sapwood.reset_root"
    bl_label = "Reset Root"
    acts_on_selection = True

    def change(self, context: Context, plant: Plant) -> None:
        making.reset_root(plant.tree)


class SAPWOOD_OT_select_root(PlantOperator):
    """Select the root's handle, so that you can drag it"""

    bl_idname = "sapwood.select_root"
    bl_label = "Select Root"

    def run(self, context: Context) -> None:
        plant = finding.the_plant(context)
        select_only(context, handles.ensure(plant.object, _root(plant)))


CLASSES = [SAPWOOD_OT_root_to_cursor, SAPWOOD_OT_reset_root, SAPWOOD_OT_select_root]
