"""Reads the leaves that an artist has modelled, as the modifier sees them."""

import re
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import ID, Object

from sapwood.meshing.leaves import Form
from sapwood.skeleton.layers import Layer

from ..geonodes import skin
from ..geonodes.leaf_nodes import LAYER_NAMES
from . import shapes
from .columns import column

_EMPTY = Form(np.empty((0, 3), "f4"), np.empty((0, 2), "f4"), np.empty(0, "i4"))


def _by_name(member: ID) -> list[tuple[str, int]]:
    """As Blender sorts names: whatever their case, with numbers by value, and a dot first."""
    parts = re.findall(r"[0-9]+|.", member.name.encode().lower().decode(), re.DOTALL)
    return [("0", int(p)) if "0" <= p[0] <= "9" else (p.replace(".", ""), 0) for p in parts]


def _members(plant: Object, layer: Layer) -> list[Object | bpy.types.Collection]:
    """In the order in which the modifier numbers them. A sub-collection is one leaf."""
    name = LAYER_NAMES[layer]
    collection, single = (skin.get_input(plant, f"{name} {k}") for k in ("Collection", "Object"))
    several = [*collection.children, *collection.objects] if collection else []
    return sorted(several, key=_by_name) + [single] * bool(single and shapes.has_geometry(single))


def objects(plant: Object, layer: Layer = Layer.LEAVES) -> list[Object]:
    members = _members(plant, layer)
    return [each for member in members for each in getattr(member, "all_objects", [member])]


def _form(leaf: Object, materials: list[bpy.types.Material]) -> Form:
    with shapes.evaluated(leaf) as shown, shapes.mesh_of(shown) as mesh:
        if mesh is None or not len(mesh.loop_triangles):
            return _EMPTY
        loops = column(mesh.loop_triangles, "loops", np.uint32, 3).ravel()
        corners = column(mesh.attributes[".corner_vert"].data, "value", np.int32)[loops, 0]
        positions = column(mesh.attributes["position"].data, "vector", np.float32, 3)[corners]
        layer = mesh.uv_layers.active or next(iter(mesh.uv_layers), None)
        uvs = column(layer.uv, "vector", np.float32, 2)[loops] if layer else positions[:, :2]
        own = [bpy.data.materials.get(each.name) if each else None for each in mesh.materials]
        slots = column(mesh.loop_triangles, "material_index", np.int32).ravel()
    materials += [each for each in dict.fromkeys(own) if each and each not in materials]
    numbers = np.array([materials.index(each) if each else 1 for each in own or [None]], np.int32)
    return Form(positions, uvs, numbers.take(slots, mode="clip"))


def _form_of_member(
    member: Object | bpy.types.Collection, materials: list[bpy.types.Material]
) -> Form:
    if isinstance(member, bpy.types.Object):
        return _form(member, materials) if shapes.has_geometry(member) else _EMPTY
    stand_in = bpy.data.objects.new(".Sapwood Reader", None)
    try:
        stand_in.instance_type, stand_in.instance_collection = "COLLECTION", member
        return _form(stand_in, materials)
    finally:
        bpy.data.objects.remove(stand_in)


def forms(plant: Object, materials: list[bpy.types.Material]) -> list[Form]:
    """Appends their materials to the plant's two."""
    return [
        replace(_form_of_member(each, materials), layer=layer)
        for layer in LAYER_NAMES
        for each in _members(plant, layer)
    ]
