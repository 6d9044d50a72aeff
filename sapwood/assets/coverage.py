"""Fits a level to small pictures of the whole plant, until it covers as much and is as bright."""

import itertools
from dataclasses import replace

import numpy as np

from .. import _core
from ..util.arrays import Array, as_srgb, diagonal, rows
from ..util.pictures import LINEAR
from . import leaf_colors
from .parts import Part, six_bits
from .pieces import Hits, Pieces

_PIXELS, _SIDES, _BLOCK = 256, 4, 4
_LEAST_WIDTH, _MOST_WIDTH = 0.75, 1.3
_LEAST_GAIN, _MOST_GAIN = 0.6, 1.4
_NOTHING = -1e30  # a depth that is less has hit nothing
_BIAS = 1.5  # in pixels: what lies no farther behind the nearest surface is lit with it
# Leaves shade each other more finely than these pictures show, and a flat card does not.
_FINE_SHADE, _IMPOSTOR_SHADE = 0.83, 0.81
_SAMPLE = 200
_GLOSS = 1.04  # leaves have highlights, which matt cards lack


def _drawn(part: Part, views: list[Array]) -> list[Hits]:
    alpha = part.material.maps["color"][..., -1]
    alone = (
        rows(part.vertices, part.triangles.ravel()).reshape(-1, 9),
        rows(part.uvs, part.triangles.ravel()).reshape(-1, 6),
        np.array([0, len(part)], np.int32),
        np.full(len(part), 0 if part.material.is_cutout else -1, np.int32),
        alpha.ravel(),
        len(alpha),
        np.zeros(1, np.int32),
        np.eye(3, 4, dtype=np.float32).reshape(1, 12),
    )
    drawings = (_core.rasterize(*alone, each.astype("f"), _PIXELS, _PIXELS) for each in views)
    return [Hits(hits[:, 0], hits[:, 1], uvs, depths) for hits, uvs, depths in drawings]


def _seen(part: Part, own: list[Hits], others: list[Hits]) -> tuple[Array, Array]:
    """Its texture's colour and its vertices', on the pixels where it is in front."""
    _, triangles, uvs, depths = map(np.concatenate, zip(*own, strict=True))
    pixels = np.flatnonzero(depths > np.concatenate([each.depths for each in others]))
    picture = part.material.maps["color"]
    u, v = (rows(uvs, pixels) % 1 * len(picture)).astype(np.intp).clip(0, len(picture) - 1).T
    shades = rows(part.colors, rows(part.triangles, triangles[pixels])).mean(axis=1)
    return LINEAR[picture[v, u, :3]], shades


def _lit_share(views: list[Array], depths: list[Array]) -> float:
    """Of what is seen from one side, the share that a sun on another side would reach."""
    lit = seen = 1
    for (eye, shown), (sun, nearest) in itertools.permutations(zip(views, depths, strict=True), 2):
        pixels = np.flatnonzero(shown > _NOTHING)
        points = np.stack([pixels % _PIXELS + 0.5, pixels // _PIXELS + 0.5, shown[pixels]])
        turn = sun[:, :3] @ np.linalg.inv(eye[:, :3])
        x, y, depth = turn @ (points - eye[:, 3:]) + sun[:, 3:]
        column, row = (each.astype(np.intp).clip(0, _PIXELS - 1) for each in (x, y))
        lit += int(np.sum(depth > nearest[row * _PIXELS + column] - _BIAS))
        seen += len(pixels)
    return lit / seen


def _light(pieces: Pieces, drawings: list[Hits]) -> Array:
    """By pixel, on average: the colour that is reflected, and the one that is passed on."""
    *hits, depths = map(np.concatenate, zip(*drawings, strict=True))
    seen = np.flatnonzero(depths > _NOTHING)
    both = leaf_colors.of(pieces, *(rows(each, seen) for each in hits))
    return np.sum(both, axis=1, dtype=float) / (len(seen) or 1) + 1e-9


def _recolored(part: Part, wanted: Array, own: Array) -> Part:
    color = part.material.maps["color"].copy()
    for channel, gain in enumerate(np.clip(wanted / (own + 1e-9), _LEAST_GAIN, _MOST_GAIN)):
        color[..., channel] = six_bits(as_srgb(LINEAR * gain))[color[..., channel]]
    return replace(
        part, material=replace(part.material, maps=part.material.maps | {"color": color})
    )


class Coverage:
    def __init__(self, pieces: Pieces) -> None:
        size = diagonal(pieces.centres) or 1
        self._views = []
        for turn in np.pi * (np.arange(_SIDES) + 0.3) / _SIDES:
            x, y = np.cos(turn), np.sin(turn)
            axes = np.array([(x, y, 0), (0, 0, 1), (y, -x, 0)]) / size
            middle = np.array([(each.min() + each.max()) / 2 for each in axes @ pieces.centres.T])
            self._views.append(np.column_stack([axes, 0.5 - middle]) * _PIXELS)
        coarse = pieces.from_afar(size / _PIXELS)
        drawings = [coarse.drawn(None, view, _PIXELS) for view in self._views]
        self._area = _area([each.depths for each in drawings])
        reflected, passed = _light(coarse, drawings) * self._gain_of_detail(pieces, size)
        self._albedo = (reflected + passed) * _GLOSS
        # Light from behind passes two crossed cards where it would pass one leaf.
        self.translucency = round(
            min(1.6 * float(passed.sum() / (reflected + passed).sum()), 0.5), 2
        )
        self._lit, blocks = _lit_share(self._views, [e.depths for e in drawings]), _PIXELS // _BLOCK
        # By piece: how much sky shows round it. Where none does, it cannot change the outline.
        self.exposure = np.zeros(len(pieces.kinds))
        for view, drawing in zip(self._views, drawings, strict=True):
            sky = (drawing.triangles < 0).reshape(blocks, _BLOCK, blocks, _BLOCK).mean(axis=(1, 3))
            at = (pieces.centres @ view[:2, :3].T + view[:2, 3]) / _BLOCK
            x, y = at.astype(np.intp).clip(0, blocks - 1).T
            self.exposure += sky[y, x] / _SIDES

    def _gain_of_detail(self, pieces: Pieces, size: float) -> Array:
        """Simple forms lack stalks and twigs. A sample of the leaves shows what those add."""
        leaves = np.flatnonzero(pieces.kinds > 0)
        leaves = leaves[:: len(leaves) // _SAMPLE + 1]
        full, simple = (
            _light(each, [each.drawn(leaves, 2 * self._views[0], 2 * _PIXELS)])
            for each in (pieces, pieces.for_pixels_of(size / _PIXELS))
        )
        return np.clip(full / simple, _LEAST_GAIN, _MOST_GAIN)

    def matched(self, wood: Part, cards: Part, sideways: Array) -> Part:
        """`sideways` leads from the line that each card is attached by to each of its corners."""
        behind = _drawn(wood, self._views)

        def at(width: float) -> Part:
            return replace(cards, vertices=(cards.vertices + sideways * (width - 1)).astype("f4"))

        def area(part: Part) -> int:
            return _area(_nearest(_drawn(part, self._views), behind))

        own = area(cards)
        limit = _MOST_WIDTH if own < self._area else _LEAST_WIDTH
        if change := area(at(limit)) - own:
            cards = at(1 + (limit - 1) * float(np.clip((self._area - own) / change, 0, 1)))
        return self._as_bright(wood, behind, cards)

    def _as_bright(self, wood: Part, behind: list[Hits], cards: Part) -> Part:
        """What differs in colour is made up in the texture. What differs in shadow is made up in
        the vertex colours, since not every renderer draws shadows."""
        drawings = _drawn(cards, self._views)
        (bark, tints), (colors, shades) = (
            _seen(wood, behind, drawings),
            _seen(cards, drawings, behind),
        )
        if not colors.any():
            return cards
        wanted = self._albedo * (len(bark) + len(colors)) - np.sum(bark * tints, axis=0)
        # What the sun misses gets less light from other leaves too, and more if those are pale.
        lit = self._lit / _lit_share(self._views, _nearest(drawings, behind))
        shade = (_FINE_SHADE + 0.6 * self._albedo[1]) * lit**1.5
        shades = np.minimum(cards.colors * (shade / shades.mean()), 1).astype(np.float32)
        return _recolored(replace(cards, colors=shades), wanted, colors.sum(axis=0))

    def with_its_color(self, impostor: Part) -> Part:
        picture = impostor.material.maps["color"]
        colors = LINEAR[picture[picture[..., 3] > 127, :3]]
        return _recolored(
            impostor, _IMPOSTOR_SHADE * self._albedo * len(colors), colors.sum(axis=0)
        )


def _area(depths: list[Array]) -> int:
    return sum(int(np.sum(each > _NOTHING)) for each in depths)


def _nearest(first: list[Hits], second: list[Hits]) -> list[Array]:
    return [np.maximum(a.depths, b.depths) for a, b in zip(first, second, strict=True)]
