"""Reads a source's attributes, colours and vertex groups, which pass on to its plant."""

from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from sapwood.geometry import rotations
from sapwood.geometry.attributes import MAX_NAME_BYTES, AttributeKind
from sapwood.util.arrays import Array, Doubles

from .columns import column

# Each one is stored on every point of the plant, and a rigged mesh can have hundreds.
MAX_ATTRIBUTES = 32
# Where the reader's nodes put a vertex group, followed by its index.
GROUP_PREFIX = "sapwood_group_"

# By data type: the name of the value, its dtype and its width; and its kind.
_TYPES = {
    "FLOAT": (("value", np.float32, 1), AttributeKind.NUMBER),
    "INT": (("value", np.int32, 1), AttributeKind.ID),
    "BOOLEAN": (("value", np.bool_, 1), AttributeKind.ID),
    "FLOAT_VECTOR": (("vector", np.float32, 3), AttributeKind.VECTOR),
    "FLOAT_COLOR": (("color", np.float32, 4), AttributeKind.COLOR),
    "BYTE_COLOR": (("color", np.float32, 4), AttributeKind.COLOR),
    "QUATERNION": (("value", np.float32, 4), AttributeKind.ROTATION),
}
_BLENDERS_OWN = {
    *("position", "radius", "id", "material_index", "sharp_face", "custom_normal", "tilt"),
    *("crease_vert", "bevel_weight_vert", "freestyle_face", "rest_position", "sapwood_weights"),
}


class Custom(NamedTuple):
    attributes: dict[str, Array]
    corner_attributes: dict[str, Array]
    kinds: dict[str, AttributeKind]

    def placed(self, matrix: Doubles) -> dict[str, Any]:
        """As fields of a Mesh that has been transformed."""
        turn = np.array(Matrix(matrix).to_quaternion())

        def moved(name: str, values: Array) -> Array:
            if self.kinds[name] is AttributeKind.VECTOR:
                return np.einsum("ij,kj->ik", values, matrix[:3, :3]).astype(np.float32)
            if self.kinds[name] is AttributeKind.ROTATION:
                return rotations.product(turn, values).astype(np.float32)
            return values

        return {
            "attributes": {k: moved(k, v) for k, v in self.attributes.items()},
            "corner_attributes": {k: moved(k, v) for k, v in self.corner_attributes.items()},
            "kinds": self.kinds,
        }


NONE = Custom({}, {}, {})


def groups_of(source: Object) -> list[Any]:
    return list(source.vertex_groups)[:MAX_ATTRIBUTES]


def _group_weights(source: Object, mesh: bpy.types.Mesh) -> dict[str, Array]:
    groups = groups_of(source)
    if groups and f"{GROUP_PREFIX}0" in mesh.attributes:
        stored = (mesh.attributes[f"{GROUP_PREFIX}{group.index}"] for group in groups)
        weights = np.array([column(each.data, "value", np.float32)[:, 0] for each in stored])
    else:
        weights = np.zeros((len(groups), len(mesh.vertices)), np.float32)
        for vertex in mesh.vertices if groups else ():
            for member in (each for each in vertex.groups if each.group < len(groups)):
                weights[member.group, vertex.index] = member.weight
    return {group.name: row for group, row in zip(groups, weights, strict=True)}


def _is_wanted(name: str) -> bool:
    is_hidden = name.startswith((".", GROUP_PREFIX)) or name in _BLENDERS_OWN
    return not is_hidden and name.isprintable() and len(name.encode()) <= MAX_NAME_BYTES


def read(source: Object, mesh: bpy.types.Mesh, loops: Array) -> Custom:
    """`mesh` is the source's evaluated one, whose triangles have these loops."""
    found = Custom({}, {}, {})
    for each in mesh.attributes:
        is_usable = each.domain == "POINT" or (each.domain != "EDGE" and len(loops))
        if not (is_usable and each.data_type in _TYPES and _is_wanted(each.name)):
            continue
        if len(found.kinds) == MAX_ATTRIBUTES:
            break
        layout, found.kinds[each.name] = _TYPES[each.data_type]
        values = np.nan_to_num(column(each.data, *layout), posinf=0, neginf=0)
        values = values[:, 0] if layout[2] == 1 else values
        if each.domain == "POINT":
            found.attributes[each.name] = values
        elif each.domain == "CORNER":
            found.corner_attributes[each.name] = values[loops.ravel()]
        else:
            faces = column(mesh.loop_triangle_polygons, "value", np.int32)
            found.corner_attributes[each.name] = values[np.repeat(faces, 3)]
    for name, weights in _group_weights(source, mesh).items():
        if _is_wanted(name) and name not in found.kinds and len(found.kinds) < MAX_ATTRIBUTES:
            found.attributes[name], found.kinds[name] = weights, AttributeKind.NUMBER
    return found
