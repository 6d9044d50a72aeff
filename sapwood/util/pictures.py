"""A picture that is the value of a parameter."""

import hashlib
import io
import os
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Array, Floats
from .libraries import library

MAX_BYTES, MAX_SIDE = 20_000_000, 16_384
# Larger pictures are reduced to the first for export, and to the second to find an outline.
_EXPORTED_SIDE, _OUTLINE_SIDE = 2048, 256
LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)

Pixels = NDArray[np.uint8]  # sRGB and alpha, with row 0 at the bottom


def resized(pixels: Array, height: int, width: int) -> Array:
    """By the nearest pixel."""
    rows, columns = (
        (2 * np.arange(new) + 1) * old // (2 * new)
        for old, new in zip(pixels.shape, (height, width), strict=False)
    )
    return pixels[rows][:, columns]


def _within(pixels: Pixels, side: int) -> Pixels:
    height, width = pixels.shape[:2]
    return pixels if max(height, width) <= side else resized(pixels, *_fitted(height, width, side))


def _fitted(height: int, width: int, side: int) -> tuple[int, int]:
    return max(height * side // max(height, width), 1), max(width * side // max(height, width), 1)


_CODES = np.arange(256) / 255
# By sRGB byte.
LINEAR = np.where(_CODES < 0.04045, _CODES / 12.92, ((_CODES + 0.055) / 1.055) ** 2.4).astype("f4")


def as_linear(pixels: Pixels) -> Floats:
    return np.dstack([LINEAR[pixels[..., :3]], _CODES[pixels[..., 3]]]).astype(np.float32)


class Picture:
    """It has its file's bytes, which Pillow decodes when they are needed; or else its pixels."""

    def __init__(self, name: str, data: bytes = b"", pixels: Pixels | None = None) -> None:
        self.name, self.data = name, data
        self._given = None if pixels is None else _within(pixels, _EXPORTED_SIDE)
        content = data if self._given is None else self._given.tobytes()
        self.digest = hashlib.sha256(content).hexdigest()[:16]

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Picture":
        try:
            with Path(path).open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise ValueError(f"{os.fspath(path)!r} cannot be read: {error.strerror}") from None
        if len(data) > MAX_BYTES:
            raise ValueError(f"{os.fspath(path)!r} has over {MAX_BYTES:,} bytes")
        return cls(Path(path).name, data)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Picture) and (other.name, other.digest) == (self.name, self.digest)

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"<Picture {self.digest}>"

    def __deepcopy__(self, memo: object) -> "Picture":
        return self

    def __getstate__(self) -> dict[str, Any]:
        """Every tweak sends the graph to the worker, which needs no more than an outline."""
        small = None if self._given is None else _within(self._given, _OUTLINE_SIDE)
        return {"name": self.name, "data": self.data, "digest": self.digest, "_given": small}

    @property
    def is_empty(self) -> bool:
        """It stands for one that is missing."""
        return not self.data and self._given is None

    @cached_property
    def pixels(self) -> Pixels:
        if self._given is not None:
            return self._given
        images, turning = library("PIL.Image"), library("PIL.ImageOps")
        try:
            image = images.open(io.BytesIO(self.data))
            if max(image.size) > MAX_SIDE:
                raise ValueError(f"it is over {MAX_SIDE:,} pixels wide or high")
            image = turning.exif_transpose(image)
            if image.mode.startswith("I"):  # Pillow would clip 16 bits of grey
                image = images.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            pixels = np.asarray(image.convert("RGBA"))[::-1]
        except (OSError, ValueError, SyntaxError, images.DecompressionBombError) as error:
            is_unknown = isinstance(error, images.UnidentifiedImageError)
            reason = "it is no PNG, JPEG or other known picture" if is_unknown else error
            raise ValueError(f"The picture {self.name!r} cannot be read: {reason}") from None
        return _within(pixels, _EXPORTED_SIDE)

    @cached_property
    def small(self) -> Pixels:
        return _within(self.pixels, _OUTLINE_SIDE)

    @cached_property
    def mean_color(self) -> tuple[float, ...]:
        """Linear, of what is opaque."""
        values = as_linear(self.small).reshape(-1, 4)
        mean = np.average(values[:, :3], axis=0, weights=values[:, 3] + 1e-9)
        return tuple(mean.round(4).tolist())

    def recolored(self, colors: Array, tints: Array) -> Array:
        """Some of its linear colours, as they are if its mean colour becomes `tints`."""
        mean = np.array(self.mean_color, np.float32)
        shares = (colors @ LUMINANCE)[..., None] / max(float(mean @ LUMINANCE), 1e-3)
        return np.maximum(colors + (tints - mean) * shares, 0)
