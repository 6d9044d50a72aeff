"""Decides which trees a forest grows, and which of them stands where."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from .. import _core
from ..geometry import Mesh
from ..graph.variations import Overrides, Variation
from ..growth.years import MAX_AGE
from ..stages.parameters import Rows
from ..util import checks
from ..util.arrays import Array, Doubles, Floats, Ints, norms
from ..util.randomness import stream, uniform
from . import floor, woodland
from .floor import Floor
from .obstacles import Obstacles
from .placing import Avenue, Room, Terrain, usual_slope
from .species import Crown
from .woodland import Stance

MAX_TREES, MAX_UNIQUE, MAX_VARIANTS = 200_000, 200, 64
# Crowns that are spaced by their own size lie this share of their width apart.
_CLOSENESS = 0.85
_NEIGHBOURS = 8
_LARGEST_SCALE = 1.12
_EDGE_VARIANTS = 2


class Species(NamedTuple):
    crown: Crown
    share: float = 1.0


@dataclass(frozen=True, kw_only=True)
class Settings:
    ages: tuple[int, int] = (25, 45)
    place_by: Literal["CROWNS", "SPACING", "COUNT"] = "CROWNS"
    spacing: float = 8.0
    count: int = 100
    # Between the two rows along a path; 0 for one row.
    width: float = 0.0
    variants: int = 3  # of each species
    is_unique: bool = False
    seed: int = 0
    # X and Y of a point that moves with the terrain, so that its trees do.
    origin: tuple[float, float] = (0, 0)
    # On a terrain: trees stand closer, with clear trunks inside and full crowns at the edge.
    is_woodland: bool = False
    has_floor: bool = False
    clearance: float = 1.5  # from a trunk to an obstacle
    metre: float = 1.0  # its length in the scene

    def __post_init__(self) -> None:
        for age in self.ages:
            checks.whole("An age", age, 1, MAX_AGE)
        checks.whole("Variants", self.variants, 1, MAX_VARIANTS)
        checks.positive("Spacing", self.spacing)
        checks.positive("metre", self.metre)
        checks.number("Clearance", self.clearance, 0, checks.MAX_LENGTH)
        if self.place_by == "COUNT":
            self.check_count(checks.whole("Trees", self.count, 1))

    def check_count(self, count: int) -> None:
        if self.is_unique and count > MAX_UNIQUE:
            raise ValueError(
                f"Unique grows at most {MAX_UNIQUE} trees, not {count:,}: "
                "turn it off, or place by a Count"
            )
        if count > MAX_TREES:
            raise ValueError(
                f"A forest has at most {MAX_TREES:,} trees, not {count:,}: "
                "raise the Spacing, or paint where they grow"
            )


class Variant(NamedTuple):
    species: int  # past those of the mix, it numbers the floor's presets
    variation: Variation


class Plan(NamedTuple):
    variants: list[Variant]
    # By tree.
    picks: Ints
    positions: Floats
    turns: Floats  # in radians, about Z
    scales: Floats
    ids: Ints  # which stay with their places when the forest is planned again
    spreads: Floats | None = None  # how much more each is scaled across than up, less 1
    floor: Floor | None = None

    @property
    def scales_by_axis(self) -> Floats:
        across = self.scales * (1 if self.spreads is None else 1 + self.spreads)
        return np.column_stack([across, across, self.scales])


class _Trees(NamedTuple):
    """By tree: all but its place."""

    ids: Array
    kinds: Array
    ranks: Array  # which variant of its species
    ages: Array
    turns: Array
    scales: Array
    heights: Array
    radii: Array


def _sizes(mix: Sequence[Species], kinds: Array, ages: Array) -> tuple[Array, Array]:
    """Heights and radii."""
    heights = np.zeros(len(kinds))
    for kind, species in enumerate(mix):
        heights[kinds == kind] = species.crown.height_at(ages[kinds == kind])
    return heights, heights * np.array([each.crown.spread for each in mix])[kinds]


def _trees(mix: Sequence[Species], settings: Settings, draws: Array, ids: Array) -> _Trees:
    """`draws` has four numbers from 0 to 1 for each tree, in rows."""
    ends, (picks, shares, turns, scales) = np.cumsum([each.share for each in mix]), draws
    kinds = np.searchsorted(ends / ends[-1], picks, "right")
    if settings.is_unique:  # it has grown to suit its place, and must not be turned
        ranks, turns, scales = ids, 0 * turns, np.ones(len(ids))
    else:
        ranks, scales = (shares * settings.variants).astype(np.intp), 0.88 + 0.24 * scales
        shares = ranks / (settings.variants - 1) if settings.variants > 1 else ranks + 0.5
    low, high = sorted(settings.ages)
    ages = np.rint(low + (high - low) * shares).astype(np.intp)
    return _Trees(ids, kinds, ranks, ages, 2 * np.pi * turns, scales, *_sizes(mix, kinds, ages))


def _in_exact_shares(mix: Sequence[Species], settings: Settings, count: int) -> _Trees:
    picks = (_core.shuffle(count, stream(settings.seed, "species")) + 0.5) / count
    draws = uniform(3 * count, stream(settings.seed, "trees")).reshape(-1, 3).T
    return _trees(mix, settings, np.vstack([picks, draws]), np.arange(count))


def _usual_radius(mix: Sequence[Species], settings: Settings) -> float:
    """The root mean square over the mix."""
    picks = (_core.shuffle(1000, stream(0, "species")) + 0.5) / 1000
    draws = np.vstack([picks, *[uniform(1000, 0)] * 3])
    every_age = replace(settings, is_unique=True, place_by="CROWNS")
    return float(np.sqrt(np.mean(_trees(mix, every_age, draws, picks).radii ** 2)))


def _natural_spacing(mix: Sequence[Species], settings: Settings) -> float:
    closeness = _CLOSENESS * (woodland.CLOSENESS if settings.is_woodland else 1)
    return 2 * closeness * _usual_radius(mix, settings)


def _spacing(mix: Sequence[Species], settings: Settings) -> float:
    is_given = settings.place_by != "CROWNS"
    return settings.spacing if is_given else _natural_spacing(mix, settings)


def _count(site: Terrain | Avenue, mix: Sequence[Species], settings: Settings) -> int:
    is_given = settings.place_by == "COUNT"
    settings.check_count(
        count := settings.count if is_given else site.count_at(_spacing(mix, settings))
    )
    return count


def _along(site: Avenue, mix: Sequence[Species], settings: Settings) -> tuple[_Trees, Doubles]:
    trees = _in_exact_shares(mix, settings, count := _count(site, mix, settings))
    is_by_crown = settings.place_by == "CROWNS"
    return trees, site.places(trees.radii * trees.scales if is_by_crown else np.ones(count))


def _over(site: Terrain, mix: Sequence[Species], settings: Settings) -> tuple[_Trees, Doubles]:
    """All that a tree is follows from the id of its place."""
    count, seed = _count(site, mix, settings), stream(settings.seed, "places")
    is_counted, spacing = settings.place_by == "COUNT", _spacing(mix, settings)
    places, ids = site.counted(count, seed) if is_counted else site.spaced(spacing, seed)
    if settings.is_woodland and not is_counted:
        level = places - (*settings.origin, 0)
        if not (is_gone := woodland.is_in_gap(level, spacing, seed)).all():
            places, ids = places[~is_gone], ids[~is_gone]
    settings.check_count(len(ids))
    draws = np.array([_core.uniform_by_key(ids, stream(seed, f"draw {each}")) for each in range(4)])
    trees = _trees(mix, settings, draws, ids)
    if is_counted:  # its spacing depends on all of the terrain, and so must move no tree
        return trees, places
    room = trees.radii * trees.scales * (0.48 * spacing / _usual_radius(mix, settings))
    return trees, site.pushed_apart(places, room)


def _neighbours(
    places: Floats, heights: Array, radii: Array, ages: Array, metres: Array
) -> list[Rows]:
    """For each tree, as Years takes them. They have the room that their own neighbours leave."""
    if len(places) == 1:
        return [()]
    level = places * np.array([1, 1, 0], np.float32)
    near = _core.nearest_points(level, level, min(_NEIGHBOURS + 1, len(places)))[:, 1:]
    crowded = np.minimum(radii, 0.7 * norms(level[near[:, 0]] - level))
    found = []
    for own, others in enumerate(near):
        others = others[
            norms(level[others] - level[own]) < radii[own] + crowded[others] + heights[others]
        ]
        sizes = np.column_stack([places[others] - places[own], heights[others], crowded[others]])
        years = np.column_stack([ages[own] - ages[others], np.full(len(others), ages[own])])
        # Rounded, so that a last bit does not regrow the tree.
        found.append(tuple(map(tuple, np.hstack([sizes / metres[own], years]).round(2).tolist())))
    return found


def _room_among(obstacles: Obstacles, mix: Sequence[Species], settings: Settings) -> Room:
    """For the largest tree of the mix, since any may come to stand there."""
    heights, radii = _sizes(mix, np.arange(len(mix)), np.full(len(mix), max(settings.ages)))
    height, radius = (_LARGEST_SCALE * float(each.max()) for each in (heights, radii))
    return partial(obstacles.have_room, height=height, radius=radius)


def _placed(
    mix: Sequence[Species],
    settings: Settings,
    terrain: Mesh | None,
    path: Mesh | None,
    obstacles: Obstacles | None,
) -> tuple[_Trees, Doubles]:
    has_room = _room_among(obstacles, mix, settings) if obstacles else None
    if path is None:
        if terrain is None:
            raise ValueError("Pick a terrain or a path for the forest")
        return _over(Terrain(terrain, settings.origin, has_room), mix, settings)
    ground = terrain if terrain and len(terrain.triangles) else None
    trees, places = _along(Avenue(path, settings.width, ground), mix, settings)
    if has_room is None:
        return trees, places
    if not (is_clear := has_room(places)).any():
        raise ValueError("There are obstacles all along the path, so there is no place for a tree")
    return _Trees(*(each[is_clear] for each in trees)), places[is_clear]


def _with_stances(
    trees: _Trees, places: Doubles, mix: Sequence[Species], settings: Settings
) -> tuple[_Trees, Ints]:
    """An edge has few trees, and so gets only the youngest and the oldest variant."""
    if not settings.is_woodland:
        return trees, np.zeros(len(places), np.int32)
    stances = woodland.stances(places, _natural_spacing(mix, settings))
    if not settings.is_unique and settings.variants > _EDGE_VARIANTS:
        is_edge, is_old = stances == Stance.EDGE, 2 * trees.ranks >= settings.variants - 1
        ranks = np.where(is_edge, is_old * (settings.variants - 1), trees.ranks)
        ages = np.where(is_edge, np.sort(settings.ages)[is_old.astype(np.intp)], trees.ages)
        trees = trees._replace(ranks=ranks, ages=ages)
    sizes = np.array(_sizes(mix, trees.kinds, trees.ages)) * woodland.SIZES[stances].T
    return trees._replace(heights=sizes[0], radii=sizes[1]), stances


def roots_for(terrain: Mesh | None, places: Array) -> Overrides:
    """They must stay in the ground on the downhill side, whichever way a tree is turned."""
    return (("Buttresses", "dive", slope),) if (slope := usual_slope(terrain, places)) else ()


def _floor_variants(mix: Sequence[Species], settings: Settings) -> list[Variant]:
    young = Variation(settings.seed + 1, floor.SAPLING_AGE, (), (("Years", "clear_height", 0.2),))
    commonest = int(np.argmax([each.share for each in mix]))
    others = (Variant(len(mix) + each, Variation()) for each in range(len(floor.PRESETS)))
    return [Variant(commonest, young), *others]


def plan(
    mix: Sequence[Species],
    settings: Settings,
    terrain: Mesh | None,
    path: Mesh | None = None,
    obstacles: Mesh | None = None,
) -> Plan:
    """With a path, the terrain is only what it lies on. Raises ValueError."""
    if not sum(each.share for each in mix) > 0:
        raise ValueError("The mix is empty: add a species, or give one a share above zero")
    if (total := settings.variants * len(mix)) > MAX_VARIANTS and not settings.is_unique:
        raise ValueError(f"A forest has at most {MAX_VARIANTS} variants in all, not {total}")
    if path is not None:
        settings = replace(settings, is_woodland=False, has_floor=False)
    in_the_way = Obstacles(obstacles, settings.clearance) if obstacles else None
    trees, places = _placed(mix, settings, terrain, path, in_the_way)
    trees, stances = _with_stances(trees, places, mix, settings)
    ids, kinds, ranks, ages, turns, scales, heights, radii = trees
    positions = places.astype(np.float32)
    keys = (kinds.astype(np.int64) * len(Stance) + stances) * 2**31 + ranks
    _, firsts, picks = np.unique(keys, True, True)
    metres = np.array([each.crown.metre for each in mix])[kinds]
    shade = _neighbours(positions, heights, radii, ages, metres) if settings.is_unique else None
    roots = roots_for(terrain, positions)

    def variant(tree: int) -> Variant:
        seed = (1009 * (int(ranks[tree]) + 1) + 101 * int(stances[tree]) + settings.seed) % 2**31
        kind, age = int(kinds[tree]), int(ages[tree])
        form = woodland.overrides(stances[tree], mix[kind].crown, age)
        return Variant(kind, Variation(seed, age, shade[tree] if shade else (), form + roots))

    variants, under = list(map(variant, firsts)), None
    if settings.has_floor:
        metre, seed = settings.metre * mix[0].crown.scale, stream(settings.seed, "floor")
        under = floor.floor_under(places, radii * scales, in_the_way, metre, seed, len(variants))
        variants += _floor_variants(mix, settings)
    by_tree = (picks.astype(np.int32), positions, turns.astype("f"), scales.astype("f"))
    return Plan(variants, *by_tree, ids.astype(np.int32), None, under)
