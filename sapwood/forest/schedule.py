"""A planting schedule as a plan: its plants some years on, with like ones sharing a variant."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .. import _core
from ..geometry import Mesh
from ..geometry.ground import dropped
from ..graph.variations import Overrides, Variation
from ..util import checks
from ..util.arrays import Array, Doubles, Ints, means_by, ranks_within
from ..util.randomness import stream
from .planning import MAX_TREES, MAX_VARIANTS, Plan, Settings, Variant, roots_for
from .species import Crown

MAX_PLANTS, MAX_YEARS = MAX_TREES, 300
_OLDEST = 400
# In metres: a tree that has no size is as tall as a nursery's standard.
_NURSERY_HEIGHT = 3.5
# A young tree's crown is this much narrower for its height than an old one's.
_YOUNG_SPREAD = 0.7
# A plant that has no ages of its own takes this many years for each metre of its usual height, or
# at least _LEAST_PRIME, and then grows on to _FINAL_SHARE of that.
_YEARS_A_METRE, _LEAST_PRIME, _FINAL_SHARE = 2.2, 4, 1.35
# Plants share a variant if their heights are within this ratio; or a wider one, if that would
# make too many. Proportions and ages count for less.
_FINEST_RATIO, _WEIGHTS = 1.22, (1, 0.7, 0.3)


class Schedule(NamedTuple):
    """By plant, in metres and years, with NaN for what is not given."""

    places: Doubles
    kinds: Ints  # its species' number
    heights: Doubles
    spreads: Doubles
    trunks: Doubles  # the diameter
    ages: Doubles

    def as_table(self) -> Doubles:
        """A .blend stores this, so the columns must stay."""
        return np.column_stack(self)

    @classmethod
    def of_table(cls, table: Array) -> "Schedule":
        table = np.reshape(table, (-1, 8))
        return cls(table[:, :3], table[:, 3].astype(np.int32), *table[:, 4:].T)


class _Growth(NamedTuple):
    """By age from 1. Each rises."""

    heights: Array
    spreads: Array
    trunks: Array

    @classmethod
    def of(cls, crown: Crown, metre: float) -> "_Growth":
        ages, usual = np.arange(1, _OLDEST + 1), crown.heights[-1] / metre
        if crown.has_age:
            heights = crown.height_at(ages) / metre
            shares = _YOUNG_SPREAD + (1 - _YOUNG_SPREAD) * heights / usual
            spreads = 2 * crown.spread * heights * shares
            trunks = crown.trunk / metre * (ages / len(crown.heights)) ** 1.1
        else:
            prime = max(_YEARS_A_METRE * usual, _LEAST_PRIME)
            heights = usual * _FINAL_SHARE * (1 - np.exp(-_FINAL_SHARE * ages / prime))
            # A palm has its whole crown before it has a trunk.
            full = usual - 0.8 * crown.stem / metre
            shares = np.minimum(heights / full, 1 if crown.stem else _FINAL_SHARE)
            spreads, trunks = 2 * crown.spread * usual * shares, np.full(len(ages), np.nan)
        rise = 1 + 1e-6 * ages
        return cls(heights * rise, spreads * rise, trunks)


def _at(curve: Array, ages: Array) -> Array:
    return np.interp(ages, np.arange(1, len(curve) + 1), curve)


def _age_at(curve: Array, sizes: Array) -> Array:
    found = np.interp(sizes, curve, np.arange(1, len(curve) + 1))
    return np.where(np.isnan(sizes + curve[0]), np.nan, found)


def _grown(rows: Schedule, growth: _Growth, has_age: bool, years: int) -> Array:
    """Columns of height, spread and age."""
    planted = min(_NURSERY_HEIGHT, 0.45 * growth.heights[-1])
    ages = np.maximum(rows.ages, 1)
    # A tree that is taller than its species ever gets is not therefore ancient.
    tallest = 0.95 * growth.heights[-1], 0.95 * growth.spreads[-1]
    for guess in (
        _age_at(growth.trunks, rows.trunks),
        _age_at(growth.heights, np.minimum(rows.heights, tallest[0])),
        _age_at(growth.spreads, np.minimum(rows.spreads, tallest[1])),
        _age_at(growth.heights, np.full(len(ages), planted)),
    ):
        ages = np.where(np.isnan(ages), guess, ages)
    taller = np.nan_to_num(rows.heights / _at(growth.heights, ages), nan=1)
    wider = rows.spreads / _at(growth.spreads, ages)
    wider = np.where(np.isnan(wider), taller, wider)
    # It grows out of the shape that it was planted with, but never shrinks.
    later = np.minimum(ages + years, _OLDEST)
    kept = np.minimum(ages / later, 1) ** (1 if has_age else 0.5)
    sizes = [
        np.maximum(_at(curve, later) * ratios**kept, _at(curve, ages) * ratios)
        for curve, ratios in ((growth.heights, taller), (growth.spreads, wider))
    ]
    return np.column_stack([*sizes, later])


def _classes(kinds: Array, features: Array, most: int) -> Array:
    """The same number for like plants, and as many numbers as can be, up to `most`."""
    step = np.log(_FINEST_RATIO)
    lowest = np.full((kinds.max() + 1, features.shape[1]), np.inf)
    np.minimum.at(lowest, kinds, features)
    features = features - lowest[kinds]
    while True:
        keys = kinds.astype(np.int64) * 2**36 + (features / step).astype(np.int64) @ (
            2**24,
            2**12,
            1,
        )
        numbers = np.unique(keys, return_inverse=True)[1]
        if numbers.max() < most:
            return numbers
        step *= 1.08


def _form(crown: Crown, height: float, spread: float) -> tuple[Overrides, float, float]:
    """What gives a plant about this size, and the height and the spread that it then has."""
    height, spread = (float(f"{each:.3g}") for each in (height, spread))
    if crown.has_age:
        sizes = (("tree_height", height), ("crown_width", spread))
        return tuple(("Years", key, each / crown.scale) for key, each in sizes), height, spread
    usual = float(crown.heights[0])
    if not crown.stem:
        return (), usual, 2 * crown.spread * usual
    stem = max(crown.stem + height - usual, 0.1 * crown.stem)
    overrides = (("Stems", "length", float(f"{stem / crown.scale:.3g}")),)
    return overrides, usual + stem - crown.stem, 2 * crown.spread * usual


def _on_terrain(places: Doubles, terrain: Mesh | None) -> Doubles:
    """One that is off it gets the height of its nearest point."""
    if terrain is None or not len(terrain.triangles):
        return places
    found = dropped(terrain, places)
    is_off = np.isnan(found[:, 2])
    found[is_off, 2] = terrain.surface.closest_points(places[is_off]).places[:, 2]
    return found


def plan_of(
    schedule: Schedule,
    crowns: Sequence[Crown],
    years: int,
    settings: Settings,
    terrain: Mesh | None,
) -> Plan:
    """`crowns` are by species. Of the settings it takes the variants, the seed and the metre."""
    checks.whole("Years On", years, 0, MAX_YEARS)
    kinds, metre, ids = (
        schedule.kinds,
        settings.metre,
        np.arange(len(schedule.kinds), dtype=np.int32),
    )
    if kinds.max() >= len(crowns):
        raise ValueError("A species of the plan is gone from the list: add one")
    sizes = np.zeros((len(ids), 3))
    for kind in np.unique(kinds):
        own = Schedule(*(each[kinds == kind] for each in schedule))
        growth = _Growth.of(crowns[kind], metre * crowns[kind].scale)
        sizes[kinds == kind] = _grown(own, growth, crowns[kind].has_age, years)
    sizes[:, :2] *= metre * np.array([each.scale for each in crowns])[kinds, None]
    logs = np.log(sizes)
    counts = np.array([(e.has_age or e.stem > 0, e.has_age, e.has_age) for e in crowns])[kinds]
    features = (
        np.column_stack([logs[:, 0], logs[:, 1] - logs[:, 0], logs[:, 2]]) * _WEIGHTS * counts
    )
    most = max(MAX_VARIANTS, 2 * len(crowns))
    classes = _classes(kinds, features, most)
    # What is left of the budget goes to other seeds, so that an avenue is not one tree.
    seeds = np.clip(most // (classes.max() + 1), 1, settings.variants)
    order = np.argsort(classes, kind="stable")
    ranks = np.empty_like(ids)
    ranks[order] = ranks_within(np.bincount(classes)) % seeds
    _, firsts, picks = np.unique(classes * seeds + ranks, True, True)
    means = np.exp(means_by(classes, logs))[classes[firsts]]
    places = _on_terrain(schedule.places * metre, terrain).astype(np.float32)
    roots, variants, made = roots_for(terrain, places), [], []
    for first, (height, spread, age) in zip(firsts, means, strict=True):
        crown, seed = crowns[kinds[first]], (1009 * int(ranks[first]) + settings.seed) % 2**31
        form, *size = _form(crown, height, spread)
        variation = Variation(seed, round(age) * crown.has_age, (), form + roots * crown.has_age)
        variants.append(Variant(int(kinds[first]), variation))
        made.append(size)
    up, across = (sizes[:, :2] / np.array(made)[picks]).astype(np.float32).T
    turns = 2 * np.pi * _core.uniform_by_key(ids, stream(settings.seed, "turns"))
    return Plan(
        variants, picks.astype(np.int32), places, turns.astype("f"), up, ids, across / up - 1
    )
