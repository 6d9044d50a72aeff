"""The Blossom and Fruit stages."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from ... import _core
from ...skeleton import Skeleton, layers
from ...skeleton.foliage import Foliage, Seats
from ...skeleton.rebuilding import add_foliage
from ...util import checks
from ...util.arrays import Array, Floats, Ints, Mask, at, eased, ranks_within
from ...util.randomness import stream
from .. import parameters as p
from ..declaration import Context, Stage
from ..parameters import Color
from ..traits import Trait
from .colour import blend_colors

# Shapes that stand out from the twig, and do not hang.
_UPRIGHT = ("FLOWERS", "CONES", "NUTS")


class _Seasonal(Stage):
    """A subclass has `shape`, `amount`, `size`, `start`, `end`, `seed` and `mask`."""

    category = "Look"
    # The share of its time for which it swells.
    swelling: ClassVar[float]

    def colors(self, progress: Array, draws: Array) -> Array:
        raise NotImplementedError

    @property
    def _seed(self) -> int:
        return stream(self.values()["seed"], self.label)

    def hosts(self, skeleton: Skeleton) -> Mask:
        is_living = ~skeleton.is_bare & (skeleton.attribute("dead") == 0)
        return skeleton.is_tip & is_living & (skeleton.parents >= 0)

    def seats(self, skeleton: Skeleton, hosts: Ints, ranks: Ints) -> Seats:
        tips = np.flatnonzero(self.hosts(skeleton))
        placed = _core.place_leaves(
            parents=skeleton.parents,
            positions=skeleton.positions,
            bare=skeleton.is_bare.astype(np.int32),
            nodes=hosts,
            keys=skeleton.ids[hosts],
            ranks=ranks + 1,
            spread=3 * float(skeleton.segment_lengths[tips].sum()) / max(len(tips), 1),
            splay=1.1,
            hang=0.2 if self.values()["shape"] in _UPRIGHT else 6,
            jitter=0.5,
            faces_light=False,
            light=(0, 0, 1),
            crown_centre=(0, 0, 0),
            cloud=0,
            normals=None,
            lights=None,
            seed=self._seed,
        )
        return Seats(*placed)

    def _borne(self, tree: Skeleton, amount: float | Array) -> tuple[Foliage, Floats]:
        """Near the living tips, and most in good light. Also returns a random number for each."""
        tips = np.flatnonzero(self.hosts(tree))
        light = tree.attributes["light"][tips] if "light" in tree.attributes else np.ones(len(tips))
        wanted = at(amount, tips) * len(tips) * light / (light.sum() or 1)
        counts = (wanted + _core.uniform_by_key(tree.ids[tips], self._seed)).astype(np.intp)
        total = len(tree.foliage) + int(counts.sum())
        checks.room_for(total, checks.MAX_LEAVES, "leaves and fruit")
        ends = np.repeat(tips, counts).astype(np.int32)
        nodes, positions, rotations, draws = self.seats(tree, ends, ranks_within(counts))
        scales = tree.attributes["leaf_scale"][nodes] if "leaf_scale" in tree.attributes else 1
        borne = Foliage(
            nodes,
            positions,
            rotations,
            sizes=((1 - 0.25 * draws[:, 0]) * scales).astype(np.float32),
            colors=np.zeros_like(positions),
            randoms=draws[:, 2],
            faces_camera=np.zeros(len(nodes), bool),
            form_indices=(draws[:, 0] * 999).astype(np.int32) % layers.VARIANTS,
            forms=layers.variants_of(self.values()["shape"]),
            placers=dict.fromkeys(range(layers.VARIANTS), self),
        )
        return borne, draws[:, 1]

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        own = vars(context.varied(self, skeleton))
        season = skeleton.leaf_season.season if skeleton.leaf_season else None
        # Its time may run through the winter, into the next year.
        length = (own["end"] - own["start"]) % 1
        progress = (season - own["start"]) % 1 / length if length and season is not None else 0.75
        if not 0 < progress < 1 or not np.any(amount := own["amount"] * own["mask"]):
            return skeleton
        borne, draws = self._borne(skeleton, amount)
        progresses = (progress - 0.15 * draws) / 0.85
        sizes = at(own["size"], borne.nodes) * borne.sizes * eased(progresses, 0, self.swelling)
        colors = self.colors(progresses, draws)
        borne = replace(borne, sizes=sizes.astype(np.float32), colors=colors.astype(np.float32))
        is_there = (sizes > 0) & (progress < 0.8 + 0.2 * (borne.randoms * 1000 % 1))
        return add_foliage(skeleton, borne.subset(np.flatnonzero(is_there)))


_START = "The Season of the Leaves node at which it appears"
_END = "The Season by which it has fallen. With the same value as From, it stays all year"


class Blossom(_Seasonal):
    """Adds flowers or catkins for a part of the year. It takes the Season of Leaves on Shoots,
    and without that is always in flower."""

    traits = (Trait.BLOSSOM,)
    swelling = 0.25

    shape: str = p.choice("Shape", "Used unless you pick objects of your own", layers.BLOSSOMS)
    amount: float = p.real(1, "Amount", "Bunches for each twig", (0, 100), (0, 5), varies=True)
    size: float = p.length(0.035, "Size", "Of one flower or catkin", (0.001, 0.3), varies=True)
    flower_color: Color = p.color((0.85, 0.72, 0.74), "Colour", "Of the petals or catkins")
    start: float = p.factor(0.06, "From", _START)
    end: float = p.factor(0.3, "Until", _END)
    seed: int = p.random_seed("Shuffles the blossom, and nothing else")
    mask: float = p.mask("The share of the blossom that is there")

    def colors(self, progress: Array, draws: Array) -> Array:
        return np.outer(1 - 0.2 * draws, self.flower_color)


class Fruit(_Seasonal):
    """Adds fruit or cones that swell and ripen. It takes the Season of Leaves on Shoots,
    and without that is always ripe."""

    traits = (Trait.FRUIT,)
    swelling = 0.4

    shape: str = p.choice("Shape", "Used unless you pick objects of your own", layers.FRUITS)
    amount: float = p.real(0.2, "Amount", "Bunches for each twig", (0, 100), (0, 2), varies=True)
    size: float = p.length(
        0.028, "Size", "The length of one fruit or cone", (0.001, 0.3), varies=True
    )
    unripe_color: Color = p.color((0.16, 0.24, 0.04), "Unripe", "Its colour while it swells")
    ripe_color: Color = p.color((0.2, 0.09, 0.025), "Ripe", "Its colour when it falls")
    start: float = p.factor(0.35, "From", _START)
    end: float = p.factor(0.85, "Until", _END)
    seed: int = p.random_seed("Shuffles the fruit, and nothing else")
    mask: float = p.mask("The share of the fruit that is there")

    def colors(self, progress: Array, draws: Array) -> Array:
        return blend_colors(self.unripe_color, self.ripe_color, eased(progress, 0.45, 0.72))
