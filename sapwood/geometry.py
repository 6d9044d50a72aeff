"""Meshes and point clouds, as they flow between stages."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from . import _core, checks
from .arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Mesh:
    """A source to scatter on. `edges` matter only if there are no triangles."""

    vertices: Floats
    triangles: Ints
    edges: Ints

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
    def digest(self) -> str:
        digest = hashlib.sha256()
        for array in (self.vertices, self.triangles, self.edges):
            digest.update(repr(array.shape).encode())
            digest.update(array.tobytes())
        return digest.hexdigest()

    def summary(self) -> str:
        if len(self.triangles):
            return f"{len(self.triangles):,} triangles"
        return f"{len(self.vertices):,} vertices"


@dataclass(frozen=True, eq=False)
class Points:
    positions: Floats

    @cached_property
    def spacing(self) -> float:
        """The typical distance between neighbours; 0 if all the points coincide."""
        return _core.point_spacing(self.positions)

    def summary(self) -> str:
        return f"{len(self.positions):,} points"
