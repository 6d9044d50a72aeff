"""Describes the operators and properties that scripts and saved files rely on."""

from typing import Any

import bpy

from sapwood.stages.registry import STAGES
from tools import extension


def _described(declared: Any) -> dict[str, Any]:
    found: dict[str, Any] = {"type": declared.type}
    if declared.type == "ENUM":
        found["items"] = {each.identifier: each.value for each in declared.enum_items}
    if hasattr(declared, "default"):
        is_array = getattr(declared, "is_array", False)
        found["default"] = list(declared.default_array) if is_array else declared.default
    if hasattr(declared, "hard_min"):
        found["limits"] = [declared.hard_min, declared.hard_max]
    return found


def _properties(owner: str, rna: Any, prefix: str = "") -> dict[str, Any]:
    ours = (each for each in rna.properties if each.is_runtime and not each.is_registered)
    return {
        f"{owner}.{each.identifier}": _described(each)
        for each in ours
        if each.identifier.startswith(prefix)
    }


def blender_surface() -> dict[str, Any]:
    """It adds a plant to the scene."""
    found: dict[str, Any] = {}
    for name in dir(bpy.ops.sapwood):
        rna = getattr(bpy.ops.sapwood, name).get_rna_type()
        found |= {f"ops.{name}": {}} | _properties(f"ops.{name}", rna)
    bpy.ops.sapwood.grow(preset="FLOW_TREE")
    plant = bpy.context.object
    plant.sapwood.wind = True
    for owner in ("Object", "Curves", "Scene", "WindowManager"):
        found |= _properties(owner, getattr(bpy.types, owner).bl_rna, "sapwood")
    tree = plant.sapwood.graph.copy()
    found |= _properties("Object.sapwood", plant.sapwood.bl_rna)
    found |= _properties("Curves.sapwood", plant.data.sapwood.bl_rna)
    found |= _properties(tree.bl_idname, tree.bl_rna)
    for name in STAGES:
        node = tree.nodes.new(f"SapwoodNode{name}")
        found |= _properties(node.bl_idname, node.bl_rna)
        for side in ("inputs", "outputs"):
            for index, socket in enumerate(getattr(node, side)):
                described = {"name": socket.name, "identifier": socket.identifier}
                found[f"{node.bl_idname}.{side}[{index}]"] = described | {"type": socket.bl_idname}
    for modifier in plant.modifiers:
        for socket in modifier.node_group.interface.items_tree:
            described = {"name": socket.name, "type": socket.socket_type}
            found[f"{modifier.name}.{socket.identifier}"] = described
    library = extension.module("editing.preset_library")
    for identifier, _, _, _, number in library.items():
        found[f"preset.{identifier}"] = {"name": library.label(identifier), "number": number}
    return found
