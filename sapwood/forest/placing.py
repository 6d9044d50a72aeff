"""Where the trees of a forest stand: over a terrain, or along a path."""

import numpy as np

from .. import _core
from ..geometry import Mesh, density
from ..geometry.ground import laid_on
from ..geometry.paths import Path, paths_of
from ..util.arrays import Array, Doubles, Floats, diagonal, norms, rows, unit
from ..util.randomness import stream, uniform

_PROBES, _MOST_SPOTS = 20_000, 1_000_000
_CANDIDATES, _NEIGHBOURS, _ROUNDS = 3, 6, 12
# The upward part of the normal of the steepest ground that holds a tree.
_STEEPEST = 0.5
# The area for each of many points one unit apart.
_CELL = 0.87


def _density(terrain: Mesh, points: Floats) -> Array:
    """From 0 to 1. Cliffs and undersides get none."""
    closest, size = terrain.surface.closest_points(points), diagonal(terrain.vertices)
    above = closest.places + np.array([0, 0, 1e-4 * size])
    is_top = ~terrain.surface.blocks(above, above + np.array([0, 0, size]))
    return density.painted(terrain, closest) * (
        is_top & (np.abs(closest.normals[:, 2]) > _STEEPEST)
    )


class Terrain:
    def __init__(self, mesh: Mesh) -> None:
        if not (len(mesh.triangles) and mesh.surface.area):
            raise ValueError("The terrain has no faces")
        places, normals = mesh.surface.cover(_PROBES)
        densities, level = _density(mesh, places), np.abs(normals[:, 2])
        if not densities.any():
            cause = "The density is zero" if mesh.paint else "The terrain is too steep"
            raise ValueError(f"{cause} everywhere, so there is no place for a tree")
        self.mesh, self.share = mesh, float(np.mean(densities > 0))
        # Seen from above: all that can hold a tree, and that weighed by its density.
        self.area = mesh.surface.area * float(np.mean((densities > 0) * level))
        self.room = mesh.surface.area * float(np.mean(densities * level))

    def count_at(self, spacing: float) -> int:
        return max(round(self.room / (_CELL * spacing**2)), 1)

    def _spots(self, count: int, seed: int) -> Floats:
        """Evenly spread as if the density were full, and then thinned by it."""
        full = min(round(count * self.area / self.room), max(_MOST_SPOTS, count))
        draws = min(int(_CANDIDATES * full / self.share) + 1000, 8 * _MOST_SPOTS)
        points = _core.surface_draw(self.mesh.surface.handle, False, 0, 1, seed, 0, draws)
        densities = _density(self.mesh, points)
        usable = np.flatnonzero(densities)[: _CANDIDATES * full]
        usable = usable[_core.thin_evenly(rows(points, usable), min(full, len(usable)))]
        randoms = uniform(len(usable), stream(seed, "thinning")) / densities[usable]
        return rows(points, usable[np.argsort(randoms, kind="stable")[:count]])

    def places(self, radii: Array, seed: int) -> Floats:
        """Trees push each other apart in proportion to their radii."""
        points = self._spots(len(radii), seed)
        if len(points) <= _NEIGHBOURS:
            return points
        radii = radii[: len(points)]
        spacing = (self.room / len(points) / _CELL) ** 0.5
        reach = radii * (0.45 * spacing / np.sqrt(np.mean(radii**2)))
        for _ in range(_ROUNDS):
            level = points * np.array([1, 1, 0], np.float32)
            near = _core.nearest_points(level, level, _NEIGHBOURS + 1)[:, 1:]
            offsets = (level[:, None] - level[near]).reshape(-1, 3)
            overlaps = np.maximum((reach[:, None] + reach[near]).ravel() - norms(offsets), 0)
            pushes = (unit(offsets) * overlaps[:, None]).reshape(len(points), -1, 3).sum(axis=1)
            wanted = points + 0.4 * pushes
            moved = self.mesh.surface.closest_points(wanted).places
            # Or trees would line the terrain's edge.
            is_on_it = norms((moved - wanted)[:, :2]) < 0.3 * norms(pushes)
            points = np.where((is_on_it & (_density(self.mesh, moved) > 0))[:, None], moved, points)
        return points


class Avenue:
    """One row along each path, or with a width, one on either side of it."""

    def __init__(self, mesh: Mesh, width: float, ground: Mesh | None) -> None:
        self.rows = [
            Path(path.points + path.sideways() * side * width)
            for path in paths_of(mesh)
            for side in ((0.5, -0.5) if width else (0,))
        ]
        self.lengths = np.repeat([path.distances[-1] for path in paths_of(mesh)], 2 if width else 1)
        self.ground = ground

    def count_at(self, spacing: float) -> int:
        return int(np.maximum(np.round(self.lengths / spacing), 1).sum())

    def places(self, radii: Array, seed: int) -> Doubles:
        """Each tree gets a length of its row in proportion to its radius."""
        ends = np.round(np.cumsum(self.lengths) / self.lengths.sum() * len(radii)).astype(np.intp)
        found = []
        for row, own in zip(self.rows, np.split(radii, ends[:-1]), strict=True):
            found.append(row.at((np.cumsum(own) - own / 2) / (own.sum() or 1) * row.distances[-1]))
        places = np.concatenate(found)
        return laid_on(self.ground, places) if self.ground else places
