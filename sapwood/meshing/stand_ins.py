"""Light meshes that stand for a tree far from the camera."""

from collections.abc import Sequence

from . import Draft, reduction
from .curves import Curves
from .leaves import Form, Leaves
from .limbs import Limbs

_WOOD_SHARE = 0.2
# Each limb that is kept costs about this many triangles, or more.
_TRIANGLES_A_LIMB = 8


def stand_ins(
    curves: Curves, budgets: Sequence[int], own_leaves: Sequence[Form] = ()
) -> list[Draft]:
    """One for each budget, from the largest down. Its few leaves have the area of all."""
    limbs, leaves = Limbs.of(curves), Leaves.of(curves, own_leaves)
    made = []
    for budget in budgets:
        wood = int(budget * (_WOOD_SHARE if len(leaves) else 1))
        limbs = reduction.largest(limbs, wood // _TRIANGLES_A_LIMB)
        kept, sides = reduction.within(limbs, wood, False)
        bark = kept.mesh(sides, False)
        foliage = leaves.copies_within(max(budget - len(bark), 0), False) if len(leaves) else []
        made.append(Draft(bark, foliage, float(limbs.gives.max()), {}))
    return made
