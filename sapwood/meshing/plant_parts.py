"""The pieces that leaves, twigs, flowers and fruit are modelled from. Each runs along +Y."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..geometry.rotations import rotated
from ..util.arrays import Array, Floats, Ints, Mask, cross, dots


class Tissue(IntEnum):
    """The material tells them apart by v, which is this number, or from it to one more if it is
    not negative."""

    WOOD = -3
    STALK = -1
    BLADE = 0
    NEEDLE = 2
    PETAL = 4
    SKIN = 6
    SCALE = 8
    PICTURE = 10  # the artist's leaf, whose own v is what is over


TWIG_COLOR = (0.085, 0.05, 0.028)  # of `Tissue.WOOD`, which takes no tint


def is_of(v: Array, tissue: Tissue) -> Mask:
    return np.abs(v - tissue - 0.5 * (tissue >= 0)) < 0.7


class LeafMesh(NamedTuple):
    """Three rows for each triangle."""

    corners: Floats
    uvs: Floats


class TintedMesh(NamedTuple):
    mesh: LeafMesh
    gains: Floats  # by corner: its colour over the instance's, less 1


def joined(parts: list[LeafMesh]) -> LeafMesh:
    corners, uvs = (np.concatenate(each).astype(np.float32) for each in zip(*parts, strict=True))
    return LeafMesh(corners, uvs)


def turn(yaw: float = 0, pitch: float = 0, roll: float = 0) -> Array:
    """Rolls about Y, lifts Y toward Z, and then turns about Z."""
    (cy, sy), (cp, sp), (cr, sr) = ((math.cos(e / 2), math.sin(e / 2)) for e in (yaw, pitch, roll))
    w, x, y, z = cy * cp, cy * sp, sy * sp, sy * cp
    return np.array([w * cr - y * sr, x * cr - z * sr, w * sr + y * cr, z * cr + x * sr])


def placed(part: LeafMesh, at: ArrayLike, rotation: Array, size: float = 1) -> LeafMesh:
    return LeafMesh(rotated(rotation, part.corners) * size + np.asarray(at), part.uvs)


def grid_mesh(points: Array, uvs: Array) -> LeafMesh:
    """Triangles over a grid of points, less those with no area."""
    index = np.arange(points.shape[0] * points.shape[1]).reshape(points.shape[:2])
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    triangles = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3)
    corners = points.reshape(-1, 3)[triangles].round(7) + 0.0
    has_area = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).any(axis=1)
    return LeafMesh(
        corners[has_area].reshape(-1, 3), uvs.reshape(index.size, -1)[triangles[has_area].ravel()]
    )


def as_quads(mesh: LeafMesh) -> tuple[Array, Ints]:
    """Joins the pairs that `grid_mesh` makes, since Blender pays for each corner. Their shared edge
    is the first diagonal, where Blender cuts a quad. Returns the corners that stay, and sizes."""
    values = np.hstack(mesh).reshape(-1, 3, 5)
    first, second, third = mesh.corners.reshape(-1, 3, 3).transpose(1, 0, 2)
    normals = cross(second - first, third - first)
    is_pair = (values[:-1, ::2] == values[1:, :2]).all(axis=(1, 2))
    is_pair &= dots(normals[:-1], normals[1:]) > 0  # it would cut a folded one the other way
    is_second = np.append([False], is_pair)
    is_second[1:] &= ~is_second[:-1]
    is_kept = np.column_stack([~is_second, ~is_second, np.ones_like(is_second)])
    sizes = 3 + np.roll(is_second, -1)[~is_second]
    return np.flatnonzero(is_kept), sizes.astype(np.int32)


def tube(path: ArrayLike, radii: ArrayLike, tissue: Tissue, sides: int = 3) -> LeafMesh:
    """Its rings lie across Y, so the path must not stray far from that."""
    centres, turns = np.asarray(path, float), np.linspace(0, 1, sides + 1)
    angles = 2 * np.pi * (turns % 1)
    ring = np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)])
    points = centres[:, None] + np.multiply.outer(np.broadcast_to(radii, len(centres)), ring)
    along = np.linspace(0, 1, len(centres)) * (tissue > Tissue.BLADE)
    return grid_mesh(points, np.dstack(np.broadcast_arrays(turns, tissue + along[:, None])))


def lathe(profile: list[tuple[float, float]], tissue: Tissue, sides: int = 8) -> LeafMesh:
    """`profile` has heights and radii."""
    heights, radii = np.array(profile).T
    return tube(np.outer(heights, (0, 1, 0)), radii, tissue, sides)


class Curl(NamedTuple):
    fold: float = 0  # along the midrib
    cup: float = 0  # of the edges
    arch: float = 0  # from stalk to tip
    twist: float = 0
    wave: float = 0
    phase: float = 0


def blade(halves: tuple[Array, Array], curl: Curl, tissue: Tissue = Tissue.BLADE) -> LeafMesh:
    """Each half has rows of a place on the midrib, and the x and y of the edge beside it."""
    parts = []
    for side, half in zip((1, -1), halves, strict=True):
        flat = np.stack([half[:, :1] * (0, 1), half[:, 1:] * (side, 1)][::side], axis=1)
        x, y = flat[..., 0], flat[..., 1]
        z = curl.fold * np.abs(x) + curl.cup * x * x - curl.arch * y * y + curl.twist * x * y
        z += curl.wave * x * np.sin(17 * y + curl.phase + side)
        bend = 0.12 * np.sin(curl.phase) * y * y
        uvs = np.stack([x + 0.5, tissue + y.clip(0, 1)], axis=2)
        parts.append(grid_mesh(np.stack([x + bend, y, z], axis=2), uvs))
    return joined(parts)


def needles(feet: Array, tips: Array, half_width: float, spin: Array) -> LeafMesh:
    """A triangle each. `spin` turns it about its own length."""
    along = tips - feet
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    level = np.cross(along, (0.01, 1, 0.01))
    level /= np.linalg.norm(level, axis=1, keepdims=True)
    side = (level.T * np.cos(spin) + np.cross(along, level).T * np.sin(spin)).T * half_width
    corners = np.stack([feet - side, feet + side, tips], axis=1).reshape(-1, 3)
    uvs = np.add([(0.5, 0), (0.5, 0), (0.5, 1)], (0, Tissue.NEEDLE))
    return LeafMesh(corners, np.tile(uvs, (len(feet), 1)))
