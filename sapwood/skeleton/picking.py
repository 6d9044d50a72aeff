"""Finds the wood under a pointer. A projection is a 4x4 matrix from the plant's space to pixels,
with the depth as its third row, from -1 to 1."""

from itertools import pairwise

import numpy as np

from ..util.arrays import Array, norms, rows
from .skeleton import Skeleton

# In pixels: how far beside the wood a click may be, and beside the thinnest twig if it hits none.
_SLACK, _FARTHEST = 4, 16


def _projected(points: Array, projection: Array) -> tuple[Array, Array]:
    """Pixels and depths, and pixels for each unit of length. What is out of view has none."""
    far = np.einsum("ij,kj->ik", points, projection[:, :3]) + projection[:, 3]
    is_seen = np.abs(far[:, 2]) < far[:, 3]
    inverse = is_seen / np.where(is_seen, far[:, 3], 1)
    right, ahead = projection[0, :3], projection[3, :3]
    across = right - ahead * (right @ ahead) / (ahead @ ahead or 1)
    return far[:, :3] * inverse[:, None], np.linalg.norm(across) * inverse


def unprojected(pixels: Array, like: Array, projection: Array) -> Array:
    """The points under these pixels that are as far from the eye as the point `like`."""
    depth = _projected(like[None], projection)[0][0, 2]
    rays = np.column_stack([pixels, np.tile((depth, 1), (len(pixels), 1))])
    points = np.linalg.solve(projection, rays.T).T
    return points[:, :3] / points[:, 3:]


def _segments(tree: Skeleton, projection: Array) -> tuple[Array, Array, Array, Array]:
    """The nodes in view, with their pixels, their parents' and their radii in pixels."""
    pixels, scales = _projected(tree.positions, projection)
    nodes = np.flatnonzero((scales > 0) & (scales[tree.parents] > 0) & (tree.parents >= 0))
    ends, starts = (rows(pixels, each)[:, :2] for each in (nodes, tree.parents[nodes]))
    return nodes, ends, starts, (tree.radii * scales)[nodes]


def clicked(tree: Skeleton, pixel: Array, projection: Array) -> int | None:
    """The thickest wood there, since twigs lie in front of everything."""
    nodes, ends, starts, radii = _segments(tree, projection)
    spans, offsets = ends - starts, pixel - starts
    along = np.einsum("ij,ij->i", offsets, spans) / np.maximum(norms(spans) ** 2, 1e-12)
    gaps = norms(offsets - spans * along.clip(0, 1)[:, None])
    if not (gaps - radii < _FARTHEST).any():
        return None
    is_hit = gaps - radii <= max(_SLACK, (gaps - radii).min())
    is_hit &= radii >= 0.7 * radii[is_hit].max()
    return int(nodes[is_hit][gaps[is_hit].argmin()])


def slashed(tree: Skeleton, stroke: Array, projection: Array) -> Array:
    """The nodes whose segments the stroke crosses, but none that hangs on another of them."""
    nodes, ends, starts, _ = _segments(tree, projection)
    is_near = np.maximum(ends, starts) >= stroke.min(axis=0)
    is_near = (is_near & (np.minimum(ends, starts) <= stroke.max(axis=0))).all(axis=1)
    nodes, ends, starts = nodes[is_near], ends[is_near], starts[is_near]

    def is_left(a: Array, b: Array, point: Array) -> Array:
        along, out = (b - a).T, (point - a).T
        return along[0] * out[1] > along[1] * out[0]

    is_cut = np.zeros(len(tree), bool)
    for a, b in pairwise(stroke):
        is_across = is_left(a, b, starts) != is_left(a, b, ends)
        is_cut[nodes] |= is_across & (is_left(starts, ends, a) != is_left(starts, ends, b))
    return np.flatnonzero(is_cut & (tree.sum_from_root(is_cut) == 1))
