"""Copies of the built-in materials whose colour an exporter can read."""

from collections.abc import Sequence
from typing import Any

from sapwood.util.arrays import Array

from ..node_builder import Builder
from . import materials, released_bark

_ORIGIN = "sapwood_plain_copy_of"


def _copy(material: Any, has_tints: bool) -> Any:
    """A renderer takes the output that names it, and an exporter the active one."""
    copy = material.copy()
    copy.name, copy[_ORIGIN] = f"{material.name} Plain", material.name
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
    b.node("ShaderNodeOutputMaterial", {"Surface": surface}).is_active_output = True
    b.arrange()
    return copy


def _paint(material: Any, color: Array) -> None:
    """FBX and OBJ take the value of Base Color, even if it is linked."""
    material.diffuse_color = (*color, 1)
    for node in material.node_tree.nodes:
        if node.type == "BSDF_PRINCIPLED":
            node.inputs["Base Color"].default_value = material.diffuse_color


def fill_slots(data: Any, wanted: Sequence[Any], colors: Sequence[Array], has_tints: bool) -> None:
    """The artist's own materials go in as they are, and stay if they were put in these slots."""
    for index, material in enumerate(wanted):
        if index == len(data.materials):
            data.materials.append(None)
        held = data.materials[index]
        if held and _ORIGIN not in held and held.name != data.get(f"sapwood_slot_{index}"):
            continue
        if material and materials.TAG in material and index < len(colors):
            is_current = held and held.get(_ORIGIN) == material.name
            if is_current and has_tints:
                released_bark.adapt(held, material)
            material = held if is_current else _copy(material, has_tints)
            _paint(material, colors[index])
        data.materials[index] = material
        data[f"sapwood_slot_{index}"] = material.name if material else ""
