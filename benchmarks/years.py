"""Growth by years: a whole life, a year more or less, and how the cost scales.

Run: python -m benchmarks.years
"""

import statistics
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from sapwood import Evaluator, Skeleton, _core, presets
from sapwood.analysis.habit import Habit, habit_of
from sapwood.growth import checkpoints
from sapwood.growth.years import Site
from sapwood.stages import Context
from sapwood.util.work import finish

from .memory import peak_bytes
from .timing import ms, race, row, seconds, table

OAK: Any = presets.load("ENGLISH_OAK").nodes["Years"].stage


def site(trees: int) -> Site:
    """In a row, with their crowns just touching."""
    roots = Skeleton.of_roots(np.outer(np.arange(trees), (17, 0, 0)))
    return Site(OAK.species(), 0, roots, np.empty((0, 3), np.float32), 1.0)


def live(trees: int) -> tuple[object, int]:
    """The core alone, on one thread. Also returns the internodes summed over the years."""
    stand, total = site(trees).start(), 0
    for _ in range(OAK.fill_years):
        stand = _core.years_next(stand)
        total += _core.years_status(stand)[0]
    return stand, total


def to_age(age: int) -> None:
    own = site(1)
    finish(checkpoints.grow_to(age, own.key, own.start))


def cook(age: int) -> None:
    finish(replace(OAK, age=age).run(Context(), None, site(1).stock))


def drag(ages: range) -> list[tuple[float, float]]:
    """For each step of Age: the core's time, and then the rest of the node's."""
    return [(seconds(partial(to_age, age)), seconds(partial(cook, age))) for age in ages]


def grown(preset: str, seed: int) -> Any:
    graph = presets.load(preset)
    graph.reseed(seed)
    return Evaluator().cook(graph, target="Years")


def main() -> None:
    table(
        "English Oaks of 60 years",
        "Living internodes",
        "Summed over the years",
        "Time",
        "An internode and year",
        "Peak memory",
        "An internode",
    )
    for trees, rounds in ((1, 7), (10, 3)):
        stand, total = live(trees)
        (time,), peak = race(partial(live, trees), rounds=rounds), peak_bytes(partial(live, trees))
        is_dead = _core.years_read(stand)[6]
        counts = (f"{np.sum(~is_dead):,}", f"{total:,}")
        times = (ms(time), f"{time / total * 1e9:.0f} ns")
        row(trees, *counts, *times, f"{peak / 1e6:.0f} MB", f"{peak / len(is_dead):.0f} bytes")
    drag(range(60, 61))
    table("A year of Age", "Core, median", "Core, slowest", "The rest of the node")
    for name, ages in (
        ("Down from 60 to 50", range(59, 49, -1)),
        ("Up from 60 to 66", range(61, 67)),
    ):
        drag(range(60, 61))
        core, rest = zip(*drag(ages), strict=True)
        row(name, ms(statistics.median(core)), ms(max(core)), ms(statistics.median(rest)))
    table("Median of ten seeds", *Habit._fields)
    for name in ("ENGLISH_OAK", "BEECH", "CHERRY"):
        medians = np.median([habit_of(grown(name, seed)) for seed in range(10)], axis=0)
        row(name.replace("_", " ").title(), *(f"{each:.3g}" for each in medians))


if __name__ == "__main__":
    main()
