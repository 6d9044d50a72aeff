"""A plant as a textured game asset, alike in Blender and in files. See docs/assets.md."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..geometry.attributes import Kinds, taken
from ..meshing import LEAST_BUDGET, MAX_LODS, Form, Model, Surface
from ..meshing.curves import Curves
from ..meshing.leaves import Leaves
from ..meshing.limbs import Limbs
from ..skeleton.layers import Layer
from ..util import checks
from ..util.arrays import Array, Floats, rows, unit
from . import bark, levels
from .colliders import colliders
from .coverage import Coverage
from .crown import Crown
from .parts import Hull, Material, Part
from .pieces import Pieces
from .rig import MAX_BONES, Rig, rig_of

__all__ = [
    "Asset",
    "Hull",
    "Material",
    "OwnLook",
    "Part",
    "Rig",
    "Settings",
    "asset",
    "chain",
    "scaled",
    "untextured",
]

BUDGETS = (20_000, 5_000, 1_500)
MAX_BUDGET = 500_000
TEXTURE_SIZES = (256, 512, 1024, 2048, 4096)
_THREADS = 2  # more would add to the memory that is needed, and save little


@dataclass(frozen=True, kw_only=True)
class Settings:
    budgets: tuple[int, ...] = BUDGETS[:1]
    has_billboard: bool = False
    welded: bool = False
    has_leaves: bool = True
    bones: int = 0
    texture_size: int = 2048  # of the first level's atlas; the other pictures have half that

    def __post_init__(self) -> None:
        checks.whole("The number of LODs", len(self.budgets) + self.has_billboard, 1, MAX_LODS)
        for budget in self.budgets:
            checks.whole("A textured mesh's triangle budget", budget, LEAST_BUDGET, MAX_BUDGET)
        if self.bones:
            checks.whole("The number of bones", self.bones, 2, MAX_BONES)
        if self.texture_size not in TEXTURE_SIZES:
            raise ValueError(f"The texture size must be one of {TEXTURE_SIZES}")


def chain(budgets: Sequence[int], lods: int, ends_in_billboard: bool) -> tuple[int, ...]:
    """The budgets of `lods` levels, which begin with those given. Before a billboard they fall as
    BUDGETS do, and there are three by default. Otherwise each is half the last."""
    made = list(budgets or BUDGETS[:1])
    count = lods - ends_in_billboard if lods > 1 else 1
    if ends_in_billboard and lods == 1 and len(made) == 1:
        count = len(BUDGETS)
    while len(made) < count:
        step = min(len(made), len(BUDGETS) - 1)
        share = BUDGETS[step] / BUDGETS[step - 1] if ends_in_billboard else 0.5
        made.append(max(round(made[-1] * share), LEAST_BUDGET))
    return tuple(made)


@dataclass(frozen=True)
class OwnLook:
    """What an artist has put in place of the built-in bark and leaves."""

    forms: Sequence[Form] = ()
    # Linear RGBA over the unit square, all of one size, by the number of the material.
    images: Mapping[int, Floats] = field(default_factory=dict)
    bark: dict[str, Array] | None = None  # see `bark.maps_of`


class Asset(NamedTuple):
    levels: list[list[Part]]
    colliders: list[Hull]
    rig: Rig | None
    kinds: Kinds  # of the parts' custom attributes

    @property
    def materials(self) -> list[Material]:
        return list(dict.fromkeys(part.material for level in self.levels for part in level))

    def counts(self) -> list[int]:
        """The triangles of each level."""
        return [sum(map(len, level)) for level in self.levels]


def built_in_bark(limbs: Limbs, size: int) -> tuple[dict[str, Array], Floats]:
    """It is the trunk's, in the brightest tint of the stout wood: a vertex colour only darkens."""
    trunk = int(np.argmax(limbs.girths))
    tint = rows(limbs.colors, np.flatnonzero(limbs.radii >= 0.15 * limbs.radii.max())).max(axis=0)
    kind, moss, lichen = limbs.looks["bark_look"][trunk] if limbs.looks else (0, 0, 0)
    scale, furrows, marks = limbs.barks[trunk].tolist()
    look = bark.Bark(tint, scale, furrows, marks, round(kind), float(moss), float(lichen))
    return bark.maps(look, size), tint


def _on_the_plant(curves: Curves, has_leaves: bool, own: OwnLook) -> Leaves:
    leaves = Leaves.of(curves, own.forms)
    is_fallen = np.array([form.layer == Layer.FALLEN for form in leaves.full], bool)
    return leaves.subset(np.flatnonzero(~is_fallen[leaves.kinds] & has_leaves))


def asset(curves: Curves, settings: Settings, own: OwnLook | None = None) -> Asset:
    """Fallen leaves are left out."""
    own, limbs, half = own or OwnLook(), Limbs.of(curves), settings.texture_size // 2
    if not len(limbs.sizes):
        raise ValueError("Nothing has grown, so there is no mesh to make")
    pieces = Pieces.of(limbs, _on_the_plant(curves, settings.has_leaves, own), own.images)
    # The core and numpy work outside the interpreter's lock.
    with ThreadPoolExecutor(_THREADS) as pool:
        painting = pool.submit(lambda: (own.bark, None) if own.bark else built_in_bark(limbs, half))
        crown, coverage = Crown(pieces), Coverage(pieces)
        maps, tint = painting.result()
        plant = levels.Plant(limbs, pieces, Material("Bark", maps), tint, crown, coverage)
        jobs = []
        for index, budget in enumerate(settings.budgets):
            name, size = (f"Leaves_LOD{index}", half) if index else ("Leaves", 2 * half)
            jobs.append(pool.submit(levels.level, plant, budget, settings.welded, name, size))
        if settings.has_billboard:
            jobs.append(pool.submit(levels.billboard, plant, "Billboard", half))
        made = [job.result() for job in jobs]
    rig = rig_of(limbs, pieces, settings.bones) if settings.bones else None
    return Asset(made, colliders(limbs), rig, curves.kinds)


def _untextured_part(name: str, surface: Surface, most_give: float) -> Part:
    welds, wind = surface.welds, np.column_stack([surface.pivots, surface.stiffness(most_give)])
    return Part(
        name,
        Material(name, {}),
        surface.wedge_triangles,
        rows(surface.vertices, welds),
        rows(surface.normals, welds),
        surface.uvs,
        rows(surface.colors, welds),
        rows(wind, welds),
        welds,
        attributes=taken(surface.attributes, welds),
    )


def untextured(models: Sequence[Model]) -> Asset:
    """Levels with vertex colours, and with pivots and stiffness as their wind data."""
    made = [
        [_untextured_part(name, part, model.most_give) for name, part in model.parts.items()]
        for model in models
    ]
    return Asset(made, [], None, models[0].kinds)


def scaled(whole: Asset, factors: Array) -> Asset:
    """A textured asset, by a positive factor along each axis."""
    factors = factors.astype(np.float32)
    distances = np.array([*[factors.mean()] * 3, 1], np.float32)

    def part(old: Part) -> Part:
        vertices, normals = old.vertices * factors, unit(old.normals / factors)
        return replace(old, vertices=vertices, normals=normals, wind=old.wind * distances)

    rig = whole.rig
    return Asset(
        [list(map(part, level)) for level in whole.levels],
        [Hull(each.vertices * factors, each.triangles) for each in whole.colliders],
        rig and replace(rig, heads=rig.heads * factors, tails=rig.tails * factors),
        whole.kinds,
    )
