"""How thick each branch is."""

import numpy as np

from .. import _core
from ..util.arrays import Doubles, Ints
from .skeleton import Skeleton

EXPONENT_RANGE = (1.0, 8.0)

# A tip narrows over about this many of the plant's typical segments.
_TAPER_SEGMENTS = 2.5
# The flare fades over about this many trunk radii.
_FLARE_RADII = 1.3


def pipe_radii(parents: Ints, exponent: float, counts_nodes: bool = False) -> Doubles:
    """In tip radii: a parent's radius^exponent is the sum of its children's. If it
    `counts_nodes`, each node adds 1 to that."""
    return _core.relative_radii(parents, counts_nodes, exponent)


def blended(skeleton: Skeleton, radii: Doubles, reach: float) -> Doubles:
    """Spreads each fork's sudden drop in radius along the main branch, over `reach` radii."""
    children = _core.main_children(skeleton.parents, radii, skeleton.tip_distances)
    return _core.blend_radii(skeleton.parents, children, skeleton.segment_lengths, radii, reach)


def tapered(skeleton: Skeleton, radii: Doubles, amount: float) -> Doubles:
    """Tips lose the share `amount` of their radius, unless they run on into a join."""
    length = _TAPER_SEGMENTS * skeleton.segment_lengths.mean() or 1.0
    is_free = skeleton.joins_beyond == 0 if len(skeleton.joins) else True
    return radii * (1 - amount * is_free * np.exp(-skeleton.tip_distances / length))


def flared(skeleton: Skeleton, radii: Doubles, amount: float) -> Doubles:
    """Roots gain the share `amount` of their radius."""
    height = _FLARE_RADII * skeleton.at_root(radii)
    return radii * (1 + amount * np.exp(-skeleton.root_distances / height))
