"""Light meshes that stand for a tree far from the camera."""

from collections.abc import Sequence
from dataclasses import replace

from . import Draft, reduction
from .combining import combine
from .instances import Stored
from .leaves import Form, Leaves
from .limbs import Limbs
from .tables import NO_TABLE

_WOOD_SHARE = 0.2
# Each limb that is kept costs about this many triangles, or more.
_TRIANGLES_A_LIMB = 8


def stand_ins(
    stored: Stored, budgets: Sequence[int], own_leaves: Sequence[Form] = ()
) -> list[Draft]:
    """One for each budget, from the largest down. Its few leaves have the area of all."""
    # Leaves hide the twigs of their sprays.
    plant = combine(replace(stored, spray_wood=NO_TABLE) if len(stored.spray_leaves) else stored)
    limbs, leaves = Limbs.of(plant.wood), Leaves.of(plant, own_leaves)
    made = []
    for budget in budgets:
        wood = int(budget * (_WOOD_SHARE if len(leaves) else 1))
        limbs = reduction.largest(limbs, wood // _TRIANGLES_A_LIMB)
        kept, sides = reduction.within(limbs, wood, False)
        bark = kept.mesh(sides, False)
        foliage = leaves.within(max(budget - len(bark), 0), False).copies() if len(leaves) else []
        made.append(Draft(bark, foliage, float(limbs.gives.max()), {}))
    return made
