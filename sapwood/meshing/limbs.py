"""A plant's wood, as the core's mesher takes it."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .. import _core
from ..geometry.attributes import Values, taken
from ..util.arrays import Array, Doubles, Floats, Ints, Mask, norms, rows
from .curves import OPTIONAL_BY_CURVE, Curves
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
    looks: Values = field(default_factory=dict)  # more of the bark's values, by limb
    nodes: Ints = field(default_factory=lambda: np.empty(0, np.int32))  # subsets have none

    @classmethod
    def of(cls, curves: Curves) -> "Limbs":
        """The curves may have been edited by hand: an end that was pulled away has no anchor."""
        wood = curves if (curves.sizes > 1).all() else curves.only(curves.sizes > 1)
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
            {name: wood.curves[name] for name in OPTIONAL_BY_CURVE if name in wood.curves},
            nodes,
        )

    @cached_property
    def offsets(self) -> Ints:
        return np.append([0], np.cumsum(self.sizes)).astype(np.int32)

    @cached_property
    def owners(self) -> Array:
        """Each point's limb."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @cached_property
    def parents(self) -> Ints:
        """Each point's point before; at a limb's start its anchor, or -1."""
        parents = np.arange(len(self.radii), dtype=np.int32) - 1
        parents[self.offsets[:-1]] = self.anchors[:, 0]
        return parents

    @cached_property
    def is_clinging(self) -> Mask:
        """By point: wind does not move wood that lies on a surface."""
        return (self.gives == 0) & (self.gives[self.offsets[1:] - 1] == 0)[self.owners]

    @cached_property
    def lengths(self) -> Floats:
        """From the point before; 0 at a limb's start."""
        lengths = norms(np.diff(self.positions, axis=0, prepend=self.positions[:1]))
        lengths[self.offsets[:-1]] = 0
        return lengths

    @cached_property
    def repeats(self) -> Array:
        """How often a texture goes round each limb: about once a unit, and a whole number."""
        return np.maximum(np.rint(2 * np.pi * self.radii[self.offsets[:-1]]), 1)

    @cached_property
    def texture_rates(self) -> Doubles:
        """Tiles for each unit of length, round the limb and along it."""
        return self.repeats[self.owners] / np.maximum(2 * np.pi * self.radii, 1e-6).astype(float)

    @cached_property
    def texture_vs(self) -> Doubles:
        """The texture keeps its proportions as a limb tapers."""
        steps = np.abs(np.diff(self.distances, prepend=np.float32(0))) * self.texture_rates
        sums = np.cumsum(steps)
        return sums + (self.distances - sums)[self.offsets[:-1]][self.owners]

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
        return self.of_points(kept, np.where(anchors < 0, -1, np.searchsorted(kept, anchors)))

    def of_points(self, kept: Array, anchors: Array) -> "Limbs":
        """`kept` is in order, and `anchors` are among the kept."""
        sizes = np.bincount(self.owners[kept], minlength=len(self.sizes))
        has_limb = sizes > 0
        by_point = ("positions", "radii", "distances", "colors", "gives")
        return Limbs(
            sizes[has_limb].astype(np.int32),
            anchors.astype(np.int32),
            self.barks[has_limb],
            **{name: rows(getattr(self, name), kept) for name in by_point},
            attributes=taken(self.attributes, kept),
            looks=taken(self.looks, np.flatnonzero(has_limb)),
        )

    def count(self, sides: Ints, is_welded: bool) -> int:
        """The number of triangles; only an estimate if far above the limit for a mesh."""
        as_tubes = 2 * int(sides.astype(np.int64) @ self.sizes)
        if not is_welded or as_tubes > 100_000_000:
            return as_tubes
        return _core.count_wood(
            self.positions, self.radii, self.distances, self.offsets, sides, self.anchors
        )

    def _texture_uvs(self, limbs: Array, turns: Array, distances: Array) -> Floats:
        """Of wedges on these limbs. Caps and collars reach beyond a limb's ends."""
        firsts, lasts = self.offsets[limbs], self.offsets[limbs + 1] - 1
        within = np.clip(distances, self.distances[firsts], self.distances[lasts])
        span = 2 * float(np.abs(self.distances).max()) or 1.0
        keys = np.maximum.accumulate(self.owners * span + self.distances)
        vs = np.interp(limbs * span + within, keys, self.texture_vs)
        vs += (distances - within) * self.texture_rates[np.where(distances < within, firsts, lasts)]
        return np.column_stack([turns * self.repeats[limbs], vs]).astype(np.float32)

    def mesh(self, sides: Ints, is_welded: bool) -> Surface:
        return self.mesh_with_places(sides, is_welded)[0]

    def mesh_with_places(self, sides: Ints, is_welded: bool) -> tuple[Surface, Doubles]:
        """A vertex's place is a point's index, plus the share of the way to the next."""
        check_size(self.count(sides, is_welded), _FIX)
        anchors = self.anchors if is_welded else np.full_like(self.anchors, -1)
        vertices, normals, places, welds, rolled, triangles = _core.mesh_wood(
            self.positions, self.radii, self.distances, self.offsets, sides, anchors
        )
        points = np.rint(places).astype(np.intp)
        limbs = self.owners[points]
        below = places.astype(np.intp)
        rises = np.diff(self.gives, append=np.float32(0))
        wedge_limbs = limbs[welds]
        if is_welded:
            vertices, normals = _core.unfold(vertices, welds[triangles])
            # The triangles round a collar are the host's, which is the earlier limb.
            wedge_limbs[triangles] = np.minimum.reduce(wedge_limbs[triangles.T])[:, None]
        around, distances, radii = rolled.T
        angles = around / np.maximum(radii, np.float32(1e-30))
        grains = np.column_stack([np.cos(angles) * radii, np.sin(angles) * radii, distances])
        surface = Surface(
            vertices,
            normals,
            colors=rows(self.colors, points),
            barks=rows(self.barks, limbs),
            pivots=rows(self.positions[self.offsets[:-1]], limbs),
            gives=self.gives[below] + rises[below] * (places - below).astype(np.float32),
            welds=welds,
            uvs=self._texture_uvs(wedge_limbs, angles / (2 * np.pi) + 0.5, distances),
            radii=radii,
            wedge_triangles=triangles,
            materials=np.zeros(len(triangles), np.int32),
            attributes=taken(self.attributes, points),
            shading={"grain": grains, **taken(self.looks, wedge_limbs)},
        )
        return surface, places
