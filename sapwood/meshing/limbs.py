"""A plant's wood, as the core's mesher takes it."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from .. import _core
from ..geometry.attributes import Values, taken
from ..util.arrays import Array, Floats, Ints, Mask, norms, rows
from .curves import Curves, Part
from .surface import Surface, check_size

_FIX = "use fewer sides or attractors, or set a triangle budget"


@dataclass(frozen=True, eq=False)
class Limbs:
    sizes: Ints
    # For each limb's start and end, the point of an earlier limb that it is joined to; or -1.
    anchors: Ints
    barks: Floats
    positions: Floats
    radii: Floats
    distances: Floats
    colors: Floats
    gives: Floats
    attributes: Values = field(default_factory=dict)

    @classmethod
    def of(cls, curves: Curves) -> "Limbs":
        """The curves may have been edited by hand: an end that was pulled away has no anchor."""
        parts = np.where(curves.sizes > 1, curves.curves["part"], -1)
        wood = replace(curves, curves=curves.curves | {"part": parts}).only(Part.LIMB)
        positions, radii = wood.points["position"], np.abs(wood.points["radius"])
        starts = np.cumsum(wood.sizes) - wood.sizes
        ends = np.column_stack([starts, starts + wood.sizes - 1]).ravel()
        nodes = wood.points["node"]
        known, firsts = np.unique(nodes, return_index=True)
        owners = firsts[np.searchsorted(known, nodes[ends])]
        is_near = norms(positions[owners] - positions[ends]) <= 2 * radii[owners]
        anchors = np.where(is_near & (owners < np.repeat(starts, 2)), owners, -1)
        return cls(
            wood.sizes,
            anchors.reshape(-1, 2).astype(np.int32),
            wood.curves["bark"],
            positions,
            radii,
            wood.points["root_distance"],
            wood.points["tint"][:, :3],
            wood.points["sway"][:, 0],
            wood.custom(),
        )

    @cached_property
    def offsets(self) -> Ints:
        return np.append(0, np.cumsum(self.sizes)).astype(np.int32)

    @cached_property
    def owners(self) -> Array:
        """Each point's limb."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @cached_property
    def girths(self) -> Array:
        """Each limb's greatest radius, as a share of the thickest limb's."""
        radii = np.maximum.reduceat(self.radii, self.offsets[:-1])
        return radii / (radii.max(initial=0) or 1)

    def sides(self, most: int) -> Ints:
        """Sides per limb, by the square root of its radius, so that chord errors are equal."""
        counts = np.ceil(most * np.sqrt(self.girths))
        return np.clip(counts, max(most // 3, 3), most).astype(np.int32)

    def subset(self, has_limb: Mask, has_point: Mask) -> "Limbs":
        """The limbs' ends and anchors stay too. Their hosts must be among the limbs."""
        anchors = self.anchors[has_limb]
        has_point = has_point.copy()
        has_point[self.offsets[:-1]] = has_point[self.offsets[1:] - 1] = True
        has_point[anchors[anchors >= 0]] = True
        kept = np.flatnonzero(has_point & has_limb[self.owners])
        by_point = ("positions", "radii", "distances", "colors", "gives")
        return Limbs(
            np.bincount(self.owners[kept], minlength=len(has_limb))[has_limb].astype(np.int32),
            np.where(anchors < 0, -1, np.searchsorted(kept, anchors)).astype(np.int32),
            self.barks[has_limb],
            **{name: rows(getattr(self, name), kept) for name in by_point},
            attributes=taken(self.attributes, kept),
        )

    def count(self, sides: Ints, is_welded: bool) -> int:
        """The number of triangles; only an estimate if far above the limit for a mesh."""
        as_tubes = 2 * int(sides.astype(np.int64) @ self.sizes)
        if not is_welded or as_tubes > 100_000_000:
            return as_tubes
        return _core.count_wood(
            self.positions, self.radii, self.distances, self.offsets, sides, self.anchors
        )

    def mesh(self, sides: Ints, is_welded: bool) -> Surface:
        check_size(self.count(sides, is_welded), _FIX)
        anchors = self.anchors if is_welded else np.full_like(self.anchors, -1)
        vertices, normals, places, welds, uvs, triangles = _core.mesh_wood(
            self.positions, self.radii, self.distances, self.offsets, sides, anchors
        )
        points = np.rint(places).astype(np.intp)
        limbs = self.owners[points]
        below = places.astype(np.intp)
        rises = np.diff(self.gives, append=np.float32(0))
        return Surface(
            vertices,
            normals,
            colors=rows(self.colors, points),
            barks=rows(self.barks, limbs),
            pivots=rows(self.positions[self.offsets[:-1]], limbs),
            gives=self.gives[below] + rises[below] * (places - below).astype(np.float32),
            welds=welds,
            uvs=uvs[:, :2],
            radii=uvs[:, 2],
            wedge_triangles=triangles,
            materials=np.zeros(len(triangles), np.int32),
            attributes=taken(self.attributes, points),
        )
