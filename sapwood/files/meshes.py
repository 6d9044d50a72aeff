"""A model without textures as PLY and STL."""

from typing import BinaryIO

import numpy as np

from ..geometry.attributes import Kinds, Values
from ..meshing import Model
from ..meshing.surface import joined
from ..util.arrays import Array, Doubles, as_srgb, rows, unit
from .scene import Placing, file_names, turned_y_up


def write_stl(
    model: Model, in_world: Placing, file: BinaryIO, signature: str, origin: Doubles
) -> None:
    """STL holds float32, so its corners count from `origin`, which its header gives."""
    corners = rows(in_world(model.wood.vertices) - origin, model.wood.triangles)
    header = signature + (", origin {:.0f} {:.0f} {:.0f}".format(*origin) if origin.any() else "")
    faces = np.zeros(len(corners), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("_", "u2")])
    faces["corners"] = corners
    faces["normal"] = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    file.writelines([header.encode().ljust(80), len(faces).to_bytes(4, "little"), faces.data])


_PLY_NAMES = ("x", "y", "z", "nx", "ny", "nz", "s", "t", "u", "v", "red", "green", "blue", "alpha")
_PLY_HEADER = """ply
format binary_little_endian 1.0
comment {}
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
        values = turned_y_up(values, kinds[name]) if is_y_up else values
        values = values.astype("<f4" if values.dtype.kind == "f" else "<i4")
        named = enumerate(values.T) if values.ndim > 1 else ()
        columns |= {f"{name}_{index}": column for index, column in named} or {name: values}
    names = file_names(columns, _PLY_NAMES, "{}")
    return {names[name]: values for name, values in columns.items()}


def write_ply(
    model: Model, in_world: Placing, file: BinaryIO, signature: str, is_y_up: bool
) -> None:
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
    header = _PLY_HEADER.format(signature, len(table), properties, len(faces))
    file.writelines([header.encode(), table.data, faces.data])
