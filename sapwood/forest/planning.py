"""Decides which trees a forest grows, and which of them stands where."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from .. import _core
from ..geometry import Mesh
from ..graph.variations import Variation
from ..growth.years import MAX_AGE
from ..stages.parameters import Rows
from ..util import checks
from ..util.arrays import Array, Doubles, Floats, Ints, norms
from ..util.randomness import stream, uniform
from .placing import Avenue, Terrain
from .species import Crown

MAX_TREES, MAX_UNIQUE, MAX_VARIANTS = 200_000, 200, 64
# Crowns that are spaced by their own size lie this share of their width apart.
_CLOSENESS = 0.85
_NEIGHBOURS = 8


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

    def __post_init__(self) -> None:
        for age in self.ages:
            checks.whole("An age", age, 1, MAX_AGE)
        checks.whole("Variants", self.variants, 1, MAX_VARIANTS)
        checks.positive("Spacing", self.spacing)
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
    species: int
    variation: Variation


class Plan(NamedTuple):
    variants: list[Variant]
    # By tree.
    picks: Ints
    positions: Floats
    turns: Floats  # in radians, about Z
    scales: Floats
    ids: Ints  # which stay with their places when the forest is planned again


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


def _spacing(mix: Sequence[Species], settings: Settings) -> float:
    is_given = settings.place_by != "CROWNS"
    return settings.spacing if is_given else 2 * _CLOSENESS * _usual_radius(mix, settings)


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


def plan(
    mix: Sequence[Species], settings: Settings, terrain: Mesh | None, path: Mesh | None = None
) -> Plan:
    """With a path, the terrain is only what it lies on. Raises ValueError."""
    if not sum(each.share for each in mix) > 0:
        raise ValueError("The mix is empty: add a species, or give one a share above zero")
    if (total := settings.variants * len(mix)) > MAX_VARIANTS and not settings.is_unique:
        raise ValueError(f"A forest has at most {MAX_VARIANTS} variants in all, not {total}")
    if path is not None:
        ground = terrain if terrain and len(terrain.triangles) else None
        trees, places = _along(Avenue(path, settings.width, ground), mix, settings)
    elif terrain is not None:
        trees, places = _over(Terrain(terrain, settings.origin), mix, settings)
    else:
        raise ValueError("Pick a terrain or a path for the forest")
    ids, kinds, ranks, ages, turns, scales, heights, radii = trees
    positions = places.astype(np.float32)
    _, firsts, picks = np.unique(kinds.astype(np.int64) * 2**31 + ranks, True, True)
    metres = np.array([each.crown.metre for each in mix])[kinds]
    shade = _neighbours(positions, heights, radii, ages, metres) if settings.is_unique else None
    variants = [
        Variant(
            int(kinds[tree]),
            Variation(
                (1009 * (int(ranks[tree]) + 1) + settings.seed) % 2**31,
                int(ages[tree]),
                shade[tree] if shade else (),
            ),
        )
        for tree in firsts
    ]
    turns, scales = turns.astype(np.float32), scales.astype(np.float32)
    return Plan(variants, picks.astype(np.int32), positions, turns, scales, ids.astype(np.int32))
