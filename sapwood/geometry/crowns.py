"""Built-in crown shapes, for plants that have no mesh to fill."""

import numpy as np

from ..util.arrays import Array
from ..util.randomness import smooth_noise, stream
from .mesh import Mesh

# Outlines from the bottom up, as (height, radius) in shares of the crown's height and half width.
_TIERS = [
    point
    for tier in range(11)
    for level, radius in [(1 - (1 - tier / 11) ** 1.15, 1 - tier / 11.5)]
    for point in [(level + 0.035, 0.25 * radius), (level, radius), (level + 0.022, radius),
                  (level + 0.062, 0.25 * radius)]
]  # fmt: skip
OUTLINES = {
    "DOME": [(0.1, 0), (0.04, 0.5), (0.02, 0.82), (0.18, 1), (0.48, 0.98), (0.74, 0.8),
             (0.93, 0.48), (1, 0)],
    "EGG": [(0, 0), (0.04, 0.5), (0.16, 0.88), (0.36, 1), (0.62, 0.88), (0.87, 0.52), (1, 0)],
    "CONE": [(0, 0), (0, 0.85), (0.08, 1), (0.5, 0.58), (1, 0)],
    "TIERS": [(0.035, 0), *_TIERS, (1, 0)],
    "BOX": [(0, 0), (0, 1), (0.92, 1), (1, 0.92), (1, 0)],
    "BOWL": [(0, 0), (0.15, 0.4), (0.45, 0.78), (0.8, 1), (0.95, 0.7), (1, 0)],
    "VASE": [(0, 0), (0.05, 0.3), (0.3, 0.82), (0.6, 1), (0.88, 0.72), (1, 0)],
}  # fmt: skip

_SIDES = 32
_RINGS = 24


def _triangles(rings: int) -> Array:
    """The first and the last ring each collapse to a point, which closes the shape."""
    index = np.arange(rings * _SIDES).reshape(rings, _SIDES)
    following = np.roll(index, -1, axis=1)
    a, b, c, d = index[:-1], following[:-1], following[1:], index[1:]
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def crown_mesh(shape: str, size: tuple[float, ...], base: float, lumps: float, seed: int) -> Mesh:
    """A closed mesh about the z axis, from the height `base` up."""
    outline = np.array(OUTLINES[shape])
    rings_per_span = max(_RINGS // len(outline), 1)
    stops = np.arange((len(outline) - 1) * rings_per_span + 1) / rings_per_span
    heights, radii = (np.interp(stops, np.arange(len(outline)), each) for each in outline.T)
    turn = np.arange(_SIDES) * 2 * np.pi / _SIDES
    ring = np.column_stack([np.cos(turn), np.sin(turn)])
    if shape == "BOX":
        ring /= np.abs(ring).max(axis=1, keepdims=True)
    across = (radii[:, None, None] * ring / 2).reshape(-1, 2)
    points = np.column_stack([across, np.repeat(heights, _SIDES) - 0.5]).round(6)
    swell = smooth_noise(points * 3.5, stream(seed, "crown")) - 0.5
    points *= 1 + lumps * swell[:, None]
    return Mesh.of(points * size + (0, 0, base + size[2] / 2), _triangles(len(heights)))
