"""Grows a real tree of the size that is asked for: by a crown to fill, a height or a width.

A smaller tree is younger, and then slower too; a larger one is more vigorous. Its leaves and twigs
keep their size, but for a bonsai's and a giant's. docs/years.md has the rule.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .. import _core
from ..skeleton import Skeleton
from ..skeleton.rebuilding import with_attributes
from ..util.arrays import Floats, Vector, bounds
from ..util.work import Work
from . import ageing, bonsai, boughs, checkpoints, crown_routes, stretching, years
from .ageing import Life
from .directing import cleared
from .years import Site

# Wood is stretched by up to this before it is grown at another pace.
_MOST_STRETCH = 1.25
_LEAST_PACE, _MOST_PACE = 0.25, 2.5
# In metres: no tree is grown larger than this, or than its species at the most pace.
_LEAST_GIANT = 16
_LEAST_PRIME = 8
_LEAST_STOUTNESS = 0.013  # the trunk's radius over the longest limb
_LIMB_SHARE = 0.01  # of its tree's tips


class Size(NamedTuple):
    """None leaves it to the tree."""

    height: float | None = None
    width: float | None = None

    def stretch_from(self, height: float, width: float) -> Vector:
        up = self.height / height if self.height and height else None
        out = self.width / width if self.width and width else up
        return out or 1, out or 1, up or out or 1


class _Sized(NamedTuple):
    site: Site
    life: Life
    magnified: float = 1  # with its leaves
    miniature: float = 0  # from 0 to 1: how far it is a bonsai


def _stretched_cloud(cloud: Floats, stock: Skeleton, size: Size) -> Floats:
    root = stock.positions[0]
    low, high = bounds(cloud - root)
    if not any(size) or high[2] <= 0:
        return cloud
    stretch = np.array(size.stretch_from(high[2], (high - low)[:2].mean()))
    if len(stock) > 1:
        stretch[:2] = 1
    return (root + (cloud - root) * stretch).astype(np.float32)


def _in_crown(site: Site, life: Life, cloud: Floats) -> _Sized:
    routes = crown_routes.of(cloud, site.stock, site.species["stems"] > 1, site.seed)
    length = float(routes.distances.max()) / site.scale or bonsai.LARGEST
    bulk = bonsai.bulk(length, routes.points[routes.is_goal] / np.float32(site.scale))
    miniature = bonsai.share(bulk)
    own_length = years.grown_length(site.species)
    largest = max(_MOST_PACE * own_length, _LEAST_GIANT)
    grown = length * bonsai.grown_bulk(miniature) / bulk if miniature else min(length, largest)
    species = boughs.species_for(site.species, grown, own_length, miniature)
    scale = site.scale * length / grown
    site = replace(site, species=species, attractors=cloud, routes=routes, scale=scale)
    return _Sized(site, life._replace(prime=int(species["prime"])), length / grown, miniature)


def _mean(stretch: Vector) -> float:
    return math.sqrt(stretch[0] * stretch[2])


def _stretch_at(site: Site, year: int, size: Size) -> Work[Vector]:
    """What would give a lone tree in the open that size, in this year."""
    if not site.is_alone:
        site = replace(site, stock=Skeleton.of_roots(np.zeros((1, 3))), neighbours=())
    grown = yield from checkpoints.grow_to(year, site.key, site.start)
    height, width = _core.years_size(grown.stand)
    return size.stretch_from(height * site.scale, width * site.scale)


def _paced(site: Site, wanted: float) -> Site:
    """About this many times as vigorous. In steps, so that a drag seldom grows another tree."""
    pace, own = 1.0, site.species
    while pace * _MOST_STRETCH < min(wanted, _MOST_PACE):
        pace *= _MOST_STRETCH
    while pace / _MOST_STRETCH > max(wanted, _LEAST_PACE):
        pace /= _MOST_STRETCH
    lengths = ("reach", "clear_height", "flat_top", "spread")
    changes = {name: min(own[name] * pace, 1000) for name in lengths}
    changes |= {"pace": pace, "ring_width": min(own["ring_width"] * pace, 0.1)}
    # A large crown is more open, or it would cost many times its species.
    changes["leaf_area"] = min(own["leaf_area"] * max(pace, 1), 10)
    changes["internode"] = own["internode"] * math.sqrt(max(pace, 1))
    return replace(site, species={**own, **changes})


def _growing_free(site: Site, life: Life, size: Size, age: int | None) -> Work[_Sized]:
    oldest = min(life.prime, age or life.prime)
    prime = min(_LEAST_PRIME, life.prime)
    while prime < oldest and _mean((yield from _stretch_at(site, prime, size))) > 1:
        yield (prime / oldest) ** 3
        prime += 1
    is_mature, life = prime == life.prime, life._replace(prime=prime)
    year = life.years_grown(age or prime)
    taller, _, _ = yield from _stretch_at(site, year, size)
    if is_mature and taller > 1 and not size.width:
        # Real trees that outgrow their kind are more slender.
        width = 1 / (yield from _stretch_at(site, year, Size(None, 1)))[0]
        size = size._replace(width=width * max(math.sqrt(taller), taller / 1.5))
    site = _paced(site, _mean((yield from _stretch_at(site, year, size))))
    stretch = yield from _stretch_at(site, year, size)
    giant = max(_mean(stretch) / (_MOST_STRETCH * _MOST_STRETCH), 1) if is_mature else 1
    x, y, z = (each / giant for each in stretch)
    return _Sized(replace(site, scale=site.scale * giant, stretch=(x, y, z)), life, giant)


def _sized(site: Site, life: Life, size: Size, age: int | None) -> Work[_Sized]:
    if len(site.attractors):
        return _in_crown(site, life, _stretched_cloud(site.attractors, site.stock, size))
    if not any(size):
        return _Sized(site, life)
    largest = max(size.height or 2 * (size.width or 0), size.width or 0) / site.scale
    if largest < bonsai.TALLEST and (age or math.inf) > _LEAST_PRIME:
        return _in_crown(site, life, bonsai.crowns(site.stock.positions, *size, site.seed))
    return (yield from _growing_free(site, life, size, age))


def _in_slowed_years(site: Site, life: Life) -> Site:
    species = {**site.species, "pruned_at": round(life.slowed(life.pruned_at)) or -1}
    neighbours = tuple((*row[:5], *map(life.slowed, row[5:])) for row in site.neighbours)
    return replace(site, species=species, neighbours=neighbours)


def _bowed_height(site: Site) -> float:
    """Only below a crown that the artist gave, which must stay where it is."""
    if site.routes:
        return float(site.routes.fork_height - site.origin[2])
    free = max(2.2 * site.species["clear_height"], 0.2 * site.species["reach"])
    return site.scale * site.stretch[2] * free


def grow(
    site: Site, life: Life, size: Size, age: int | None, flare: float
) -> Work[tuple[Skeleton, int]]:
    """`site` is at the real tree's scale. Also returns the age: if none is given, a fitting one."""
    size = Size() if (site.stock.parents >= 0).any() else size
    site, life, magnified, miniature = yield from _sized(site, life, size, age)
    age = age or life.prime
    tree = yield from years.grown(_in_slowed_years(site, life), life.years_grown(age))
    # A tree declines once it is old for its species, whatever its size.
    tree = ageing.declined(
        tree, life.since_pruning(age) / site.species["fill_years"] - 1, site.seed
    )
    girth = life.girth(age) * _mean(site.stretch)
    if site.routes:  # a thin crown on long limbs would have too little wood to stand
        girth *= max(
            _LEAST_STOUTNESS
            * min(age / life.prime, 1)
            * float(tree.root_distances.max() / tree.radii.max()),
            1,
        )
    tree = years.finished(stretching.thickened(tree, girth), flare)
    if site.routes:
        # Stay Inside spares bare limbs, and these may cross from one piece of a crown to the next.
        is_limb = (tree.tip_counts > _LIMB_SHARE * tree.at_root(tree.tip_counts)) & (
            tree.tip_counts > 20
        )
        tree = with_attributes(tree, bare=tree.is_bare | is_limb)
    bowed = _bowed_height(site)
    if site.species["sweep"] and bowed > 0 and not (tree.barriers or tree.is_pinned.any()):
        tree = stretching.swept(tree, site.species["sweep"], bowed, site.seed)
    if miniature:
        tree = cleared(bonsai.trained(tree, miniature, site.seed))
    if any(size):
        tree = cleared(stretching.to_size(tree, site.stretch, *size))
    if magnified != 1:
        tree = with_attributes(tree, leaf_scale=np.full(len(tree), magnified, np.float32))
    return life.dated(tree, age), age
