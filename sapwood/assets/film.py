"""A plant for film: all of its wood, and its twigs and leaves as instances."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .. import meshing
from ..meshing import Form
from ..meshing.curves import Curves
from ..meshing.leaves import Leaves
from ..meshing.limbs import Limbs
from ..meshing.mesh_attributes import with_built_in_attributes
from . import Asset, Material, built_in_bark, untextured


class Foliage(NamedTuple):
    leaves: Leaves
    forms: Sequence[Form]


class Film(NamedTuple):
    wood: Asset
    foliage: list[Foliage]  # by level
    limbs: Limbs | None  # if the wood is to be curves

    def counts(self) -> list[int]:
        """The triangles of each level, as it is drawn."""
        wood = (each * (self.limbs is None) for each in self.wood.counts())
        leaves = (int(each.leaves.costs(each.forms).sum()) for each in self.foliage)
        return [first + second for first, second in zip(wood, leaves, strict=True)]


def _foliage(leaves: Leaves, level: int, detail: meshing.LeafDetail) -> Foliage:
    """The second level has simple leaves. Each after it has half as many, of twice the area."""
    if detail == "none":
        return Foliage(leaves.subset(np.arange(0)), [])
    if level == 0:
        return Foliage(leaves, leaves.simple if detail == "simple" else leaves.full)
    share = 0.5 ** (level - 1)
    kept = leaves.subset(np.arange(int(np.ceil(len(leaves) * share))))
    return Foliage(replace(kept, sizes=kept.sizes / np.float32(share**0.5)), leaves.simple)


def film(
    curves: Curves, settings: meshing.Settings, lods: int, bark_size: int, is_curves: bool
) -> Film:
    """`bark_size` is that of the bark's textures, or 0 for none."""
    curves = with_built_in_attributes(curves)
    limbs, leaves = Limbs.of(curves), Leaves.of(curves)
    wanted = meshing.Settings(triangles=meshing.LEAST_BUDGET) if is_curves else settings
    wood = untextured(meshing.levels(curves, replace(wanted, leaves="none"), lods))
    if bark_size:
        bark = Material("Bark", built_in_bark(limbs, bark_size)[0])
        wood = wood._replace(levels=[[replace(each, material=bark)] for (each,) in wood.levels])
    foliage = [_foliage(leaves, level, settings.leaves) for level in range(lods)]
    return Film(wood, foliage, limbs if is_curves else None)
