"""A leaf's design from a picture of it: a few trapezoids that cover what is opaque."""

import functools
import itertools

import numpy as np

from ..skeleton.leaf_design import LeafDesign
from ..util.arrays import Mask
from ..util.pictures import Picture

_BANDS, _MOST_PATCHES_A_BAND = 12, 4
_OPAQUE = 128
# Gaps narrower than this share of the leaf's length are not cut out.
_LEAST_GAP = 0.05


def _runs(is_used: Mask, least_gap: float) -> list[tuple[int, int]]:
    columns = np.flatnonzero(is_used)
    gaps = np.diff(columns)
    widest = np.argsort(-gaps, kind="stable")[: _MOST_PATCHES_A_BAND - 1]
    cuts = np.sort(widest[gaps[widest] > least_gap]) + 1
    return [(run[0], run[-1] + 1) for run in np.split(columns, cuts) if len(run)]


def _trapezoid(is_opaque: Mask) -> list[float]:
    """In pixels: its left and right at the bottom, and then at the top."""
    filled = np.flatnonzero(is_opaque.any(axis=1))
    shares, sides = (filled + 0.5) / len(is_opaque), []
    for own in (is_opaque[filled], is_opaque[filled, ::-1]):
        insets = own.argmax(axis=1)
        slope = (insets[-1] - insets[0]) / (shares[-1] - shares[0] or 1)
        start = (insets - slope * shares).min() - 0.5
        is_inside = min(start, start + slope) > -0.3 * is_opaque.shape[1]
        sides.append((start, start + slope) if is_inside else (-0.5, -0.5))
    width = is_opaque.shape[1]
    ends = [(left, max(width - right, left)) for left, right in zip(*sides, strict=True)]
    return [each for end in ends for each in end]


@functools.lru_cache(maxsize=16)
def design_of(picture: Picture) -> LeafDesign:
    """The leaf stands on its stalk. Its breadth is that of a plain leaf of its area."""
    is_opaque = picture.small[..., 3] >= _OPAQUE
    if not is_opaque.any():
        raise ValueError(f"The picture {picture.name!r} is transparent all over")
    filled, (height, width) = np.flatnonzero(is_opaque.any(axis=1)), is_opaque.shape
    foot, length = filled[0], filled[-1] + 1 - filled[0]
    middle = np.nonzero(is_opaque[foot : foot + length // 20 + 1])[1].mean() + 0.5
    edges = np.unique(np.linspace(foot, foot + length, _BANDS + 1).round().astype(int))
    patches = []
    for low, high in itertools.pairwise(edges):
        for left, right in _runs(is_opaque[low:high].max(axis=0), _LEAST_GAP * length):
            xs = (
                np.clip(np.add(_trapezoid(is_opaque[low:high, left:right]), left), 0, width)
                - middle
            )
            patches.append(
                tuple((np.array([low - foot, high - foot, *xs]) / length).round(4).tolist())
            )
    frame = np.array([middle / width, foot / height, length / width, length / height])
    breadth = float(is_opaque.sum() / (length * length) / 0.65)
    return LeafDesign(
        round(breadth, 4), patches=tuple(patches), frame=tuple(frame.round(5).tolist())
    )
