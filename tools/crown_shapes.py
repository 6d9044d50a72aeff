"""Crowns about 10 m across that are hard to fill, as vertices and triangles."""

import numpy as np

Shape = tuple[np.ndarray, np.ndarray]

_ROUND = np.linspace(0, 2 * np.pi, 24, endpoint=False)


def _of_rings(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> Shape:
    points = np.stack(np.broadcast_arrays(x, y, z), axis=-1)
    own = np.arange(points[..., 0].size).reshape(points.shape[:2])
    following = np.roll(own, -1, axis=1)
    corners = [own[:-1], following[:-1], following[1:], own[:-1], following[1:], own[1:]]
    return points.reshape(-1, 3), np.stack(corners, axis=-1).reshape(-1, 3)


def _ellipsoids(centres: list[tuple[float, ...]], wide: float, tall: float, lean: float) -> Shape:
    up = np.linspace(0, np.pi, 17)[:, None]
    out, z = wide * np.sin(up).round(9), -tall * np.cos(up)
    points, triangles = _of_rings(out * np.cos(_ROUND) + lean * z, out * np.sin(_ROUND), z)
    return (
        np.vstack([points + each for each in centres]),
        np.vstack([triangles + len(points) * i for i in range(len(centres))]),
    )


def _bent_tube(major: float, minor: float, turn: float, height: float) -> Shape:
    """Upright, and closed at both ends."""
    along = np.linspace(0, turn, 41)[[0, *range(41), 40], None]
    radii = np.array([0, *[minor] * 41, 0])[:, None]
    out = major + radii * np.cos(_ROUND)
    return _of_rings(out * np.cos(along), radii * np.sin(_ROUND), out * np.sin(along) + height)


SHAPES = {
    "pads": _ellipsoids([(-2.8, 0, 4), (2.8, 0.3, 6.5), (-0.8, 0, 9.3)], 2.2, 1, 0),
    "ring": _bent_tube(3.7, 1.3, 2 * np.pi, 7.5),
    "arch": _bent_tube(4, 1.3, np.pi, 2.5),
    "leaning": _ellipsoids([(3, 0, 7)], 3, 4.5, 0.7),
}
