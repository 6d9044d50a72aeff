"""Where children sit along limbs, and how they are set round them."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from .. import _core
from ..fields import Elements, elements_of
from ..skeleton import Skeleton, levels
from ..skeleton.rebuilding import fresh_ids, rebuild, with_attributes
from ..util import checks
from ..util.arrays import Array, Floats, Ints, ranks_within, rows

MAX_CHILDREN = 1_000_000
GOLDEN_ANGLE = 137.508
# Saved files hold a choice's position, so only ever append.
ARRANGEMENTS = {
    "SPIRAL": "One at a time, each turned on from the last",
    "TWO_RANKED": "Left and right in turn, in one plane",
    "PINNATE": "In pairs in one plane, as on a feather",
    "OPPOSITE": "In pairs, each across the one before",
    "WHORLED": "In rings, each turned to lie between those of the last",
    "FAN": "All from one point, in one plane",
}
FLAT = ("TWO_RANKED", "PINNATE", "FAN")


class Seats(NamedTuple):
    """By child."""

    nodes: Ints  # the end of its parent's segment
    backs: Floats  # the share of the way from there to the segment's start
    positions: Floats
    directions: Floats  # of the parent
    sides: Floats
    limb_keys: Ints
    limb_lengths: Array
    ranks: Ints  # on its parent, from 0
    shares: Array  # 0 at the first seat on its parent, and 1 at the last

    @property
    def keys(self) -> Ints:
        mixed = (self.limb_keys.astype(np.int64) * 1_000_003 + self.ranks) * 48_271
        return (mixed % (2**31 - 1) + 1).astype(np.int32)

    def only(self, chosen: Array) -> "Seats":
        return Seats(*(rows(each, chosen) for each in self))

    def interpolated(self, tree: Skeleton, values: Array) -> Array:
        own = rows(values, self.nodes)
        if values.dtype.kind != "f":
            return own
        backs = self.backs.reshape(-1, *[1] * (values.ndim - 1))
        return own + (rows(values, tree.parents_or_self[self.nodes]) - own) * backs

    def elements(self, tree: Skeleton) -> Elements:
        """A field reads the parent's values there."""

        def read(reader: Callable[[], Array]) -> Array:
            return self.interpolated(tree, reader())

        readers: dict[str, Callable[[], Array]] = {
            name: partial(read, reader) for name, reader in elements_of(tree).readers.items()
        }
        readers |= {"along": self.shares.view, "id": self.keys.view}
        readers |= {"position": self.positions.view, "direction": self.directions.view}
        return Elements(len(self.nodes), readers, "the parents")


class Stretch(NamedTuple):
    """From `start` to `end`, as shares of a limb's last `span` of length."""

    start: float
    end: float
    span: float


def keys_of(tree: Skeleton, nodes: Array) -> Ints:
    own = tree.attribute(levels.KEY, tree.ids)[nodes]
    return np.where(own > 0, own, tree.ids[nodes]).astype(np.int32)


def _steps_by_spacing(firsts: Array, lasts: Array) -> tuple[Array, Array]:
    """Seats are whole spacings from the limb's base, and so stay put while it lengthens."""
    firsts = np.maximum(np.ceil(firsts - 1e-4), 1)
    return firsts, np.maximum(np.floor(lasts + 1e-4) - firsts + 1, 0)


def along_limbs(
    tree: Skeleton,
    heads: Ints,
    stretch: Stretch,
    counts: Array,
    spacing: float | Array | None,
    together: int | None,
    check: Callable[[int], None] | None,
) -> Seats:
    """`counts` of children on each of these limbs, or a seat at every `spacing`. A seat holds
    `together` of them, or with None all of the count."""
    weights = np.ones(len(tree)) / (1 if spacing is None else spacing)
    sides = tree.attribute(levels.SIDE, tree.positions)
    hosts = (tree.parents, tree.onward_children, tree.positions, sides, weights, heads)
    lengths, firsts, lasts = _core.measure_limbs(*hosts, *stretch).T
    if spacing is None or together is None:
        seats = np.ceil(counts / together) if together else np.ones(len(heads))
        firsts = np.where(seats > 1, firsts, lasts)
        steps = (lasts - firsts) / np.maximum(seats - 1, 1)
    else:
        (firsts, seats), steps = _steps_by_spacing(firsts, lasts), np.ones(len(heads))
        counts = seats * together
    cause = "by its Count" if spacing is None else "at this Spacing"
    checks.room_for(int(counts.sum()), MAX_CHILDREN, f"children {cause}")
    if check:
        check(int(counts.sum()))
    counts = counts.astype(np.int32)
    limbs, ranks = np.repeat(np.arange(len(heads)), counts), ranks_within(counts)
    places = ranks // together if together else 0 * ranks
    offsets = np.append([0], np.cumsum(counts)).astype(np.int32)
    found = _core.find_seats(*hosts, offsets, firsts[limbs] + steps[limbs] * places)
    numbers, gaps = (places, seats[limbs] - 1) if together else (ranks, counts[limbs] - 1)
    shares = np.where(gaps > 0, numbers / np.maximum(gaps, 1), 1 if together else 0.5)
    return Seats(*found, keys_of(tree, heads)[limbs], lengths[limbs], ranks, shares)


def at_tips(tree: Skeleton, tips: Array, counts: Array) -> Seats:
    """A root counts as upright, with its lower side toward +X."""
    checks.room_for(int(counts.sum()), MAX_CHILDREN, "stems by its Count")
    tips, counts = tips.astype(np.int32), counts.astype(np.int32)
    sides, offsets = tree.attribute(levels.SIDE, tree.positions), np.append([0], np.cumsum(counts))
    hosts = (tree.parents, tree.onward_children, tree.positions, sides, np.ones(len(tree)), tips)
    found = _core.find_seats(*hosts, offsets.astype(np.int32), np.full(offsets[-1], np.inf))
    ranks, own = ranks_within(counts), np.repeat(counts, counts)
    keys = np.repeat(keys_of(tree, tips), counts)
    return Seats(*found, keys, np.ones(len(keys)), ranks, (ranks + 1) / own)


def seat_size(arrangement: str, whorl: int) -> int | None:
    return {"PINNATE": 2, "OPPOSITE": 2, "WHORLED": whorl, "FAN": None}.get(arrangement, 1)


def azimuths(
    seats: Seats, arrangement: str, whorl: int, divergence: float, lift: float | Array
) -> Array:
    """In degrees from the parent's lower side. Flat ranks `lift` toward its upper side."""
    if arrangement in FLAT:
        is_left = seats.shares < 0.5 if arrangement == "FAN" else seats.ranks % 2
        return (90 + lift) * (1.0 - 2 * is_left)
    if arrangement == "SPIRAL":
        return seats.ranks * divergence
    size = seat_size(arrangement, whorl) or 1
    rings, places = np.divmod(seats.ranks, size)
    return (places + rings / 2) * (360 / size)


def with_nodes_at(tree: Skeleton, seats: Seats) -> tuple[Skeleton, Array]:
    """Splits its segments at the seats. Also returns the node at each seat."""
    if not len(inner := np.flatnonzero(seats.backs > 0)):
        return tree, seats.nodes
    places = np.append(np.arange(len(tree)), seats.nodes[inner] - seats.backs[inner].astype(float))
    places, numbers = np.unique(places, return_inverse=True)
    sources, heirs = np.ceil(places).astype(np.intp), numbers[: len(tree)]
    backs, is_first = (sources - places).astype(np.float32), np.diff(sources, prepend=-1) > 0
    parents = np.where(is_first, heirs[tree.parents[sources]], np.arange(len(places)) - 1)
    parents[tree.parents[sources] < 0] = -1
    ids, is_new = tree.ids[sources], backs > 0
    ids[is_new] = fresh_ids(tree, int(is_new.sum()))
    nodes = heirs[seats.nodes]
    nodes[inner] = numbers[len(tree) :]
    finer = rebuild(with_attributes(tree, time=tree.times), sources, parents, heirs, backs)
    return with_attributes(finer, id=ids), nodes


def size_shares(shares: Array, base: float, longest_at: float, tip: float) -> Array:
    """From `base` at the first child, by 1, to `tip` at the last."""
    rising = np.sin(math.pi / 2 * np.minimum(shares / max(longest_at, 1e-9), 1))
    falling = np.maximum((shares - longest_at) / max(1 - longest_at, 1e-9), 0) ** 1.5
    return np.where(shares < longest_at, base + (1 - base) * rising, 1 + (tip - 1) * falling)
