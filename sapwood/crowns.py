"""Built-in crown shapes, for plants that have no mesh to fill."""

import numpy as np

from .arrays import Array
from .geometry import Mesh
from .randomness import smooth_noise, stream

# Outlines from the bottom up, as (height, radius) in shares of the crown's height and half width.
OUTLINES = {
    "DOME": [(0.08, 0), (0.02, 0.55), (0.06, 0.86), (0.2, 1), (0.45, 0.96), (0.7, 0.76), (0.9, 0.44), (1, 0)],
    "EGG": [(0, 0), (0.04, 0.5), (0.16, 0.88), (0.34, 1), (0.6, 0.82), (0.85, 0.42), (1, 0)],
    "CONE": [(0, 0), (0, 0.85), (0.08, 1), (0.5, 0.58), (1, 0)],
    "BOX": [(0, 0), (0, 1), (0.92, 1), (1, 0.92), (1, 0)],
    "BOWL": [(0, 0), (0.15, 0.4), (0.45, 0.78), (0.8, 1), (0.95, 0.7), (1, 0)],
    "VASE": [(0, 0), (0.05, 0.25), (0.35, 0.75), (0.65, 1), (0.88, 0.7), (1, 0)],
}  # fmt: skip

_SIDES = 32
_RINGS_PER_SPAN = 3


def _triangles(rings: int) -> Array:
    """The first and the last ring are each gathered to a point, which closes the shape."""
    index = np.arange(rings * _SIDES).reshape(rings, _SIDES)
    following = np.roll(index, -1, axis=1)
    a, b, c, d = index[:-1], following[:-1], following[1:], index[1:]
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def crown_mesh(shape: str, size: tuple[float, ...], base: float, lumps: float, seed: int) -> Mesh:
    """A closed mesh about the z axis, from the height `base` up."""
    outline = np.array(OUTLINES[shape])
    stops = np.arange((len(outline) - 1) * _RINGS_PER_SPAN + 1) / _RINGS_PER_SPAN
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
