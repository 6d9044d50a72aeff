"""How well leaves fill a crown."""

import numpy as np
from scipy import ndimage

from sapwood import Mesh
from tools import crown_shapes

_CELL, _CLOSED_GAP = 0.1, 0.6


SHAPES = {name: Mesh.of(*each) for name, each in crown_shapes.SHAPES.items()}


def outline_overlap(leaves: np.ndarray, shape: Mesh) -> float:
    """Seen along Y, the area that both cover over the area that either does."""
    everything = np.vstack([leaves, shape.vertices])
    low = everything.min(axis=0) - 1
    size = ((everything.max(axis=0) + 1 - low) / _CELL).astype(int)[::2]
    is_leafy = np.zeros(size, bool)
    is_leafy[tuple(((leaves - low) / _CELL).astype(int).T[::2])] = True
    radius = round(_CLOSED_GAP / 2 / _CELL)
    disc = np.hypot(*np.ogrid[-radius : radius + 1, -radius : radius + 1]) <= radius
    is_leafy = ndimage.binary_closing(is_leafy, disc).ravel()
    x, z = np.indices(size).reshape(2, -1) + 0.5
    starts = (low + np.column_stack([x, 0 * x, z]) * _CELL).astype(np.float32)
    is_shape = shape.surface.blocks(starts, starts + np.array([0, 1000, 0], np.float32))
    return (is_leafy & is_shape).sum() / (is_leafy | is_shape).sum()
