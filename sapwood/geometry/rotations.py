"""Rotations as unit quaternions, w first. Arguments broadcast against each other."""

import math

import numpy as np

from ..util.arrays import Array, Doubles, Vector, cross, unit

IDENTITY = (1.0, 0.0, 0.0, 0.0)


def rotated(quaternions: Array, vectors: Array) -> Array:
    w, axis, vectors = quaternions[..., :1], quaternions[..., 1:], np.asarray(vectors)
    return vectors + 2 * cross(axis, cross(axis, vectors) + w * vectors)


def product(second: Array, first: Array) -> Array:
    """The rotation that applies `first` and then `second`."""
    w1, v1, w2, v2 = first[..., :1], first[..., 1:], second[..., :1], second[..., 1:]
    x, y, z = np.moveaxis(v1 * v2, -1, 0)  # faster than a sum over rows of three
    w = w1 * w2 - (x + y + z)[..., None]
    return np.concatenate([w, w2 * v1 + w1 * v2 + cross(v2, v1)], axis=-1)


def about(axis: Array | Vector, radians: float) -> Doubles:
    """`axis` is a unit vector."""
    return np.append([math.cos(radians / 2)], np.multiply(axis, math.sin(radians / 2)))


def from_euler(degrees: Vector) -> Doubles:
    """About X, then Y, then Z."""
    rotation = np.array(IDENTITY)
    for axis, angle in zip(np.eye(3), degrees, strict=True):
        rotation = product(about(axis, math.radians(angle)), rotation)
    return rotation


def inverted(quaternions: Array) -> Array:
    return quaternions * np.array([1, -1, -1, -1], quaternions.dtype)


def between(starts: Array, ends: Array) -> Array:
    """The shortest turns from one row of unit vectors to another; none where either is zero."""
    halfway = unit(starts + ends)
    turns = np.column_stack([np.sum(starts * halfway, axis=1), cross(starts, halfway)])
    turns[~turns.any(axis=1), 0] = 1
    return turns


def facing(quaternions: Array, directions: Array) -> Array:
    """Turned the shortest way, so that +Z points along `directions`."""
    normals = rotated(quaternions, np.array([0, 0, 1.0]))
    return product(between(normals, unit(directions)), quaternions)
