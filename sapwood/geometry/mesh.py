"""Meshes, as they flow between stages."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..util import checks
from ..util.arrays import Floats, Ints
from .surfaces import Surface


class Paint(NamedTuple):
    """How dense the attractors are to be, relative to one another.

    `values` is (triangles, 3, 1), a weight at each corner; with an `image`, whose lowest row is
    first, it is (triangles, 3, 2), the UVs. A mesh with no faces has a weight for each vertex.
    """

    values: Floats
    image: Floats | None = None


@dataclass(frozen=True, eq=False)
class Mesh:
    """A source to scatter on. `edges` matter only if there are no triangles."""

    vertices: Floats
    triangles: Ints
    edges: Ints
    paint: Paint | None = None

    @classmethod
    def empty(cls) -> "Mesh":
        return cls(
            np.empty((0, 3), np.float32), np.empty((0, 3), np.int32), np.empty((0, 2), np.int32)
        )

    @classmethod
    def joined(cls, meshes: Sequence["Mesh"]) -> "Mesh":
        """Without their paint."""
        meshes = [cls.empty(), *meshes]
        starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])], dtype=np.int32)
        return cls(
            np.concatenate([mesh.vertices for mesh in meshes]),
            np.concatenate([mesh.triangles + n for mesh, n in zip(meshes, starts, strict=True)]),
            np.concatenate([mesh.edges + n for mesh, n in zip(meshes, starts, strict=True)]),
        )

    @classmethod
    def of(
        cls,
        vertices: ArrayLike,
        triangles: ArrayLike = (),
        edges: ArrayLike = (),
        name: str = "vertices",
    ) -> "Mesh":
        """Checks and converts the arrays. `name` stands for the vertices in errors."""
        checked = checks.in_3d(checks.points(name, vertices)).astype(np.float32, order="C")
        return cls(
            checked,
            checks.indices("triangles", triangles, 3, len(checked)),
            checks.indices("edges", edges, 2, len(checked)),
        )

    @cached_property
    def surface(self) -> Surface:
        return Surface(self.vertices, self.triangles)

    def painted(self, paint: Paint | None) -> "Mesh":
        """The same shape, which need not be indexed again."""
        mesh = replace(self, paint=paint)
        vars(mesh).update({name: vars(self)[name] for name in {"surface"} & vars(self).keys()})
        return mesh

    def has_shape_of(self, other: "Mesh") -> bool:
        names = ("vertices", "triangles", "edges")
        return all(np.array_equal(getattr(self, name), getattr(other, name)) for name in names)

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256()
        paint = [each for each in self.paint or () if each is not None]
        for array in (self.vertices, self.triangles, self.edges, *paint):
            digest.update(repr(array.shape).encode())
            digest.update(array.tobytes())
        return digest.hexdigest()

    def summary(self) -> str:
        if len(self.triangles):
            return f"{len(self.triangles):,} triangles"
        return f"{len(self.vertices):,} vertices"
