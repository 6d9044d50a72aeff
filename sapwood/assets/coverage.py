"""Widens or narrows cards, until a level covers as much of a picture as the whole plant."""

from dataclasses import replace

import numpy as np

from .. import _core
from ..util.arrays import Array, diagonal, rows
from .parts import Part
from .pieces import Pieces

_PIXELS, _SIDES, _BLOCK = 256, 4, 4
_LEAST_WIDTH, _MOST_WIDTH = 0.75, 1.3


def _drawn(part: Part, view: Array) -> Array:
    alpha = part.material.maps["color"][..., -1]
    hits, _, _ = _core.rasterize(
        rows(part.vertices, part.triangles).reshape(-1, 9),
        rows(part.uvs, part.triangles).reshape(-1, 6),
        np.array([0, len(part)], np.int32),
        np.full(len(part), 0 if part.material.is_cutout else -1, np.int32),
        alpha.ravel(),
        len(alpha),
        np.zeros(1, np.int32),
        view.astype(np.float32).reshape(1, 12),
        _PIXELS,
        _PIXELS,
    )
    return hits[:, 0] >= 0


class Coverage:
    def __init__(self, pieces: Pieces) -> None:
        size, every = diagonal(pieces.centres) or 1, np.arange(len(pieces.kinds))
        self._views = []
        for turn in np.pi * (np.arange(_SIDES) + 0.3) / _SIDES:
            x, y = np.cos(turn), np.sin(turn)
            axes = np.array([(x, y, 0), (0, 0, 1), (y, -x, 0)]) / size
            middle = np.array([(each.min() + each.max()) / 2 for each in axes @ pieces.centres.T])
            self._views.append(np.column_stack([axes, 0.5 - middle]) * _PIXELS)
        coarse = pieces.for_pixels_of(size / _PIXELS)
        outlines = [coarse.drawn(every, view, _PIXELS).triangles >= 0 for view in self._views]
        self._wanted, blocks = np.sum(outlines), _PIXELS // _BLOCK
        # By piece: how much sky shows round it. Where none does, it cannot change the outline.
        self.exposure = np.zeros(len(every))
        for view, outline in zip(self._views, outlines, strict=True):
            sky = 1 - outline.reshape(blocks, _BLOCK, blocks, _BLOCK).mean(axis=(1, 3))
            at = (pieces.centres @ view[:2, :3].T + view[:2, 3]) / _BLOCK
            x, y = at.astype(np.intp).clip(0, blocks - 1).T
            self.exposure += sky[y, x] / _SIDES

    def matched(self, wood: Part, cards: Part, sideways: Array) -> Part:
        """`sideways` leads from the line that each card is attached by to each of its corners."""
        behind = [_drawn(wood, view) for view in self._views]

        def at(width: float) -> Part:
            return replace(cards, vertices=(cards.vertices + sideways * (width - 1)).astype("f4"))

        def area(part: Part) -> int:
            pairs = zip(self._views, behind, strict=True)
            return sum(int(np.sum(_drawn(part, view) | own)) for view, own in pairs)

        own = area(cards)
        limit = _MOST_WIDTH if own < self._wanted else _LEAST_WIDTH
        if not (change := area(at(limit)) - own):
            return cards
        return at(1 + (limit - 1) * float(np.clip((self._wanted - own) / change, 0, 1)))
