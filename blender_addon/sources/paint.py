"""Reads the density that the artist painted on a mesh."""

from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Image, Object

from sapwood.geometry import Paint
from sapwood.util.arrays import Array, Floats

from .columns import column

# Where the reader's nodes put a vertex group, which Python cannot get at on their result.
WEIGHTS = "sapwood_weights"

# By data type: the name of the value, its dtype and its width.
_FIELDS = {
    "FLOAT": ("value", np.float32, 1),
    "INT": ("value", np.int32, 1),
    "INT8": ("value", np.int8, 1),
    "BOOLEAN": ("value", np.bool_, 1),
    "FLOAT_COLOR": ("color", np.float32, 4),
    "BYTE_COLOR": ("color", np.float32, 4),
}
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)


class Layer(NamedTuple):
    """What holds the paint: a VERTEX_GROUP or an ATTRIBUTE of this name, or an IMAGE."""

    kind: str
    name: str
    image: Any = None


def _weights(values: Array) -> Floats:
    """A colour counts by its brightness and its alpha. What is negative or NaN counts as zero."""
    if values.shape[1] >= 3:
        alpha = values[:, 3:] if values.shape[1] == 4 else 1
        values = np.einsum("ij,j->i", values[:, :3], _LUMINANCE)[:, None] * alpha
    return np.nan_to_num(values[:, :1].astype(np.float32), posinf=0).clip(0)


def _group(source: Object, mesh: bpy.types.Mesh, name: str) -> Array:
    if name not in source.vertex_groups:
        raise ValueError(f"'{source.name}' has no vertex group named '{name}'")
    if WEIGHTS in mesh.attributes:
        return column(mesh.attributes[WEIGHTS].data, "value", np.float32)
    index, weights = source.vertex_groups[name].index, np.zeros((len(mesh.vertices), 1), "f")
    for vertex in mesh.vertices:
        for member in vertex.groups:
            if member.group == index:
                weights[vertex.index] = member.weight
    return weights


def _attribute(source: Object, mesh: bpy.types.Mesh, name: str) -> tuple[Array, str]:
    attribute = mesh.attributes.get(name)
    if attribute is None:
        raise ValueError(f"'{source.name}' has no attribute named '{name}'")
    if attribute.data_type not in _FIELDS or attribute.domain == "EDGE":
        raise ValueError(f"'{name}' must be a number or a colour, on points, corners or faces")
    return column(attribute.data, *_FIELDS[attribute.data_type]), attribute.domain


def _image(source: Object, mesh: bpy.types.Mesh, image: Image, loops: Array) -> Paint:
    uv_map = mesh.uv_layers.active or next(iter(mesh.uv_layers), None)
    if uv_map is None or not len(loops):
        raise ValueError(f"'{source.name}' has no UV map to lay the image on")
    width, height = image.size
    if not width:
        raise ValueError(f"The image '{image.name}' has no pixels: is its file missing?")
    pixels = np.empty((width * height, image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    uvs = np.nan_to_num(column(uv_map.uv, "vector", np.float32, 2), posinf=0, neginf=0)
    return Paint(uvs[loops], _weights(pixels).reshape(height, width))


def read(
    source: Object, mesh: bpy.types.Mesh, layer: Layer, loops: Array, triangles: Array
) -> Paint:
    """`mesh` is the source's evaluated one, whose triangles have these loops and vertices."""
    if layer.kind == "IMAGE":
        return _image(source, mesh, layer.image, loops)
    if layer.kind == "VERTEX_GROUP":
        values, domain = _group(source, mesh, layer.name), "POINT"
    else:
        values, domain = _attribute(source, mesh, layer.name)
    weights = _weights(values)
    if not len(triangles):
        return Paint(weights[:, 0])
    if domain == "FACE":
        faces = column(mesh.loop_triangle_polygons, "value", np.int32)
        return Paint(weights[np.repeat(faces, 3, axis=1)])
    return Paint(weights[triangles if domain == "POINT" else loops])
