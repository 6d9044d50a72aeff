"""Picks the wood that is thick enough for a surface of strands, and resamples it for the core."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..skeleton.strand_recipe import STAYS_A_TUBE
from ..util.arrays import Array, Doubles, Ints, Mask, bounds, eased, norms, rows
from .limbs import Limbs

# In cells: the least radius that the grid can hold, and the most that the trunk gets.
THINNEST, _FINEST = 1.05, 24
# Triangles for each square cell of a smooth tube's area, as measured on the species.
_TRIANGLES_A_CELL = 3.25
_MOST_CELLS_ACROSS = 200_000
# In cells, on a lean surface: a slimmer limb is a tube from this far beyond stouter wood.
_SLIMMEST, _COLLAR = 2.1, 5.6
# A lean surface would drop most faces of the finest grid, so its cells are this much larger.
_LEAN_CELL = 1.25


@dataclass(frozen=True, eq=False)
class Axes:
    """Samples along the thick limbs, in cells from `origin`."""

    cell: float
    origin: Doubles
    is_thick: Mask  # by point of the limbs
    places: Doubles  # a point's index, plus the share of the way to the next
    positions: Doubles
    radii: Doubles
    offsets: Ints
    hosts: Ints

    @cached_property
    def owners(self) -> Array:
        return np.repeat(np.arange(len(self.hosts)), np.diff(self.offsets))

    def nearest_to(self, points: Array) -> Array:
        """A sample for each of these thick points."""
        return np.searchsorted(self.places, points - 1e-6)


def at_places(values: Array, places: Array) -> Array:
    """Values by point, between the points."""
    below = places.astype(np.intp)
    low, high = rows(values, below), rows(values, np.minimum(below + 1, len(values) - 1))
    return low + ((high - low).T * (places - below).astype(values.dtype)).T


def _cell_within(limbs: Limbs, triangles: int) -> float:
    """The finest cell at which the wood that is thick enough for it fits in the budget."""
    low, high = bounds(limbs.positions)
    finest = max(float(limbs.radii.max()) / _FINEST, (high - low).max() / _MOST_CELLS_ACROSS, 1e-9)
    cells = finest * 1.02 ** np.arange(200)
    ranks = np.searchsorted(THINNEST * cells, limbs.radii, "right")
    areas = np.bincount(ranks, 2 * np.pi * limbs.radii * limbs.lengths, len(cells) + 1)
    thicker = np.cumsum(areas[::-1])[::-1][1:]
    return float(cells[np.argmax(_TRIANGLES_A_CELL * thicker <= triangles * cells**2)])


def _is_near_stout_wood(limbs: Limbs, cell: float) -> Mask:
    """Or is stout itself. The trunk is, however slim."""
    is_stout = limbs.radii >= min(_SLIMMEST * cell, 0.3 * limbs.radii.max())
    arcs, hosts = np.cumsum(limbs.lengths, dtype=np.float64), limbs.anchors[:, 0]
    starts = limbs.offsets[:-1]
    # Where along each limb it last was in stout wood: its own, or its host's.
    inside = np.where(is_stout[hosts] | (hosts < 0), arcs[starts] + limbs.radii[hosts], -np.inf)
    last = np.maximum.accumulate(np.where(is_stout, np.arange(len(arcs)), 0))
    own = np.where(last >= starts[limbs.owners], arcs[last], -np.inf)
    return is_stout | (
        arcs - limbs.lengths < np.maximum(inside[limbs.owners], own) + _COLLAR * cell
    )


def _thick_points(limbs: Limbs, cell: float, is_lean: bool) -> Mask:
    """Each limb's run from its start, if it leaves thick wood. Joins stay tubes."""
    starts, owners = limbs.offsets[:-1], limbs.owners
    is_thin = (limbs.radii < THINNEST * cell) | (limbs.attributes.get(STAYS_A_TUBE, 0) > 0)
    if is_lean:
        is_thin |= ~_is_near_stout_wood(limbs, cell)
    thin_so_far = np.cumsum(is_thin)
    is_thick: Mask = thin_so_far == (thin_so_far - is_thin)[starts][owners]
    has_run = np.bincount(owners, is_thick * limbs.lengths) > cell
    has_run &= limbs.anchors[:, 1] < 0
    hosts = limbs.anchors[:, 0]
    while True:
        is_thick &= has_run[owners]
        is_held = is_thick[hosts] | (hosts < 0)
        if is_held[has_run].all():
            return is_thick
        has_run &= is_held


def axes_of(limbs: Limbs, triangles: int, is_lean: bool) -> Axes | None:
    """None if no wood is thick enough."""
    cell = _cell_within(limbs, triangles) * (_LEAN_CELL if is_lean else 1)
    is_thick = _thick_points(limbs, cell, is_lean)
    points = np.flatnonzero(is_thick)
    if not len(points):
        return None
    chosen, firsts = np.unique(limbs.owners[points], return_index=True)
    steps = limbs.lengths[points] / np.maximum(0.5 * limbs.radii[points], 1.5 * cell)
    steps[firsts] = 1
    marks = np.cumsum(steps + 1e-9)
    starts, ends = marks[firsts], marks[np.append(firsts[1:], [len(points)]) - 1]
    counts = np.ceil(ends - starts).astype(np.intp) + 1
    offsets = np.append([0], np.cumsum(counts))
    owners = np.repeat(np.arange(len(chosen)), counts)
    shares = (np.arange(offsets[-1]) - offsets[owners]) / (counts - 1)[owners]
    wanted = np.minimum(starts[owners] + shares * (ends - starts)[owners], ends[owners])
    places = np.interp(wanted, marks, points)

    origin = limbs.positions[points[0]].astype(np.float64)
    positions = at_places((limbs.positions - origin) / cell, places)
    radii = at_places(limbs.radii.astype(np.float64) / cell, places)
    # Thick wood has buried its kinks. Thin wood must stay where the tubes will take over.
    weights = (0.25 * eased(radii, 1.5, 3) * (shares > 0) * (shares < 1))[1:-1, None]
    for _ in range(3):
        positions[1:-1] += weights * np.diff(positions, 2, axis=0)
    anchors = limbs.anchors[chosen, 0]
    hosts = np.where(anchors < 0, -1, np.searchsorted(places, anchors - 1e-6))
    offsets, hosts = offsets.astype(np.int32), hosts.astype(np.int32)
    return Axes(cell, origin, is_thick, places, positions, radii, offsets, hosts)


def tangents(axes: Axes, samples: Array) -> Array:
    """Unit vectors along the wood."""
    limbs = axes.owners[samples]
    before = np.maximum(samples - 1, axes.offsets[limbs])
    after = np.minimum(samples + 1, axes.offsets[limbs + 1] - 1)
    chords = rows(axes.positions, after) - rows(axes.positions, before)
    return chords / np.maximum(norms(chords), 1e-9)[:, None]
