"""A tiling picture of the built-in bark. It follows Blender's material, without what depends on
height or facing. One tile is a unit of length on the trunk."""

import functools
import operator
from typing import NamedTuple

import numpy as np

from ..skeleton.bark import (
    BARK_KINDS,
    BRIGHTNESS,
    FURROW,
    FURROW_BY_KIND,
    PATCH_COLORS,
    RIDGE,
    WEATHERED,
    BarkPictures,
)
from ..util.arrays import Array, as_srgb, eased
from ..util.pictures import Picture, resized
from ..util.randomness import uniform
from .parts import normal_map, six_bits

# Of the material's slopes. Its bump fades with distance and a normal map does not in Cycles, so at
# full strength a far trunk would be a sixth darker.
_RELIEF = 0.7


class Bark(NamedTuple):
    color: Array
    scale: float
    furrows: float
    marks: float
    kind: int
    moss: float
    lichen: float
    shortness: float = 0
    patches: float = 0
    fibres: float = 0


class _Pattern:
    """Noise and cells that repeat at the tile's edges. Rates are for each Bark Scale."""

    def __init__(self, size: int, scale: float) -> None:
        self.size, self.seed = size, 0
        self.ridges = float(np.clip(1 / max(scale, 1e-6), 3, size / 16))

    def _randoms(self, *shape: int) -> Array:
        self.seed += 1
        return uniform(int(np.prod(shape)), self.seed).astype(np.float32).reshape(shape)

    def _count(self, rate: float) -> int:
        return int(np.clip(round(rate * self.ridges), 2, self.size))

    def _octave(self, around: float, along: float, weight: float) -> Array:
        grid = weight * self._randoms(self._count(along), self._count(around))
        for _ in range(2):
            grid = grid.T.copy()
            at = np.arange(self.size, dtype=np.float32) * (len(grid) / self.size)
            below, shares = at.astype(np.intp), eased(at % 1, 0, 1)[:, None]
            rises = (np.roll(grid, -1, axis=0) - grid)[below]
            rises *= shares
            grid = np.add(rises, grid[below], out=rises)
        return grid

    def noise(self, around: float, along: float, octaves: int = 3) -> Array:
        weights = [0.6**each for each in range(octaves)]
        shares = enumerate(each / sum(weights) for each in weights)
        layers = (self._octave(around * 2**i, along * 2**i, share) for i, share in shares)
        return functools.reduce(operator.iadd, layers)

    def cells(self, around: float, along: float, warp: Array) -> tuple[Array, Array]:
        """About how far it is to the edge of a cell, and a random number for the cell."""
        columns, count = self._count(around), self._count(along)
        steps = np.arange(self.size, dtype=np.float32) / self.size
        x, y = (
            steps * columns + warp * around,
            steps[:, None] * count + np.roll(warp, 99, 0) * along * 2,
        )
        column, row = np.floor(x), np.floor(y)
        sites = np.pad(self._randoms(3, count, columns), ((0, 0), (1, 1), (1, 1)), "wrap").reshape(
            3, -1
        )
        home = (
            (row.astype(np.intp) % count + 1) * (columns + 2) + column.astype(np.intp) % columns + 1
        )
        x, y = x - column, y - row
        first, second, best = np.full_like(x, 9), np.full_like(x, 9), home
        for dy, dx in np.ndindex(3, 3):
            at = home + ((dy - 1) * (columns + 2) + dx - 1)
            gaps = np.square(sites[0][at] + (dx - 1) - x) + np.square(sites[1][at] + (dy - 1) - y)
            best = np.where(gaps < first, at, best)
            first, second = np.minimum(first, gaps), np.minimum(second, np.maximum(first, gaps))
        return (np.sqrt(second) - np.sqrt(first)) / 2, sites[2][best]


def _rgb(*channels: float) -> Array:
    """Colours are three whole pictures here, which numpy works on faster than on rows of three."""
    return np.array(channels, np.float32)[:, None, None]


def _mixed(first: Array, second: Array, shares: Array) -> Array:
    return first + (second - first) * shares.astype("f4", copy=False) if shares.any() else first


def maps_of(color: Array, roughness: Array, normals: Array) -> dict[str, Array]:
    rough = np.rint(255 * roughness.clip(0, 1)).astype(np.uint8)[..., None]
    return {"color": six_bits(as_srgb(color)), "normal": normal_map(normals), "roughness": rough}


def maps(bark: Bark, size: int, gain: Array) -> dict[str, Array]:
    """The finished colours are multiplied by `gain`."""
    kind = list(BARK_KINDS)[bark.kind % len(BARK_KINDS)].lower()

    def by_kind(others: float = 0, **values: float) -> float:
        return values.get(kind, others)

    pattern = _Pattern(size, bark.scale)
    grit, wander, bands = (
        pattern.noise(3.2, 2.2),
        pattern.noise(0.45, 0.22, 2),
        pattern.noise(0.22, 2.6),
    )
    color = _rgb(*bark.color) * (0.75 + 0.5 * pattern.noise(0.3, 0.1))
    peeling = eased(bands, 0.54, 0.58) * by_kind(papery=0.5, banded=1)
    color = _mixed(color, color * _rgb(0.86, 0.74, 0.62), peeling)
    dashes = eased(pattern.noise(0.9, 11, 1) + 0.12 * grit + 0.3 * bands, 1.02, 1.1) * bark.marks
    color = _mixed(
        color,
        _rgb(0.24, 0.17, 0.11) if kind == "banded" else _rgb(0.05, 0.04, 0.03),
        0.85 * dashes.clip(0, 1),
    )
    scars = eased(pattern.noise(0.24, 0.4, 4) + 0.25 * bands, 0.76, 0.79) * min(bark.marks, 1)
    color = _mixed(color, _rgb(0.035, 0.031, 0.028), scars * by_kind(1, banded=0.4))
    height = bands * by_kind(smooth=0.05, papery=0.1, banded=0.14)

    depth = np.float32(min(bark.furrows, 1.5)) * (scars if kind == "papery" else np.ones_like(grit))
    if bark.furrows > 0:
        edge, plates = pattern.cells(
            by_kind(1, plated=0.66, papery=1.4),
            by_kind(0.12, plated=0.2, papery=0.2, fibrous=0.04) * (1 + bark.shortness),
            1.3 * wander + 0.35 * grit,
        )
        crest = eased(edge, -0.04, by_kind(0.27, plated=0.17, fibrous=0.22) * (0.3 + wander))
        along = (
            np.arange(size, dtype=np.float32)[:, None]
            / size
            * round(pattern.ridges * by_kind(0.45, plated=0.2))
        )
        crest *= 0.45 + 0.55 * eased(np.abs((along + 9 * plates + 0.5 * grit) % 1 - 0.5), 0, 0.07)
        flakes = np.round(pattern.noise(1.3, 0.55) * 14 + 3 * plates) / 14
        grey = (color * _rgb(*BRIGHTNESS)).sum(axis=0) * _rgb(*WEATHERED)
        top = _mixed(color * _rgb(*RIDGE), grey, 0.75 * eased(flakes, 0.45, 0.8)) * (
            0.85 + 0.35 * (flakes * 7.3 % 1)
        )
        furrow = color * (_rgb(*FURROW) * by_kind(1, **FURROW_BY_KIND))
        cracked = _mixed(furrow, top, eased(crest, 0.1, 0.75))
        color = _mixed(color, cracked, eased(depth, 0, 0.6))
        height = height + 0.42 * depth * crest * (
            0.45 + 0.3 * plates + flakes * by_kind(0.7, plated=1.4)
        )

    if bark.patches:
        layers = [pattern.noise(0.55, 0.3 * (1 + bark.shortness)) for _ in PATCH_COLORS]
        outer = eased(layers[0] + 0.25 * bark.patches, 0.675, 0.695)
        for share, pale in zip(
            (outer, outer * eased(layers[1], 0.49, 0.51)), PATCH_COLORS, strict=True
        ):
            color, height = _mixed(color, _rgb(*pale), share), height - 0.04 * share

    stringy = max(by_kind(0.12, furrowed=0.35, fibrous=0.75), bark.fibres)
    texture = grit * (1 - stringy) + pattern.noise(7, 0.45, 2) * stringy
    color = color * (1 + (texture - 0.5) * 4 * by_kind(0.5, papery=0.1, smooth=0.25, banded=0.25))
    lichen = eased(pattern.noise(0.8, 0.62, 4) + 0.2 * bark.lichen, 0.72, 0.76) * (bark.lichen > 0)
    color = _mixed(
        color, _rgb(0.22, 0.24, 0.19), 0.5 * lichen * eased(height + 1 - depth, 0.2, 0.4)
    )
    film = eased(pattern.noise(0.3, 0.2), 0.4, 0.7) * min(bark.moss, 1)
    color = _mixed(color, color * _rgb(0.62, 0.8, 0.38), film)
    height = (height + texture * (0.2 * depth + 0.06)) * (_RELIEF * size / pattern.ridges / 2)
    slopes = [np.roll(height, 1, axis) - np.roll(height, -1, axis) for axis in (1, 0)]
    smooth = by_kind(0.75, papery=0.55, banded=0.42)
    roughness = smooth + (0.95 - smooth) * np.maximum(np.maximum(depth, scars), dashes).clip(0, 1)
    color *= _rgb(*gain)
    return maps_of(np.dstack([*color]), roughness, np.dstack([*slopes, np.ones_like(height)]))


def pictured_maps(pictures: BarkPictures, size: int) -> dict[str, Array]:
    def tiled(picture: Picture | None, plain: tuple[int, ...]) -> Array:
        pixels = picture.pixels[..., : len(plain)] if picture else np.array([[plain]], np.uint8)
        repeats = pictures.repeats_along, pictures.repeats
        one = resized(pixels, *(-(-size // each) for each in repeats))
        return resized(np.tile(one, (*repeats, 1)), size, size)

    return {
        "color": tiled(pictures.color, (0, 0, 0)),
        "normal": tiled(pictures.normal, (128, 128, 255)),
        "roughness": tiled(pictures.roughness, (230,)),
    }
