"""Moves arrays into and out of the attributes of curves and meshes."""

from collections.abc import Mapping

import bpy
import numpy as np

from sapwood.geometry.attributes import AttributeKind, Kinds
from sapwood.meshing.curves import Layout
from sapwood.util.arrays import Array

Geometry = bpy.types.Curves | bpy.types.Mesh
# By numpy kind and number of columns: Blender's type, and the name of its value.
_TYPES = {
    ("f", 1): ("FLOAT", "value"),
    ("f", 2): ("FLOAT2", "vector"),
    ("f", 3): ("FLOAT_VECTOR", "vector"),
    ("f", 4): ("FLOAT_COLOR", "color"),
    ("i", 1): ("INT", "value"),
    ("i", 2): ("INT32_2D", "value"),
    ("b", 1): ("BOOLEAN", "value"),
}


_DTYPES = {"f": np.float32, "i": np.int32, "b": np.bool_}
_LAYOUTS = {name: (_DTYPES[kind], width) for (kind, width), (name, _) in _TYPES.items()}
_LAYOUTS["QUATERNION"] = (np.float32, 4)
# A datablock's property that lists the custom attributes that Sapwood wrote, with their kinds.
_CUSTOM = "sapwood_attributes"


def _type(name: str, values: Array, kind: AttributeKind | None) -> tuple[str, str]:
    if name == "leaf_rotation" or kind is AttributeKind.ROTATION:
        return "QUATERNION", "value"
    return _TYPES[values.dtype.kind, values.shape[1] if values.ndim > 1 else 1]


def write(
    data: Geometry, name: str, domain: str, values: Array, kind: AttributeKind | None = None
) -> None:
    data_type, field = _type(name, values, kind)
    attribute = data.attributes.get(name)
    if attribute and (attribute.data_type, attribute.domain) != (data_type, domain):
        data.attributes.remove(attribute)
        attribute = None
    (attribute or data.attributes.new(name, data_type, domain)).data.foreach_set(
        field, values.ravel()
    )


def read(
    data: Geometry,
    name: str,
    domain: str,
    count: int,
    dtype: type,
    columns: int,
    kind: AttributeKind | None = None,
) -> Array:
    """Zeros, if there is no such attribute."""
    values: Array = np.zeros((count, columns) if columns > 1 else count, dtype)
    data_type, field = _type(name, values, kind)
    attribute = data.attributes.get(name)
    if count and attribute and (attribute.data_type, attribute.domain) == (data_type, domain):
        attribute.data.foreach_get(field, values.ravel())
    return values


def write_points(data: Geometry, columns: Mapping[str, Array], kinds: Kinds) -> None:
    """`kinds` are those of the custom ones. Custom ones that are no longer among them go."""
    for name in data.get(_CUSTOM, {}).keys() - columns.keys():
        remove(data, name)
    for name, values in columns.items():
        write(data, name, "POINT", values, kinds.get(name))
    data[_CUSTOM] = {name: kind.value for name, kind in kinds.items()}


def custom_kinds(data: Geometry) -> Kinds:
    return {name: AttributeKind(kind) for name, kind in data.get(_CUSTOM, {}).items()}


def read_points(
    data: Geometry, count: int, layout: Layout, custom: Kinds | None = None
) -> tuple[dict[str, Array], Kinds]:
    """Those of the layout, and the custom ones: by default, those that Sapwood wrote."""
    found = dict(layout)
    kinds: dict[str, AttributeKind] = {}
    for name, kind in (custom or custom_kinds(data)).items():
        if (attribute := data.attributes.get(name)) and attribute.data_type in _LAYOUTS:
            found[name], kinds[name] = _LAYOUTS[attribute.data_type], kind
    columns = {n: read(data, n, "POINT", count, *each, kinds.get(n)) for n, each in found.items()}
    return columns, kinds


def read_all(data: Geometry, domain: str) -> dict[str, Array]:
    return {
        each.name: read(data, each.name, domain, len(each.data), *_LAYOUTS[each.data_type])
        for each in data.attributes
        if each.domain == domain and each.data_type in _LAYOUTS and not each.name.startswith(".")
    }


def remove(data: Geometry, name: str) -> None:
    if attribute := data.attributes.get(name):
        data.attributes.remove(attribute)


def remove_selection(mesh: bpy.types.Mesh) -> None:
    """Of a hidden mesh, which nobody selects in. Each evaluation would copy it."""
    for name in (".select_vert", ".select_edge", ".select_poly"):
        remove(mesh, name)
