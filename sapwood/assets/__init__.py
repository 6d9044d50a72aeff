"""A plant as a textured game asset, alike in Blender and in files. See docs/assets.md."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..geometry.attributes import Kinds, taken
from ..meshing import Model, limbs_of
from ..meshing.dark_feet import with_dark_feet
from ..meshing.leaves import Form, Leaves
from ..meshing.limbs import Limbs
from ..meshing.settings import Settings
from ..meshing.surface import Surface
from ..meshing.whole_plant import WholePlant
from ..skeleton.bark import BarkPictures
from ..skeleton.layers import Layer
from ..util.arrays import Array, Floats, rows, unit
from ..wind import loads
from ..wind.beams import Beams
from ..wind.response import Breeze
from . import bark, levels
from .colliders import colliders
from .coverage import Coverage
from .crown import Crown
from .parts import Hull, Material, Part
from .pieces import Pieces
from .rig import Rig, rig_of

_THREADS = 2  # more would add to the memory that is needed, and save little
_GREEN = np.array([0, 255, 0], np.uint8)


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


def built_in_bark(
    limbs: Limbs, size: int, pictures: BarkPictures | None
) -> tuple[dict[str, Array], Floats]:
    """It is the trunk's, raised to the brightest tint of the stout wood: a vertex colour only
    darkens. It is painted in the trunk's own tint, or that darkening would colour its greys."""
    trunk = int(np.argmax(limbs.girths))
    tint = rows(limbs.colors, np.flatnonzero(limbs.radii >= 0.15 * limbs.radii.max())).max(axis=0)
    if pictures:
        return bark.pictured_maps(pictures, size), np.array(pictures.color.mean_color, np.float32)
    (kind, *growths), pattern = (
        limbs.looks[name][trunk].tolist() if name in limbs.looks else (0, 0, 0)
        for name in ("bark_look", "bark_pattern")
    )
    scale, furrows, marks = limbs.barks[trunk].tolist()
    color = limbs.colors[limbs.offsets[trunk]] + 1e-6  # the foot's, which no seed changes
    look = bark.Bark(color, scale, furrows, marks, round(kind), *growths, *pattern)
    return bark.maps(look, size, tint / color), tint


def _on_the_plant(plant: WholePlant, has_leaves: bool, own: OwnLook) -> Leaves:
    leaves = Leaves.of(plant, own.forms)
    is_fallen = np.array([form.layer == Layer.FALLEN for form in leaves.full], bool)
    return leaves.subset(np.flatnonzero(~is_fallen[leaves.kinds] & has_leaves))


def asset(
    whole: WholePlant,
    settings: Settings,
    own: OwnLook | None = None,
    breeze: Breeze | None = None,
    metre: float = 1,
) -> Asset:
    """Fallen leaves are left out. `metre` is its length in the plant's units."""
    own, plain, half = own or OwnLook(), limbs_of(whole), settings.texture_size // 2
    wood = whole.wood if own.bark or whole.bark_pictures else with_dark_feet(whole.wood)
    limbs = plain if wood is whole.wood else Limbs.of(wood)
    beams = Beams(limbs, loads.of_whole(whole, limbs), metre)
    limbs = replace(limbs, gives=beams.shifts(Breeze().load))
    pieces = Pieces.of(
        limbs, _on_the_plant(whole, settings.leaves != "none", own), own.images, whole.leaf_picture
    )
    # The core and numpy work outside the interpreter's lock.
    with ThreadPoolExecutor(_THREADS) as pool:
        painting = pool.submit(
            lambda: (
                (own.bark, None) if own.bark else built_in_bark(plain, half, whole.bark_pictures)
            )
        )
        crown, coverage = Crown(pieces), Coverage(pieces)
        maps, tint = painting.result()
        plant = levels.Plant(limbs, pieces, Material("Bark", maps), tint, crown, coverage)
        jobs, budget = [], 0
        # It takes longest, and so starts first.
        last = (
            [pool.submit(levels.billboard, plant, "Billboard", half)]
            if settings.has_billboard
            else []
        )
        for index in range(settings.mesh_count):
            budget = settings.budget(index, budget) or 0
            name, size = (f"Leaves_LOD{index}", half) if index else ("Leaves", 2 * half)
            jobs.append(pool.submit(levels.level, plant, budget, settings.welded, name, size))
        made = [job.result() for job in jobs + last]
    rig = rig_of(beams, settings.bones, breeze or Breeze()) if settings.bones else None
    return Asset(made, colliders(limbs), rig, whole.wood.kinds)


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


def scaled(whole: Asset, factors: Array, units_per_metre: float = 1) -> Asset:
    """A textured asset, by a positive factor along each axis. Its wind stays in metres."""
    distances = np.array([*[factors.mean()] * 3, 1], np.float32)
    factors = (factors * units_per_metre).astype(np.float32)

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


def with_directx_normals(whole: Asset) -> Asset:
    """Unreal reads green in a normal map as pointing down the picture, unless it is in a glTF."""
    flipped = {
        each: replace(each, maps=each.maps | {"normal": each.maps["normal"] ^ _GREEN})
        for each in whole.materials
    }
    made = [[replace(e, material=flipped[e.material]) for e in level] for level in whole.levels]
    return whole._replace(levels=made)
