"""Turns a caller's arguments into clean values, or into an error that names the argument."""

import math
import numbers

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array, Doubles, Ints, bounds

MAX_POINTS = 50_000_000
MAX_NODES = 50_000_000
MAX_LEAVES = 10_000_000
MAX_LENGTH = 1e12
# The limit on what stages output, so that squared differences stay finite in float32.
MAX_EXTENT = 1e15

# Points farther from zero than this many times their own size are recentred to fit float32.
_FAR = 256


def _numbers(name: str, value: ArrayLike, kinds: str, wanted: str) -> Array:
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths") from None
    if array.size and array.dtype.kind not in kinds:
        raise TypeError(f"{name} must hold {wanted}, not {array.dtype.name}")
    return array


def points(name: str, value: ArrayLike) -> Array:
    """An (m, 2) or (m, 3) array of finite floats, with at least one row. One point may be 1-D."""
    array = np.atleast_2d(_numbers(name, value, "fiu", "numbers"))
    if array.size == 0:
        raise ValueError(f"{name} has no points")
    if array.ndim != 2 or array.shape[1] not in (2, 3):
        raise ValueError(f"{name} must have shape (m, 3) or (m, 2), not {np.shape(value)}")
    if len(array) > MAX_POINTS:
        raise ValueError(f"{name} has {len(array):,} points, and the limit is {MAX_POINTS:,}")
    if array.dtype != np.float32:
        array = array.astype(np.float64, copy=False)
    if not max(-array.min(), array.max()) <= MAX_LENGTH:
        row = int(np.argmin((np.abs(array) <= MAX_LENGTH).all(axis=1)))
        fault = f"beyond {MAX_LENGTH:g}" if np.isfinite(array[row]).all() else "NaN or infinite"
        raise ValueError(f"{name} has a point that is {fault}, at index {row}")
    return array


def in_3d(array: Array) -> Array:
    return array if array.shape[1] == 3 else np.pad(array, ((0, 0), (0, 1)))


def vector(name: str, value: ArrayLike) -> Doubles:
    found = in_3d(points(name, value))
    if len(found) != 1:
        raise ValueError(f"{name} must be one vector, not {len(found)}")
    return found[0].astype(np.float64)


def nearby_origin(*clouds: Array) -> Doubles:
    """Zero, unless the points lie too far out for float32; then the very first of them."""
    farthest = max(max(-float(cloud.min()), float(cloud.max())) for cloud in clouds)

    def size(part: slice) -> float:
        low, high = bounds(np.concatenate([bounds(cloud[part]) for cloud in clouds]))
        return (high - low).max()

    # The first few points usually decide it.
    is_far = all(farthest > _FAR * size(part) for part in (slice(64), slice(None)))
    return clouds[0][0].astype(np.float64) if is_far else np.zeros(3)


def indices(name: str, value: ArrayLike, columns: int, limit: int) -> Ints:
    array = _numbers(name, value, "iu", "whole numbers")
    if array.size == 0:
        return np.empty((0, columns), np.int32)
    if array.ndim != 2 or array.shape[1] != columns:
        raise ValueError(f"{name} must have shape (k, {columns}), not {array.shape}")
    if array.min() < 0 or array.max() >= limit:
        raise ValueError(f"{name} has an index outside the {limit} vertices")
    return array.astype(np.int32)


def column(
    name: str, value: ArrayLike, dtype: type, shape: tuple[int, ...], low: float, high: float
) -> Array:
    """An array of this type and shape, in which -1 is any length. One that fits is not copied."""
    is_real = dtype is np.float32
    array = _numbers(name, value, *(("fiu", "numbers") if is_real else ("iu", "whole numbers")))
    array = array if array.size else array.reshape(0, *shape[1:])
    if array.ndim != len(shape) or array.shape[1:] != shape[1:] or shape[0] not in (-1, len(array)):
        raise ValueError(f"{name} must have shape {shape}, not {array.shape}".replace("-1", "n"))
    if array.size and not (low <= array.min() and array.max() <= high):
        raise ValueError(f"{name} must all be between {low:g} and {high:g}")
    return np.ascontiguousarray(array, dtype)


def room_for(count: int, limit: int, things: str) -> None:
    """Raises if `count` is over the limit. Call it before allocating."""
    if count > limit:
        raise ValueError(f"It would make {count:,} {things}, and the limit is {limit:,}")


def number(name: str, value: object, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r:.40}")
    try:
        real = float(value)
    except OverflowError:
        raise ValueError(f"{name} has too many digits") from None
    if not low <= real <= high:
        raise ValueError(f"{name} must be between {low:g} and {high:g}, not {value}")
    return real


def positive(name: str, value: object, high: float = MAX_LENGTH) -> float:
    if isinstance(value, numbers.Real) and value <= 0:
        raise ValueError(f"{name} must be above zero, not {value!s:.20}")
    return number(name, value, 0, high)


def whole(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r:.40}")
    if not low <= int(value) <= high:
        raise ValueError(f"{name} must be between {low:,} and {high:,}, not {int(value):,}")
    return int(value)
