"""A preview material cannot multiply a picture by vertex colours, only by a constant. So a textured
part's faces are shared among a few materials, and what is left is their `occlusion`."""

import numpy as np

from .. import _core
from ..assets.parts import Part
from ..util.arrays import Array, rows

# Tints whose square roots differ by less than this get one material.
_MOST, _ALIKE, _ROUNDS = 3, 0.24, 6


def _relative(part: Part) -> Array:
    return np.minimum(part.colors / np.maximum(part.material.tint, 1e-6), 1)


def _nearest(roots: Array, others: Array) -> Array:
    return _core.nearest_points(others.astype(np.float32), roots.astype(np.float32))


def _by_face(part: Part) -> Array:
    return np.sqrt(rows(_relative(part), part.triangles[:, 0]))


def tints_of(part: Part) -> Array:
    """By k-means, from the darkest."""
    roots, areas = _by_face(part), part.areas()
    order = np.argsort(roots.sum(axis=1), kind="stable")
    low, high = roots[
        order[np.searchsorted(np.cumsum(areas[order]), areas.sum() * np.array([0.01, 0.99]))]
    ]
    count = 1 if part.material.is_cutout else min(int(np.abs(high - low).max() / _ALIKE) + 1, _MOST)
    centres = np.linspace(low, high, count)
    for _ in range(_ROUNDS):
        labels = _nearest(roots, centres)
        groups = (labels == each for each in np.unique(labels))
        centres = np.array([np.average(roots[e], axis=0, weights=areas[e]) for e in groups])
    return centres**2


def labels_of(part: Part, tints: Array) -> Array:
    """By face: its tint."""
    return _nearest(_by_face(part), np.sqrt(tints))


def occlusion_of(part: Part, tints: Array) -> Array:
    """By vertex."""
    own = _relative(part)
    given = tints.sum(axis=1)[_nearest(np.sqrt(own), np.sqrt(tints))]
    return np.minimum(own.sum(axis=1) / np.maximum(given, 1e-6), 1).astype(np.float32)
