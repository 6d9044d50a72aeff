"""A plant's triangles as GLB, OBJ and PLY."""

import math
import re
from collections.abc import Callable, Iterable
from typing import Any, BinaryIO

import numpy as np

from ..geometry.attributes import AttributeKind, Kinds, Values
from ..geometry.rotations import about, product
from ..meshing import Model, joined
from ..util.arrays import Array, Doubles, as_srgb, rows
from .extras import library

# From the plant's own space to the file's.
Placing = Callable[[Array], Doubles]

_GLTF_NAMES = {"_COLOR": "COLOR_0", "_PIVOT_XY": "TEXCOORD_1", "_PIVOT_Z_STIFFNESS": "TEXCOORD_2"}


def y_up(vectors: Array) -> Array:
    return vectors[..., [0, 2, 1]] * np.array([1, 1, -1], vectors.dtype)


def _name_attributes(tree: dict[str, Any]) -> None:
    """trimesh writes a second UV set, or float colours, only under names of its own."""
    for primitive in (each for mesh in tree["meshes"] for each in mesh["primitives"]):
        attributes = primitive["attributes"].items()
        primitive["attributes"] = {_GLTF_NAMES.get(name, name): at for name, at in attributes}


def _file_names(
    names: Iterable[str], taken: Iterable[str], form: str, case: Callable[[str], str] = str
) -> dict[str, str]:
    """For each custom attribute, a name of only letters, digits and underscores that is free."""
    used = set(taken)
    found: dict[str, str] = {}
    for name in names:
        shown = form.format(case(re.sub(r"\W", "_", name, flags=re.ASCII)))
        while shown in used:
            shown += "_"
        used.add(found.setdefault(name, shown))
    return found


def _turned_y_up(values: Array, kind: AttributeKind) -> Array:
    if kind is AttributeKind.ROTATION:
        return product(about((1, 0, 0), -math.pi / 2), values).astype(np.float32)
    return y_up(values) if kind in (AttributeKind.VECTOR, AttributeKind.DIRECTION) else values


def write_glb(model: Model, origin: Doubles, file: BinaryIO) -> None:
    """The origin goes on the node, where it keeps the digits that float32 vertices would lose."""
    trimesh = library("trimesh")
    scene = trimesh.Scene()
    place = trimesh.transformations.translation_matrix(y_up(origin))
    for name, part in model.parts.items():
        material = trimesh.visual.material.PBRMaterial(
            name=name, metallicFactor=0.0, roughnessFactor=0.8, doubleSided=name == "leaves"
        )
        mesh = trimesh.Trimesh(
            y_up(rows(part.vertices, part.welds)),
            part.wedge_triangles,
            vertex_normals=y_up(rows(part.normals, part.welds)),
            visual=trimesh.visual.TextureVisuals(uv=part.uvs, material=material),
            process=False,
        )
        wind = rows(np.column_stack([part.pivots, part.stiffness(model.most_give)]), part.welds)
        wind[:, 1::2] = 1 - wind[:, 1::2]  # glTF's v runs down
        values = (rows(part.colors, part.welds), wind[:, :2], wind[:, 2:])
        mesh.vertex_attributes.update(zip(_GLTF_NAMES, values, strict=True))
        for key, shown in _file_names(part.attributes, _GLTF_NAMES, "_{}", str.upper).items():
            column = rows(part.attributes[key], part.welds).astype(np.float32)
            mesh.vertex_attributes[shown] = _turned_y_up(column, model.kinds[key])
        scene.add_geometry(mesh, name, name, transform=place)
    file.write(scene.export(file_type="glb", tree_postprocessor=_name_attributes))


def write_obj(model: Model, in_world: Placing, file: BinaryIO) -> None:
    """Not by trimesh, which has no colours beside UVs, and would tear the mesh at its seams."""
    vertices = wedges = 1
    for name, part in model.parts.items():
        file.write(f"o {name}\ns 1\n".encode())
        table = np.column_stack([in_world(part.vertices), as_srgb(part.colors) / 255])
        np.savetxt(file, table, "v %.8f %.8f %.8f %.3f %.3f %.3f")
        np.savetxt(file, part.uvs, "vt %.6g %.6g")
        corners = np.stack([part.triangles + vertices, part.wedge_triangles + wedges], axis=2)
        np.savetxt(file, corners.reshape(-1, 6), "f %d/%d %d/%d %d/%d")
        vertices, wedges = vertices + len(part.vertices), wedges + len(part.uvs)


_PLY_NAMES = ("x", "y", "z", "nx", "ny", "nz", "s", "t", "u", "v", "red", "green", "blue", "alpha")
_PLY_HEADER = """ply
format binary_little_endian 1.0
element vertex {}
property double x
property double y
property double z
property uchar red
property uchar green
property uchar blue
{}element face {}
property list uchar int vertex_indices
end_header
"""


def _ply_columns(custom: Values, kinds: Kinds, is_y_up: bool) -> dict[str, Array]:
    """A PLY property is one number, so an attribute of several becomes name_0, name_1 and so on."""
    columns: dict[str, Array] = {}
    for name, values in custom.items():
        values = _turned_y_up(values, kinds[name]) if is_y_up else values
        values = values.astype("<f4" if values.dtype.kind == "f" else "<i4")
        named = enumerate(values.T) if values.ndim > 1 else ()
        columns |= {f"{name}_{index}": column for index, column in named} or {name: values}
    names = _file_names(columns, _PLY_NAMES, "{}")
    return {names[name]: values for name, values in columns.items()}


def write_ply(model: Model, in_world: Placing, file: BinaryIO, is_y_up: bool = False) -> None:
    """Not by trimesh, whose float32 would round survey coordinates to half a metre."""
    whole = joined(list(model.parts.values()))
    custom = _ply_columns(whole.attributes, model.kinds, is_y_up)
    fields = [(f" {name}", values.dtype) for name, values in custom.items()]
    table = np.empty(len(whole.vertices), [("place", "<f8", 3), ("color", "u1", 3), *fields])
    properties = ""
    for name, values in custom.items():
        table[f" {name}"] = values
        properties += f"property {'float' if values.dtype.kind == 'f' else 'int'} {name}\n"
    table["place"], table["color"] = in_world(whole.vertices), as_srgb(whole.colors)
    faces = np.empty(len(whole), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, whole.triangles
    header = _PLY_HEADER.format(len(table), properties, len(faces))
    file.writelines([header.encode(), table.data, faces.data])
