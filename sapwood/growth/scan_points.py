"""Prepares a scan's points: drops the strays, and tells its trees apart."""

import numpy as np

from .. import _core
from ..geometry import networks
from ..util.arrays import Array, Floats, Ints, norms
from .radius_fitting import upright_radius

_NEIGHBOURS = 9
# A stray lies this many times as far from the rest as the sparser points do from each other, in a
# group of at most this many.
_APART, _MOST_STRAYS = 5, 6
# Trunks are looked for in these lowest shares of the height: a slope needs a thick slab, and low
# branches a thin one.
_SLABS = (0.2, 0.12, 0.07)
# A trunk has at least these shares of the slab's height, of the largest piece's points, and of the
# thickest trunk's radius.
_LEAST_RISE, _LEAST_POINTS, _LEAST_RADIUS = 0.3, 0.02, 0.2
# One that starts high in the slab has this share of the most points for an area of bark. With
# fewer, its circle is one through a few twigs.
_LEAST_DENSITY = 0.2


def without_strays(points: Floats) -> Floats:
    """A scanner records dust, birds and reflections too."""
    places, copies = np.unique(points, axis=0, return_inverse=True)
    if len(places) <= 2 * _MOST_STRAYS:
        return points
    near = _core.nearest_points(places, places, _MOST_STRAYS + 1)[:, -1]
    gaps = norms(places[near] - places)
    return points[(gaps <= _APART * np.quantile(gaps, 0.9))[copies.ravel()]]


def _trunks(points: Floats, links: Ints, lengths: Floats, share: float) -> list[Array]:
    """The foot of each round, upright piece that passes up through the lowest slab."""
    rises = points[:, 2] - points[:, 2].min()
    slab = share * float(rises.max())
    is_low = (rises[links] < slab).all(axis=1)
    if not is_low.any():
        return []
    is_low &= lengths <= 3 * np.median(lengths[is_low])
    groups = _core.label_groups(links[is_low], len(points))
    sizes = np.bincount(groups)
    found: list[tuple[Array, Array, float]] = []
    densest = 0.0
    for group in np.argsort(-sizes, kind="stable")[
        : np.sum(sizes > max(_LEAST_POINTS * sizes.max(), 20))
    ]:
        own = np.flatnonzero(groups == group)
        foot = own[rises[own] < rises[own].min() + _LEAST_RISE * slab / 2]
        middle, radius = points[foot, :2].mean(axis=0), upright_radius(points[own], slab / share)
        is_upright = rises[own].max() > 0.9 * slab and np.ptp(rises[own]) > _LEAST_RISE * slab
        # Two sides of one trunk are apart too, if each was scanned from one place.
        is_new = all(np.hypot(*(middle - at)) > 1.5 * (radius + other) for _, at, other in found)
        if is_upright and is_new and 0 < radius < slab:
            densest = max(densest, density := len(own) / (radius * np.ptp(rises[own])))
            if rises[own].min() < slab / 2 or density > _LEAST_DENSITY * densest:
                found.append((foot, middle, radius))
    # A branch that hangs to the ground is far thinner than a trunk.
    thickest = max((radius for _, _, radius in found), default=0)
    return [foot for foot, _, radius in found if radius > _LEAST_RADIUS * thickest]


def trees_of(points: Floats) -> Ints:
    """For each point, the number of the trunk that is nearest along the wood."""
    links = networks.neighbour_links(points, _NEIGHBOURS)
    lengths = networks.link_lengths(points, links)
    trunks = max((_trunks(points, links, lengths, share) for share in _SLABS), key=len)
    if len(trunks) < 2:
        return np.zeros(len(points), np.int32)
    links = networks.bridged(points, links, int(trunks[0][0]))
    starts, owners = np.full(len(points), np.inf), np.zeros(len(points), np.int32)
    for number, foot in enumerate(trunks):
        starts[foot], owners[foot] = 0, number
    previous = _core.shortest_paths(links, networks.link_lengths(points, links), starts)[1]
    origins = np.where(previous < 0, np.arange(len(points)), previous)
    while not np.array_equal(further := origins[origins], origins):
        origins = further
    return owners[origins]
