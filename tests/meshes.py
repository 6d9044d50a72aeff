"""Small meshes, as (vertices, triangles)."""

import numpy as np
from scipy.spatial import ConvexHull


def hull(vertices):
    shape = ConvexHull(vertices)
    a, b, c = (vertices[corner] for corner in shape.simplices.T)
    inward = np.einsum("ij,ij->i", np.cross(b - a, c - a), shape.equations[:, :3]) < 0
    return vertices, np.where(inward[:, None], shape.simplices[:, ::-1], shape.simplices)


def box(size=(2, 2, 2)):
    return hull((np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * size)


def sphere(centre=(0, 0, 0), radius=1.0):
    z = np.linspace(-1, 1, 1500)
    angle, ring = np.arange(1500) * 2.399963, np.sqrt(1 - z * z)
    return hull(np.column_stack([ring * np.cos(angle), ring * np.sin(angle), z]) * radius + centre)


def sheet(vertices):
    """Triangulates a (rows, columns, 3) grid."""
    index = np.arange(vertices[..., 0].size).reshape(vertices.shape[:2])
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    return vertices.reshape(-1, 3), np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def torus(major=1.0, minor=0.25):
    u, v = np.meshgrid(*(np.arange(n + 1) % n * 2 * np.pi / n for n in (96, 32)), indexing="ij")
    ring = major + minor * np.cos(v)
    return sheet(np.stack([ring * np.cos(u), ring * np.sin(u), minor * np.sin(v)], axis=-1))


def plane(slope=0.0):
    x, y = np.mgrid[-1:1:5j, -1:1:5j]
    return sheet(np.stack([x, y, slope * (x + y)], axis=-1))


def flipped(mesh):
    return mesh[0], mesh[1][:, ::-1]


def joined(first, second):
    return np.vstack([first[0], second[0]]), np.vstack([first[1], second[1] + len(first[0])])
