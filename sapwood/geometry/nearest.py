"""The nearest place on a mesh, whether it has faces, only edges or only points."""

from typing import NamedTuple

import numpy as np

from .. import _core
from ..util.arrays import Array, norms, ranks_within, rows, unit
from .mesh import Mesh


class Nearest(NamedTuple):
    offsets: Array  # from each point to the mesh
    tangents: Array  # of the edge there, or zero


def _on_edges(mesh: Mesh, points: Array) -> Nearest:
    starts = rows(mesh.vertices, mesh.edges[:, 0]).astype(np.float64)
    spans = rows(mesh.vertices, mesh.edges[:, 1]) - starts
    # Cut into like pieces, so that the nearest middle is that of the nearest edge.
    lengths = norms(spans)
    counts = np.ceil(lengths * (2000 / (lengths.sum() or 1))).astype(np.intp).clip(1)
    owners = np.repeat(np.arange(len(counts)), counts)
    along = (ranks_within(counts) + 0.5) / counts[owners]
    middles = (starts[owners] + spans[owners] * along[:, None]).astype(np.float32)
    edges = owners[_core.nearest_points(middles, points)]
    spans, offsets = rows(spans, edges), rows(starts, edges) - points
    shares = -np.einsum("ij,ij->i", offsets, spans) / np.maximum(lengths[edges] ** 2, 1e-60)
    return Nearest(offsets + spans * shares.clip(0, 1)[:, None], unit(spans))


def nearest_on(mesh: Mesh, points: Array) -> Nearest:
    points = points.astype(np.float32, copy=False)
    if len(mesh.triangles):
        places = mesh.surface.closest_points(points).places
    elif len(mesh.edges):
        return _on_edges(mesh, points)
    else:
        places = rows(mesh.vertices, _core.nearest_points(mesh.vertices, points))
    return Nearest(places - points, np.zeros_like(points))
