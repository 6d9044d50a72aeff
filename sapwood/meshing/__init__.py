"""A plant as triangles, alike in Blender and in files. docs/meshes.md describes the choices."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Literal, NamedTuple, get_args

from ..geometry.attributes import Kinds
from ..skeleton import Skeleton
from ..util import checks
from . import close_up, reduction
from .copies import Copies
from .curves import Curves, limb_curves
from .leaves import Form, Leaves
from .limbs import Limbs
from .surface import MAX_TRIANGLES, Surface, check_size, joined

__all__ = [
    "MAX_TRIANGLES",
    "Draft",
    "Form",
    "Model",
    "Settings",
    "Surface",
    "drafts",
    "joined",
    "levels",
    "model",
    "wood",
]

LeafDetail = Literal["auto", "simple", "full", "none"]

LEAST_BUDGET, MAX_LODS = 100, 8
# With no budget, Auto makes full leaves up to this many triangles.
_MOST_AUTO_TRIANGLES = 2_000_000
_LEAVES_SHARE = 0.6


@dataclass(frozen=True, kw_only=True)
class Settings:
    welded: bool = False
    sides: int = 12
    leaves: LeafDetail = "auto"
    triangles: int | None = None

    def __post_init__(self) -> None:
        checks.whole("sides", self.sides, 3, 64)
        if self.triangles is not None:
            checks.whole("The triangle budget", self.triangles, LEAST_BUDGET, MAX_TRIANGLES)
        if self.leaves not in get_args(LeafDetail):
            raise ValueError(f"leaves must be one of {get_args(LeafDetail)}, not {self.leaves!r}")

    def lower(self, triangles: int) -> "Settings":
        """For the level of detail after a mesh of this size."""
        return replace(self, triangles=max(triangles // 2, LEAST_BUDGET))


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
    return model(limb_curves(skeleton), Settings(sides=sides, welded=welded)).wood


def _draft(curves: Curves, settings: Settings, own_leaves: Sequence[Form]) -> Draft:
    limbs, leaves = Limbs.of(curves), Leaves.of(curves, own_leaves)
    if not len(limbs.sizes):
        raise ValueError("Nothing has grown, so there is no mesh to make")
    full, simple = (
        0 if settings.leaves == "none" else int(leaves.costs(forms).sum())
        for forms in (leaves.full, leaves.simple)
    )
    sides, budget = limbs.sides(settings.sides), settings.triangles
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
        foliage = leaves.copies_within(max(budget - len(bark), 0), wanted > simple) if full else []
    return Draft(bark, foliage, float(limbs.gives.max()), curves.kinds)


def drafts(
    curves: Curves, settings: Settings, count: int, own_leaves: Sequence[Form] = ()
) -> list[Draft]:
    """Levels of detail, each with half the triangles of the one before."""
    checks.whole("The number of LODs", count, 1, MAX_LODS)
    made = [_draft(curves, settings, own_leaves)]
    while len(made) < count:
        made.append(_draft(curves, settings.lower(made[-1].triangle_count), own_leaves))
    return made


def model(curves: Curves, settings: Settings, own_leaves: Sequence[Form] = ()) -> Model:
    return _draft(curves, settings, own_leaves).built()


def levels(
    curves: Curves, settings: Settings, count: int, own_leaves: Sequence[Form] = ()
) -> list[Model]:
    return [each.built() for each in drafts(curves, settings, count, own_leaves)]
