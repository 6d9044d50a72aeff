"""A plant as triangles, alike in Blender and in files. docs/meshes.md describes the choices."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import NamedTuple

from ..geometry.attributes import Kinds
from ..skeleton import Skeleton
from . import close_up, reduction, stalks
from .copies import Copies
from .curves import Curves, limb_curves
from .leaves import Form, Leaves
from .limbs import Limbs
from .settings import Settings
from .surface import Surface, check_size, joined
from .whole_plant import WholePlant

__all__ = ["wood"]

# With no budget, Auto makes full leaves up to this many triangles.
_MOST_AUTO_TRIANGLES = 2_000_000
_LEAVES_SHARE = 0.6


class Model(NamedTuple):
    wood: Surface
    leaves: Surface | None
    # The largest wind displacement in the whole plant: the same at every level of detail.
    most_give: float
    kinds: Kinds = MappingProxyType({})  # of the surfaces' custom attributes

    @property
    def parts(self) -> dict[str, Surface]:
        return {"wood": self.wood} | ({"leaves": self.leaves} if self.leaves else {})

    @property
    def triangle_count(self) -> int:
        return sum(map(len, self.parts.values()))


class Draft(NamedTuple):
    """A Model whose leaves are not yet built."""

    wood: Surface
    leaves: list[Copies]
    most_give: float
    kinds: Kinds

    @property
    def triangle_count(self) -> int:
        return len(self.wood) + sum(map(len, self.leaves))

    def built(self) -> Model:
        leaves = joined([each.surface() for each in self.leaves]) if self.leaves else None
        return Model(self.wood, leaves, self.most_give, self.kinds)


def wood(skeleton: Skeleton, sides: int = 12, *, welded: bool = False) -> Surface:
    """The thickest limb has `sides`, and thinner ones fewer."""
    return models(WholePlant(limb_curves(skeleton)), Settings(sides=sides, welded=welded))[0].wood


def limbs_of(plant: WholePlant) -> Limbs:
    if not len((limbs := Limbs.of(plant.wood)).sizes):
        raise ValueError("Nothing has grown, so there is no mesh to make")
    return limbs


def _draft(
    curves: Curves, limbs: Limbs, leaves: Leaves, settings: Settings, budget: int | None
) -> Draft:
    full, simple = (
        0 if settings.leaves == "none" else int(leaves.costs(forms).sum())
        for forms in (leaves.full, leaves.simple)
    )
    sides = limbs.sides(settings.sides)
    if budget is None:
        is_full = settings.leaves == "full" or (
            settings.leaves == "auto" and full <= _MOST_AUTO_TRIANGLES
        )
        check_size(
            limbs.count(sides, False) + (full if is_full else simple),
            "use simple leaves, fewer sides or a triangle budget",
        )
        bark = close_up.mesh(limbs, curves.close_up, settings.sides, settings.welded)
        foliage = leaves.copies(leaves.full if is_full else leaves.simple) if full else []
    else:
        wanted = simple if settings.leaves == "simple" else full
        spare = max(_LEAVES_SHARE * budget, budget - limbs.count(sides, settings.welded))
        kept, sides = reduction.within(limbs, budget - int(min(wanted, spare)), settings.welded)
        bark = kept.mesh(sides, settings.welded)
        rest = max(budget - len(bark), 0)
        foliage = stalks.held_leaves(leaves, bark, rest, wanted > simple) if full else []
    return Draft(bark, foliage, float(limbs.gives.max()), curves.kinds)


def drafts(plant: WholePlant, settings: Settings, own_leaves: Sequence[Form] = ()) -> list[Draft]:
    """One for each level of detail."""
    limbs, leaves = limbs_of(plant), Leaves.of(plant, own_leaves)
    made: list[Draft] = []
    for level in range(settings.mesh_count):
        budget = settings.budget(level, made[-1].triangle_count if made else 0)
        made.append(_draft(plant.wood, limbs, leaves, settings, budget))
    return made


def models(plant: WholePlant, settings: Settings, own_leaves: Sequence[Form] = ()) -> list[Model]:
    return [each.built() for each in drafts(plant, settings, own_leaves)]
