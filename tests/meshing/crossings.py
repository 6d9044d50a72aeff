"""Finds triangles that pass through each other, with nothing of Sapwood's own."""

import numpy as np
from scipy.spatial import cKDTree


def _volumes(a, b, c, d):
    return np.einsum("ij,ij->i", np.cross(b - a, c - a), d - a)


def _pierces(edges_of, other):
    a, b, c = other.transpose(1, 0, 2)
    found = np.zeros(len(a), bool)
    for i in range(3):
        p, q = edges_of[:, i], edges_of[:, i - 1]
        turns = np.array([_volumes(p, q, *edge) for edge in ((a, b), (b, c), (c, a))])
        is_within = (turns > 0).all(axis=0) | (turns < 0).all(axis=0)
        found |= is_within & (_volumes(a, b, c, p) * _volumes(a, b, c, q) < 0)
    return found


def crossing_pairs(vertices, triangles):
    """Pairs that share a vertex are not looked at."""
    corners = vertices[triangles].astype(float)
    centres = corners.mean(axis=1)
    reaches = np.linalg.norm(corners - centres[:, None], axis=2).max(axis=1)
    index, usual = cKDTree(centres), np.percentile(reaches, 99)
    pairs = [index.query_pairs(2 * usual, output_type="ndarray")]
    for large in np.flatnonzero(reaches > usual):
        near = index.query_ball_point(centres[large], 2 * reaches[large])
        pairs.append(np.column_stack([np.full(len(near), large), near]))
    a, b = np.concatenate(pairs).T
    low, high = corners.min(axis=1), corners.max(axis=1)
    for axis in range(3):
        overlaps = (low[a, axis] <= high[b, axis]) & (low[b, axis] <= high[a, axis])
        a, b = a[overlaps], b[overlaps]
    is_apart = ~(triangles[a][:, :, None] == triangles[b][:, None, :]).any(axis=(1, 2))
    a, b = a[is_apart], b[is_apart]
    crosses = _pierces(corners[a], corners[b]) | _pierces(corners[b], corners[a])
    return np.column_stack([a, b])[crosses]
