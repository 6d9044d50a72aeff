"""Reads an object's evaluated geometry as arrays, in its own space."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Depsgraph, NodeTree, Object

from sapwood.geometry import Paint
from sapwood.growth.from_curves import RADIUS
from sapwood.util.arrays import Array

from ..geonodes.builder import GeometryBuilder
from . import paint, source_attributes
from .columns import column

_HAVE_MESHES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
_HAVE_GEOMETRY = _HAVE_MESHES | {"CURVES", "POINTCLOUD"}
# Python reads vertex groups one vertex at a time, 30 times slower than nodes do.
_MOST_VERTICES_FOR_A_LOOP = 20_000


class Shape(NamedTuple):
    vertices: Array = np.empty((0, 3), np.float32)
    triangles: Array = np.empty((0, 3), np.int32)
    edges: Array = np.empty((0, 2), np.int32)
    paint: Paint | None = None
    custom: source_attributes.Custom = source_attributes.NONE


def has_geometry(source: Object) -> bool:
    return source.type in _HAVE_GEOMETRY or source.instance_collection is not None


def check(source: Object) -> None:
    if not has_geometry(source):
        kind = source.bl_rna.properties["type"].enum_items[source.type].name
        raise ValueError(
            f"'{source.name}' has no geometry to grow in (its type is {kind}): "
            "pick a mesh, curve, text or point cloud"
        )


@contextmanager
def mesh_of(shown: Object) -> Iterator[bpy.types.Mesh]:
    try:
        yield shown.to_mesh()
    finally:
        shown.to_mesh_clear()


def _shape_of(
    shown: Object, source: Object, layer: paint.Layer | None = None, has_custom: bool = False
) -> Shape:
    with mesh_of(shown) as mesh:
        if mesh is None or not len(mesh.vertices):
            return Shape()
        attributes = mesh.attributes
        shape = Shape(column(attributes["position"].data, "vector", np.float32, 3))
        loops = column(mesh.loop_triangles, "loops", np.uint32, 3)
        if len(loops):
            corners = column(attributes[".corner_vert"].data, "value", np.int32).ravel()
            shape = shape._replace(triangles=corners.take(loops.view(np.int32)))
        elif len(mesh.edges):
            edges = column(attributes[".edge_verts"].data, "value", np.int32, 2)
            shape = shape._replace(edges=edges)
        return shape._replace(
            paint=layer and paint.read(source, mesh, layer, loops, shape.triangles),
            custom=source_attributes.read(source, mesh, loops) if has_custom else shape.custom,
        )


def _reader_group(source: Object, layer: paint.Layer | None, radius_scale: float) -> NodeTree:
    """Makes one mesh of whatever the source is: instances, curves and points too."""
    group = bpy.data.node_groups.new(".Sapwood Reader", "GeometryNodeTree")
    group.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    b = GeometryBuilder(group)
    geometry = b.geometry_of(source)
    if layer and layer.kind == "VERTEX_GROUP":
        geometry = b.store(geometry, paint.WEIGHTS, b.attribute(layer.name), "FLOAT", "POINT")
    for each in source_attributes.groups_of(source):
        name = f"{source_attributes.GROUP_PREFIX}{each.index}"
        geometry = b.store(geometry, name, b.attribute(each.name), "FLOAT", "POINT")
    real = b.add("GeometryNodeRealizeInstances", {0: geometry})
    parts = b.node("GeometryNodeSeparateComponents", {0: real})
    curves = parts["Curve"]
    if radius_scale:
        radius = b.attribute("radius") * radius_scale
        curves = b.store(curves, RADIUS, radius, "FLOAT", "POINT")
    mesh = b.join(
        parts["Mesh"],
        b.add("GeometryNodeCurveToMesh", {0: curves}),
        b.add("GeometryNodePointsToVertices", {0: parts["Point Cloud"]}),
    )
    b.node("NodeGroupOutput", {0: mesh})
    return group


@contextmanager
def _through_helper(
    source: Object, layer: paint.Layer | None = None, radius_scale: float = 0
) -> Iterator[Object]:
    """Blender evaluates even a hidden object if a visible one's nodes refer to it."""
    group, mesh = _reader_group(source, layer, radius_scale), bpy.data.meshes.new(".Sapwood Reader")
    helper = bpy.data.objects.new(mesh.name, mesh)
    try:
        helper.modifiers.new("Reader", "NODES").node_group = group
        bpy.context.scene.collection.objects.link(helper)
        yield helper.evaluated_get(bpy.context.evaluated_depsgraph_get())
    finally:
        bpy.data.objects.remove(helper)
        bpy.data.meshes.remove(mesh)
        bpy.data.node_groups.remove(group)
        bpy.context.evaluated_depsgraph_get()


def evaluated(source: Object, layer: paint.Layer | None = None) -> AbstractContextManager[Object]:
    """An object that has all of the source's geometry as its mesh."""
    has_nodes = any(modifier.type == "NODES" for modifier in source.modifiers)
    if source.type in _HAVE_MESHES and source.visible_get() and not has_nodes:
        return nullcontext(source.evaluated_get(bpy.context.evaluated_depsgraph_get()))
    return _through_helper(source, layer)


def read(source: Object, layer: paint.Layer | None = None, has_custom: bool = False) -> Shape:
    """Afterwards the source's `matrix_world` is right too, even if it is hidden."""
    check(source)
    has_groups = has_custom and source.type == "MESH" and source.vertex_groups
    is_heavy = has_groups and len(source.data.vertices) > _MOST_VERTICES_FOR_A_LOOP
    with (_through_helper if is_heavy else evaluated)(source, layer) as shown:
        return _shape_of(shown, source, layer, has_custom)


def read_on_frame(
    source: Object, depsgraph: Depsgraph, layer: paint.Layer | None, known: Shape
) -> Shape:
    """`known` is what `read` gave earlier. This makes no helper, which a render would not allow."""
    if source.type not in _HAVE_MESHES:
        return known
    data = source.data
    if not (source.modifiers or data.animation_data or getattr(data, "shape_keys", None)):
        return known
    shape = _shape_of(source.evaluated_get(depsgraph), source, layer)
    if len(shape.vertices) == len(known.vertices):
        return shape._replace(custom=known.custom)
    # What its nodes instance is missing from that.
    return known if any(each.type == "NODES" for each in source.modifiers) else shape


def read_origin(source: Object) -> Shape:
    if not source.visible_get():
        with _through_helper(source):
            pass  # for its matrix
    return Shape(np.zeros((1, 3), np.float32))


def read_paths(source: Object) -> Shape:
    """Only edges. A curve's bevel, extrusion and fill are left off."""
    shape = read(source)
    if source.type != "CURVE" or not len(shape.triangles):
        return shape
    with without_bevel(source) as bare:
        return _shape_of(bare, source)


@contextmanager
def without_bevel(source: Object) -> Iterator[Object]:
    source.update_from_editmode()
    bare = source.data.copy()
    helper = bpy.data.objects.new(".Sapwood Reader", bare)
    try:
        bare.dimensions, bare.bevel_object = "3D", None
        bare.bevel_depth = bare.extrude = 0
        yield helper
    finally:
        bpy.data.batch_remove([helper, bare])


def read_through_nodes(source: Object, radius_scale: float) -> Shape:
    """With its attributes, among which are the radii of its curves."""
    with _through_helper(source, None, radius_scale) as shown:
        return _shape_of(shown, source, None, True)


def is_path(source: Object) -> bool:
    """Whether it has edges, and no faces."""
    shape = read(source)
    return len(shape.edges) > 0 and not len(shape.triangles)
