"""Writes a plant's triangles into a Mesh."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sapwood import meshing
from sapwood.util.arrays import Floats, Ints, rows

from ..shading import plain_materials
from . import attributes


def set_faces(mesh: Any, vertices: Floats, faces: Ints) -> None:
    """The caller must update the mesh, which makes its edges."""
    mesh.clear_geometry()
    mesh.vertices.add(len(vertices))
    mesh.loops.add(faces.size)
    mesh.polygons.add(len(faces))
    mesh.polygons.foreach_set("loop_start", np.arange(0, faces.size, faces.shape[1], dtype="u4"))
    attributes.write(mesh, "position", "POINT", vertices)
    attributes.write(mesh, ".corner_vert", "CORNER", faces.ravel())


def write(mesh: Any, model: meshing.Model, materials: Sequence[Any]) -> None:
    whole = meshing.joined(list(model.parts.values()))
    wedges, corners = whole.wedge_triangles.ravel(), whole.triangles.ravel()
    set_faces(mesh, whole.vertices, corners.reshape(-1, 3))
    # UV maps are the only extra data that both FBX and glTF carry unasked.
    wind = rows(np.column_stack([whole.pivots, whole.stiffness(model.most_give)]), corners)
    for name, domain, values in (
        ("material_index", "FACE", whole.materials),
        ("UVMap", "CORNER", rows(whole.uvs, wedges)),
        ("PivotXY", "CORNER", wind[:, :2]),
        ("PivotZStiffness", "CORNER", wind[:, 2:]),
        ("thickness", "CORNER", whole.radii[wedges]),
        ("tint", "POINT", np.pad(whole.colors, ((0, 0), (0, 1)), constant_values=1)),
        ("bark", "POINT", whole.barks),
    ):
        attributes.write(mesh, name, domain, values)
    for name, values in whole.shading.items():
        attributes.write(mesh, name, "CORNER", rows(values, wedges))
    attributes.write_points(mesh, whole.attributes, model.kinds)
    mesh.update(calc_edges=True)
    mesh.shade_smooth()
    mesh.uv_layers.active = mesh.uv_layers["UVMap"]
    mesh.uv_layers["UVMap"].active_render = True
    mesh.attributes.active_color_name = mesh.attributes.default_color_name = "tint"

    # By thickness, or the twigs' many vertices would outvote the trunk's.
    weights = np.square(model.wood.radii, dtype=np.float64) + 1e-30
    colors = [np.average(rows(model.wood.colors, model.wood.welds), axis=0, weights=weights)]
    colors += [model.leaves.colors.mean(axis=0, dtype=np.float64)] if model.leaves else []
    used = materials[: int(whole.materials.max()) + 1]
    plain_materials.fill_slots(mesh, used, colors, has_tints=True)


def checksum(mesh: Any) -> str:
    positions = attributes.read(mesh, "position", "POINT", len(mesh.vertices), np.float32, 3)
    return attributes.checksum(positions, np.array([len(mesh.loops), len(mesh.polygons)]))
