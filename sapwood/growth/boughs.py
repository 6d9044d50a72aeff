"""How a species fills a crown along routes: in boughs with sky between them, each in its years."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .. import _core
from ..util.arrays import Array, Floats, Ints, dots, eased, means_by, rows, unit
from . import crown_space
from .crown_routes import Routes

Species = Mapping[str, float]

# A habit beyond these would leave the underside or the oldest part of a crown empty.
_AT_LEAST = {"side_vigour": 0.75, "sprouting": 0.3, "recovery": 0.15, "self_pruning": 0.4}
_AT_MOST = {
    "branch_cosine": 0.7, "limb_cosine": 0.7, "upward": 0.06, "weeping": 1.5, "flatness": 0.5,
    "shade_limit": 0.1, "spread": 0, "flat_top": 0, "sag": 0,
}  # fmt: skip
# A year's internodes in a cubic metre of a 10 m oak. More would close the sky between them.
_MOST_SHOOTS = 35
# As shares of the prime: when the outline is reached, and how long before its call a place opens.
_FILLED_AT, _OPENS_BEFORE = 0.8, 0.07
_FEWEST_BOUGHS = 9
# Fewer attractors leave gaps enough by themselves.
_FEWEST_GOALS = 400


class Plan(NamedTuple):
    """What the core needs of a crown. In metres from the first root."""

    points: Floats
    waypoints: Ints
    space: crown_space.Space
    openings: Floats  # by cell of the space
    visit_distance: float


def _power_3_4(value: float) -> float:
    """Without `pow`, whose last bit differs between platforms."""
    return math.sqrt(value) * math.sqrt(math.sqrt(value))


def species_for(own: Species, length: float, own_length: float, miniature: float) -> Species:
    """For a crown whose longest route has this length, where a free tree's has `own_length`.

    A crown needs some years to fill with twigs, and would mat with them in many more. So the size
    bounds the prime, and the pace follows from that.
    """
    share, root, own_prime = length / (1.15 * own_length), math.sqrt(length), own["fill_years"]
    prime = round(min(max(own_prime * min(0.75 * math.sqrt(share), 1), 9 * root), 11.5 * root))
    pace = share * own_prime / prime
    shoot = min(own["shoot"] * pace, 0.11 * root)
    # Small leaves and small crowns need more shoots to look as full.
    fineness = math.sqrt(0.1 / min(max(own["leaf_area"], 0.028), 0.08))
    return {
        **own,
        **{name: max(own[name], least) for name, least in _AT_LEAST.items()},
        **{name: min(own[name], most) for name, most in _AT_MOST.items()},
        "prime": prime,
        "miniature": miniature,
        "pace": shoot / own["shoot"],
        "led_pace": 1.85 * length / prime / shoot,
        "reach": 1.7 * length,
        "most_shoots": _MOST_SHOOTS * fineness * _power_3_4(10 / length) * (1 + 1.5 * miniature),
        "ring_width": own["ring_width"] * min(pace, 1),
        "leader_years": min(own["leader_years"] * prime / own_prime, prime),
        "clear_height": own["clear_height"] * min(share, 1),
    }


def _depth_of(points: Floats) -> float:
    """The mean length of a level line of sight through them."""
    cell = 1.5 * _core.point_spacing(points) or 1.0
    cells = np.unique(np.floor(points / cell).astype(np.int64), axis=0)
    seen = max(len(np.unique(cells[:, axes], axis=0)) for axes in ([0, 2], [1, 2]))
    return cell * len(cells) / seen


class _Boughs:
    """Voronoi cells, flattened as the species' sprays are, less a gap between neighbours."""

    def __init__(self, goals: Floats, species: Species, length: float) -> None:
        miniature = species["miniature"]
        flat = (1.5 + 1.2 * species["flatness"]) / (1 + 0.3 * species["weeping"])
        self.squash = np.array([1, 1, flat + miniature * (2.6 - flat)], np.float32)
        size = (0.42 + 0.2 * miniature) * _power_3_4(length)
        # Sky shows through a thin crown anyway, and leaves reach into a small tree's gaps.
        self.gap = min(0.245 * size, 0.11 * _depth_of(goals) + 0.05 * size)
        self.gap *= 1 + 1 / length + 0.6 * miniature
        squashed = goals * self.squash
        cell = _core.point_spacing(squashed) / size
        count = min(max(int(len(goals) * cell * cell * cell), _FEWEST_BOUGHS), len(goals))
        self.centres = rows(squashed, _core.thin_evenly(squashed, count))
        for _ in range(2):
            owners = np.unique(_core.nearest_points(self.centres, squashed), return_inverse=True)[1]
            self.centres = means_by(owners, squashed).astype(np.float32)

    def share(self, points: Floats) -> Array:
        """1 within a bough, and 0 in a gap. The two nearest borders round a corner off."""
        squashed = points * self.squash
        nearest = _core.nearest_points(self.centres, squashed, min(3, len(self.centres)))
        own, *others = (rows(self.centres, each) for each in nearest.T)
        squares = np.zeros(len(points))
        for other in others:
            distances = dots((own + other) / 2 - squashed, unit(other - own))
            squares += np.square(np.maximum(1 - distances / (2 * self.gap), 0))
        return 1 - eased(np.sqrt(squares), 0.68, 0.85)


def _call_years(routes: Routes, species: Species, led_shoot: float) -> Array:
    first = min(routes.arrivals[routes.parents < 0].min(), 0.9)
    progress = np.maximum((routes.arrivals - first) / (1 - first), 0)
    begin, end = max(routes.fork_height, 0) / led_shoot, _FILLED_AT * species["prime"]
    return begin + (end - begin) * progress * (0.7 + 0.3 * progress)


def plan(routes: Routes, cloud: Floats, species: Species) -> Plan:
    """The routes and the cloud are in metres."""
    length = float(routes.distances.max()) or 1.0
    shoot = species["shoot"] * species["pace"]
    space = crown_space.of(cloud, length / 80)
    filled = np.flatnonzero(space.room.ravel() > 0.01)
    centres = space.centres(filled)
    room, openings = np.zeros((2, space.room.size), np.float32)
    room[filled], is_leafy = space.room.ravel()[filled], routes.is_goal
    if not species["clipped"] and is_leafy.sum() >= _FEWEST_GOALS:
        boughs = _Boughs(routes.points[is_leafy], species, length)
        room[filled] *= 0.92 * boughs.share(centres)
        is_leafy = is_leafy & (boughs.share(routes.points) > 0.7)
    years = _call_years(routes, species, shoot * species["led_pace"])
    openings[filled] = years[_core.nearest_points(routes.points, centres)]
    is_used = _core.sum_beyond(routes.parents, is_leafy.astype(np.float64)) > 0
    is_used[0] = True
    numbers = np.append(np.cumsum(is_used) - 1, -1)
    spacing = min(_core.point_spacing(routes.points), length / 15)
    return Plan(
        routes.points[is_used],
        np.column_stack([numbers[routes.parents], years, is_leafy])[is_used].astype(np.int32),
        space._replace(room=room.reshape(space.room.shape)),
        openings - np.float32(_OPENS_BEFORE * species["prime"]),
        max(0.43 * shoot * max(species["led_pace"], 1), 0.6 * spacing),
    )
