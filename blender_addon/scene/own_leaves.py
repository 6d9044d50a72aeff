"""Reads the leaves that an artist has modelled, as the modifier sees them."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from sapwood.meshing import Form
from sapwood.skeleton.layers import Layer

from ..geonodes import skin
from ..geonodes.leaf_nodes import LAYER_NAMES
from . import sources
from .columns import column


def objects(plant: Any, layer: Layer = Layer.LEAVES) -> list[Any]:
    """In the order in which the modifier numbers them."""
    name = LAYER_NAMES[layer]
    collection, single = (skin.get_input(plant, f"{name} {k}") for k in ("Collection", "Object"))
    several = sorted(collection.all_objects if collection else (), key=lambda each: each.name)
    return [each for each in (*several, single) if each and sources.has_geometry(each)]


def _form(leaf: Any, materials: list[Any]) -> Form:
    with sources.evaluated(leaf) as shown, sources.mesh_of(shown) as mesh:
        if mesh is None or not len(mesh.loop_triangles):
            return Form(np.empty((0, 3), "f4"), np.empty((0, 2), "f4"), np.empty(0, "i4"))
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


def forms(plant: Any, materials: list[Any]) -> list[Form]:
    """Appends their materials to the plant's two."""
    found = ((_form(each, materials), layer) for layer in Layer for each in objects(plant, layer))
    return [replace(form, layer=layer) for form, layer in found if len(form)]
