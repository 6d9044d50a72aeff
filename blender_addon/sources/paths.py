"""Reads Grease Pencil strokes, and curves with their radii, as edges."""

import numpy as np
from bpy.types import Object

from .. import versions
from . import shapes


def read_strokes(source: Object) -> shapes.Shape:
    shapes.read_origin(source)
    shape = shapes.Shape()
    vertices, edges, count = [shape.vertices], [shape.edges], 0
    for matrix, points, is_closed in versions.strokes(source.data):
        if len(points) > 1:
            place = np.array(matrix)
            vertices.append(np.einsum("ij,kj->ik", points, place[:3, :3]) + place[:3, 3])
            own = count + np.arange(len(points))
            edges.append(np.column_stack([own, np.roll(own, -1)])[: None if is_closed else -1])
            count += len(points)
    return shapes.Shape(np.concatenate(vertices), edges=np.concatenate(edges))


def read_with_radii(source: Object) -> shapes.Shape:
    """A legacy curve's radii count in units of its bevel."""
    if source.type != "CURVE" or any(each.type == "NODES" for each in source.modifiers):
        return shapes.read_through_nodes(source, 1)
    with shapes.without_bevel(source) as bare:
        shapes.read_origin(source)
        return shapes.read_through_nodes(bare, source.data.bevel_depth or 0.01)
