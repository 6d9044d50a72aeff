"""Where the trees of a forest stand: over a terrain, or along a path."""

from collections.abc import Callable

import numpy as np

from .. import _core
from ..geometry import Mesh, density
from ..geometry.ground import dropped, laid_on
from ..geometry.paths import Path, paths_of
from ..util.arrays import Array, Doubles, Ints, Mask, bounds, diagonal, norms, unit
from . import spots

_PROBES = 20_000
_NEIGHBOURS, _ROUNDS = 6, 12
# The upward part of the normal of the steepest ground that holds a tree.
_STEEPEST = 0.5
# The area for each of many points one unit apart.
_CELL = 0.87

# Whether a tree fits at each of some places.
Room = Callable[[Array], Mask]


def _ground_density(terrain: Mesh, points: Array) -> Array:
    """From 0 to 1. Cliffs and undersides get none."""
    closest, size = terrain.surface.closest_points(points), diagonal(terrain.vertices)
    above = closest.places + np.array([0, 0, 1e-4 * size])
    is_top = ~terrain.surface.blocks(above, above + np.array([0, 0, size]))
    return density.painted(terrain, closest) * (
        is_top & (np.abs(closest.normals[:, 2]) > _STEEPEST)
    )


class Terrain:
    """It only picks from a fixed pattern of places, so an edit moves no tree that is far off."""

    def __init__(self, mesh: Mesh, origin: tuple[float, float], has_room: Room | None) -> None:
        if not (len(mesh.triangles) and mesh.surface.area):
            raise ValueError("The terrain has no faces")
        places, normals = mesh.surface.cover(_PROBES)
        self.mesh, self.origin, self._has_room = mesh, np.array(origin, float), has_room
        densities, level = self._density(places), np.abs(normals[:, 2])
        if not densities.any():
            cause = "The density is zero" if mesh.paint else "The terrain is too steep"
            cause = "There are obstacles" if _ground_density(mesh, places).any() else cause
            raise ValueError(f"{cause} everywhere, so there is no place for a tree")
        # Seen from above, and weighed by density.
        self.room = mesh.surface.area * float(np.mean(densities * level))
        low, high = bounds(places[densities > 0, :2])
        margin = 2 * (mesh.surface.area / _PROBES) ** 0.5
        # Where to look: all over it, or if that is too much, round what has any density.
        self._boxes = bounds(mesh.vertices[:, :2]), (low - margin, high + margin)

    def _density(self, points: Array) -> Array:
        densities = _ground_density(self.mesh, points)
        return densities * self._has_room(points) if self._has_room else densities

    def count_at(self, spacing: float) -> int:
        return max(round(self.room / (_CELL * spacing**2)), 1)

    def _grounded(self, places: Array) -> tuple[Doubles, Array]:
        """The places on the ground, and the density there."""
        points, densities = dropped(self.mesh, places), np.zeros(len(places))
        is_on_it = ~np.isnan(points[:, 2])
        densities[is_on_it] = self._density(points[is_on_it])
        return points, densities

    def _widest(self, gap: float, seed: int) -> tuple[Doubles, Ints]:
        """Places and their ids, from the widest gap down. A lower density needs a wider one."""
        boxes = (box - self.origin for box in map(np.array, self._boxes))
        if (box := next((each for each in boxes if spots.can_cover(each, gap)), None)) is None:
            raise ValueError("Too little of the terrain has any density: cut the rest off it")
        found = spots.within(box, gap, seed)
        points, densities = self._grounded(found.places + self.origin)
        gaps = found.gaps * np.sqrt(densities)
        order = np.argsort(-gaps, kind="stable")[: np.sum(gaps >= gap)]
        return points[order], found.ids[order]

    def counted(self, count: int, seed: int) -> tuple[Doubles, Ints]:
        gap = 0.9 * (self.room / count / spots.AREA_A_SPOT) ** 0.5
        while len((found := self._widest(gap, seed))[1]) < count:
            gap /= 1.5
        return found[0][:count], found[1][:count]

    def spaced(self, spacing: float, seed: int) -> tuple[Doubles, Ints]:
        found = self._widest(spacing * (_CELL / spots.AREA_A_SPOT) ** 0.5, seed)
        return found if len(found[1]) else self.counted(1, seed)

    def pushed_apart(self, points: Doubles, radii: Array) -> Doubles:
        """Until circles of these radii hardly overlap."""
        if len(points) <= _NEIGHBOURS:
            return points
        for _ in range(_ROUNDS):
            level = (points * (1, 1, 0)).astype(np.float32)
            near = _core.nearest_points(level, level, _NEIGHBOURS + 1)[:, 1:]
            offsets = (level[:, None] - level[near]).reshape(-1, 3)
            overlaps = np.maximum((radii[:, None] + radii[near]).ravel() - norms(offsets), 0)
            pushes = (unit(offsets) * overlaps[:, None]).reshape(len(points), -1, 3).sum(axis=1)
            wanted = points + 0.45 * pushes
            moved = self.mesh.surface.closest_points(wanted).places
            # Or trees would line the terrain's edge.
            is_on_it = norms((moved - wanted)[:, :2]) < 0.3 * norms(pushes)
            points = np.where((is_on_it & (self._density(moved) > 0))[:, None], moved, points)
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

    def places(self, radii: Array) -> Doubles:
        """Each tree gets a length of its row in proportion to its radius."""
        ends = np.round(np.cumsum(self.lengths) / self.lengths.sum() * len(radii)).astype(np.intp)
        found = []
        for row, own in zip(self.rows, np.split(radii, ends[:-1]), strict=True):
            found.append(row.at((np.cumsum(own) - own / 2) / (own.sum() or 1) * row.distances[-1]))
        places = np.concatenate(found)
        return laid_on(self.ground, places) if self.ground else places


def usual_slope(terrain: Mesh | None, places: Array) -> float:
    """Nine in ten of the places are less steep. In steps, so that sculpting seldom changes it."""
    if terrain is None or not (len(terrain.triangles) and len(places)):
        return 0.0
    normals = terrain.surface.closest_points(places[:: len(places) // 2000 + 1]).normals
    slopes = norms(normals[:, :2]) / np.maximum(np.abs(normals[:, 2]), _STEEPEST)
    return float(np.ceil(5 * np.quantile(slopes, 0.9) - 0.1) / 5 + 0)
