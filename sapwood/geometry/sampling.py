"""A mesh's values at points on or in it."""

import numpy as np

from .. import _core
from ..util.arrays import Array, Doubles, Floats
from . import attributes
from .mesh import Mesh
from .points import Points
from .surfaces import ClosestPoints


def corner_weights(mesh: Mesh, closest: ClosestPoints) -> Doubles:
    """The barycentric coordinates of points of the surface."""
    corners = mesh.vertices[mesh.triangles[closest.triangles]]
    offsets = corners - closest.places[:, None].astype(float)
    # A corner's weight is the area of the triangle that the point makes with the other two.
    areas = np.linalg.norm(
        np.cross(np.roll(offsets, 1, axis=1), np.roll(offsets, 2, axis=1)), axis=2
    )
    return areas / np.maximum(areas.sum(axis=1, keepdims=True), 1e-300)


def _interpolated(
    values: Array, corners: Array, weights: Doubles, kind: attributes.AttributeKind
) -> Array:
    """The heaviest corner must be first, since that gives an id."""
    found, totals = values[corners[:, 0]], np.maximum(np.cumsum(weights, axis=1), 1e-300)
    for index in (1, 2):
        shares = (weights[:, index] / totals[:, index]).astype(np.float32)
        found = attributes.blend(found, values[corners[:, index]], shares, kind)
    return found


def points_with_attributes(mesh: Mesh, positions: Floats) -> Points:
    """Each takes the values at the closest point of the surface, or else at the nearest vertex."""
    if not (mesh.attributes or mesh.corner_attributes):
        return Points(positions)
    if not (len(mesh.triangles) and _has_area(mesh)):
        nearest = _core.nearest_points(mesh.vertices, positions)
        return Points(positions, attributes.taken(mesh.attributes, nearest), mesh.kinds)
    closest = mesh.surface.closest_points(positions)
    weights = corner_weights(mesh, closest)
    order = np.argsort(-weights, axis=1, kind="stable")
    weights, corners = np.take_along_axis(weights, order, 1), 3 * closest.triangles[:, None] + order
    domains = (
        (mesh.attributes, mesh.triangles.ravel()[corners]),
        (mesh.corner_attributes, corners),
    )
    found = {
        name: _interpolated(values, indices, weights, attributes.kind_of(name, values, mesh.kinds))
        for named, indices in domains
        for name, values in named.items()
    }
    return Points(positions, found, mesh.kinds)


def _has_area(mesh: Mesh) -> bool:
    first, second, third = mesh.vertices[mesh.triangles].transpose(1, 0, 2)
    return bool(np.cross(second - first, third - first).any())
