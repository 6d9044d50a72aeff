"""How far wind moves each part of a plant. Every value is summed from the root, so the limbs of a
fork start out alike and stay attached."""

import numpy as np

from .. import _core
from ..util.arrays import Floats, rows
from .foliage import Foliage
from .proximity import shares_back
from .skeleton import Skeleton

# In a wind of strength 1, a limb bends by a radian in this many radii; but never past the most.
_STIFFNESS, _MOST_BEND = 2000, 0.4


def at_nodes(skeleton: Skeleton) -> Floats:
    """Three lengths: how far the node gives, and that as a phasor of its limbs' own rhythms."""
    lengths = skeleton.segment_lengths
    if "normal" in skeleton.attributes:  # what clings cannot sway
        lengths = lengths * ~skeleton.attributes["normal"].any(axis=1)
    bends = skeleton.sum_from_root(lengths / (_STIFFNESS * skeleton.radii + 1e-30))
    gives = lengths * bends / (1 + bends / _MOST_BEND)
    is_side = skeleton.starts_side_branch(skeleton.main_children)
    turns = skeleton.sum_from_root(_core.uniform_by_key(skeleton.ids, 0) * is_side)
    phases = (2 * np.pi * turns).astype(np.float32)
    steps = np.column_stack([gives, gives * np.cos(phases), gives * np.sin(phases)])
    return skeleton.sum_from_root(steps).astype(np.float32)


def at_leaves(skeleton: Skeleton, sway: Floats, leaves: Foliage) -> Floats:
    """That of the spot on the twig where each leaf sits."""
    back = shares_back(skeleton, leaves.nodes, leaves.positions)
    own = rows(sway, leaves.nodes)
    return own + (rows(sway, skeleton.parents_or_self[leaves.nodes]) - own) * back[:, None]
