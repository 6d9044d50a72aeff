"""Solids made from paths and from flat shapes, and the separate pieces of a mesh."""

import numpy as np

from .. import _core
from ..util.arrays import Array, Ints
from . import planes
from .mesh import Mesh
from .paths import Path


def welded(mesh: Mesh) -> Mesh:
    """Only the shape, with one vertex at each place."""
    vertices, welds = np.unique(mesh.vertices + 0, axis=0, return_inverse=True)
    return Mesh.of(vertices, welds.ravel()[mesh.triangles])


def pieces_of(mesh: Mesh) -> Ints:
    """For each triangle, the number of its connected piece, from 0."""
    whole = welded(mesh)
    links = whole.triangles[:, [0, 1, 0, 2]].reshape(-1, 2)
    groups = _core.label_groups(links, len(whole.vertices))[whole.triangles[:, 0]]
    return np.unique(groups, return_inverse=True)[1].astype(np.int32)


def _triangles(quads: Array) -> Array:
    return quads.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def swept(path: Path, left: Array, right: Array, height: float) -> Mesh:
    """A wall between two lines of points, with a top that is level from side to side."""
    tops = path.points[:, 2] + height
    upper = [np.column_stack([each[:, :2], tops]) for each in (left, right)]
    rings = np.stack([right, left, *upper], axis=1)
    index = np.arange(rings.size // 3).reshape(-1, 4)
    turned = np.roll(index, -1, axis=1)
    quads = np.stack([index[:-1], turned[:-1], turned[1:], index[1:]], axis=2).reshape(-1, 4)
    caps = () if path.is_closed else (index[0, ::-1], index[-1])
    return Mesh.of(rings.reshape(-1, 3), _triangles(np.vstack([quads, *caps])))


def flat_normal(mesh: Mesh) -> Array | None:
    """None unless its faces lie in one plane. It points up, if it is not level."""
    normal = planes.normal_of(mesh.vertices) if len(mesh.triangles) else None
    return normal if normal is None or normal[2] >= 0 else -normal


def extruded(flat: Mesh, back: Array, front: Array) -> Mesh:
    """The solid between a flat shape moved by `back` and by `front`."""
    flat = welded(flat)
    count, faces = len(flat.vertices), flat.triangles
    sides = faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    _, first, uses = np.unique(np.sort(sides), axis=0, return_index=True, return_counts=True)
    rim = sides[first[uses == 1]]
    walls = _triangles(np.hstack([rim, rim[:, ::-1] + count]))
    vertices = np.vstack([flat.vertices + back, flat.vertices + front])
    return Mesh.of(vertices, np.vstack([faces[:, ::-1], faces + count, walls]))
