"""Sews tubes onto a surface of quads: each gets a hole, and a collar from the hole to its start."""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..geometry.attributes import taken
from ..util.arrays import Array, Ints, indices_of, norms, rows
from .surface import Surface

# A hole's radius, in radii of its tube.
_FLARE = 1.25


class Stump(NamedTuple):
    """The flat start of a tube."""

    middle: int  # a vertex
    nearest_quad: int
    radius: float


class _Holes:
    """Each is a disc of quads that no other hole has, so the whole stays a manifold."""

    def __init__(self, vertices: Array, quads: Ints) -> None:
        starts, ends = quads.ravel().astype(np.int64), np.roll(quads, -1, axis=1).ravel()
        opposite = indices_of(
            starts * len(vertices) + ends, ends.astype("i8") * len(vertices) + starts
        )
        self.quads, self.neighbours = quads, (opposite // 4).reshape(-1, 4)
        self.centres = rows(vertices, quads.T).mean(axis=0)
        self.is_cut = np.zeros(len(quads), bool)

    def _nearest_whole(self, quad: int) -> int:
        waiting, seen = deque([quad]), {quad}
        while waiting:
            if not self.is_cut[quad := waiting.popleft()]:
                return quad
            fresh = [each for each in self.neighbours[quad].tolist() if each not in seen]
            seen.update(fresh)
            waiting += fresh
        raise ValueError("The thick wood has too few faces to weld its twigs to: raise Triangles")

    def cut(self, stump: Stump) -> list[int]:
        """Returns the rim, anticlockwise."""
        first = self._nearest_whole(stump.nearest_quad)
        following: dict[int, int] = {}
        waiting = deque([first])
        while waiting:
            quad = waiting.popleft()
            away = self.centres[quad] - self.centres[first]
            if self.is_cut[quad] or away @ away > (_FLARE * stump.radius) ** 2:
                continue
            corners = self.quads[quad].tolist()
            edges = list(zip(corners, corners[1:] + corners[:1], strict=True))
            shared = [(a, b) for a, b in edges if following.get(b) == a]
            # It stays a disc only if the quad touches it along one run of edges.
            if following and sum(each in following for each in corners) != len(shared) + 1:
                continue
            for _, end in shared:
                del following[end]
            following.update(edge for edge in edges if edge not in shared)
            self.is_cut[quad] = True
            waiting += self.neighbours[quad].tolist()
        rim = [next(iter(following))]
        while len(rim) < len(following):
            rim.append(following[rim[-1]])
        return rim


def _shares(loop: Array) -> Array:
    """How far round a closed loop each point is, and then 1."""
    lengths = np.cumsum(norms(np.diff(loop, axis=0, append=loop[:1])) + 1e-30, dtype=float)
    return np.append([0], lengths / lengths[-1])


def _collar(vertices: Array, rim: list[int], ring: Array) -> tuple[Array, Array]:
    """Returns triangles of indices into the rim and then the ring, whose first point is also its
    last; and for each of the rim's, how far round the ring it is."""
    low, high = rows(vertices, np.array(rim)), rows(vertices, ring[:-1])
    count, sides = len(low), len(high)
    shares = _shares(low)
    # Of all the ways to pair the loops up, the one that twists least.
    partners = (np.arange(sides)[:, None] + shares[:-1] * sides + 0.5).astype(np.intp) % sides
    turn = np.argmax(np.einsum("ijk,jk->i", (high - high.mean(0))[partners], low - low.mean(0)))
    middles = np.append((shares[:-1] + shares[1:]) / 2, (np.arange(sides) + 0.5) / sides)
    on_rim: Array = np.argsort(middles, kind="stable") < count
    i: Array = np.cumsum(on_rim) - on_rim
    j = (np.arange(count + sides) - i + turn) % sides
    third = np.where(on_rim, (i + 1) % count, count + j + 1)
    return np.column_stack([i % count, third, count + j]), (shares[:-1] + turn / sides) % 1


def _without_loose_vertices(mesh: Surface) -> Surface:
    is_wedge, is_vertex = np.zeros(len(mesh.welds), bool), np.zeros(len(mesh.vertices), bool)
    is_wedge[mesh.wedge_triangles] = True
    wedges = np.flatnonzero(is_wedge)
    is_vertex[mesh.welds[wedges]] = True
    vertices = np.flatnonzero(is_vertex)
    by_vertex = ("vertices", "normals", "colors", "barks", "pivots", "gives")
    return Surface(
        **{name: rows(getattr(mesh, name), vertices) for name in by_vertex},
        welds=(np.cumsum(is_vertex, dtype=np.int32) - 1)[mesh.welds[wedges]],
        uvs=rows(mesh.uvs, wedges),
        radii=mesh.radii[wedges],
        wedge_triangles=(np.cumsum(is_wedge, dtype=np.int32) - 1)[mesh.wedge_triangles],
        materials=np.zeros(len(mesh), np.int32),
        attributes=taken(mesh.attributes, vertices),
        shading=taken(mesh.shading, wedges),
    )


def sewn(mesh: Surface, quads: Ints, stumps: list[Stump]) -> Surface:
    """The mesh begins with the quads, as two triangles each, and with a wedge for each of their
    vertices. A stump's triangles begin with its middle. Normals are left as they were."""
    holes, triangles = _Holes(mesh.vertices, quads), mesh.wedge_triangles
    middles = mesh.welds[triangles[:, 0]]
    caps = np.flatnonzero(np.isin(middles, [stump.middle for stump in stumps]))
    collars, sources, uvs, count = [], [np.arange(len(mesh.welds))], [mesh.uvs], len(mesh.welds)
    for stump in sorted(stumps, key=lambda each: -each.radius):
        fan = triangles[caps[middles[caps] == stump.middle]]
        ring, rim = np.append(fan[:, 2], fan[-1, 1]), holes.cut(stump)
        collar, shares = _collar(mesh.vertices, rim, mesh.welds[ring])
        collars.append(np.append(count + np.arange(len(rim)), ring)[collar])
        first, last = mesh.uvs[ring[0]], mesh.uvs[ring[-1]]
        uvs.append(first + np.outer(shares, last - first) - (0, 0.3))
        sources.append(np.array(rim))
        count += len(rim)
    is_kept = np.ones(len(triangles), bool)
    is_kept[: 2 * len(quads)] = ~np.repeat(holes.is_cut, 2)
    is_kept[caps] = False
    wedges = np.concatenate(sources)
    return _without_loose_vertices(
        replace(
            mesh,
            welds=mesh.welds[wedges],
            uvs=np.concatenate(uvs).astype(np.float32),
            radii=mesh.radii[wedges],
            wedge_triangles=np.concatenate([triangles[is_kept], *collars]).astype(np.int32),
            shading=taken(mesh.shading, wedges),
        )
    )
