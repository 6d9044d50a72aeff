"""Curves and gradients, with the shapes that Blender's widgets draw."""

from enum import IntEnum

import numpy as np

from ..util.arrays import Array, Doubles, eased, norms, unit

_SAMPLES = 257


class Handle(IntEnum):
    AUTO = 0
    CLAMPED = 1  # never overshoots its neighbours
    CORNER = 2


def _handles(points: Doubles, kinds: Array) -> tuple[Doubles, Doubles]:
    """From each point to its left and right Bézier handles."""
    chords = np.diff(points, axis=0)
    before, after = np.vstack([chords[:1], chords]), np.vstack([chords, chords[-1:]])
    along = unit(unit(before) + unit(after)) / 2.5614
    left, right = -along * norms(before)[:, None], along * norms(after)[:, None]
    is_clamped = kinds == Handle.CLAMPED
    is_clamped[[0, -1]] = False
    is_slope = before[:, 1] * after[:, 1] > 0
    for handles, chord in ((left, before), (right, after)):
        room = np.abs(chord[:, 1]) * is_slope
        handles[is_clamped, 1] = np.clip(handles[:, 1], -room, room)[is_clamped]
    is_corner = kinds == Handle.CORNER
    left[is_corner], right[is_corner] = -before[is_corner] / 3, after[is_corner] / 3
    # An end points at its neighbour's handle.
    for end, near, own, other in ((0, 1, right, left), (-1, -2, left, right)):
        if len(points) > 2 and kinds[end] == Handle.AUTO:
            aim = points[near] + other[near] - points[end]
            aim[0] *= aim[0] * (near - end) > 0
            own[end] = unit(aim[None])[0] * np.hypot(*own[end]) if aim.any() else own[end]
    return left, right


def curve_at(knots: Array, shares: Array) -> Array:
    """`knots` are rows of x, y and a Handle. The curve is level beyond its ends."""
    knots = knots[np.argsort(knots[:, 0], kind="stable")]
    points = knots[:, :2]
    if len(points) == 1:
        return np.full(shares.shape, points[0, 1])
    left, right = _handles(points, knots[:, 2])
    # Handles that pass each other would make the curve run backward.
    reach = np.abs(right[:-1, :1]) + np.abs(left[1:, :1])
    fit = np.minimum(np.diff(points[:, :1], axis=0) / np.maximum(reach, 1e-30), 1)
    a, d = points[:-1, None], points[1:, None]
    b, c = a + (right[:-1] * fit)[:, None], d + (left[1:] * fit)[:, None]
    t = np.linspace(0, 1, 25)[:, None]
    s = 1 - t
    xs, ys = (a + 3 * s * t * (s * (b - a) + t * (c - a)) + t * t * t * (d - a)).reshape(-1, 2).T
    # An even table needs no search for each value.
    table = np.interp(np.linspace(0, 1, _SAMPLES), xs, ys).clip(0, 1)
    at = np.clip(shares, 0, 1) * (_SAMPLES - 1)
    below = at.astype(np.intp)
    return table[below] + np.diff(table, append=0)[below] * (at - below)


def gradient_at(stops: Array, blend: str, shares: Array) -> Array:
    """`stops` are rows of a position and a colour. `blend` is LINEAR, EASE or CONSTANT."""
    stops = stops[np.argsort(stops[:, 0], kind="stable")]
    at = np.interp(shares, stops[:, 0], np.arange(len(stops)))
    below = at.astype(np.intp)
    part = {"LINEAR": at - below, "EASE": eased(at - below, 0, 1), "CONSTANT": 0 * at}[blend]
    steps = np.diff(stops[:, 1:], axis=0, append=stops[-1:, 1:])
    return stops[:, 1:].take(below, axis=0) + steps.take(below, axis=0) * part[:, None]
