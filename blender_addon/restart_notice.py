"""What stands in for the add-on between an update and the next start of Blender."""

import bpy
from bpy.types import Context

NOTICE = ("Sapwood was updated.", "Save, and restart Blender to use it.")


class SAPWOOD_PT_restart(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = bl_label = "Sapwood"

    def draw(self, context: Context) -> None:
        for line, icon in zip(NOTICE, ("INFO", "BLANK1"), strict=True):
            self.layout.label(text=line, icon=icon)


def _pop_up() -> None:
    bpy.context.window_manager.popup_menu(SAPWOOD_PT_restart.draw, title="Sapwood")


def register() -> None:
    print(*NOTICE)
    bpy.utils.register_class(SAPWOOD_PT_restart)
    if not bpy.app.background:
        bpy.app.timers.register(_pop_up, first_interval=0.2)


def unregister() -> None:
    bpy.utils.unregister_class(SAPWOOD_PT_restart)
