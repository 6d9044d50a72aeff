"""How far wind moves each part of a plant. Every value is summed from the root, so the limbs of a
fork start with the same value and stay attached."""

import numpy as np

from .. import _core
from ..util.arrays import Doubles, Floats, any_by_row
from .layers import attached_leaves
from .skeleton import Skeleton

# In a wind of strength 1, a limb bends one radian per _STIFFNESS radii, up to _MOST_BEND.
_STIFFNESS, _MOST_BEND = 2000, 0.4


def _with_blades(skeleton: Skeleton, lengths: Doubles) -> Doubles:
    """A blade or a copy on a tip cannot bend, so that tip bends for it too."""
    if not len(own := attached_leaves(leaves := skeleton.foliage)):
        return lengths
    longest = np.zeros(len(skeleton))
    longest[leaves.nodes[own]] = leaves.sizes[own]
    return lengths + longest * skeleton.is_tip


def at_nodes(skeleton: Skeleton) -> Floats:
    """Per node: wind displacement, and the x and y of its phasor (each limb has its own phase)."""
    lengths = skeleton.segment_lengths
    if "normal" in skeleton.attributes:  # branches that cling to a surface do not sway
        lengths = lengths * ~any_by_row(skeleton.attributes["normal"] != 0)
    bends = skeleton.sum_from_root(
        _with_blades(skeleton, lengths) / (_STIFFNESS * skeleton.radii + 1e-30)
    )
    displacements = lengths * bends / (1 + bends / _MOST_BEND)
    is_side = skeleton.starts_side_branch(skeleton.main_children)
    turns = skeleton.sum_from_root(_core.uniform_by_key(skeleton.ids, 0) * is_side)
    phases = (2 * np.pi * turns).astype(np.float32)
    steps = np.column_stack(
        [displacements, displacements * np.cos(phases), displacements * np.sin(phases)]
    )
    return skeleton.sum_from_root(steps).astype(np.float32)
