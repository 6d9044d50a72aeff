"""Adds a limb along a stroke, and grows twigs from it."""

from dataclasses import replace

import numpy as np

from ..skeleton import Skeleton
from ..skeleton.grafting import add_stem, graft
from ..skeleton.rebuilding import with_attributes
from ..skeleton.thickness import pipe_radii
from ..util.arrays import Array, diagonal, distinct_rows, norms, unit
from ..util.randomness import stream, uniform
from ..util.work import Work
from .colonization import Grower

_MOST_STEPS, _MOST_ATTRACTORS = 200, 20_000
# Measured, with Twigs at 1: a limb's nodes of the last year, in a cube of one step.
_YOUNG_IN_A_CUBE = 0.045


def _resampled(stroke: Array, count: int) -> Array:
    """In even steps, and without the hand's tremor."""
    arcs = np.append([0], np.cumsum(norms(np.diff(stroke, axis=0))))
    marks = np.linspace(0, arcs[-1], count + 1)
    path = np.column_stack([np.interp(marks, arcs, column) for column in stroke.T])
    for _ in range(2):
        path[1:-1] += np.diff(path, 2, axis=0) / 4
    return path


def _points_around(path: Array, width: float, count: int, seed: int) -> Array:
    """Points round the outer part of the path, widest before its end."""
    draws = uniform(5 * count, stream(seed, "sleeve")).reshape(count, 5)
    along = 0.25 + 0.75 * np.sqrt(draws[:, 0])
    reach = width * np.sqrt(draws[:, 1]) * (1 - 2.2 * (along - 0.7) ** 2)
    offsets = unit(draws[:, 2:] - 0.5) * (1, 1, 0.7) + (0, 0, 0.2)
    return path[np.rint(along * (len(path) - 1)).astype(np.intp)] + offsets * reach[:, None]


def _finished(tree: Skeleton, old: Skeleton, host: int) -> Skeleton:
    """Gives the new nodes radii, times and years that suit the plant."""
    new = slice(len(old), None)
    tips = old.is_tip & ~old.is_bare
    twig = float(np.median(old.radii[tips] if tips.any() else old.radii))
    pipes = pipe_radii(tree.parents, 2.2)[new] * twig
    # Stout enough for its length, and never as thick as the wood that it leaves.
    pipes += 0.012 * tree.tip_distances[new] * (tree.tip_counts[new] / tree.tip_counts[new].max())
    most = max(0.75 * float(old.radii[host]), twig)
    radii = np.minimum(
        twig + (pipes - twig) * min((most - twig) / (pipes.max() - twig or 1), 1), most
    )
    grown = tree.root_distances[new] - old.root_distances[host]
    shares = grown / (grown + tree.tip_distances[new] + 1e-30)
    values: dict[str, Array | float] = {
        "time": old.times[host] + (old.times.max() - old.times[host]) * shares,
        "pipe_radius": radii,
        "dead": 0,
        "light": 0.8,
    }
    if (years := old.attributes.get("year")) is not None:
        values["year"] = np.ceil(years[host] + (years.max() - years[host]) * shares)
        values["year"] = np.where(tree.tip_counts[new] <= 2, years.max(), values["year"])
    changed = {
        name: tree.attributes[name].copy() for name in values.keys() & tree.attributes.keys()
    }
    for name, column in changed.items():
        column[new] = values[name]
    kept = {name: getattr(old, name) for name in ("attractors", "reached_by", "record", "stop")}
    tree = replace(tree, radii=np.append(old.radii, radii), exponent=None, **kept)
    return with_attributes(tree, **changed)


def _length_of_tips(tree: Skeleton) -> float:
    ends = tree.segment_lengths[tree.is_tip & ~tree.is_bare]
    return float(np.median(ends)) if len(ends) else 0


def step_for(tree: Skeleton) -> float | None:
    """One that gives a limb as many leaves as the crown has in the same space. A species' tips can
    be short shoots, and steps as short as those would make the limb opaque."""
    if (years := tree.attributes.get("year")) is None:
        return None
    young = tree.positions[(years == years.max()) & ~tree.is_bare]
    if not (len(young) and (cell := diagonal(young) / 10)):
        return None
    counts = np.bincount(distinct_rows(np.floor(young / cell))[1])
    step = float(cell * np.cbrt(_YOUNG_IN_A_CUBE / np.average(counts, weights=counts)))
    return step if step > _length_of_tips(tree) else None


def with_limb(
    tree: Skeleton,
    host: int,
    stroke: Array,
    step: float | None,
    twigs: float,
    spread: float,
    seed: int,
) -> Work[Skeleton]:
    """The stroke is moved to start at the node `host`."""
    length = float(norms(np.diff(stroke, axis=0)).sum())
    step = float(np.clip(step or _length_of_tips(tree), length / _MOST_STEPS, length / 12))
    path = _resampled(stroke - stroke[0] + tree.positions[host], round(length / step))
    is_bare = np.arange(len(path)) < 0.15 * len(path)
    is_bare[0] = tree.is_bare[host]
    grown = add_stem(tree, host, path[1:], is_bare)
    width = spread * length
    if count := min(round(twigs * length * width * width / (12 * step**3)), _MOST_ATTRACTORS):
        sites = len(tree) + np.flatnonzero(~is_bare[1:])
        grower = Grower(
            _points_around(path, width, count, seed),
            grown.positions[sites],
            root_paths=grown.root_distances[sites],
            step=step,
            kill_distance=1.5 * step,
            fork_angle=55,
            noise=0.25,
            waves=2,
            first_wave=14,
            seed=seed,
        )
        shoots = yield from grower.work()
        placed = (shoots.positions + shoots.origin).astype(np.float32)
        grown = graft(grown, sites, replace(shoots, positions=placed))
    return _finished(grown, tree, host)
