"""Attractors in or on a mesh."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from ..util import checks
from ..util.arrays import Array, Floats, norms, rows
from ..util.randomness import smooth_noise, stream
from ..util.work import Work, finish
from . import density, shapes
from .mesh import Mesh

MODES = ("volume", "surface", "shell", "vertices", "edges")

_BATCH, _PROBES = 16_384, 2000
_CANDIDATES_PER_EVEN_POINT = 5
_SHELL_SHARE_OF_DIAGONAL = 0.06
_GAP_SHARE_OF_DIAGONAL = 0.1

# Given the number of the first point and how many, returns those points.
Draw = Callable[[int, int], Floats]
Warn = Callable[[str], None]


class ScatterWarning(UserWarning):
    """The mesh does not allow the mode that was asked for, so another was used."""


def _non_empty(points: Floats) -> Floats:
    if not len(points):
        raise ValueError("The density is zero everywhere, so there are no points to grow toward")
    return points


def _edges_of(mesh: Mesh) -> Array:
    if len(mesh.edges):
        return mesh.edges
    sides = np.stack([mesh.triangles, np.roll(mesh.triangles, 1, axis=1)], axis=-1)
    return np.unique(np.sort(sides.reshape(-1, 2)), axis=0)


@dataclass(frozen=True)
class Scattering:
    """The settings of `scatter`, already checked."""

    count: int
    mode: str
    seed: int
    even: bool
    shell_depth: float | None
    outer_share: float
    gaps: float = 0.0
    gap_size: float | None = None
    top_density: float = 1.0
    bottom_density: float = 1.0
    core_density: float = 1.0

    def work(self, mesh: Mesh, warn: Warn) -> Work[Floats]:
        if self.mode == "vertices" or not (len(mesh.triangles) or len(mesh.edges)):
            vertices = mesh.vertices[
                self._random_values(0, len(mesh.vertices)) < self._density(mesh, None)
            ]
            count = self.count if self.mode == "vertices" else len(vertices)
            return self._choose_vertices(_non_empty(vertices), count)
        draw = self._sampler(mesh, warn)
        wanted = self.count * (_CANDIDATES_PER_EVEN_POINT if self.even else 1)
        gap_size = self.gap_size or _GAP_SHARE_OF_DIAGONAL * mesh.diagonal
        batches: list[Floats] = []
        drawn = found = 0
        # A gap can be as large as the mesh, and a painted spot can be tiny.
        max_draws = 50 * wanted + _BATCH
        while found < wanted and (drawn < max_draws or (self.gaps > 0 and drawn < 2 * max_draws)):
            yield found / wanted
            share = max((found + 1) / (drawn + 1), 0.001) if drawn else 1 - self.gaps
            size = min(_BATCH, int((wanted - found) / share) + 64)
            batch = draw(drawn, size)
            if self._is_weighted(mesh):
                batch = batch.compress(
                    self._random_values(drawn, size) < self._density(mesh, batch), 0
                )
            if self.gaps > 0 and drawn < max_draws:
                level = NormalDist(0.5, 0.18).inv_cdf(self.gaps)
                noise = smooth_noise(batch / gap_size, stream(self.seed, "gaps"))
                batch = batch.compress(noise > level, 0)
            batches.append(batch)
            drawn += size
            found += len(batch)
        points = _non_empty(np.concatenate(batches)[:wanted])
        if len(points) < self.count:
            warn(f"So little has any density that only {len(points):,} attractors were placed")
        count = min(self.count, len(points))
        return rows(points, _core.thin_evenly(points, count)) if self.even else points

    def count_at(self, mesh: Mesh, spacing: float) -> int:
        """About how many points lie this far apart, outside the gaps."""
        if self.mode == "vertices" or not (len(mesh.triangles) or len(mesh.edges)):
            return len(mesh.vertices)
        filled = mesh if len(mesh.triangles) else shapes.enclosed_by(mesh)
        if self.mode == "edges" or filled is None:
            count = float(norms(np.diff(mesh.vertices[_edges_of(mesh)], axis=1)[:, 0]).sum())
            count /= spacing
        elif self.mode == "surface" or not filled.surface.has_inside:
            count = filled.surface.area / spacing**2
        elif self.mode == "shell":
            count = filled.surface.area * max(self._shell_depth(mesh), spacing) / spacing**3
        else:
            probe = self._sampler(mesh, lambda _: None)(0, _PROBES)
            count = _PROBES * (_core.point_spacing(probe) / spacing) ** 3
        return round(count * (1 - self.gaps))

    def _is_weighted(self, mesh: Mesh) -> bool:
        return (
            mesh.paint is not None
            or min(self.top_density, self.bottom_density, self.core_density) < 1
        )

    def _random_values(self, first: int, count: int) -> Array:
        keys = np.arange(first, first + count).astype(np.int32)
        return _core.uniform_by_key(keys, stream(self.seed, "density"))

    def _density(self, mesh: Mesh, points: Floats | None) -> Array:
        """From 0 to 1, at the points; or, given none, at the mesh's vertices."""
        ends = (self.bottom_density, self.top_density)
        found = density.by_height(mesh, mesh.vertices if points is None else points, *ends)
        if points is None:
            return found * density.painted_vertices(mesh)
        if len(mesh.triangles) and (mesh.paint or self.core_density < 1):
            closest = mesh.surface.closest_points(points)
            depths = np.minimum(closest.distances / self._shell_depth(mesh), 1)
            found *= (1 + (self.core_density - 1) * depths) * density.painted(mesh, closest)
        return found

    def _shell_depth(self, mesh: Mesh) -> float:
        return self.shell_depth or _SHELL_SHARE_OF_DIAGONAL * mesh.diagonal

    def _sampler(self, mesh: Mesh, warn: Warn) -> Draw:
        if self.mode != "edges" and len(mesh.triangles):
            return self._in_faces(mesh, warn)
        if self.mode != "edges" and (inside := shapes.enclosed_by(mesh)):
            return replace(self, mode="surface")._in_faces(inside, warn)
        return self._along_edges(mesh)

    def _choose_vertices(self, vertices: Floats, count: int) -> Floats:
        if count >= len(vertices):
            return vertices
        shuffled = rows(vertices, _core.shuffle(len(vertices), stream(self.seed, "scatter")))
        return rows(shuffled, _core.thin_evenly(shuffled, count)) if self.even else shuffled[:count]

    def _in_faces(self, mesh: Mesh, warn: Warn) -> Draw:
        is_solid = self.mode != "surface" and mesh.surface.has_inside
        if self.mode != "surface" and not is_solid:
            warn("The mesh is flat and has no volume, so the points lie on its surface")
        share = 1.0 if self.mode == "shell" else self.outer_share
        settings = (is_solid, share, self._shell_depth(mesh), stream(self.seed, "scatter"))
        return lambda first, count: _core.surface_draw(mesh.surface.handle, *settings, first, count)

    def _along_edges(self, mesh: Mesh) -> Draw:
        pairs = _edges_of(mesh)
        starts = rows(mesh.vertices, pairs[:, 0])
        spans = rows(mesh.vertices, pairs[:, 1]) - starts
        ends = np.cumsum(norms(spans.astype(np.float64)))
        if ends[-1] == 0:
            raise ValueError("edges have no length to scatter along")

        def draw(first: int, count: int) -> Floats:
            numbers = np.arange(first, first + count).astype(np.int32)
            shares = _core.uniform_by_key(numbers, stream(self.seed, "edge"))
            edges = np.searchsorted(ends, shares * ends[-1], side="right")
            along = _core.uniform_by_key(numbers, stream(self.seed, "along"))[:, None]
            return (rows(starts, edges) + rows(spans, edges) * along).astype(np.float32)

        return draw


def scatter(
    vertices: ArrayLike,
    triangles: ArrayLike,
    count: int,
    mode: str = "volume",
    seed: int = 0,
    *,
    even: bool = False,
    shell_depth: float | None = None,
    outer_share: float = 0.0,
) -> Array:
    """Returns (count, 3) seeded random points: float32, unless the mesh lies too far out for that.

    The mesh may be open, in overlapping pieces, or have flipped normals. If it is flat, its surface
    is used, with a `ScatterWarning`.

    Args:
        mode: "volume"; "surface", by area; "shell", just under the surface; "edges"; or "vertices",
            which gives fewer points if the mesh has fewer.
        even: keep the points apart from each other.
        shell_depth: by default 6% of the bounding box's diagonal.
        outer_share: in "volume", the share of the points that go to the shell.

    Raises:
        ValueError, TypeError: naming the argument at fault.
    """
    if mode not in MODES:
        raise ValueError(f"mode must be one of {', '.join(MODES)}, not {mode!r}")
    settings = Scattering(
        checks.whole("count", count, 0, checks.MAX_POINTS),
        mode,
        checks.whole("seed", seed),
        bool(even),
        None if shell_depth is None else checks.positive("shell_depth", shell_depth),
        checks.number("outer_share", outer_share, 0, 1),
    )
    corners = checks.in_3d(checks.points("vertices", vertices))
    origin = checks.nearby_origin(corners)
    mesh = Mesh.of(corners - origin, triangles)
    if mode != "vertices" and not len(mesh.triangles):
        raise ValueError("triangles is empty, so only mode='vertices' can be used")
    if count == 0:
        return np.empty((0, 3), np.float32)
    notes: list[str] = []
    points = finish(settings.work(mesh, notes.append))
    for note in notes:
        warnings.warn(note, ScatterWarning, stacklevel=2)
    return points + origin if origin.any() else points
