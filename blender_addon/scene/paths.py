"""Reads Grease Pencil strokes, and curves with their radii, as edges."""

from typing import Any

import numpy as np

from .. import versions
from . import sources


def read_strokes(source: Any) -> sources.Shape:
    sources.read_origin(source)
    shape = sources.Shape()
    vertices, edges, count = [shape.vertices], [shape.edges], 0
    for matrix, points, is_closed in versions.strokes(source.data):
        if len(points) > 1:
            place = np.array(matrix)
            vertices.append(np.einsum("ij,kj->ik", points, place[:3, :3]) + place[:3, 3])
            own = count + np.arange(len(points))
            edges.append(np.column_stack([own, np.roll(own, -1)])[: None if is_closed else -1])
            count += len(points)
    return sources.Shape(np.concatenate(vertices), edges=np.concatenate(edges))


def read_with_radii(source: Any) -> sources.Shape:
    """A legacy curve's radii count in units of its bevel."""
    if source.type != "CURVE" or any(each.type == "NODES" for each in source.modifiers):
        return sources.read_through_nodes(source, 1)
    with sources.without_bevel(source) as bare:
        sources.read_origin(source)
        return sources.read_through_nodes(bare, source.data.bevel_depth or 0.01)
