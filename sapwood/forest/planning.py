"""Decides which trees a forest grows, and which of them stands where."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from .. import _core
from ..geometry import Mesh
from ..graph.variations import Variation
from ..growth.years import MAX_AGE
from ..stages.parameters import Rows
from ..util import checks
from ..util.arrays import Array, Floats, Ints, norms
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


def _species_of(count: int, mix: Sequence[Species], seed: int) -> Array:
    """In exactly the mix's proportions, as far as whole trees allow."""
    ends = np.cumsum([each.share for each in mix])
    ranks = (_core.shuffle(count, stream(seed, "species")) + 0.5) / count
    return np.searchsorted(ends / ends[-1], ranks)


def _sizes(mix: Sequence[Species], kinds: Array, ages: Array) -> tuple[Array, Array]:
    """Heights and radii."""
    heights = np.zeros(len(kinds))
    for kind, species in enumerate(mix):
        heights[kinds == kind] = species.crown.height_at(ages[kinds == kind])
    return heights, heights * np.array([each.crown.spread for each in mix])[kinds]


def _ages(settings: Settings, shares: Array) -> Array:
    low, high = sorted(settings.ages)
    return np.rint(low + (high - low) * shares).astype(np.intp)


def _count(site: Terrain | Avenue, mix: Sequence[Species], settings: Settings) -> int:
    if settings.place_by != "CROWNS":
        is_given = settings.place_by == "COUNT"
        return settings.count if is_given else site.count_at(settings.spacing)
    radii = _sizes(mix, _species_of(1000, mix, 0), _ages(settings, uniform(1000, 0)))[1]
    return site.count_at(2 * _CLOSENESS * float(np.sqrt(np.mean(radii**2))))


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


def _site(terrain: Mesh | None, path: Mesh | None, width: float) -> Terrain | Avenue:
    if path is not None:
        return Avenue(path, width, terrain if terrain and len(terrain.triangles) else None)
    if terrain is None:
        raise ValueError("Pick a terrain or a path for the forest")
    return Terrain(terrain)


def plan(
    mix: Sequence[Species], settings: Settings, terrain: Mesh | None, path: Mesh | None = None
) -> Plan:
    """With a path, the terrain is only what it lies on. Raises ValueError."""
    if not sum(each.share for each in mix) > 0:
        raise ValueError("The mix is empty: add a species, or give one a share above zero")
    site, seed = _site(terrain, path, settings.width), settings.seed
    settings.check_count(count := _count(site, mix, settings))
    kinds, draws = _species_of(count, mix, seed), uniform(3 * count, stream(seed, "trees"))
    randoms, turns, scales = draws.reshape(-1, 3).T
    ranks = (
        np.arange(count) if settings.is_unique else (randoms * settings.variants).astype(np.intp)
    )
    ages = _ages(settings, randoms if settings.is_unique else _even(ranks, settings.variants))
    scales = np.ones(count) if settings.is_unique else 0.88 + 0.24 * scales
    heights, radii = _sizes(mix, kinds, ages)
    by_crown = settings.place_by == "CROWNS" or isinstance(site, Terrain)
    weights = radii * scales if by_crown else np.ones(count)
    places = site.places(weights, stream(seed, "places")).astype(np.float32)
    if len(places) < count:
        raise ValueError(f"So little has any density that only {len(places):,} trees find a place")
    _, firsts, picks = np.unique(kinds * count * MAX_VARIANTS + ranks, True, True)
    if len(firsts) > MAX_VARIANTS and not settings.is_unique:
        raise ValueError(f"A forest has at most {MAX_VARIANTS} variants in all, not {len(firsts)}")
    metres = np.array([each.crown.metre for each in mix])[kinds]
    shade = _neighbours(places, heights, radii, ages, metres) if settings.is_unique else None
    variants = [
        Variant(
            int(kinds[tree]),
            Variation(
                (1009 * (int(ranks[tree]) + 1) + seed) % 2**31,
                int(ages[tree]),
                shade[tree] if shade else (),
            ),
        )
        for tree in firsts
    ]
    # A unique tree has grown to suit its place, and must not be turned.
    angles = (2 * np.pi * turns * (not settings.is_unique)).astype(np.float32)
    return Plan(variants, picks.astype(np.int32), places, angles, scales.astype(np.float32))


def _even(ranks: Array, count: int) -> Array:
    """From 0 to 1, with a lone one in the middle."""
    return ranks / (count - 1) if count > 1 else ranks + 0.5
