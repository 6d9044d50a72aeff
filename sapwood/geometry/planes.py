"""The plane that flat points lie in."""

import numpy as np

from ..util.arrays import Array, Doubles, norms, unit

# Points count as flat if they lie this near to a plane, as a share of their extent.
_TOLERANCE = 1e-4
_PROBES = 64


def normal_of(points: Array) -> Doubles | None:
    """A unit normal; None if the points fill a volume, or lie on a line.

    Found from extreme points: an eigensolver would round differently from machine to machine.
    """
    if len(points) > 4 * _PROBES:  # a sample usually shows that they are not flat
        _, may_be_flat = _fit(points[:: len(points) // _PROBES], 100 * _TOLERANCE)
        if not may_be_flat:
            return None
    normal, is_flat = _fit(points)
    return normal if is_flat and normal.any() else None


def _fit(points: Array, tolerance: float = _TOLERANCE) -> tuple[Doubles, bool]:
    offsets = points.astype(np.float64) - points[0]
    longest = offsets[norms(offsets).argmax()]
    extent = norms(longest[None])[0]
    crossings = np.cross(longest, offsets)
    widest = crossings[norms(crossings).argmax()][None]
    if norms(widest)[0] <= _TOLERANCE * extent**2:
        return np.zeros(3), True
    normal = unit(widest)[0]
    return normal, bool(np.abs(np.einsum("ij,j->i", offsets, normal)).max() <= tolerance * extent)


def axes_of(normal: Array) -> Doubles:
    """Rows: right, up and the normal itself. Up is as near to +Z as it can be, or else +Y."""
    normal = unit(np.array([normal], np.float64))[0]
    up = (0, 1, 0) if abs(normal[2]) > 0.999 else (0, 0, 1)
    right = unit(np.cross([up], normal))[0]
    return np.array([right, np.cross(normal, right), normal])


def projected(points: Array, origin: Array, normal: Array) -> Array:
    return points - np.einsum("ij,j->i", points - origin, normal)[:, None] * normal
