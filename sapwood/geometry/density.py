"""How likely a place is to get an attractor, from 0 to 1."""

import numpy as np

from ..util.arrays import Array, Floats
from .mesh import Mesh
from .sampling import corner_weights
from .surfaces import ClosestPoints


def by_height(mesh: Mesh, points: Floats, bottom: float, top: float) -> Array:
    low, high = mesh.bounds
    shares = np.clip((points[:, 2] - low[2]) / (high[2] - low[2] or 1), 0, 1)
    return (bottom + (top - bottom) * shares) / (max(bottom, top) or 1)


def _relative(weights: Array, everywhere: Array) -> Array:
    return weights / (float(everywhere.max(initial=0)) or 1)


def painted(mesh: Mesh, feet: ClosestPoints) -> Array | float:
    """The painted density at these points of the surface."""
    if mesh.paint is None:
        return 1.0
    values, image = mesh.paint
    weights = corner_weights(mesh, feet)
    # Rounding must not leak a painted corner's weight onto the opposite edge.
    blended = np.einsum("ij,ijk->ik", np.where(weights > 1e-5, weights, 0), values[feet.triangles])
    if image is None:
        return _relative(blended[:, 0], values)
    column, row = (blended % 1 * image.shape[::-1]).astype(np.intp).T
    return _relative(image[row % image.shape[0], column % image.shape[1]], image)


def painted_vertices(mesh: Mesh) -> Array | float:
    if mesh.paint is None:
        return 1.0
    if not len(mesh.triangles):
        return _relative(mesh.paint.values, mesh.paint.values)
    return painted(mesh, mesh.surface.closest_points(mesh.vertices))
