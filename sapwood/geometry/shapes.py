"""Flat shapes to grow veins in: built-in ones, and the inside of any closed outlines."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from ..util import checks
from ..util.arrays import Array, Doubles, ranks_within
from . import planes
from .mesh import Mesh

__all__ = ["fill", "flat"]

SHAPES = ("DISK", "RING", "LEAF", "RECTANGLE")
_SIDES = 96
_MAX_CROSSINGS = 5_000_000


def _outlines(shape: str, hole: float) -> list[Doubles]:
    """One unit wide and long, about the origin."""
    turn = np.arange(_SIDES) * 2 * np.pi / _SIDES
    circle = np.column_stack([np.sin(turn), -np.cos(turn)]).round(9) / 2
    if shape == "RECTANGLE":
        return [np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])]
    if shape == "LEAF":  # round at the stalk, widest low down, and drawn out to a point
        along = circle[:, 1] + 0.5
        half = along**0.6 * (1 - along) ** 1.05
        return [
            np.column_stack([np.sign(circle[:, 0]) * half / half.max() / 2, along - 0.5]).round(9)
        ]
    return [circle, circle * hole] if shape == "RING" else [circle]


def flat(
    shape: str,
    width: float,
    length: float,
    hole: float = 0.5,
    centre: ArrayLike = (0, 0, 0),
    normal: ArrayLike = (0, 0, 1),
) -> Mesh:
    """A "disk", "ring", "leaf" or "rectangle". Its length runs up its plane, or else along Y."""
    if str(shape).upper() not in SHAPES:
        raise ValueError(f"shape must be one of {', '.join(SHAPES)}, not {shape!r}")
    facing = checks.vector("normal", normal)
    if not facing.any():
        raise ValueError("normal must not be zero")
    size = (checks.positive("width", width), checks.positive("length", length))
    outlines = _outlines(shape.upper(), checks.number("hole", hole, 0, 0.99))
    try:
        mesh = fill(each * size for each in outlines)
    except ValueError:
        raise ValueError(
            f"A breadth of {width:g} and a length of {length:g} leave no area"
        ) from None
    placed = np.einsum("ij,jk->ik", mesh.vertices, planes.axes_of(facing))
    return Mesh.of(placed + checks.vector("centre", centre), mesh.triangles)


def fill(outlines: Iterable[ArrayLike]) -> Mesh:
    """The area inside closed outlines of one plane, each (k, 2) or (k, 3). One within another is
    a hole, whatever its winding."""
    loops = [checks.in_3d(checks.points("outlines", each)) for each in outlines]
    if not loops:
        raise ValueError("outlines is empty")
    starts = np.concatenate(loops)
    filled = _fill(starts, np.concatenate([np.roll(each, -1, axis=0) for each in loops]))
    if filled is None:
        raise ValueError("outlines must lie in one plane, and enclose an area")
    return filled


def enclosed_by(mesh: Mesh) -> Mesh | None:
    """The area inside a mesh's edges, if they are closed and flat."""
    places = np.unique(mesh.vertices, axis=0, return_inverse=True)[1].ravel()
    if (np.bincount(places[mesh.edges].ravel()) % 2).any():
        return None
    return _fill(mesh.vertices[mesh.edges[:, 0]], mesh.vertices[mesh.edges[:, 1]])


def _fill(starts: Array, ends: Array) -> Mesh | None:
    normal = planes.normal_of(np.concatenate([starts, ends]))
    if normal is None:
        return None
    axes, origin = planes.axes_of(normal), starts[0].astype(np.float64)
    first, second = (np.einsum("ij,kj->ik", each - origin, axes[:2]) for each in (starts, ends))
    corners = _trapezoids(first, second)
    if not len(corners):
        return None
    triangles = np.arange(0, len(corners), 4)[:, None] + (0, 1, 2, 0, 2, 3)
    return Mesh.of(np.einsum("ij,jk->ik", corners, axes[:2]) + origin, triangles.reshape(-1, 3))


def _trapezoids(starts: Doubles, ends: Doubles) -> Doubles:
    """Cuts the plane into strips at every corner's height. In a strip, what lies between the
    first and second edge is inside, and between the third and fourth, and so on."""
    heights = np.unique([starts[:, 1], ends[:, 1]])
    lowest, highest = np.sort(np.searchsorted(heights, [starts[:, 1], ends[:, 1]]), axis=0)
    counts = highest - lowest
    if counts.sum() > _MAX_CROSSINGS:
        raise ValueError("The outline is too intricate to fill: lower its resolution")
    edges = np.repeat(np.arange(len(starts)), counts)
    strips = lowest[edges] + ranks_within(counts)
    ys = np.column_stack([heights[strips], heights[strips + 1]])
    (x, y), (run, rise) = starts[edges].T[..., None], (ends - starts)[edges].T[..., None]
    xs = x + (ys - y) / rise * run
    sides = np.stack([xs, ys], axis=-1)[np.lexsort([xs.sum(axis=1), strips])]
    left, right = sides[0::2], sides[1::2]
    return np.stack([left[:, 0], right[:, 0], right[:, 1], left[:, 1]], axis=1).reshape(-1, 2)
