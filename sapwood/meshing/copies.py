"""Copies of one form. Their columns are a Surface's, but each is made only when it is asked for,
so that millions of triangles need not be in memory twice."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..geometry.attributes import Values
from ..geometry.rotations import rotated
from ..util.arrays import Array, Floats, Ints, means_by, unit
from .surface import Edges, Surface, edges_of


class Shape(NamedTuple):
    vertices: Floats
    normals: Floats
    welds: Ints
    uvs: Floats
    wedge_triangles: Ints
    materials: Ints
    gains: Floats | None  # by vertex

    @classmethod
    def of(
        cls,
        corners: Floats,
        uvs: Floats,
        face_normals: Array,
        materials: Ints,
        gains: Floats | None,
    ) -> "Shape":
        wedges, by_corner = np.unique(np.hstack([corners, uvs]), return_inverse=True, axis=0)
        vertices, by_wedge = np.unique(wedges[:, :3], return_inverse=True, axis=0)
        welds, triangles = by_wedge.ravel().astype(np.int32), by_corner.ravel().astype(np.int32)
        normals = np.zeros_like(vertices)
        np.add.at(normals, welds[triangles], np.repeat(face_normals, 3, axis=0))
        normals[~normals.any(axis=1)] = (0, 0, 1)
        if gains is not None:
            gains = means_by(welds[triangles], gains).astype(np.float32)
        faces = triangles.reshape(-1, 3)
        return cls(vertices, unit(normals), welds, wedges[:, 3:], faces, materials, gains)


@dataclass(frozen=True, eq=False)
class Copies:
    shape: Shape
    # By copy.
    positions: Floats
    rotations: Floats
    sizes: Floats
    colors: Floats
    gives: Floats
    attributes: Values

    def __len__(self) -> int:
        return len(self.sizes) * len(self.shape.materials)

    def by_vertex(self, values: Array) -> Array:
        return np.repeat(values, len(self.shape.vertices), axis=0)

    @property
    def vertex_colors(self) -> Floats:
        if self.shape.gains is None:
            return self.by_vertex(self.colors)
        return np.minimum(self.colors[:, None] * (1 + self.shape.gains), 1).reshape(-1, 3)

    def by_corner(self, values: Array) -> Array:
        return np.repeat(values, self.shape.wedge_triangles.size, axis=0)

    def _numbered(self, indices: Ints, step: int) -> Ints:
        starts = np.arange(len(self.sizes), dtype=np.int32)[:, None] * step
        return (indices.ravel() + starts).reshape(-1, *indices.shape[1:])

    @cached_property
    def _axes(self) -> Array:
        return rotated(self.rotations[:, None], np.eye(3, dtype=np.float32))

    @property
    def vertex_count(self) -> int:
        return len(self.sizes) * len(self.shape.vertices)

    @property
    def vertices(self) -> Floats:
        blades: Array = self.shape.vertices @ (self._axes * self.sizes[:, None, None])
        blades += self.positions[:, None]
        return blades.reshape(-1, 3)

    @property
    def triangles(self) -> Ints:
        shape = self.shape
        return self._numbered(shape.welds[shape.wedge_triangles], len(shape.vertices))

    @cached_property
    def _own_edges(self) -> Edges:
        return edges_of(self.shape.welds[self.shape.wedge_triangles])

    @property
    def edge_count(self) -> int:
        return len(self.sizes) * len(self._own_edges.ends)

    @property
    def edge_ends(self) -> Ints:
        return self._numbered(self._own_edges.ends, len(self.shape.vertices))

    @property
    def corner_edges(self) -> Ints:
        return self._numbered(self._own_edges.by_corner, len(self._own_edges.ends))

    @property
    def corner_uvs(self) -> Floats:
        return np.tile(self.shape.uvs[self.shape.wedge_triangles.ravel()], (len(self.sizes), 1))

    @property
    def materials(self) -> Ints:
        return np.tile(self.shape.materials, len(self.sizes))

    def surface(self) -> Surface:
        shape, count, pivots = self.shape, len(self.sizes), self.by_vertex(self.positions)
        return Surface(
            self.vertices,
            (shape.normals @ self._axes).reshape(-1, 3),
            self.vertex_colors,
            barks=np.zeros_like(pivots),
            pivots=pivots,
            gives=self.by_vertex(self.gives),
            welds=self._numbered(shape.welds, len(shape.vertices)),
            uvs=np.tile(shape.uvs, (count, 1)),
            radii=np.zeros(count * len(shape.uvs), np.float32),
            wedge_triangles=self._numbered(shape.wedge_triangles, len(shape.uvs)),
            materials=self.materials,
            attributes={name: self.by_vertex(each) for name, each in self.attributes.items()},
        )
