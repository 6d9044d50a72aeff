"""The operators that place a plant's root."""

from typing import Any

from sapwood.stages import Trait

from ..plants import finding, handles, making
from .base import PlantOperator, select_only


def _root(plant: Any) -> Any:
    root = finding.first_node(plant.sapwood.graph, Trait.ROOT)
    if root is None:
        raise ValueError("The plant's graph has no Root node")
    return root


class SAPWOOD_OT_root_to_cursor(PlantOperator):
    """Move the root to the 3D cursor"""

    bl_idname = "sapwood.root_to_cursor"
    bl_label = "Root to Cursor"

    def change(self, context: Any, plant: Any) -> None:
        _root(plant).position = plant.matrix_world.inverted_safe() @ context.scene.cursor.location


class SAPWOOD_OT_reset_root(PlantOperator):
    """Put the root where this kind of plant would have it"""

    bl_idname = "sapwood.reset_root"
    bl_label = "Reset Root"
    acts_on_selection = True

    def change(self, context: Any, plant: Any) -> None:
        making.reset_root(plant.sapwood.graph)


class SAPWOOD_OT_select_root(PlantOperator):
    """Select the root's handle, so that you can drag it"""

    bl_idname = "sapwood.select_root"
    bl_label = "Select Root"

    def run(self, context: Any) -> None:
        plant = finding.active_plant(context)
        select_only(context, handles.ensure(plant, _root(plant)))


CLASSES = [SAPWOOD_OT_root_to_cursor, SAPWOOD_OT_reset_root, SAPWOOD_OT_select_root]
