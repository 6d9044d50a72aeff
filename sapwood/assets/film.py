"""A plant for film: all of its wood, and its sprays and leaves as instances."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .. import meshing
from ..meshing import combining
from ..meshing.curves import Batch, stacked
from ..meshing.dark_feet import with_dark_feet
from ..meshing.instances import Stored, separate
from ..meshing.leaves import Form, Leaves
from ..meshing.limbs import Limbs
from ..meshing.mesh_attributes import with_built_in_attributes
from ..meshing.settings import LEAST_BUDGET, LeafDetail, Settings
from ..meshing.surface import Surface
from ..meshing.tables import COLUMNS, NO_TABLE, Table
from ..skeleton import Skeleton
from ..skeleton.bark import BarkPictures
from ..skeleton.rebuilding import with_settings
from ..util.arrays import Array
from ..util.pictures import Picture
from . import Asset, built_in_bark, untextured
from .parts import Material


class Foliage(NamedTuple):
    leaves: Leaves
    forms: Sequence[Form]


class Sprays(NamedTuple):
    """The prototypes, which instances number from 1: those of wood, and then those of leaves."""

    wood: list[Surface]
    leaves: list[Leaves]

    @classmethod
    def of(cls, stored: Stored, forms: Leaves, own: Sequence[Form], sides: int) -> "Sprays":
        """`forms` are any leaves of the plant."""
        wood, leaves = (
            [table.only(table["spray"] == number) for number in np.unique(table["spray"])]
            for table in (stored.spray_wood, stored.spray_leaves)
        )
        by_lot = (each.in_order(np.argsort(each["leaf_lot"], kind="stable")) for each in leaves)
        return cls([_tubes(each, sides) for each in wood], [forms.at(each, own) for each in by_lot])


def leaf_colors(loose: Leaves, instances: Table) -> Array:
    """Of the leaves that are on no spray, and of each spray's."""
    is_leafy = (instances["spray"] > 0) & (instances["growth_end"] == 0)
    return np.concatenate([loose.colors, instances["tint"][is_leafy, :3]])


def _tubes(points: Table, sides: int) -> Surface:
    starts = np.flatnonzero(np.diff(points["limb_id"], prepend=-1))
    values = {
        name: points[name] for name in COLUMNS if not name.startswith(("leaf_", "faces_", "bark"))
    }
    limbs = Limbs.of(stacked([Batch(np.diff(starts, append=len(points)), values)]))
    return limbs.mesh(np.full(len(starts), max(sides // 3, 3), np.int32), False)


class Film(NamedTuple):
    wood: Asset
    foliage: list[Foliage]  # by level
    limbs: Limbs | None  # if the wood is to be curves
    instances: Table  # of the sprays
    sprays: list[Sprays]  # by level
    leaf_picture: Picture | None

    def counts(self) -> list[int]:
        """The triangles of each level, as it is drawn."""
        wood = (each * (self.limbs is None) for each in self.wood.counts())
        leaves = (int(each.leaves.costs(each.forms).sum()) for each in self.foliage)
        sprays = map(self._in_sprays, self.sprays, self.foliage)
        return [sum(each) for each in zip(wood, leaves, sprays, strict=True)]

    def _in_sprays(self, sprays: Sprays, foliage: Foliage) -> int:
        leaves = (each.costs(foliage.forms).sum() if len(each) else 0 for each in sprays.leaves)
        return int(np.array([0, *map(len, sprays.wood), *leaves])[self.instances["spray"]].sum())


def _foliage(leaves: Leaves, level: int, detail: LeafDetail) -> Foliage:
    """The second level has simple leaves. Each after it has half as many, of twice the area."""
    if detail == "none":
        return Foliage(leaves.subset(np.arange(0)), [])
    if level == 0:
        return Foliage(leaves, leaves.simple if detail == "simple" else leaves.full)
    share = 0.5 ** (level - 1)
    kept = leaves.subset(np.arange(int(np.ceil(len(leaves) * share))))
    return Foliage(replace(kept, sizes=kept.sizes / np.float32(share**0.5)), leaves.simple)


def film(tree: Skeleton, settings: Settings, is_curves: bool) -> Film:
    is_whole = is_curves or settings.welded  # which instances of tubes would not be
    stored = separate(with_settings(tree, sprays=None) if is_whole else tree)
    return film_of(stored, settings, is_curves, tree.leaf_picture, tree.bark_pictures)


def film_of(
    stored: Stored,
    settings: Settings,
    is_curves: bool,
    leaf_picture: Picture | None,
    bark_pictures: BarkPictures | None,
    own: Sequence[Form] = (),
) -> Film:
    instances = combining.seated(stored)
    instances = instances.only(instances["spray"] > 0)
    without_sprays = replace(stored, spray_wood=NO_TABLE, spray_leaves=NO_TABLE)
    plant, lods = with_built_in_attributes(combining.combine(without_sprays)), settings.lods
    limbs, leaves = Limbs.of(plant.wood), Leaves.of(plant, own)
    wanted = Settings(triangles=LEAST_BUDGET, lods=lods) if is_curves else settings
    if settings.textures and not bark_pictures:
        plant = plant._replace(wood=with_dark_feet(plant.wood))
    wood = untextured(meshing.models(plant, replace(wanted, leaves="none", textures=False)))
    if settings.textures or bark_pictures:
        maps, tint = built_in_bark(limbs, settings.texture_size, bark_pictures)
        bark = Material("Bark", maps, tint=tuple(tint.tolist()))
        wood = wood._replace(levels=[[replace(each, material=bark)] for (each,) in wood.levels])
    foliage = [_foliage(leaves, level, settings.leaves) for level in range(lods)]
    whole = Sprays.of(stored, leaves, own, settings.sides)
    sprays = [
        whole._replace(leaves=[_foliage(e, level, settings.leaves).leaves for e in whole.leaves])
        for level in range(lods)
    ]
    return Film(wood, foliage, limbs if is_curves else None, instances, sprays, leaf_picture)
