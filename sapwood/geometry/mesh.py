"""Meshes, as they flow between stages."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..util import checks
from ..util.arrays import Array, Doubles, Floats, Ints, bounds
from . import attributes
from .attributes import Attributed, Kinds, Values
from .surfaces import Surface

# A mesh is far out beyond this many times its size, within these limits. The last is a Root's.
_FAR_SIZES, _FAR = 256, (1e4, 1e6)
# However large it is, it is not within this many times its size.
_NEAR_SIZES = 8


class Paint(NamedTuple):
    """How dense the attractors are to be, relative to one another.

    `values` is (triangles, 3, 1), a weight at each corner; with an `image`, whose lowest row is
    first, it is (triangles, 3, 2), the UVs. A mesh with no faces has a weight for each vertex.
    """

    values: Floats
    image: Floats | None = None

    def lengthened(self, triangles: int) -> "Paint":
        """The triangles that it gains have the greatest density."""
        full = self.values.max(initial=0)
        if self.image is not None:
            brightest = np.unravel_index(self.image.argmax(), self.image.shape)
            full = (np.add(brightest, 0.5) / self.image.shape)[::-1]
        more = np.full((triangles - len(self.values), *self.values.shape[1:]), full, np.float32)
        return self._replace(values=np.concatenate([self.values, more]))


@dataclass(frozen=True, eq=False)
class Mesh(Attributed):
    """A source to scatter on. `edges` matter only if there are no triangles."""

    vertices: Floats
    triangles: Ints
    edges: Ints
    paint: Paint | None = None
    # By vertex.
    attributes: Values = field(default_factory=dict)
    kinds: Kinds = field(default_factory=dict)
    # Three rows for each triangle, for values that can jump from one face to the next.
    corner_attributes: Values = field(default_factory=dict)
    # An empty mesh that sets no bounds, as against one for which nothing was picked.
    is_open_space: bool = False
    # The vertices as they were given, if they lie where float32 is coarse.
    precise: Doubles | None = None

    @property
    def element_count(self) -> int:
        return len(self.vertices)

    @classmethod
    def empty(cls) -> "Mesh":
        return cls(
            np.empty((0, 3), np.float32), np.empty((0, 3), np.int32), np.empty((0, 2), np.int32)
        )

    @classmethod
    def joined(cls, meshes: Sequence["Mesh"]) -> "Mesh":
        """Without their corner attributes. The first keeps its paint, and the rest are even."""
        paint = meshes[0].paint if meshes and len(meshes[0].triangles) else None
        paint = paint and paint.lengthened(sum(len(mesh.triangles) for mesh in meshes))
        kinds = attributes.merged_kinds(meshes)
        values = attributes.concatenated([(m.attributes, m.element_count) for m in meshes], kinds)
        meshes = [cls.empty(), *meshes]
        starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])], dtype=np.int32)
        places = np.concatenate([mesh._places for mesh in meshes])
        return cls(
            places.astype(np.float32, copy=False),
            np.concatenate([mesh.triangles + n for mesh, n in zip(meshes, starts, strict=True)]),
            np.concatenate([mesh.edges + n for mesh, n in zip(meshes, starts, strict=True)]),
            paint=paint,
            attributes=values,
            kinds=kinds,
            precise=places if places.dtype == np.float64 else None,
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
        checked = checks.in_3d(checks.points(name, vertices))
        is_coarse = max(-checked.min(), checked.max()) > _FAR[0]
        return cls(
            checked.astype(np.float32, order="C"),
            checks.indices("triangles", triangles, 3, len(checked)),
            checks.indices("edges", edges, 2, len(checked)),
            precise=checked.astype(np.float64) if is_coarse else None,
        )

    @property
    def _places(self) -> Array:
        return self.vertices if self.precise is None else self.precise

    @property
    def origin(self) -> Doubles:
        """What a plant in it counts from: zero, or if it is far out, its middle in whole units."""
        if self.precise is None:
            return np.zeros(3)
        low, high = bounds(self.precise)
        middle, size = (low + high) / 2, (high - low).max()
        is_far = np.abs(middle).max() > max(np.clip(_FAR_SIZES * size, *_FAR), _NEAR_SIZES * size)
        return middle.round() if is_far else np.zeros(3)

    def counted_from(self, origin: Doubles) -> "Mesh":
        if not origin.any():
            return self
        return replace(self, vertices=(self._places - origin).astype(np.float32), precise=None)

    @cached_property
    def bounds(self) -> tuple[Doubles, Doubles]:
        return bounds(self.vertices)

    @property
    def diagonal(self) -> float:
        return float(np.linalg.norm(self.bounds[1] - self.bounds[0])) if len(self.vertices) else 0.0

    @cached_property
    def surface(self) -> Surface:
        return Surface(self.vertices, self.triangles)

    def __getstate__(self) -> dict[str, Any]:
        """Without the index of the triangles, which cannot be pickled."""
        return {name: value for name, value in vars(self).items() if name != "surface"}

    def painted(self, paint: Paint | None) -> "Mesh":
        return self._same_shape(paint=paint)

    def with_data_of(self, other: "Mesh") -> "Mesh":
        """With the paint and attributes of a mesh that has the same shape."""
        names = ("paint", "attributes", "kinds", "corner_attributes")
        return self._same_shape(**{name: getattr(other, name) for name in names})

    def _same_shape(self, **changes: Any) -> "Mesh":
        """`replace`, keeping the index of the triangles."""
        mesh = replace(self, **changes)
        known = {"surface", "bounds"} & vars(self).keys()
        vars(mesh).update({name: vars(self)[name] for name in known})
        return mesh

    def has_shape_of(self, other: "Mesh") -> bool:
        names = ("vertices", "triangles", "edges")
        return all(np.array_equal(getattr(self, name), getattr(other, name)) for name in names)

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256()
        paint = [each for each in self.paint or () if each is not None]
        named = [*self.attributes.items(), *self.corner_attributes.items()]
        kinds = [(name, attributes.kind_of(name, each, self.kinds).value) for name, each in named]
        digest.update(json.dumps(kinds).encode())
        for array in (self.vertices, self.triangles, self.edges, *paint, *(a for _, a in named)):
            digest.update(json.dumps([array.shape, array.dtype.str]).encode())
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    def summary(self) -> str:
        if len(self.triangles):
            return f"{len(self.triangles):,} triangles"
        return f"{len(self.vertices):,} vertices"
