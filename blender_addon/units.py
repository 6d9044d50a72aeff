"""The scene's units."""

import bpy


def metre() -> float:
    """Its length in the scene. Rounded, since Blender holds a unit scale of 0.01 inexactly."""
    units = bpy.context.scene.unit_settings
    return 1.0 if units.system == "NONE" else float(f"{1 / units.scale_length:.6g}")
