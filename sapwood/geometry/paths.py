"""A mesh's edges as paths: runs of points from one end or junction to the next."""

from typing import NamedTuple

import numpy as np

from ..util.arrays import Array, Doubles, norms, ranks_within, unit
from .mesh import Mesh

MAX_EDGES = 200_000


class Path(NamedTuple):
    """No two points in a row lie above one another. A closed one ends where it starts."""

    points: Doubles

    @property
    def is_closed(self) -> bool:
        return bool((self.points[0] == self.points[-1]).all())

    @property
    def distances(self) -> Doubles:
        """From its start, seen from above."""
        return np.append([0], np.cumsum(norms(np.diff(self.points[:, :2], axis=0))))

    def at(self, distances: Array) -> Doubles:
        own = self.distances
        return np.column_stack([np.interp(distances, own, each) for each in self.points.T])

    def divided(self, step: float) -> "Path":
        """With its corners, and with no piece longer than `step`."""
        own = self.distances
        counts = np.ceil(np.diff(own) / step).astype(np.intp)
        ranks = ranks_within(counts)
        starts = np.repeat(own[:-1], counts) + ranks * np.repeat(np.diff(own) / counts, counts)
        return Path(np.vstack([self.at(starts), self.points[-1]]))

    def sideways(self) -> Doubles:
        """At each point, the level step to a parallel path one unit to the left."""
        ways = unit(np.diff(self.points, axis=0) * (1, 1, 0))
        first, last = (ways[-1:], ways[:1]) if self.is_closed else (ways[:1], ways[-1:])
        before, after = np.vstack([first, ways]), np.vstack([ways, last])
        # The mitre of a hairpin bend would have no end.
        mitres = (before + after) / np.maximum(1 + np.sum(before * after, axis=1), 0.4)[:, None]
        return np.cross((0, 0, 1), mitres)


def _runs(edges: list[list[int]]) -> list[list[int]]:
    neighbours: dict[int, list[int]] = {}
    for first, second in edges:
        neighbours.setdefault(first, []).append(second)
        neighbours.setdefault(second, []).append(first)
    ends = {vertex for vertex, others in neighbours.items() if len(others) != 2}
    runs = []
    for start in (*sorted(ends), *neighbours):  # what is left after the ends is loops
        while neighbours[start]:
            run = [start]
            while len(run) == 1 or (run[-1] not in ends and neighbours[run[-1]]):
                run.append(neighbours[run[-1]].pop())
                neighbours[run[-1]].remove(run[-2])
            runs.append(run)
    return runs


def paths_of(mesh: Mesh) -> list[Path]:
    """Raises ValueError if there is none that has a length, seen from above."""
    if len(mesh.edges) > MAX_EDGES:
        raise ValueError(f"A path can have at most {MAX_EDGES:,} segments")
    found = []
    for run in _runs(mesh.edges[mesh.edges[:, 0] != mesh.edges[:, 1]].tolist()):
        points = mesh.vertices[run].astype(np.float64)
        points = points[np.append(True, np.diff(points[:, :2], axis=0).any(axis=1))]
        found += [Path(points)] * (len(points) > 1)
    if not found:
        raise ValueError("The path has no length, seen from above: pick a curve or loose edges")
    return found
