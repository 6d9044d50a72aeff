"""A tree that is too small for its real leaves is a larger one scaled down, and trained to look
old: it has a stout, winding trunk and a few flat boughs."""

from dataclasses import replace

import numpy as np

from .. import _core
from ..skeleton import Skeleton
from ..skeleton.rebuilding import with_attributes
from ..util.arrays import Floats, eased, norms, rows
from ..util.randomness import smooth_noise, stream, uniform
from . import stretching

# In metres along the longest limb: a tree begins to be a bonsai at the first, and is all one at
# the second. It is then grown as long as the third.
LARGEST, _WHOLLY, _GROWN = 1.5, 1.1, 4.4
# With no crown to fill, a tree under this height and width is one.
TALLEST = 1.1
# The trunk's radius, and how far it winds to the side, over the tree's length.
_STOUTNESS, _WINDING = 0.042, 0.33
_ATTRACTORS = 6000


def bulk(length: float, points: Floats) -> float:
    """The length, or less for a crown of small parts."""
    side = _core.point_spacing(points) * round(len(points) ** (1 / 3), 2) if len(points) > 1 else 0
    return min(length, max(2 * side, length / 2))


def share(bulk: float) -> float:
    return float(1 - eased(bulk, _WHOLLY, LARGEST))


def grown_bulk(miniature: float) -> float:
    return LARGEST + (_GROWN - LARGEST) * miniature


def crowns(roots: Floats, height: float | None, width: float | None, seed: int) -> Floats:
    """Attractors in a blunt cone over each root."""
    height = height or width or 1
    points = uniform(3 * _ATTRACTORS, stream(seed, "bonsai")).reshape(-1, 3) - (0.5, 0.5, 0)
    points = points[norms(points[:, :2]) < 0.5 * np.sqrt(1 - points[:, 2])] * (1, 1, 0.68) + (
        0,
        0,
        0.32,
    )
    points = points[: max(len(points) // len(roots), 50)] * (
        width or height,
        width or height,
        height,
    )
    return (roots[:, None] + points).reshape(-1, 3).astype(np.float32)


def trained(tree: Skeleton, miniature: float, seed: int) -> Skeleton:
    length, pipes = float(tree.root_distances.max()), tree.attribute("pipe_radius")
    if not length or tree.is_pinned.any():
        return tree
    offsets = (tree.positions - rows(tree.positions, tree.plant_ids)) / length
    # Thick wood moves most, so that the twigs stay in their crown.
    weights = eased(pipes / pipes.max(), 0.1, 0.6) * np.minimum(5 * tree.root_distances / length, 1)
    waves = [smooth_noise(offsets * (1, 1, 4.5), stream(seed, axis)) - 0.5 for axis in "xy"]
    wanted = (
        np.column_stack([*waves, 0 * weights]) * (miniature * _WINDING * length * weights)[:, None]
    )
    tree = replace(tree, positions=(tree.positions + wanted).astype(np.float32))
    girth = 1 + miniature * max(_STOUTNESS * length / float(pipes.max()) - 1, 0)
    stout = stretching.thickened(tree, girth)
    return with_attributes(stout, pipe_radius=pipes * stout.radii / tree.radii)
