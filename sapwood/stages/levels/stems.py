"""The Stems and Branch stages."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...growth import built_stems, seats
from ...growth.built_stems import Shoots
from ...growth.seats import GOLDEN_ANGLE, MAX_CHILDREN
from ...skeleton import Skeleton, levels
from ...skeleton.rebuilding import rebuild, with_attributes
from ...util.arrays import Array, rows
from ...util.randomness import stream
from .. import parameters as p
from ..declaration import Context, Input, Kind, Stage
from ..parameters import Color
from ..traits import Trait
from .arranged import Arranged, Children, aimed, counts_at, draws, values_at


class _Shaped(Stage):
    """What a stem looks like."""

    category = "Growth"

    taper: float = p.factor(0.8, "Taper", "The share of its radius that it loses by its tip")
    flare: float = p.factor(0, "Flare", "Widens its foot", most=10)
    swell: float = p.factor(0, "Swell", "Narrows both its ends, to make a nut, a bulb or a cactus")
    curve: float = p.angle(
        0,
        "Curve",
        "Bends it away from its parent's tip; below zero, toward it",
        (-720, 720),
        varies=True,
    )
    sag: float = p.real(
        0, "Sag", "Bends it down, as by its weight; below zero, up", (-5, 5), (-1, 1), varies=True
    )
    stiffness: float = p.factor(0, "Stiffness", "Moves the Curve and the Sag toward its tip")
    wander: float = p.factor(0, "Wander", "Makes it wind from side to side", most=3, varies=True)
    twist: float = p.angle(
        0, "Twist", "Turns it, with all that it carries", (-720, 720), varies=True
    )
    rings: str = p.choice(
        "Rings",
        "What marks its length",
        {
            "NONE": "Nothing",
            "JOINTS": "Even and swollen, as on bamboo",
            "SCARS": "Uneven grooves, as on a palm",
        },
    )
    ring_gap: float = p.length(
        0.2, "Ring Gap", "From one to the next", (0.005, 1), only_if=("rings", ("JOINTS", "SCARS"))
    )
    segments: int = p.integer(
        8, "Segments", "More make a rounder bend", (1, 1000), (1, 32), only_if=("rings", ("NONE",))
    )
    is_stalk: bool = p.switch(
        False, "Stalk", "Gives it a smooth skin of its own colour, in place of its parent's bark"
    )
    stalk_color: Color = p.color(
        (0.12, 0.2, 0.03),
        "Stalk Colour",
        "Of that skin",
        only_if=("is_stalk", (True,)),
        varies=True,
    )

    def check_room(self, tree: Skeleton, count: int) -> None:
        built_stems.check_room(
            tree, count * (self.segments if self.rings == "NONE" else 1), "Segments"
        )

    def grown(self, tree: Skeleton, sites: Array, made: Children, radii: Array) -> Skeleton:
        lengths = np.maximum(made.own.length * made.sizes, p.LEAST)
        shoots = Shoots(sites, made.directions, made.sides, made.seats.keys, lengths, radii)
        return built_stems.with_stems(tree, shoots, made.own, stream(made.own.seed, "stems") >> 1)


class _Placed(Stage):
    """Apart, so that these come first on the node."""

    count: int = p.integer(1, "Count", "From each root", (1, MAX_CHILDREN), (1, 100), varies=True)
    length: float = p.length(5, "Length", "Of the longest", (0.001, 30), varies=True)
    radius: float = p.length(0.12, "Radius", "At its foot", (0.0001, 1), varies=True)
    angle: float = p.angle(0, "Angle", "How far they lean from upright", (0, 180), varies=True)
    fill: float = p.factor(0, "Fill", "From all at the Angle, to spread evenly within it")
    footprint: float = p.length(0, "Footprint", "Stands them in a circle of this radius", (0, 2))
    toward: float = p.angle(
        0,
        "Toward",
        "Which way the first leans, from +X. With several roots, each has a way of its own",
        (-360, 360),
    )
    size_variation: float = p.factor(0, "Size Variation", "Makes some shorter and thinner")
    jitter: float = p.angle(0, "Jitter", "About how far each strays from its angles", (0, 90))
    plants: int = p.integer(
        1,
        "Plants",
        "Without roots: how many different ones it makes, in a row. Copy picks among them",
        (1, 32),
        (1, 6),
    )
    seed: int = p.random_seed("Picks other variations")


class Stems(_Shaped, _Placed):
    """Raises stems from each root or tip, with no attractors. With nothing connected it starts at
    the origin, as a part for Copy does."""

    inputs = (Input("roots", Kind.SKELETON, is_optional=True),)
    traits = (Trait.GROWER, Trait.ARRANGES)

    def _own_roots(self) -> Skeleton:
        numbers = np.arange(self.plants, dtype=np.int32)
        roots = Skeleton.of_roots(np.outer(numbers, (0, self.length + 2 * self.footprint, 0)))
        return with_attributes(roots, **{levels.VARIANT: numbers})

    def _spread(self, tree: Skeleton, made: Children) -> tuple[Skeleton, Array]:
        """Each stem gets a root of its own, within the Footprint. Also returns those."""
        found, sites = made.seats, made.seats.nodes
        if not self.footprint or (tree.parents >= 0).any():
            return tree, sites
        heirs = np.zeros(len(tree), np.int32)
        heirs[sites] = own = np.arange(len(sites))
        roots = rebuild(tree, sites, np.full(len(sites), -1), heirs)
        reach = self.footprint * np.sqrt(found.shares - found.shares / (found.ranks + 1) / 2)
        reach *= tree.attributes["leaf_scale"][sites] if "leaf_scale" in tree.attributes else 1
        positions = (roots.positions + made.outwards * reach[:, None]).astype(np.float32)
        return with_attributes(replace(roots, positions=positions), id=own.astype(np.int32)), own

    def run(self, context: Context, roots: Skeleton | None) -> Skeleton:
        tree = roots or self._own_roots()
        tips = np.flatnonzero(tree.is_tip & ~tree.is_bare)
        counts = np.maximum(counts_at(self, context, tree, tips)[0], 1)
        self.check_room(tree, int(counts.sum()))
        if not len(tips):
            return tree
        found = seats.at_tips(tree, tips, counts)
        own = values_at(self, context, tree, found)
        turns = self.toward + GOLDEN_ANGLE * found.ranks
        if roots and len(tips) > 1:
            turns += 360 * draws(self, found.limb_keys, "turn")
        angles = own.angle * np.sqrt(1 + (found.shares - 1) * self.fill)
        made = aimed(self, tree, found, own, turns, angles, 0, 0)
        tree, sites = self._spread(tree, made)
        return self.grown(tree, sites, made, own.radius * np.sqrt(made.sizes))


class _Thick(Stage):
    radius: float | None = p.length(
        None,
        "Radius",
        "At its foot. Auto follows its parent's radius and its own length",
        (0.0001, 0.3),
        auto="Auto",
        manual=0.02,
        varies=True,
    )


class Branch(_Shaped, _Thick, Arranged):
    """Adds a level of children along limbs, with exactly the count, the angle and the length that
    you give."""

    category = "Growth"
    traits = (Trait.GROWER, Trait.ARRANGES)

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        found = self.seats_on(context, skeleton, partial(self.check_room, skeleton))
        if (made := self.children_at(context, skeleton, found)) is None:
            # Or the next node would take this one's parents for its children.
            return with_attributes(skeleton, **{levels.IS_NEWEST: np.zeros(len(skeleton), bool)})
        tree, sites = seats.with_nodes_at(skeleton, made.seats)
        if made.own.radius is None:
            ratios = made.own.length * made.sizes / np.maximum(made.seats.limb_lengths, p.LEAST)
            radii = rows(tree.radii, sites) * np.clip(ratios**0.7, 0.05, 0.7)
        else:
            radii = made.own.radius * np.sqrt(made.sizes)
        return self.grown(tree, sites, made, radii)
