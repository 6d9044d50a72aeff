"""Takes away the blades and copies that would pass through an obstacle."""

import numpy as np

from ..geometry.rotations import rotated
from ..skeleton import Skeleton, layers
from ..skeleton.rebuilding import with_settings
from ..util.arrays import norms, rows
from .leaf_meshes import extremes


def without_parts_in_walls(tree: Skeleton) -> Skeleton:
    leaves, walls = (
        tree.foliage,
        [e.surface for e in tree.barriers if e.clearance and not e.roadmap],
    )
    if not (walls and len(own := layers.attached_leaves(leaves))):
        return tree
    outlines, is_kept = extremes(leaves.forms), np.ones(len(leaves), bool)
    reaches = np.array([norms(each).max() for each in outlines])[leaves.form_indices] * leaves.sizes
    for wall in walls:
        gaps = wall.closest_points(rows(leaves.positions, own), float(reaches[own].max())).distances
        near = own[gaps < reaches[own]]
        arms = rotated(leaves.rotations[near, None], outlines[leaves.form_indices[near]])
        arms, feet = arms * leaves.sizes[near, None, None], leaves.positions[near, None]
        # A plant may stand on the obstacle, so what is at its very foot does not count.
        is_long = np.linalg.norm(arms, axis=2) > 0.2 * reaches[near, None]
        starts, ends = ((feet + share * arms)[is_long].astype(np.float32) for share in (0.05, 1))
        is_kept[near[np.nonzero(is_long)[0][wall.blocks(starts, ends)]]] = False
    return with_settings(tree, foliage=leaves.subset(np.flatnonzero(is_kept)))
