"""Flat cards that stand for the twigs and leaves that a budget drops."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .. import _core
from ..meshing.limbs import Limbs
from ..util.arrays import Array, Mask, diagonal, norms, rows, unit
from ..util.randomness import uniform
from .pieces import Pieces, across

_ROUNDS = 5
_CELLS = 5
_FACING_NEIGHBOURS = 8


class Clusters(NamedTuple):
    """Their pieces are `members[offsets[i]:offsets[i + 1]]`."""

    members: Array
    offsets: Array

    @classmethod
    def of(cls, members: Array, labels: Array) -> "Clusters":
        sizes = np.bincount(labels)
        return cls(
            members[np.argsort(labels, kind="stable")], np.append([0], np.cumsum(sizes[sizes > 0]))
        )

    @property
    def labels(self) -> Array:
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    def sums(self, values: Array) -> Array:
        return np.add.reduceat(values, self.offsets[:-1])

    def means(self, values: Array, weights: Array) -> Array:
        return self.sums(values * weights[:, None]) / self.sums(weights)[:, None]

    def spans(self, lows: Array, highs: Array) -> Array:
        starts = self.offsets[:-1]
        return np.column_stack(
            [np.minimum.reduceat(lows, starts), np.maximum.reduceat(highs, starts)]
        )


@dataclass(frozen=True, eq=False)
class Cards:
    origins: Array
    frames: Array  # (n, 3, 3): the axes across, along and out of the card
    spans: Array  # (n, 2, 2): from where to where it reaches, across and along
    clusters: Array  # the one that it shows
    points: Array  # of the limbs: where it is attached
    stems: Array  # of the limbs: the wood from here down to `points` is drawn on it too

    def __len__(self) -> int:
        return len(self.origins)

    def subset(self, chosen: Array) -> "Cards":
        return Cards(**{name: each[chosen] for name, each in vars(self).items()})

    def corners(self) -> Array:
        """(n, 4, 3), anticlockwise from the least of both spans."""
        x, y = self.spans[:, 0, [0, 1, 1, 0], None], self.spans[:, 1, [0, 0, 1, 1], None]
        return self.origins[:, None] + x * self.frames[:, None, 0] + y * self.frames[:, None, 1]


def _facing(pieces: Pieces, places: Array) -> Array:
    """The way that the leaves round each place face; zero if there are too few."""
    leaves = np.flatnonzero(pieces.kinds > 0)
    if len(leaves) < _FACING_NEIGHBOURS:
        return np.zeros_like(places)
    centres = rows(pieces.centres, leaves).astype(np.float32)
    near = _core.nearest_points(centres, places.astype(np.float32), _FACING_NEIGHBOURS)
    return unit(unit(pieces.matrices[leaves, :, 2])[near].mean(axis=1))


def clustered(
    pieces: Pieces, limbs: Limbs, is_kept: Mask, count: int, exposure: Array, is_climber: bool
) -> Clusters:
    """By k-means over the leaves and the dropped limbs' tips. A limb goes where its tip does.
    Exposed pieces weigh more, and so get smaller cards."""
    tips = limbs.offsets[1:] - 1
    items: Array = np.append(tips[~is_kept[tips]], np.arange(len(is_kept), len(pieces.kinds)))
    places = rows(pieces.centres, items)
    if is_climber:  # moved off the wall, so that no cluster goes round a corner
        places = (places + _facing(pieces, places) * diagonal(places) / count**0.5).astype("f")
    areas = pieces.areas.astype(float)
    areas[tips] = np.add.reduceat(areas[: len(is_kept)], limbs.offsets[:-1])
    weights = areas[items] * (exposure[items] + 0.03) ** 1.5 + 1e-30
    # A sample in proportion to area, without repeats.
    randoms = np.log(uniform(len(items), 0) + 1e-30) / weights
    centres = rows(places, np.argsort(-randoms, kind="stable")[:count])
    for _ in range(_ROUNDS):
        labels = _core.nearest_points(centres, places)
        totals = np.bincount(labels, weights)
        sums = np.column_stack([np.bincount(labels, weights * each) for each in places.T])
        centres = (sums[totals > 0] / totals[totals > 0, None]).astype(np.float32)
    by_piece = np.full(len(areas), -1)
    by_piece[items] = labels
    by_piece[: len(is_kept)] = by_piece[tips][limbs.owners]
    members = np.flatnonzero(by_piece >= 0)
    return Clusters.of(members, by_piece[members])


def _outermost(pieces: Pieces, clusters: Clusters) -> Clusters:
    """Only their leaves and the tips of their limbs, which is all that a card must fit."""
    members = clusters.members
    is_inner = (pieces.kinds[members] == 0) & (np.roll(members, -1) == members + 1)
    is_inner &= pieces.areas[np.roll(members, -1)] > 0
    is_inner[clusters.offsets[1:] - 1] = False
    return Clusters(members[~is_inner], np.append([0], np.cumsum(~is_inner))[clusters.offsets])


def _spans(pieces: Pieces, clusters: Clusters, origins: Array, axes: Array) -> Array:
    """Along one axis for each cluster."""
    labels, members = clusters.labels, clusters.members
    offsets = rows(pieces.centres, members) - rows(origins, labels)
    along = np.einsum("ij,ij->i", offsets, rows(axes, labels))
    reach = pieces.reach(members, rows(axes.astype(np.float32), labels))
    spans = clusters.spans(np.minimum(along - reach, 0), np.maximum(along + reach, 0))
    return spans + np.array([-1, 1]) * (1e-3 * np.abs(spans).max() or 1e-6)


def _cards_of(
    pieces: Pieces,
    clusters: Clusters,
    origins: Array,
    x: Array,
    y: Array,
    points: Array,
    stems: Array,
) -> Cards:
    ends = _outermost(pieces, clusters)
    spans = np.stack([_spans(pieces, ends, origins, each) for each in (x, y)], axis=1)
    frames = np.stack([x, y, np.cross(x, y)], axis=1)
    return Cards(origins, frames, spans, np.arange(len(origins)), points, stems)


def joined(parts: list[Cards]) -> Cards:
    return Cards(
        **{name: np.concatenate([vars(each)[name] for each in parts]) for name in vars(parts[0])}
    )


def _middles(pieces: Pieces, clusters: Clusters) -> tuple[Array, Array]:
    """Each one's centre of area, and the point of the limbs that carries the piece nearest it."""
    places = rows(pieces.centres, clusters.members)
    middles = clusters.means(places, pieces.areas[clusters.members] + 1e-30)
    gaps, starts = norms(places - rows(middles, labels := clusters.labels)), clusters.offsets[:-1]
    nearest = np.flatnonzero(gaps == np.minimum.reduceat(gaps, starts)[labels])
    return middles, pieces.points[clusters.members[nearest[np.searchsorted(nearest, starts)]]]


def crossed(pieces: Pieces, clusters: Clusters, held_by: Array, seats: Array) -> Cards:
    """Two for each cluster, at right angles, which meet in a line from the wood through its middle.

    `seats` are where the points of the limbs lie on the reduced wood.
    """
    middles, stems = _middles(pieces, clusters)
    points = held_by[stems]
    origins = rows(seats, points)
    y = unit(middles - origins + (0, 0, 1e-9))
    # One lies about level, as leaves do.
    level, rolls = across(y), (uniform(len(y), 2) - 0.5)[:, None]
    x = level * np.cos(rolls) + np.cross(y, level) * np.sin(rolls)
    sides = (x, np.cross(y, x))
    return joined([_cards_of(pieces, clusters, origins, each, y, points, stems) for each in sides])


def lying(pieces: Pieces, clusters: Clusters) -> Cards:
    """One for each cluster of a climber. It faces as the leaves do, and lies on top of them, so
    that it keeps out of what they cover."""
    members, labels = clusters.members, clusters.labels
    middles, stems = _middles(pieces, clusters)
    offsets = rows(pieces.centres, members) - rows(middles, labels)
    facing = unit(clusters.sums(_facing(pieces, rows(pieces.centres, members))))
    scatter = clusters.sums(offsets[:, :, None] * offsets[:, None])
    # Where the leaves are too few to span a plane, their own facing decides.
    scale = np.trace(scatter, axis1=1, axis2=2)[:, None, None] + 1e-30
    out = np.linalg.eigh(scatter / scale - 0.8 * facing[:, :, None] * facing[:, None])[1][:, :, 0]
    out *= np.where(np.einsum("ij,ij->i", out, facing) < 0, -1, 1)[:, None]
    heights = np.einsum("ij,ij->i", offsets, rows(out, labels))
    origins = middles + out * clusters.spans(heights, heights)[:, 1:]
    x = across(out)
    return _cards_of(pieces, clusters, origins, x, np.cross(out, x), stems, stems)


def above(cards: Cards, wood: Array) -> Cards:
    """A climber's cards, lifted until no wood under them pokes through, and so no wall does."""
    first, second, _, last = cards.corners().transpose(1, 0, 2)
    u, v = (each.ravel()[:, None, None] for each in np.mgrid[0:1:3j, 0:1:3j])
    probes = first + u * (second - first) + v * (last - first)
    nearest = wood[_core.nearest_points(wood, probes.reshape(-1, 3).astype(np.float32))]
    heights = np.einsum("pnk,nk->pn", nearest.reshape(probes.shape) - probes, cards.frames[:, 2])
    lifts = np.clip(heights.max(axis=0), 0, 0.15 * norms(last - second))
    return replace(cards, origins=cards.origins + cards.frames[:, 2] * lifts[:, None])


def _features(pieces: Pieces, clusters: Clusters, cards: Cards) -> tuple[Array, Array]:
    """For each card: a coarse picture of its cluster, its proportions and its colour. And its size
    across and along, which is the cluster's spread and how far out its middle is."""
    count, members, labels = len(clusters.offsets) - 1, clusters.members, clusters.labels
    areas = pieces.areas[members] + 1e-30
    colors = np.sqrt(clusters.means(rows(pieces.colors, members), areas))
    looks, sizes = [], []
    for first in range(0, len(cards), count):
        offsets = rows(pieces.centres, members) - rows(cards.origins, first + labels)
        flat = np.einsum("nij,nj->ni", rows(cards.frames[:, :2], first + labels), offsets)
        middles = clusters.means(flat, areas)
        flat -= rows(middles, labels)
        spreads = np.sqrt(clusters.means(flat**2, areas) + clusters.sums(areas)[:, None] / 12)
        at = ((flat / rows(spreads, labels) / 4 + 0.5) * _CELLS).astype(np.intp)
        spots = labels * _CELLS**2 + at.clip(0, _CELLS - 1) @ (1, _CELLS)
        depths = np.bincount(spots, areas, count * _CELLS**2).reshape(count, -1)
        depths = depths * (_CELLS / 4) ** 2 / spreads.prod(axis=1, keepdims=True)
        size = np.column_stack([spreads[:, 0], np.hypot(middles[:, 1], spreads[:, 1])])
        shape = (
            np.column_stack([spreads[:, 1], size[:, 0], clusters.sums(areas) ** 0.5]) / size[:, 1:]
        )
        looks.append(
            np.column_stack(
                [1.5 * depths / (1 + depths), 4 * np.log(shape), np.log(size[:, 1]), 6 * colors]
            )
        )
        sizes.append(size)
    return np.concatenate(looks), np.concatenate(sizes)


def _nearest(looks: Array, others: Array) -> Array:
    return np.argmin(np.square(others).sum(axis=1) - 2 * looks @ others.T, axis=1)


def shared(
    pieces: Pieces, clusters: Clusters, cards: Cards, most: int
) -> tuple[Array, Array, Cards]:
    """Picks the cards that get a picture. Returns those, the one that each card shows, and the
    cards with the shape of that, so that leaves keep their proportions and stems meet the wood."""
    if len(cards) <= most:
        return np.arange(len(cards)), np.arange(len(cards)), cards
    looks, sizes = _features(pieces, clusters, cards)
    centres = looks[np.argsort(uniform(len(looks), 3))[:most]]
    for _ in range(_ROUNDS):
        alike = Clusters.of(np.arange(len(looks)), _nearest(looks, centres))
        centres = alike.means(looks[alike.members], np.ones(len(looks)))
    models = np.unique(_nearest(centres, looks))
    tiles = _nearest(looks, looks[models])
    scales = sizes / sizes[models][tiles]
    return models, tiles, replace(cards, spans=cards.spans[models][tiles] * scales[:, :, None])
