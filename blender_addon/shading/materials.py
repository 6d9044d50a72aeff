"""Procedural bark and leaves. They read the plant's attributes, so one serves all plants."""

import zlib
from collections.abc import Callable

import bpy
import numpy as np

from .. import versions
from ..node_builder import Builder
from ..node_maths import Socket
from . import bark as bark_nodes
from . import foliage

# Raise this with any change to a material, and new plants will not reuse an older file's.
_VERSION = 5
TAG, _AS_BUILT = "sapwood_material", "sapwood_state_as_built"
_PLAIN_TYPES = ("BOOLEAN", "ENUM", "STRING")


def _tree_state(tree: bpy.types.NodeTree) -> list[str]:
    common = set(bpy.types.ShaderNode.bl_rna.properties.keys()) - {"mute"}
    found = [f"{e.from_node.name} {e.to_node.name} {e.to_socket.identifier}" for e in tree.links]
    for node in tree.nodes:
        own = (each for each in node.bl_rna.properties if each.identifier not in common)
        settings = [getattr(node, e.identifier) for e in own if e.type in _PLAIN_TYPES]
        values = [np.array(getattr(each, "default_value", 0)).tolist() for each in node.inputs]
        found.append(f"{node.name} {settings} {values}")
        found += _tree_state(group) if (group := getattr(node, "node_tree", None)) else ()
    return sorted(found)


def state_of(material: bpy.types.Material) -> str:
    """Changes when the artist edits the material's nodes, values or links."""
    return f"{zlib.crc32(repr(_tree_state(material.node_tree)).encode()):08x}"


def is_as_built(material: bpy.types.Material) -> bool:
    return TAG in material and material.get(_AS_BUILT) == state_of(material)


def is_untouched(material: bpy.types.Material) -> bool:
    """Its colour in Solid view and its name too are as they were made."""
    name, _, color = str(material.get(TAG, "")).partition(f" {_VERSION} ")
    solid = [round(each, 1) for each in material.diffuse_color[:3]]
    return material.name.startswith(name) and color == str(solid) and is_as_built(material)


def built(
    name: str, solid_color: tuple[float, ...], build: Callable[[Builder], Socket], key: str = ""
) -> bpy.types.Material:
    tag = f"{name} {_VERSION} {[round(each, 1) for each in solid_color]}{key}"
    for material in bpy.data.materials:
        # One with a key serves only some plants, so an edited copy of it is not handed on.
        if material.get(TAG) == tag and not material.library and (not key or is_as_built(material)):
            return material
    material = bpy.data.materials.new(name)
    material.diffuse_color = (*solid_color, 1)
    material.roughness = 0.8
    b = Builder(versions.shader_tree(material))
    b.tree.nodes.clear()
    b.node("ShaderNodeOutputMaterial", {"Surface": build(b)}).raw.is_active_output = True
    b.arrange()
    material[TAG], material[_AS_BUILT] = tag, state_of(material)
    return material


def bark(solid_color: tuple[float, ...] = (0.24, 0.17, 0.11)) -> bpy.types.Material:
    """Solid shading cannot read attributes, so plants of another colour get another copy."""
    return built("Sapwood Bark", solid_color, bark_nodes.shader)


def leaf(solid_color: tuple[float, ...] = (0.2, 0.44, 0.07)) -> bpy.types.Material:
    return built("Sapwood Leaf", solid_color, foliage.shader)


def version_of(material: bpy.types.Material | None, name: str) -> int:
    """Of the built-in material of this name; 0 for any other."""
    origin = str(material.get(TAG, "")).partition(" [")[0] if material else ""
    return int(origin.removeprefix(name)) if origin.startswith(name) else 0


def is_current_bark(material: bpy.types.Material | None) -> bool:
    """Whether it has the pattern that the modifier's relief has."""
    return version_of(material, "Sapwood Bark") >= 2


def is_outdated(material: bpy.types.Material | None, name: str) -> bool:
    return 0 < version_of(material, name) < _VERSION
