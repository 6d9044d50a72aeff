"""A triangle mesh, with the attributes that exporters and game engines need."""

from dataclasses import dataclass, field, fields
from typing import NamedTuple

import numpy as np

from ..geometry.attributes import Values, concatenated
from ..util.arrays import Array, Floats, Ints

MAX_TRIANGLES = 20_000_000


@dataclass(frozen=True, eq=False)
class Surface:
    """A wedge is a vertex with a UV; a vertex on a UV seam has one for each side."""

    vertices: Floats
    normals: Floats
    colors: Floats  # linear RGB
    barks: Floats  # scale, furrows and marks
    pivots: Floats  # where the vertex's limb or leaf starts
    gives: Floats  # how far a wind of strength 1 moves the vertex
    welds: Ints  # by wedge: its vertex
    uvs: Floats  # by wedge
    radii: Floats  # by wedge: of the limb that its u goes round
    wedge_triangles: Ints
    materials: Ints  # by triangle
    attributes: Values = field(default_factory=dict)  # the custom ones, by vertex
    shading: Values = field(default_factory=dict)  # what the built-in bark reads, by wedge

    @property
    def triangles(self) -> Ints:
        return self.welds.take(self.wedge_triangles)

    def __len__(self) -> int:
        return len(self.wedge_triangles)

    def stiffness(self, most_give: float) -> Floats:
        return stiffness(self.gives, most_give)


class Edges(NamedTuple):
    ends: Ints
    by_corner: Ints  # the edge that leads from each corner to the next


def edges_of(triangles: Ints) -> Edges:
    first, second = triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()
    keys = np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second)
    keys, by_corner = np.unique(keys, return_inverse=True)
    ends = np.column_stack([keys >> 32, keys & 0xFFFFFFFF])
    return Edges(ends.astype(np.int32), by_corner.astype(np.int32))


def stiffness(gives: Floats, most_give: float) -> Floats:
    """1 where nothing moves, and 0 where wind moves the plant most."""
    return np.maximum(1 - gives / np.float32(most_give or 1), 0)


def check_size(triangles: int, cure: str) -> None:
    if triangles > MAX_TRIANGLES:
        raise ValueError(
            f"The mesh would have {triangles:,} triangles, and the limit is "
            f"{MAX_TRIANGLES:,}: {cure}"
        )


def joined(parts: list[Surface]) -> Surface:
    """There must be at least one."""
    if len(parts) == 1:
        return parts[0]
    columns: dict[str, list[Array]] = {
        each.name: [getattr(part, each.name) for part in parts]
        for each in fields(Surface)
        if each.name not in ("attributes", "shading")
    }
    for name, target in (("welds", "vertices"), ("wedge_triangles", "uvs")):
        starts = np.cumsum([0, *map(len, columns[target][:-1])], dtype=np.int32)
        columns[name] = [each + start for each, start in zip(columns[name], starts, strict=True)]
    return Surface(
        **{name: np.concatenate(arrays) for name, arrays in columns.items()},
        attributes=concatenated([(part.attributes, len(part.vertices)) for part in parts], {}),
        shading=concatenated([(part.shading, len(part.uvs)) for part in parts], {}),
    )
