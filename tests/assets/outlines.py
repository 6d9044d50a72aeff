"""A plant's outline from the side and from above, as a game draws it."""

import numpy as np

from sapwood import _core
from sapwood.assets.pieces import Pieces
from sapwood.meshing.leaves import Leaves
from sapwood.meshing.limbs import Limbs

PIXELS, SAMPLES = 128, 4


def whole(curves):
    return Pieces.of(Limbs.of(curves.wood), Leaves.of(curves), {})


def views(pieces):
    """From eight sides, with the plant filling the picture."""
    for turn in np.radians(np.arange(8) * 22.5 + 5):  # opposite sides have one outline
        axes = np.array(
            [(np.cos(turn), np.sin(turn), 0), (0, 0, 1), (np.sin(turn), -np.cos(turn), 0)]
        )
        flat = pieces.centres @ axes.T
        middle, scale = (flat.min(0) + flat.max(0)) / 2, 0.92 / np.ptp(flat[:, :2], axis=0).max()
        yield np.column_stack([axes * scale, 0.5 - middle * scale]) * PIXELS * SAMPLES


def from_above(pieces):
    low, high = pieces.centres.min(0), pieces.centres.max(0)
    scale = 0.92 / (high - low).max()
    return np.column_stack([np.eye(3) * scale, 0.5 - (low + high) / 2 * scale]) * PIXELS * SAMPLES


def _coverage(is_hit):
    return is_hit.reshape(PIXELS, SAMPLES, PIXELS, SAMPLES).mean(axis=(1, 3))


def of_whole(pieces, view):
    return _coverage(pieces.drawn(None, view, PIXELS * SAMPLES).triangles >= 0)


def of_level(level, view):
    is_hit = False
    for part in level:
        alpha = part.material.maps["color"][..., -1]
        hits, _, _ = _core.rasterize(
            part.vertices[part.triangles].reshape(-1, 9),
            part.uvs[part.triangles].reshape(-1, 6),
            np.int32([0, len(part)]),
            np.full(len(part), part.material.is_cutout - 1, np.int32),
            alpha.ravel(),
            len(alpha),
            np.int32([0]),
            np.eye(3, 4, dtype="f").reshape(1, 12),
            np.float32(view),
            *[PIXELS * SAMPLES] * 2,
        )
        is_hit = is_hit | (hits[:, 0] >= 0)
    return _coverage(is_hit)


def overlap(first, second):
    """Intersection over union, of the pixels that are at least half covered."""
    return np.sum((first >= 0.5) & (second >= 0.5)) / np.sum((first >= 0.5) | (second >= 0.5))
