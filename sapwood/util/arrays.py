"""The array types used throughout Sapwood, and small operations on them."""

import functools
import zlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core

Array = NDArray[Any]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int32]
Mask = NDArray[np.bool_]
Vector = tuple[float, float, float]

_FOLD = 256


def as_vector(values: ArrayLike) -> Vector:
    x, y, z = np.asarray(values, np.float64).tolist()
    return x, y, z


def rows(array: Array, indices: Array) -> Array:
    """`array[indices]`, but several times faster."""
    is_table = 0 < array.ndim <= 2 and array.size and array.dtype.kind in "fi"
    is_list = isinstance(indices, np.ndarray) and indices.ndim == 1 and indices.dtype.kind == "i"
    if is_table and is_list:
        return _core.gather_rows(array, indices)
    return array.take(indices, axis=0)


def at(values: Any, indices: Array) -> Any:
    """`rows` of a value that varies, and otherwise the plain value."""
    return rows(values, indices) if isinstance(values, np.ndarray) else values


def indices_of(ids: Array, wanted: Array) -> Array:
    """Where each wanted number first is among `ids`, or -1."""
    order = np.argsort(ids, kind="stable")
    found = order[np.minimum(np.searchsorted(ids[order], wanted), len(ids) - 1)]
    return np.where(ids[found] == wanted, found, -1)


def renumbering(chosen: Array, count: int) -> Ints:
    """For each of `count` items its place among the chosen, or -1; and -1 for the item -1."""
    numbers = np.full(count + 1, -1, np.int32)
    numbers[chosen] = np.arange(len(chosen))
    return numbers


def ranks_within(sizes: Array) -> Ints:
    """For runs of these sizes, one after another: each item's place in its run."""
    starts = (np.cumsum(sizes) - sizes).astype(np.int32)
    return np.arange(int(sizes.sum()), dtype=np.int32) - np.repeat(starts, sizes)


def first_marked(parents: Array, is_marked: Mask) -> Array:
    """For each node, the first marked one on the way to its root; or the root, if none is."""
    found = np.where(is_marked | (parents < 0), np.arange(len(parents)), parents)
    while not np.array_equal(further := found[found], found):
        found = further
    return found


def distinct_rows(points: Floats) -> tuple[Array, Ints]:
    """One row for each place, and each row's number among those. Faster than `np.unique`."""
    bits = np.ascontiguousarray(points + np.float32(0)).view(np.uint32).astype(np.uint64)
    order = np.argsort(bits @ np.array([2**32 + 15, 0x9E3779B97F4A7C15, 1], np.uint64))
    is_new = np.append([True], any_by_row(np.diff(rows(points, order), axis=0) != 0))
    numbers = np.empty(len(points), np.int32)
    numbers[order] = np.cumsum(is_new) - 1
    return order[is_new], numbers


def means_by(labels: Array, values: Array) -> Doubles:
    """The mean row for each label from 0 up; zero for one that is not used."""
    labels = labels.astype(np.intp, copy=False)
    sums = np.column_stack([np.bincount(labels, column) for column in values.T])
    return sums / np.maximum(np.bincount(labels), 1)[:, None]


def checksum(*arrays: Array) -> str:
    total = 0
    for array in arrays:
        total = zlib.crc32(np.ascontiguousarray(array).data, total)
    return f"{total:08x}"


def eased(values: Any, low: Any, high: Any) -> Array:
    """0 up to `low` and 1 from `high`, with a smooth step between."""
    shares = np.clip((values - low) / (high - low), 0, 1)
    return shares * shares * (3 - 2 * shares)


def any_by_row(flags: Mask) -> Mask:
    """`flags.any(axis=1)` for three columns, but ten times faster."""
    return flags[:, 0] | flags[:, 1] | flags[:, 2]


def dots(first: Array, second: Array) -> Array:
    """Row by row."""
    if first.dtype == second.dtype == np.float32 and first.shape == second.shape == (len(first), 3):
        return _core.dot_rows(first, second)
    return np.einsum("ij,ij->i", first, second)


def cross(first: Array, second: Array) -> Array:
    """`np.cross`, to the bit, without its 20 microseconds of set-up."""
    a, b, c = first[..., 0], first[..., 1], first[..., 2]
    x, y, z = second[..., 0], second[..., 1], second[..., 2]
    result = np.empty((*np.shape(along_x := b * z - c * y), 3), along_x.dtype)
    result[..., 0], result[..., 1], result[..., 2] = along_x, c * x - a * z, a * y - b * x
    return result


def norms(vectors: Array) -> Array:
    return np.sqrt(dots(vectors, vectors))


def unit(vectors: Array) -> Array:
    """Zero vectors stay zero."""
    return vectors / np.maximum(norms(vectors), 1e-30)[:, None]


def inverse(transform: Array) -> Doubles:
    """Of a 4 x 4 affine one. `np.linalg.inv` wakes OpenBLAS's threads, which then spin on the
    cores that a cook needs."""
    x, y, z = transform[:3, :3].astype(np.float64).T
    cofactors, result = np.cross([y, z, x], [z, x, y]), np.eye(4)
    if (determinant := cofactors[0] @ x) == 0:
        raise ValueError("An object is scaled to zero along an axis")
    result[:3, :3] = cofactors / determinant
    result[:3, 3] = 0 - result[:3, :3] @ transform[:3, 3]
    return result


def bounds(points: Array) -> tuple[Doubles, Doubles]:
    # Reducing a narrow array along axis 0 is slow, so most of it is first folded into wide rows.
    width, whole = points.shape[1], len(points) // _FOLD * _FOLD
    if whole > 8 * _FOLD:
        wide = points[:whole].reshape(-1, _FOLD * width)
        ends = (each.reshape(_FOLD, width) for each in (wide.min(axis=0), wide.max(axis=0)))
        points = np.concatenate([*ends, points[whole:]])
    return (
        np.array([column.min() for column in points.T], np.float64),
        np.array([column.max() for column in points.T], np.float64),
    )


def diagonal(points: Array) -> float:
    if not len(points):
        return 0.0
    low, high = bounds(points)
    return float(np.linalg.norm(high - low))


def nearby_in_a_row(points: Array, cell: float) -> Array:
    """An order of the points in which queries on a surface are twice as fast."""
    cells = np.clip(points / cell, -(2**19), 2**19).astype(np.int64)
    return np.argsort(cells @ (1, 2**20, 2**40), kind="stable")


@functools.cache
def _srgb_table() -> NDArray[np.uint8]:
    linear = np.linspace(0, 1, 2**16)
    encoded = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return np.round(255 * encoded).astype(np.uint8)


def as_srgb(linear: Array) -> NDArray[np.uint8]:
    """Linear colours, as the bytes that screens and most files take."""
    return _srgb_table().take((np.clip(linear, 0, 1) * 65535 + 0.5).astype(np.uint16))
