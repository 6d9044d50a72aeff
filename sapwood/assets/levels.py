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
from . import atlas, cards
from .cards import Cards, Clusters
from .coverage import Coverage
from .crown import Crown
from .parts import Material, Part
from .pieces import Pieces

# Of a budget, with leaves and without.
_CARDS_SHARE, _BARE_CARDS_SHARE = 0.67, 0.4
# Few cards each get a picture. Many share a few sharp ones, since they are seen from near.
_CARDS_TIMES_PICTURES, _LEAST_PICTURES, _LEAST_TILE = 400_000, 100, 24
_MOST_TWIG_BEND = 0.3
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
    colors = np.repeat(plant.crown.occlusion(vertices), 3, axis=1)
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


def _shown(
    limbs: Limbs, clusters: Clusters, every: Cards, models: Array
) -> Iterator[tuple[int, Array]]:
    for card in models:
        cluster, stem = every.clusters[card], [every.stems[card]]
        while stem[-1] != every.points[card]:
            stem.append(limbs.parents[stem[-1]])
        own = clusters.members[slice(*clusters.offsets[cluster : cluster + 2])]
        yield card, np.append(own, np.array(stem[:-1], np.intp))


def _leaves(plant: Plant, every: Cards, uvs: Array, wind: Array, material: Material) -> Part:
    corners, points = every.corners().reshape(-1, 3), np.repeat(every.points, 4)
    facing = np.repeat(every.frames[:, 2], 4, axis=0)
    normals = unit(plant.crown.normals(corners) + 2 * plant.is_climber * facing)
    # A card's front is the side to which its normals lean, as two-sided materials assume.
    is_backward = np.einsum("ij,ij->i", normals, facing).reshape(-1, 4).sum(axis=1) < 0
    orders = np.array([(0, 1, 2, 0, 2, 3), (0, 2, 1, 0, 3, 2)])[1 * is_backward]
    return Part(
        "leaves",
        material,
        (orders + 4 * np.arange(len(every))[:, None]).reshape(-1, 3).astype(np.int32),
        corners.astype(np.float32),
        normals.astype(np.float32),
        uvs.reshape(-1, 2).astype(np.float32),
        np.repeat(plant.crown.occlusion(corners), 3, axis=1).astype(np.float32),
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
    maps = atlas.baked(pieces, every, _shown(limbs, clusters, every, models), grid, None)
    wind = _card_wind(plant, placed, kept)
    part = _leaves(plant, placed, grid.uvs(tiles), wind, Material(name, maps))
    if plant.is_climber:
        return [wood, part]
    sideways = placed.spans[:, 0, [0, 1, 1, 0], None] * placed.frames[:, None, 0]
    return [wood, plant.coverage.matched(wood, part, sideways.reshape(-1, 3))]


def billboard(plant: Plant, name: str, size: int) -> list[Part]:
    """A climber gets a few cards that lie on its wall."""
    if plant.is_climber:
        return level(plant, 2 * LEAST_BUDGET, False, name, size)
    pieces, root = plant.pieces, plant.limbs.positions[0].astype(float)
    whole, every = cards.billboard(pieces, root)
    grid, shade = atlas.Grid.holding(len(every), size), plant.crown.occlusion(pieces.centres)
    maps = atlas.baked(pieces, every, ((i, whole.members) for i in range(len(every))), grid, shade)
    wind = np.zeros((len(every), 4, 4))
    wind[:, 2:, 2] = plant.wind[:, 2].mean()
    part = _leaves(plant, every, grid.uvs(np.arange(len(every))), wind, Material(name, maps))
    return [replace(part, colors=np.ones_like(part.colors))]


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
