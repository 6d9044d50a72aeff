"""Writes a plant's triangles into a Mesh."""

from collections.abc import Sequence

import bpy
import numpy as np

from sapwood.meshing.mesh_layers import MeshLayers
from sapwood.util import arrays
from sapwood.util.arrays import Floats, Ints

from ..shading import plain_materials
from . import attributes

# Measured, with the array that each attribute passes through.
_BYTES_A_TRIANGLE = 220


def set_faces(
    mesh: bpy.types.Mesh, vertices: Floats, faces: Ints, sizes: Ints | None = None
) -> None:
    """With `sizes`, the faces are one list of corners. The caller must update the mesh, which makes
    its edges."""
    counts = np.full(len(faces), faces.shape[1]) if sizes is None else sizes
    mesh.clear_geometry()
    mesh.vertices.add(len(vertices))
    mesh.loops.add(faces.size)
    mesh.polygons.add(len(counts))
    mesh.polygons.foreach_set("loop_start", (np.cumsum(counts) - counts).astype("u4"))
    attributes.write(mesh, "position", "POINT", vertices)
    attributes.write(mesh, ".corner_vert", "CORNER", faces.ravel())


def _check_memory(triangles: int) -> None:
    """Blender crashes when an allocation fails. A trial block is never touched, and so is free."""
    try:
        np.empty(size := triangles * _BYTES_A_TRIANGLE, np.uint8)
    except MemoryError:
        raise ValueError(
            f"A mesh of {triangles:,} triangles needs {size / 1e9:.1f} GB, and Blender cannot get "
            "that much: use simple leaves or a triangle budget"
        ) from None


def _fill(mesh: bpy.types.Mesh, made: MeshLayers) -> None:
    sizes = made.sizes
    _check_memory(sizes["FACE"])
    mesh.clear_geometry()
    mesh.vertices.add(sizes["POINT"])
    mesh.edges.add(sizes["EDGE"])
    mesh.loops.add(sizes["CORNER"])
    mesh.polygons.add(sizes["FACE"])
    mesh.polygons.foreach_set("loop_start", np.arange(0, sizes["CORNER"], 3, dtype="u4"))
    for layer in made.layers:
        attributes.write(mesh, *layer)
        del layer  # before the next is made
    finish(mesh, "tint")


def write_light(
    mesh: bpy.types.Mesh, made: MeshLayers, materials: Sequence[bpy.types.Material]
) -> None:
    """With only what shows from afar, and with the plant's materials as they are."""
    _fill(mesh, made)
    for index, material in enumerate(materials):
        if index == len(mesh.materials):
            mesh.materials.append(None)
        mesh.materials[index] = material


def write_layers(
    mesh: bpy.types.Mesh, made: MeshLayers, materials: Sequence[bpy.types.Material]
) -> None:
    attributes.write_points(mesh, {}, made.kinds)
    _fill(mesh, made)
    plain_materials.fill_slots(mesh, materials[: made.slot_count], made.colors, has_tints=True)


def finish(mesh: bpy.types.Mesh, color: str) -> None:
    mesh.update()
    mesh.shade_smooth()
    mesh.uv_layers.active = mesh.uv_layers["UVMap"]
    mesh.uv_layers["UVMap"].active_render = True
    mesh.attributes.active_color_name = mesh.attributes.default_color_name = color


def checksum(mesh: bpy.types.Mesh) -> str:
    positions = attributes.read(mesh, "position", "POINT", len(mesh.vertices), np.float32, 3)
    return arrays.checksum(positions, np.array([len(mesh.loops), len(mesh.polygons)]))
