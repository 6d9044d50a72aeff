"""Pictures of a leaf and of bark, as bytes of RGBA with row 0 at the bottom."""

import numpy as np


def leaf(size=128):
    """Purple, and like a fork: it has a notch from its tip to its middle."""
    y, x = np.mgrid[0 : 1 : size * 1j, -0.5 : 0.5 : size * 1j]
    is_opaque = (np.abs(x) < 0.35 * np.sin(np.pi * np.clip(y, 0.05, 0.8))) & (y > 0.04) & (y < 0.96)
    is_opaque &= ~((np.abs(x) < 0.1) & (y > 0.55))
    pixels = np.full((size, size, 4), (150, 30, 170, 0), np.uint8)
    pixels[..., 3] = 255 * is_opaque
    return pixels


def bark(size=64):
    """Blue, in upright stripes."""
    pixels = np.full((size, size, 4), (20, 60, 200, 255), np.uint8)
    pixels[:, : size // 2, :3] //= 2
    return pixels
