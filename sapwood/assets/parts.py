"""What a textured asset is made of."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ..geometry.attributes import Values, concatenated
from ..util.arrays import Array, Floats, Ints, norms, rows, unit


@dataclass(frozen=True, eq=False)
class Material:
    name: str
    # Bytes, with row 0 at v = 0. `color` is sRGB, and has alpha for a cutout. `normal` is in
    # tangent space, with Y along v. Bark has `roughness`. With no maps, the vertex colours are the
    # colour.
    maps: dict[str, Array]
    # The share of a card's colour that it passes on to its far side. The colour is the sum of both
    # sides', so a reader that knows no translucency loses no light.
    translucency: float = 0
    # The vertex colour at which the picture shows as it is.
    tint: tuple[float, ...] = (1, 1, 1)

    @property
    def is_cutout(self) -> bool:
        return bool(self.maps) and self.maps["color"].shape[2] == 4


@dataclass(frozen=True, eq=False)
class Part:
    """Triangles of one material. A vertex on a UV seam stands once for each side."""

    name: str
    material: Material
    triangles: Ints
    vertices: Floats
    normals: Floats
    uvs: Floats
    colors: Floats  # the texture is multiplied by it: ambient occlusion, and the bark's tint
    wind: Floats  # see `wind_levels`
    welds: Ints  # the same number for the vertices on both sides of a seam, from 0 with no gaps
    # Of the plant's limbs: the one that carries the vertex. Only textured parts have them.
    points: Array = field(default_factory=lambda: np.empty(0, np.intp))
    attributes: Values = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.triangles)

    def welded(self) -> tuple[Array, Ints]:
        """One vertex for each place, and the triangles among those."""
        chosen = np.zeros(self.welds.max() + 1, np.intp)
        chosen[self.welds] = np.arange(len(self.welds))
        return chosen, self.welds.take(self.triangles)

    @property
    def mean_color(self) -> Array:
        """By area, or the twigs' many vertices would outvote the trunk's."""
        return np.average(rows(self.colors, self.triangles[:, 0]), axis=0, weights=self.areas())

    def areas(self) -> Array:
        first, second, third = (rows(self.vertices, each) for each in self.triangles.T)
        return norms(np.cross(second - first, third - first)).astype(float) / 2 + 1e-30

    def tangents(self) -> Floats:
        """Along u, and as a fourth number the sign that makes normal × tangent run along v."""
        corners, uvs = rows(self.vertices, self.triangles), rows(self.uvs, self.triangles)
        (b, c), (at_b, at_c) = (
            (each[:, 1:] - each[:, :1]).swapaxes(0, 1) for each in (corners, uvs)
        )
        sign = np.sign(at_b[:, :1] * at_c[:, 1:] - at_b[:, 1:] * at_c[:, :1])
        by_face = (b * at_c[:, 1:] - c * at_b[:, 1:], c * at_b[:, :1] - b * at_c[:, :1])
        along_u, along_v = np.zeros((2, len(self.vertices), 3))
        for total, each in zip((along_u, along_v), by_face, strict=True):
            np.add.at(total, self.triangles, unit(each * sign)[:, None])
        along_u -= self.normals * np.einsum("ij,ij->i", along_u, self.normals)[:, None]
        is_lost = norms(along_u) < 1e-6
        along_u[is_lost] = np.cross(self.normals[is_lost], (0.36, 0.48, 0.8))
        turn = np.einsum("ij,ij->i", np.cross(self.normals, along_u), along_v)
        return np.column_stack([unit(along_u), np.where(turn < 0, -1, 1)]).astype(np.float32)


def merged(parts: Sequence[Part]) -> tuple[Part, Ints]:
    """As one, with the name and material of the first; and for each triangle, its part."""
    columns: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts])
        for name in ("vertices", "normals", "uvs", "colors", "wind", "points")
    }
    for name in ("triangles", "welds"):
        indices = [getattr(part, name) for part in parts]
        counts = (len(p.welds) if name == "triangles" else p.welds.max() + 1 for p in parts[:-1])
        starts = np.cumsum([0, *counts], dtype=np.int32)
        columns[name] = np.concatenate([a + b for a, b in zip(indices, starts, strict=True)])
    columns["attributes"] = concatenated([(p.attributes, len(p.vertices)) for p in parts], {})
    owners = np.repeat(np.arange(len(parts), dtype=np.int32), [len(part) for part in parts])
    return replace(parts[0], **columns), owners


class Hull(NamedTuple):
    """A convex collider."""

    vertices: Floats
    triangles: Ints


def six_bits(pixels: Array) -> Array:
    """A graphics card's compression keeps no more, and the rest would only make a PNG larger."""
    return (np.minimum(pixels, 253) + 2) & np.uint8(0b11111100)


def normal_map(normals: Array) -> Array:
    directions = unit(normals.reshape(-1, 3)).reshape(normals.shape)
    return six_bits(np.rint(127.5 + 127.5 * directions).astype("u1"))
