"""Where plants stand along the foot of a mesh."""

from typing import NamedTuple

import numpy as np

from .. import _core
from ..geometry import Mesh, networks, solids
from ..geometry.daylight import sees_the_sky
from ..util.arrays import Array, Ints, means_by, norms, rows

MAX_ROOTS = 5000
_SAMPLES_A_CELL, _ROWS_AT_ONCE = 12, 256
# What lies more steeply above another part of its piece, as an arch does, is not its foot.
_STEEPEST = 0.7


class Feet(NamedTuple):
    places: Array
    pieces: Ints


def _joined_where_they_touch(mesh: Mesh, pieces: Ints) -> Ints:
    """By their bounding boxes, so that a house with its roof and frames is one piece."""
    count, corners = int(pieces.max()) + 1, mesh.vertices[mesh.triangles]
    low, high = np.full((count, 3), np.inf), np.full((count, 3), -np.inf)
    np.minimum.at(low, pieces, corners.min(axis=1))
    np.maximum.at(high, pieces, corners.max(axis=1))
    high += 1e-3 * mesh.diagonal
    links = []
    for first in range(0, count, _ROWS_AT_ONCE):
        own = slice(first, first + _ROWS_AT_ONCE)
        touch = ((low[own, None] <= high) & (high[own, None] >= low)).all(axis=2)
        links.append(np.argwhere(touch) + np.array([first, 0]))
    groups = _core.label_groups(np.concatenate(links).astype(np.int32), count)
    return np.unique(groups, return_inverse=True)[1][pieces].astype(np.int32)


def _lowest_by_cell(points: Array, pieces: Array, cell: float) -> Array:
    x, y = (np.unique(np.floor(each / cell), return_inverse=True)[1] for each in points.T[:2])
    cells = (pieces.astype(np.int64) * len(points) + x) * len(points) + y
    return networks.least_of_each(cells, points[:, 2])


def _is_foot(own: Feet, others: Feet, tolerance: float) -> Array:
    """Both are in order of piece."""
    found = []
    for first in range(0, len(own.places), _ROWS_AT_ONCE):
        places, pieces = (each[first : first + _ROWS_AT_ONCE] for each in own)
        near = slice(*np.searchsorted(others.pieces, (pieces[0], pieces[-1] + 1)))
        x, y, z = (places[:, None, axis] - others.places[near, axis] for axis in range(3))
        is_above = z > _STEEPEST * np.sqrt(x * x + y * y) + tolerance
        found.append(~(is_above & (pieces[:, None] == others.pieces[near])).any(axis=1))
    return np.concatenate(found)


def feet_of(mesh: Mesh, is_outside: bool, samples: int) -> Feet:
    """Places all along the foot of each piece. One outside is where a climber could stand."""
    surface, pieces = mesh.surface, solids.pieces_of(mesh)
    if pieces.max() >= 4 * MAX_ROOTS:
        raise ValueError(
            f"The source has {pieces.max() + 1:,} pieces: the most is {4 * MAX_ROOTS:,}"
        )
    pieces = _joined_where_they_touch(mesh, pieces) if is_outside else pieces
    middles = mesh.vertices[mesh.triangles].mean(axis=1)
    lowest = networks.least_of_each(pieces, middles[:, 2])  # so that no small piece is missed
    cover, gap = surface.cover(samples)[0], (surface.area / samples) ** 0.5
    points = np.vstack([middles[lowest], cover])
    owners = pieces[np.append(lowest, surface.closest_points(cover).triangles)]
    cell, most = gap, samples // _SAMPLES_A_CELL + 4 * len(lowest)
    while len(bottom := _lowest_by_cell(points, owners, cell)) > most:
        cell *= 1.5
    open_air = bottom
    if is_outside and len(lit := np.flatnonzero(sees_the_sky(surface, points))):
        open_air = lit[_lowest_by_cell(points[lit], owners[lit], cell)]
    tried = Feet(points[open_air], owners[open_air])
    is_kept = _is_foot(tried, Feet(points[bottom], owners[bottom]), 2 * gap)
    is_kept[networks.least_of_each(tried.pieces, tried.places[:, 2])] = True
    # A sample on a wall slides down to its lower edge.
    places = surface.closest_points(tried.places[is_kept] - (0, 0, 3 * gap * is_outside)).places
    return Feet(places, tried.pieces[is_kept])


def _centred(places: Array, chosen: Array) -> Array:
    """Lloyd's iteration, among the places."""
    for _ in range(2):
        centres = means_by(_core.nearest_points(places[chosen], places), places)
        chosen = np.unique(_core.nearest_points(places, centres.astype(np.float32)))
    return chosen


def spread(feet: Feet, given: Array, spacing: float, is_centred: bool, seed: int) -> Array:
    """Places `spacing` or more from each other and from those `given`. Each piece has one."""
    hosts = feet.pieces[_core.nearest_points(feet.places, given)] if len(given) else np.empty(0)
    randoms, found = _core.uniform_by_key(np.arange(len(feet.places), dtype=np.int32), seed), []
    for own in np.split(np.arange(len(randoms)), np.flatnonzero(np.diff(feet.pieces)) + 1):
        places, chosen = rows(feet.places, own), []
        gaps = np.full(len(own), np.inf)
        for root in given[hosts == feet.pieces[own[0]]]:
            gaps = np.minimum(gaps, norms(places - root))
        for index in np.argsort(randoms[own], kind="stable").tolist():
            if gaps[index] >= spacing:
                chosen.append(index)
                gaps = np.minimum(gaps, norms(places - places[index]))
        picked = np.array(chosen, np.intp)
        found.append(places[_centred(places, picked) if is_centred and chosen else picked])
    return np.concatenate(found)
