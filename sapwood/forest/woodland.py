"""How a tree's form follows its place in a stand."""

from enum import IntEnum

import numpy as np

from .. import _core
from ..graph.variations import Overrides
from ..util.arrays import Array, Ints, norms
from ..util.randomness import smooth_noise
from .species import Crown

# Trees in a stand are this many times as close as those whose open-grown crowns would touch.
CLOSENESS = 0.62
# A tree within this many spacings is a neighbour. With none over this angle, a tree is at the edge.
_NEIGHBOURS, _REACH, _OPEN_ANGLE = 14, 2.3, np.radians(125)
# Gaps, as where a tree has fallen, are about this many spacings wide.
_GAP_SIZE, _GAP_LEVEL = 2.4, 0.74


class Stance(IntEnum):
    OPEN = 0
    INSIDE = 1
    EDGE = 2


# By stance: the height and the width, over those of a tree in the open.
SIZES = np.array([(1, 1), (1.3, 0.8), (1.12, 0.9)])
_CLEAR_SHARE = 0.5


def is_in_gap(places: Array, spacing: float, seed: int) -> Array:
    return smooth_noise(places * (1, 1, 0) / (_GAP_SIZE * spacing), seed) > _GAP_LEVEL


def stances(places: Array, spacing: float) -> Ints:
    if len(places) < 4:
        return np.zeros(len(places), np.int32)
    level = (places * (1, 1, 0)).astype(np.float32)
    near = _core.nearest_points(level, level, min(_NEIGHBOURS + 1, len(places)))[:, 1:]
    offsets = level[near] - level[:, None]
    is_near = norms(offsets.reshape(-1, 3)).reshape(near.shape) < _REACH * spacing
    ways = np.arctan2(offsets[..., 1], offsets[..., 0])
    ways = np.sort(np.where(is_near, ways, ways[:, :1]), axis=1)
    widest = np.diff(ways, axis=1, append=ways[:, :1] + 2 * np.pi).max(axis=1)
    found = np.where(widest > _OPEN_ANGLE, Stance.EDGE, Stance.INSIDE) * (is_near.sum(axis=1) > 1)
    return found.astype(np.int32)


def overrides(stance: int, crown: Crown, age: int) -> Overrides:
    """Inside it is drawn up over a clear trunk, and at the edge it keeps its lowest limbs."""
    if stance == Stance.OPEN or not crown.has_age:
        return ()
    height = float(crown.height_at(np.array(age)))
    tall, wide = SIZES[stance] * (height, 2 * crown.spread * height)
    values = {"tree_height": tall / crown.scale, "crown_width": wide / crown.scale}
    if stance == Stance.INSIDE:
        values["clear_height"] = _CLEAR_SHARE * height / crown.metre
    else:
        values |= {"clear_height": 0.2, "self_pruning": 0}
    return tuple(("Years", key, float(f"{value:.3g}")) for key, value in values.items())
