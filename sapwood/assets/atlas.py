"""Draws cards into the tiles of one texture."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..util.arrays import Array, as_srgb, rows, unit
from ..util.randomness import uniform
from . import leaf_colors
from .cards import Cards
from .crown import Crown
from .parts import normal_map, six_bits
from .pieces import Pieces

_MARGIN = 2  # texels round each tile
_ROUNDNESS = 0.7  # of a crown's normals, against its leaves'
_BATCH = 20_000  # texels
_RELIEF = 0.5  # of the leaves' own tilt, in the normal map


class Grid(NamedTuple):
    size: int
    across: int

    @classmethod
    def holding(cls, tiles: int, size: int) -> "Grid":
        return cls(size, math.ceil(math.sqrt(tiles)))

    @property
    def tile(self) -> int:
        return self.size // self.across

    def uvs(self, tiles: Array) -> Array:
        """(n, 4, 2), in the order of `Cards.corners`."""
        firsts = np.column_stack([tiles % self.across, tiles // self.across]) * self.tile + _MARGIN
        square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (self.tile - 2 * _MARGIN)
        return (firsts[:, None] + square) / self.size


class Shown(NamedTuple):
    """What is on a tile."""

    card: int
    pieces: Array | None = None  # or else all
    widths: Array | None = None  # see `Pieces.drawn`


class _Texels(NamedTuple):
    """Those that something covers."""

    places: Array
    coverage: Array
    pieces: Array
    triangles: Array
    uvs: Array
    depths: Array  # from 0 at the back to 1 at the front
    cards: Array


def _tile(pieces: Pieces, cards: Cards, shown: Shown, tile: int, grid: Grid) -> _Texels:
    """With four samples a texel, of which the nearest gives its colour."""
    (card, chosen, widths), size = shown, grid.tile - 2 * _MARGIN
    scales = np.append(2 * size / np.diff(cards.spans[card])[:, 0], [1])
    shifts = -cards.frames[card] @ cards.origins[card] - np.append(cards.spans[card, :, 0], [0])
    hits = pieces.drawn(
        chosen, np.column_stack([cards.frames[card], shifts]) * scales[:, None], 2 * size, widths
    )
    is_hit = (hits.triangles >= 0).view(np.uint8).reshape(size, 2, size, 2)
    counts = is_hit[:, 0, :, 0] + is_hit[:, 0, :, 1] + is_hit[:, 1, :, 0] + is_hit[:, 1, :, 1]
    y, x = np.nonzero(counts)
    samples = (4 * size * y + 2 * x)[:, None] + (0, 1, 2 * size, 2 * size + 1)
    nearest = samples[np.arange(len(y)), hits.depths.take(samples).argmax(axis=1)]
    depths = hits.depths[nearest]
    depths = (depths - depths.min()) / (np.ptp(depths) or 1) if len(depths) else depths
    row, column = (each * grid.tile + _MARGIN for each in divmod(tile, grid.across))
    return _Texels(
        (y + row) * grid.size + x + column,
        counts[y, x] / 4,
        hits.places[nearest] if chosen is None else chosen[hits.places[nearest]],
        hits.triangles[nearest],
        rows(hits.uvs, nearest),
        depths,
        np.full(len(y), card),
    )


def _alphas(coverage: Array) -> Array:
    """Shifted so that a cut at one half leaves as much as is covered, which thin needles need."""
    dithered = coverage + 0.24 * (uniform(len(coverage), 0) - 0.5) * (coverage < 1)
    cut = np.quantile(dithered, 1 - coverage.mean()).clip(0.1, 0.9) if len(coverage) else 0.5
    return np.rint(255 * np.interp(dithered, (0, cut, 1), (0, 0.5, 1))).astype(np.uint8)


def _coarser(places: Array, size: int, step: int) -> Array:
    """The same texels in a picture that is `step` times smaller."""
    row = places // size
    return row // step * math.ceil(size / step) + (places - row * size) // step


def _padded(colors: Array, places: Array, size: int, step: int = 4) -> Array:
    """An image of bytes in which empty texels have the colour of the nearest that are not, so that
    mipmaps get no fringes. It has a fourth channel, so that numpy moves a texel as one number."""
    image = np.zeros((1, 1), np.uint32)
    if size > 1 and len(places):
        coarse, blocks = math.ceil(size / step), _coarser(places, size, step)
        counts = np.bincount(blocks)
        used = np.flatnonzero(counts)
        means = np.column_stack([np.bincount(blocks, each)[used] for each in colors.T])
        image = _padded(means / counts[used, None], used, coarse, 2).view(np.uint32)[..., 0]
    times = size if len(image) == 1 else step
    image = np.ascontiguousarray(image.repeat(times, 1).repeat(times, 0)[:size, :size])
    texels = np.zeros((len(places), 4), np.uint8)
    texels[:, :3] = colors
    image.ravel()[places] = texels.view(np.uint32)[:, 0]
    return image[..., None].view(np.uint8)


def _in_batches(tiles: Iterable[_Texels]) -> Iterator[_Texels]:
    """Joined, until each is large enough to repay numpy's calls. It still fits in the cache."""
    waiting: list[_Texels] = []
    for each in tiles:
        if sum(len(tile.places) for tile in waiting) > _BATCH:
            yield _Texels(*map(np.concatenate, zip(*waiting, strict=True)))
            waiting.clear()
        waiting.append(each)
    yield _Texels(*map(np.concatenate, zip(*waiting, strict=True)))


def baked(
    pieces: Pieces,
    cards: Cards,
    shown: Iterable[Shown],
    grid: Grid,
    crown: Crown | None = None,
) -> dict[str, Array]:
    """The maps of a Material. With a `crown`, the pictures have its shade and its shape."""
    card_frames, axes = cards.frames.astype("f4"), pieces.matrices[:, :, :3].reshape(-1, 9)
    faces = unit(pieces.triangles.normals).astype(np.float32)
    if crown:
        shades, outward = crown.occlusion(pieces.centres), crown.normals(pieces.centres).astype("f")

    def shaded(texels: _Texels) -> tuple[Array, ...]:
        frames, own = rows(card_frames, texels.cards), rows(axes, texels.pieces).reshape(-1, 3, 3)
        normals = np.einsum("nij,nj->ni", own, rows(faces, texels.triangles))
        normals = unit(np.einsum("nij,nj->ni", frames, normals))
        normals *= np.copysign(_RELIEF, normals[:, 2:])
        normals[:, 2] += 1 - _RELIEF
        colors = np.add(*leaf_colors.of(pieces, texels.pieces, texels.triangles, texels.uvs))
        # A card does not shade itself, as its leaves would each other.
        colors *= 0.8 + 0.35 * texels.depths[:, None]
        if crown:
            colors *= rows(shades, texels.pieces)
            normals += _ROUNDNESS * np.einsum("nij,nj->ni", frames, rows(outward, texels.pieces))
            normals[:, 2] = normals[:, 2].clip(0.3)
        return texels.places, texels.coverage, as_srgb(colors), normal_map(normals)

    tiles = (_tile(pieces, cards, each, tile, grid) for tile, each in enumerate(shown))
    batches = map(shaded, _in_batches(tiles))
    places, coverage, colors, normals = map(np.concatenate, zip(*batches, strict=True))
    color = _padded(colors, places, grid.size)
    alphas = color[..., 3]
    alphas[:], alphas.flat[places] = 0, _alphas(coverage)
    normal = _padded(normals, _coarser(places, grid.size, 2), grid.size // 2)
    return {"color": color, "normal": six_bits(normal[..., :3])}
