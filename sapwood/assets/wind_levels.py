"""Wind as vertex data, for a game's shader."""

import numpy as np

from .. import _core
from ..meshing.limbs import Limbs
from ..util.arrays import Floats
from ..util.randomness import uniform


def wind_levels(limbs: Limbs) -> Floats:
    """By point: how far a fresh breeze moves it with its main limb, with its twig and with the
    trunk; and the main limb's phase, from 0 to 1. Each distance is 0 where its wood starts and is
    handed on to all that this carries, so no fork opens."""
    parents, is_start = limbs.parents, np.zeros(len(limbs.radii))
    is_start[limbs.offsets[:-1]] = 1
    orders = _core.sum_from_root(parents, is_start * (parents >= 0))
    steps = (limbs.gives - limbs.gives[parents]) * (parents >= 0)
    shares = (orders == 1, orders > 1, orders == 0)
    phases = uniform(len(limbs.sizes), 0)[limbs.owners] * is_start * (orders == 1)
    columns = [*(steps.astype(float) * each for each in shares), phases]
    return np.column_stack([_core.sum_from_root(parents, each) for each in columns]).astype("f4")
