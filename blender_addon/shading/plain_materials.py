"""Copies of the built-in materials whose colour an exporter can read."""

from collections.abc import Sequence

import bpy
import numpy as np

from sapwood.util.arrays import Array

from ..node_builder import Builder
from . import materials

ORIGIN, _STATE = "sapwood_plain_copy_of", "sapwood_plain_state"


def _state(material: bpy.types.Material, has_tints: bool) -> str:
    return f"{materials.state_of(material)} {has_tints}"


def _copy(material: bpy.types.Material, has_tints: bool) -> bpy.types.Material:
    """A renderer takes the output that names it, and an exporter the active one."""
    copy = material.copy()
    copy.name, copy[ORIGIN] = f"{material.name} Plain", material.name
    copy[_STATE] = _state(material, has_tints)
    del copy[materials.TAG]
    b = Builder(copy.node_tree)
    for old in [node for node in b.tree.nodes if node.type == "OUTPUT_MATERIAL"]:
        if has_tints and old.target == "ALL":
            old.target = "CYCLES"
            feeds = {each.name: each.links[0].from_socket for each in old.inputs if each.is_linked}
            b.node("ShaderNodeOutputMaterial", feeds, target="EEVEE")
    if not has_tints:
        b.tree.nodes.clear()
    tint = {"Base Color": b.add("ShaderNodeVertexColor", layer_name="tint")} if has_tints else {}
    surface = b.add("ShaderNodeBsdfPrincipled", tint | {"Roughness": 0.8})
    b.node("ShaderNodeOutputMaterial", {"Surface": surface}).raw.is_active_output = True
    b.arrange()
    return copy


def _paint(material: bpy.types.Material, color: Array) -> None:
    """FBX and OBJ take the value of Base Color, even if it is linked."""
    material.diffuse_color = (*color, 1)
    for node in material.node_tree.nodes:
        if node.type == "BSDF_PRINCIPLED":
            Builder(material.node_tree).feed(node.inputs["Base Color"], material.diffuse_color[:])


def plain(
    material: bpy.types.Material, color: Array, has_tints: bool, held: bpy.types.Material | None
) -> bpy.types.Material:
    """A copy in about this colour: an earlier one if it fits. `held` is the one in use so far."""
    if held and held.get(ORIGIN) == material.name and held.users == 1:
        _paint(held, color)
        return held
    key = (material.name, _state(material, has_tints))
    for each in bpy.data.materials:
        is_alike = (each.get(ORIGIN), each.get(_STATE)) == key and not each.library
        if is_alike and np.allclose(each.diffuse_color[:3], color, rtol=0.05, atol=0.004):
            return each
    copy = _copy(material, has_tints)
    _paint(copy, color)
    return copy


def is_ours(data: bpy.types.Mesh | bpy.types.Curve, index: int) -> bool:
    """Whether the slot has what `fill_slots` put there, or nothing."""
    held = data.materials[index]
    return not held or ORIGIN in held or held.name == data.get(f"sapwood_slot_{index}")


def fill_slots(
    data: bpy.types.Mesh | bpy.types.Curve,
    wanted: Sequence[bpy.types.Material],
    colors: Sequence[Array],
    has_tints: bool,
) -> None:
    """The artist's own materials go in as they are, and stay if they were put in these slots."""
    for index, material in enumerate(wanted):
        if index == len(data.materials):
            data.materials.append(None)
        if not is_ours(data, index):
            continue
        if material and materials.TAG in material and index < len(colors):
            material = plain(material, colors[index], has_tints, data.materials[index])
        data.materials[index] = material
        data[f"sapwood_slot_{index}"] = material.name if material else ""
