"""Where a tree has shed branches from its thick wood."""

from typing import NamedTuple

import numpy as np

from ..skeleton import Skeleton
from ..skeleton.strand_recipe import StrandRecipe
from ..util.arrays import Floats, Ints, indices_of, unit

# As shares of the trunk's radius: the thinnest branch that leaves a mark, and the thinnest wood
# that shows one.
_THINNEST_BRANCH, _THINNEST_HOST = 0.012, 0.12
_MOST_MARKS = 2000


class CloseUp(NamedTuple):
    """What the surface of thick wood is made from, besides the limbs. Thickest branch first."""

    recipe: StrandRecipe
    nodes: Ints  # that each shed branch grew from
    directions: Floats
    radii: Floats
    ages: Floats  # how long ago it fell, as a share of the tree's life


def close_up_of(tree: Skeleton) -> CloseUp | None:
    if tree.strands is None:
        return None
    if not (shed := tree.shed):
        none = np.empty(0, np.float32)
        return CloseUp(tree.strands, none.astype(np.int32), none.reshape(0, 3), none, none)
    hosts = np.flatnonzero(tree.radii >= _THINNEST_HOST * tree.radii.max())
    branches = np.flatnonzero(shed.radii > _THINNEST_BRANCH * tree.radii.max())
    branches = branches[np.argsort(-shed.radii[branches], kind="stable")]
    seats = indices_of(tree.ids[hosts], shed.parent_ids[branches])
    branches, seats = branches[seats >= 0][:_MOST_MARKS], seats[seats >= 0][:_MOST_MARKS]
    return CloseUp(
        tree.strands,
        hosts[seats].astype(np.int32),
        unit(shed.segments[branches]).astype(np.float32),
        shed.radii[branches],
        np.clip(1 - shed.shed_times[branches] / (tree.times.max() or np.float32(1)), 0, 1),
    )
