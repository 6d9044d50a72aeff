"""What Branch, Blade and Copy share: children, set along the limbs of a skeleton."""

import math
from collections.abc import Callable, Collection
from types import SimpleNamespace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ... import _core
from ...fields import elements_of
from ...growth import seats
from ...growth.seats import ARRANGEMENTS, FLAT, GOLDEN_ANGLE, MAX_CHILDREN, Seats
from ...skeleton import Skeleton, levels
from ...util.arrays import Array, Floats, Ints, at
from ...util.randomness import stream
from .. import parameters as p
from ..declaration import Context, Stage
from ..traits import Trait

_ALONG = ("arrangement", tuple(each for each in ARRANGEMENTS if each != "FAN"))
_BY_NODE = frozenset(["count", "spacing"])


class Children(NamedTuple):
    seats: Seats
    own: Any  # the stage's values, each plain or by child
    sizes: Array  # as shares of the stage's Length
    directions: Floats
    sides: Floats
    outwards: Floats
    rotations: Floats


def draws(stage: Any, keys: Ints, purpose: str) -> Array:
    return _core.uniform_by_key(keys, stream(stage.seed, f"{stage.label} {purpose}"))


def counts_at(stage: Any, context: Context, tree: Skeleton, nodes: Array) -> tuple[Array, Any]:
    """Its Count at these nodes, where a fraction is the chance of one more; and its values."""
    own = context.varied_on(stage, elements_of(tree), _BY_NODE)
    return np.floor(at(own.count, nodes) + draws(stage, seats.keys_of(tree, nodes), "count")), own


def values_at(stage: Stage, context: Context, tree: Skeleton, found: Seats) -> Any:
    return context.varied_on(stage, found.elements(tree), context.fields.keys() - _BY_NODE)


def aimed(
    stage: Any, tree: Skeleton, found: Seats, own: Any, *aim: Any, is_flat: bool = False
) -> Children:
    """`aim` is each one's azimuth, angle and roll in degrees, and its hang."""
    columns = (*map(np.radians, aim[:3]), aim[3], np.radians(own.jitter))
    aims, keys = np.column_stack(np.broadcast_arrays(*columns)).astype(float), found.keys
    seed = stream(stage.seed, f"{stage.label} aim")
    frames = _core.aim_children(found.directions, found.sides, aims, keys, is_flat, seed)
    sizes = 1 - own.size_variation * draws(stage, keys, "size")
    if "leaf_scale" in tree.attributes:
        sizes *= tree.attributes["leaf_scale"][found.nodes]
    return Children(found, own, sizes, *frames)


class Arranged(Stage):
    traits: ClassVar[Collection[Trait]] = (Trait.ARRANGES,)

    count: int = p.integer(
        12,
        "Count",
        "How many each parent carries",
        (0, MAX_CHILDREN),
        (0, 100),
        only_if=("spacing", (None,)),
        varies=True,
    )
    length: Any = p.length(1, "Length", "Of the longest", (0.001, 10), varies=True)
    angle: float = p.angle(
        60, "Angle", "From the parent's direction. For a fan, of its edges", (0, 180), varies=True
    )
    arrangement: str = p.choice("Arrangement", "How they are set round the parent", ARRANGEMENTS)
    start: float = p.factor(0.2, "From", "Where on the parent the first sits", only_if=_ALONG)
    end: float = p.factor(0.95, "To", "Where the last sits, or a single one, or a fan")
    span: float | None = p.length(
        None,
        "Span",
        "From and To are shares of only this length, up to the parent's tip",
        (0.001, 5),
        auto="Whole",
        manual=1,
    )
    spacing: float | None = p.length(
        None,
        "Spacing",
        "The distance between them, so that a longer parent carries more",
        (0.001, 2),
        auto="By Count",
        manual=0.2,
        only_if=_ALONG,
        varies=True,
    )
    on: str = p.choice(
        "On",
        "Which limbs are the parents",
        {
            "NEWEST": "Those of the last Stems or Branch node; or all, if there is none",
            "LEVEL": "Those of one level",
            "ALL": "Every limb and twig",
        },
    )
    level: int = p.integer(
        0, "Level", "0 is the trunk or the stems", (0, 1000), (0, 5), only_if=("on", ("LEVEL",))
    )
    divergence: float = p.angle(
        GOLDEN_ANGLE,
        "Divergence",
        "How far round each is from the one before",
        (-360, 360),
        only_if=("arrangement", ("SPIRAL",)),
    )
    whorl: int = p.integer(
        4,
        "Whorl",
        "How many are in a ring",
        (1, 1000),
        (2, 12),
        only_if=("arrangement", ("WHORLED",)),
    )
    lift: float = p.angle(
        0,
        "Lift",
        "Raises both ranks into a V; below zero they hang",
        (-85, 85),
        only_if=("arrangement", FLAT),
        varies=True,
    )
    angle_change: float = p.angle(
        0,
        "Angle Change",
        "Added to the Angle, from none at the first to all at the last",
        (-180, 180),
    )
    roll: float = p.angle(0, "Roll", "Turns each about its own length", (-180, 180), varies=True)
    hang: float = p.real(
        0,
        "Hang",
        "Pulls each one's direction down; below zero, up",
        (-10, 10),
        (-2, 2),
        varies=True,
    )
    base_size: float = p.factor(1, "First Size", "The first one's share of the Length")
    longest_at: float = p.factor(0.3, "Longest At", "From the first to the last")
    tip_size: float = p.factor(1, "Last Size", "The last one's share of the Length")
    by_parent: float = p.factor(0, "By Parent", "Makes those on a shorter parent shorter")
    size_variation: float = p.factor(0, "Size Variation", "Makes some shorter")
    jitter: float = p.angle(0, "Jitter", "About how far each strays from its angles", (0, 90))
    seed: int = p.random_seed("Picks other variations")
    mask: float = p.mask("The share of them that are there")

    def _heads(self, tree: Skeleton) -> Ints:
        is_head = tree.starts_side_branch(tree.onward_children)
        if "bare" in tree.attributes:  # such as a root that Buttresses has made
            is_head &= tree.sum_beyond(~tree.is_bare) > 0
        if self.on == "LEVEL":
            is_head &= tree.branch_orders == self.level
        elif self.on == "NEWEST" and levels.IS_NEWEST in tree.attributes:
            is_head &= tree.attributes[levels.IS_NEWEST] > 0
        return np.flatnonzero(is_head).astype(np.int32)

    def seats_on(
        self, context: Context, tree: Skeleton, check: Callable[[int], None] | None = None
    ) -> Seats:
        """`check` gets their number before they are made."""
        heads = self._heads(tree)
        if not len(heads) and self.on == "LEVEL":
            context.warnings.append(f"There is no limb of level {self.level}")
        counts, own = counts_at(self, context, tree, heads)
        stretch = seats.Stretch(min(self.start, self.end), self.end, self.span or math.inf)
        together = seats.seat_size(self.arrangement, self.whorl)
        return seats.along_limbs(tree, heads, stretch, counts, own.spacing, together, check)

    def children_at(self, context: Context, tree: Skeleton, found: Seats) -> Children | None:
        """None if there is none."""
        if not len(found.nodes):
            return None
        own, is_flat, shares = (
            values_at(self, context, tree, found),
            self.arrangement in FLAT,
            found.shares,
        )
        if np.any(own.mask < 1):
            if not len(kept := np.flatnonzero(draws(self, found.keys, "mask") < own.mask)):
                return None
            own = SimpleNamespace(**{name: at(each, kept) for name, each in vars(own).items()})
            found, shares = found.only(kept), shares[kept]
        turns = seats.azimuths(found, self.arrangement, self.whorl, self.divergence, own.lift)
        if not is_flat:  # or every parent would look the same
            turns = turns + 360 * draws(self, found.limb_keys, "turn")
        angles = own.angle + self.angle_change * shares
        if self.arrangement == "FAN":
            shares = np.abs(2 * shares - 1)
            angles = own.angle * shares
        # Left and right roll as mirror images.
        rolls = own.roll * np.sign(turns) if is_flat else own.roll
        made = aimed(self, tree, found, own, turns, angles, rolls, own.hang, is_flat=is_flat)
        sizes = made.sizes * seats.size_shares(
            shares, self.base_size, self.longest_at, self.tip_size
        )
        lengths = found.limb_lengths / (found.limb_lengths.max() or 1)
        return made._replace(sizes=sizes * (1 + (lengths - 1) * self.by_parent))
