"""Cuts faces of any number of corners into triangles."""

import numpy as np

from ..util import checks
from ..util.arrays import Array, Doubles
from ..util.libraries import library


def _fans(faces: Array) -> Array:
    if faces.shape[1] == 4:
        return np.vstack([faces[:, [0, 1, 2]], faces[:, [2, 3, 0]]])
    steps = np.arange(1, faces.shape[1] - 1)
    return faces[:, np.column_stack([0 * steps, steps, steps + 1])].reshape(-1, 3)


def _clipped_ears(face: Array, corners: Doubles, normal: Doubles) -> Array:
    """Seen along the axis that is nearest to its normal."""
    axis = int(np.abs(normal).argmax())
    flat = np.ascontiguousarray(corners[:, [(axis + 1) % 3, (axis + 2) % 3]])
    ends = np.array([len(face)], np.uint32)
    ears = library("mapbox_earcut").triangulate_float64(flat, ends).reshape(-1, 3)
    first, second, third = corners[ears].transpose(1, 0, 2)
    is_flipped = np.cross(second - first, third - first) @ normal < 0
    return face[np.where(is_flipped[:, None], ears[:, ::-1], ears)]


def triangulated(vertices: Doubles, corners: Array, sizes: Array) -> Array:
    """`corners` has the vertices of one face after another, and `sizes` how many each has."""
    corners = checks.indices("a face", np.reshape(corners, (-1, 1)), 1, len(vertices))[:, 0]
    starts, found = np.cumsum(sizes) - sizes, [np.empty((0, 3), np.int32)]
    for size in np.unique(sizes[sizes >= 3]).tolist():
        faces = corners[starts[sizes == size, None] + np.arange(size)]
        if size > 3:
            points = vertices[faces] - vertices[faces[:, :1]]
            sides = np.roll(points, -1, axis=1) - points
            normals = np.cross(points, sides).sum(axis=1)
            turns = np.einsum("ijk,ik->ij", np.cross(np.roll(sides, 1, axis=1), sides), normals)
            is_concave = (turns < -1e-9 * np.abs(turns).max(axis=1, keepdims=True)).any(axis=1)
            found += map(_clipped_ears, faces[is_concave], points[is_concave], normals[is_concave])
            faces = faces[~is_concave]
        found.append(_fans(faces))
    return np.concatenate(found)
