"""Reads an object's evaluated geometry as arrays, in its own space."""

from typing import Any, NamedTuple

import bpy
import numpy as np

from sapwood.arrays import Array

from .builder import GeometryBuilder, output

_HAVE_MESHES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
_HAVE_GEOMETRY = _HAVE_MESHES | {"CURVES", "POINTCLOUD"}


class Shape(NamedTuple):
    vertices: Array
    triangles: Array
    edges: Array


def check(source: Any) -> None:
    if source.type not in _HAVE_GEOMETRY and source.instance_collection is None:
        kind = source.bl_rna.properties["type"].enum_items[source.type].name
        raise ValueError(
            f"'{source.name}' has no geometry to grow in (its type is {kind}): "
            "pick a mesh, curve, text or point cloud"
        )


def _column(items: Any, field: str, dtype: type, width: int) -> Array:
    """The dtype must be Blender's own, or this is a hundred times slower."""
    values: Array = np.empty(len(items) * width, dtype)
    items.foreach_get(field, values)
    return values.reshape(-1, width)


def _shape_of(evaluated: Any) -> Shape:
    mesh = evaluated.to_mesh()
    shape = Shape(np.empty((0, 3), np.float32), np.empty((0, 3), int), np.empty((0, 2), int))
    if mesh is not None and len(mesh.vertices):
        layers = mesh.attributes
        shape = shape._replace(vertices=_column(layers["position"].data, "vector", np.float32, 3))
        if len(mesh.polygons):
            corners = _column(layers[".corner_vert"].data, "value", np.int32, 1).ravel()
            loops = _column(mesh.loop_triangles, "loops", np.uint32, 3)
            shape = shape._replace(triangles=corners[loops])
        elif len(mesh.edges):
            shape = shape._replace(edges=_column(layers[".edge_verts"].data, "value", np.int32, 2))
    evaluated.to_mesh_clear()
    return shape


def _reader_group(source: Any) -> Any:
    """Makes one mesh of whatever the source is: instances, curves and points too."""
    group = bpy.data.node_groups.new(".Sapwood Reader", "GeometryNodeTree")
    group.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    b = GeometryBuilder(group)
    geometry = output(b.node("GeometryNodeObjectInfo", {0: source}), "Geometry")
    real = b.add("GeometryNodeRealizeInstances", {0: geometry})
    parts = b.node("GeometryNodeSeparateComponents", {0: real})
    mesh = b.join(
        output(parts, "Mesh"),
        b.add("GeometryNodeCurveToMesh", {0: output(parts, "Curve")}),
        b.add("GeometryNodePointsToVertices", {0: output(parts, "Point Cloud")}),
    )
    b.node("NodeGroupOutput", {0: mesh})
    return group


def _read_through_helper(source: Any) -> Shape:
    """Blender evaluates even a hidden object if a visible one's nodes refer to it."""
    group, mesh = _reader_group(source), bpy.data.meshes.new(".Sapwood Reader")
    helper = bpy.data.objects.new(mesh.name, mesh)
    try:
        helper.modifiers.new("Reader", "NODES").node_group = group
        bpy.context.scene.collection.objects.link(helper)
        return _shape_of(helper.evaluated_get(bpy.context.evaluated_depsgraph_get()))
    finally:
        bpy.data.objects.remove(helper)
        bpy.data.meshes.remove(mesh)
        bpy.data.node_groups.remove(group)
        bpy.context.evaluated_depsgraph_get()


def read(source: Any) -> Shape:
    """Afterwards the source's `matrix_world` is right too, even if it is hidden."""
    check(source)
    has_nodes = any(modifier.type == "NODES" for modifier in source.modifiers)
    if source.type in _HAVE_MESHES and source.visible_get() and not has_nodes:
        return _shape_of(source.evaluated_get(bpy.context.evaluated_depsgraph_get()))
    return _read_through_helper(source)
