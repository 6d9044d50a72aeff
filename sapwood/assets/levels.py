"""One level of detail: reduced wood, and cards for all the rest."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .. import _core
from ..geometry.attributes import taken
from ..meshing import reduction
from ..meshing.limbs import Limbs
from ..meshing.settings import LEAST_BUDGET
from ..util.arrays import Array, Floats, Mask, first_marked, rows, unit
from ..util.randomness import uniform
from . import atlas, cards, impostor
from .cards import Cards, Clusters
from .coverage import Coverage
from .crown import Crown
from .parts import Material, Part
from .pieces import Pieces

# Of a budget, with leaves and without.
_CARDS_SHARE, _BARE_CARDS_SHARE = 0.67, 0.4
# Few cards each get a picture. Many share a few sharp ones, since they are seen from near.
_CARDS_TIMES_PICTURES, _LEAST_PICTURES, _LEAST_TILE = 400_000, 100, 24
_MOST_TWIG_BEND, _LEAN = 0.3, 0.4
_POINT = "\tpoint"  # no attribute of a user's has this name


@dataclass(frozen=True, eq=False)
class Plant:
    limbs: Limbs
    pieces: Pieces
    bark: Material
    # The colour that the bark's picture has; None if the wood's tint does not count.
    bark_tint: Floats | None
    crown: Crown
    coverage: Coverage

    @cached_property
    def wind(self) -> Floats:
        return wind_levels(self.limbs)

    @property
    def is_climber(self) -> bool:
        return bool(self.limbs.is_clinging.mean() > 0.5)


def _wood(plant: Plant, triangles: int, is_welded: bool) -> tuple[Part, Array]:
    """Also returns the points of the limbs that it has kept."""
    limbs = plant.limbs
    numbered = replace(limbs, attributes={_POINT: np.arange(len(limbs.radii))})
    kept, sides = reduction.within(numbered, triangles, is_welded, is_limit=True)
    mesh = kept.mesh(sides, is_welded)
    vertices, points = rows(mesh.vertices, mesh.welds), mesh.attributes[_POINT][mesh.welds]
    # Milder than on cards, since most of what shades the wood is there to cast its own shadow.
    colors = np.repeat(np.sqrt(plant.crown.occlusion(vertices)), 3, axis=1)
    if plant.bark_tint is not None:
        colors *= np.minimum(rows(limbs.colors, points) / np.maximum(plant.bark_tint, 1e-6), 1)
    normals = rows(mesh.normals, mesh.welds)
    normals[~normals.any(axis=1)] = (0, 0, 1)
    part = Part(
        "wood",
        plant.bark,
        mesh.wedge_triangles,
        vertices,
        unit(normals),
        mesh.uvs,
        colors.astype(np.float32),
        rows(plant.wind, points),
        mesh.welds,
        points,
        taken(limbs.attributes, points),
    )
    return part, kept.attributes[_POINT]


def _on_reduced_wood(values: Array, kept: Array) -> Array:
    """Values by point, as the kept points' are blended between them."""
    every = np.arange(len(values))
    return np.column_stack([np.interp(every, kept, column) for column in values[kept].T])


def _shown(limbs: Limbs, clusters: Clusters, every: Cards, models: Array) -> Iterator[atlas.Shown]:
    """Many cards show the same wood as their stem, so each has it only as thick as its own twig."""
    for card in models:
        cluster, stem = every.clusters[card], [every.stems[card]]
        while stem[-1] != every.points[card]:
            stem.append(limbs.parents[stem[-1]])
        own = clusters.members[slice(*clusters.offsets[cluster : cluster + 2])]
        points = np.array(stem[:-1], np.intp)
        widths = np.minimum(limbs.radii[stem[0]] / (limbs.radii[points] + 1e-30), 1)
        yield atlas.Shown(card, np.append(own, points), np.append(np.ones(len(own)), widths))


def _normals(plant: Plant, every: Cards) -> Array:
    """A card's front faces out of the crown. Its normals only lean further that way, since a
    two-sided material turns them round for its back, which must still face the eye."""
    facing = every.frames[:, None, 2]
    outward = plant.crown.normals(every.corners().reshape(-1, 3)).reshape(-1, 4, 3)
    outward += 2 * plant.is_climber * facing
    is_backward = np.sum(outward * facing, axis=(1, 2), keepdims=True) < 0
    return unit((np.where(is_backward, -facing, facing) + _LEAN * outward).reshape(-1, 3))


def _leaves(
    plant: Plant,
    every: Cards,
    uvs: Array,
    wind: Array,
    material: Material,
    normals: Array,
    shades: Array,
) -> Part:
    corners, points = every.corners().reshape(-1, 3), np.repeat(every.points, 4)
    is_backward = np.einsum("ij,ij->i", normals[::4], every.frames[:, 2]) < 0
    orders = np.array([(0, 1, 2, 0, 2, 3), (0, 2, 1, 0, 3, 2)])[1 * is_backward]
    return Part(
        "leaves",
        material,
        (orders + 4 * np.arange(len(every))[:, None]).reshape(-1, 3).astype(np.int32),
        corners.astype(np.float32),
        normals.astype(np.float32),
        uvs.reshape(-1, 2).astype(np.float32),
        np.repeat(shades, 3, axis=1).astype(np.float32),
        wind.reshape(-1, 4).astype(np.float32),
        np.arange(len(corners), dtype=np.int32),
        points,
        taken(plant.limbs.attributes, points),
    )


def _card_wind(plant: Plant, every: Cards, kept: Array) -> Array:
    """That of the wood at its foot; and it bends from there as its twigs would."""
    wind = np.repeat(rows(_on_reduced_wood(plant.wind, kept), every.points)[:, None], 4, axis=1)
    gives, along = plant.limbs.gives, every.spans[:, 1, [0, 0, 1, 1]]
    bends = 2 * (gives[every.stems] - gives[every.points]) / along[:, 2]
    bends = np.clip(bends, 0.05, _MOST_TWIG_BEND) * (not plant.is_climber)
    wind[:, :, 1] += bends[:, None] * np.maximum(along, 0)
    return wind


def _is_kept(limbs: Limbs, kept: Array) -> Mask:
    return np.bincount(limbs.owners[kept], minlength=len(limbs.sizes))[limbs.owners] > 0


def level(plant: Plant, triangles: int, is_welded: bool, name: str, size: int) -> list[Part]:
    """`name` and `size` are its atlas's."""
    limbs, pieces = plant.limbs, plant.pieces
    leaves, each = len(pieces.kinds) - len(limbs.radii), 2 if plant.is_climber else 4
    share = _CARDS_SHARE if leaves else _BARE_CARDS_SHARE
    for_cards = min(int(share * triangles), each * (leaves or len(limbs.sizes) // 2))
    wood, kept = _wood(plant, triangles - for_cards, is_welded)
    is_kept = _is_kept(limbs, kept)
    if is_kept.all() and not leaves:
        return [wood]
    count, exposure = max((triangles - len(wood)) // each, 1), plant.coverage.exposure
    clusters = cards.clustered(pieces, limbs, is_kept, count, exposure, plant.is_climber)
    if plant.is_climber:
        every = cards.lying(pieces, clusters)
    else:
        seats = _on_reduced_wood(limbs.positions, kept)
        every = cards.crossed(pieces, clusters, first_marked(limbs.parents, is_kept), seats)
    most = min(
        max(_CARDS_TIMES_PICTURES // len(every), _LEAST_PICTURES), (size // _LEAST_TILE) ** 2
    )
    models, tiles, placed = cards.shared(pieces, clusters, every, int(most**0.5) ** 2)
    placed = cards.above(placed, limbs.positions) if plant.is_climber else placed
    grid = atlas.Grid.holding(len(models), size)
    drawn = pieces.for_pixels_of(float(np.diff(every.spans).mean()) / grid.tile)
    maps = atlas.baked(drawn, every, _shown(limbs, clusters, every, models), grid)
    material = Material(name, maps, plant.coverage.translucency)
    wind = _card_wind(plant, placed, kept)
    shades = plant.crown.occlusion(placed.corners().reshape(-1, 3))
    part = _leaves(plant, placed, grid.uvs(tiles), wind, material, _normals(plant, placed), shades)
    if plant.is_climber:
        return [wood, part]
    sideways = placed.spans[:, 0, [0, 1, 1, 0], None] * placed.frames[:, None, 0]
    return [wood, plant.coverage.matched(wood, part, sideways.reshape(-1, 3))]


def billboard(plant: Plant, name: str, size: int) -> list[Part]:
    """A climber gets a few cards that lie on its wall."""
    if plant.is_climber:
        return level(plant, 2 * LEAST_BUDGET, False, name, size)
    views = impostor.views(plant.pieces, plant.limbs.positions[0])
    grid, fixed = atlas.Grid(size, impostor.ACROSS), views.subset(impostor.FIXED)
    drawn = plant.pieces.from_afar(float(np.diff(views.spans).mean()) / grid.tile)
    maps = atlas.baked(drawn, views, map(atlas.Shown, range(len(views))), grid, plant.crown)
    material = Material(name, maps, plant.coverage.translucency)
    heights, wind = fixed.corners()[..., 2], np.zeros((len(fixed), 4, 4))
    wind[..., 2] = (heights - heights.min()) / np.ptp(heights) * plant.wind[:, 2].mean()
    normals = np.repeat(fixed.frames[:, 2], 4, axis=0)
    shades = np.repeat(impostor.SHADES, 4)[:, None]
    part = _leaves(plant, fixed, grid.uvs(impostor.FIXED), wind, material, normals, shades)
    return [plant.coverage.with_its_color(part)]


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
