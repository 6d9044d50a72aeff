"""The Blossom, Fruit and Litter stages, which follow the Season of the leaves."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from ... import _core
from ...geometry import ground, rotations
from ...skeleton import Skeleton, layers, seasons
from ...skeleton.foliage import Foliage, Placements
from ...skeleton.rebuilding import add_foliage, with_settings
from ...util import checks
from ...util.arrays import Array, Floats, Ints, Mask, at, diagonal, eased, ranks_within, rows, unit
from ...util.randomness import stream, uniform
from .. import parameters as p
from ..declaration import Context, Stage
from ..parameters import Color
from ..traits import Trait
from .colour import blend_colors

# How far shapes hang that stand out from the twig, or up from it.
_UPRIGHT = {"FLOWERS": 0.2, "CONES": 0.2, "NUTS": 0.2, "CUPS": -1.5, "PANICLES": -6}

_WITH_PETALS = ("FLOWERS", "RACEMES", "PANICLES")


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

    def placements(self, skeleton: Skeleton, hosts: Ints, ranks: Ints) -> Placements:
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
            hang=_UPRIGHT.get(self.values()["shape"], 6),
            jitter=0.5,
            faces_light=False,
            light=(0, 0, 1),
            crown_centre=(0, 0, 0),
            cloud=0,
            normals=None,
            lights=None,
            seed=self._seed,
        )
        return Placements(*placed)

    def _on_tips(self, tree: Skeleton, amount: float | Array) -> tuple[Foliage, Floats]:
        """Near the living tips, and most in good light. Also returns a random number for each."""
        tips = np.flatnonzero(self.hosts(tree))
        light = tree.attributes["light"][tips] if "light" in tree.attributes else np.ones(len(tips))
        wanted = at(amount, tips) * len(tips) * light / (light.sum() or 1)
        counts = (wanted + _core.uniform_by_key(tree.ids[tips], self._seed)).astype(np.intp)
        total = len(tree.foliage) + int(counts.sum())
        checks.room_for(total, checks.MAX_LEAVES, "leaves and fruit")
        ends = np.repeat(tips, counts).astype(np.int32)
        nodes, positions, rotations, draws = self.placements(tree, ends, ranks_within(counts))
        scales = tree.attributes["leaf_scale"][nodes] if "leaf_scale" in tree.attributes else 1
        added = Foliage(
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
        return added, draws[:, 1]

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        own = vars(context.varied(self, skeleton))
        season = skeleton.leaf_season.season if skeleton.leaf_season else None
        # Its time may run through the winter, into the next year.
        length = (own["end"] - own["start"]) % 1
        progress = (season - own["start"]) % 1 / length if length and season is not None else 0.75
        if not 0 < progress < 1 or not np.any(amount := own["amount"] * own["mask"]):
            return skeleton
        added, draws = self._on_tips(skeleton, amount)
        progresses = (progress - 0.15 * draws) / 0.85
        sizes = at(own["size"], added.nodes) * added.sizes * eased(progresses, 0, self.swelling)
        colors = self.colors(progresses, draws)
        added = replace(added, sizes=sizes.astype(np.float32), colors=colors.astype(np.float32))
        is_there = (sizes > 0) & (progress < 0.8 + 0.2 * (added.randoms * 1000 % 1))
        skeleton = add_foliage(skeleton, added.subset(np.flatnonzero(is_there)))
        if (leaves := skeleton.leaf_season) and own["shape"] in _WITH_PETALS:
            fall = eased(progress, 0.35, 0.7) * eased(-progress, -1, -0.9)
            return with_settings(skeleton, leaf_season=leaves._replace(petal_fall=float(fall)))
        return skeleton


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


def _on_ground(skeleton: Skeleton, places: Array, draws: Array, size: float) -> tuple[Array, Array]:
    """Positions and rotations on the ground."""
    reach = diagonal(skeleton.positions)
    shifts = ((0, 0, 0), (size, 0, 0), (0, size, 0))
    own, *near = (ground.heights(skeleton.ground, places + each, reach) for each in shifts)
    normals = unit(np.column_stack([own - near[0], own - near[1], np.full(len(own), size)]))
    normals[:, :2] += 0.6 * (draws[:, :2] - 0.5)
    angles = np.pi * draws[:, 2]
    turns = np.column_stack([np.cos(angles), 0 * angles, 0 * angles, np.sin(angles)])
    positions = np.column_stack([places[:, :2], own + size * (0.08 + 0.15 * draws[:, 3])])
    return positions.astype(np.float32), rotations.facing(turns, normals).astype(np.float32)


class Litter(Stage):
    """Lays fallen leaves under the crown in autumn. Put it after Leaves, whose Season it uses."""

    category = "Look"
    traits = (Trait.LITTER, Trait.USES_GROUND)

    amount: float = p.real(2, "Amount", "Fallen leaves for each twig", (0, 100), (0, 10))
    lasting: float = p.factor(0, "Lasting", "The share that lies there all year")
    drift: float = p.factor(0.15, "Drift", "How far a leaf blows as it falls", most=5)
    seed: int = p.random_seed("Shuffles the fallen leaves, and nothing else")
    mask: float = p.mask("The share of a twig's leaves that lie on the ground")

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        if (leaves := skeleton.leaf_season) is None:
            context.warnings.append("Litter needs a Leaves node before it, with Place on Shoots")
            return skeleton
        fresh = eased(leaves.season, 0.74, 0.92) * eased(-leaves.season, -1, -0.96)
        share = max(self.lasting, float(fresh) * (not leaves.is_evergreen))
        tips = np.flatnonzero(skeleton.is_tip & ~skeleton.is_bare)
        count = round(share * self.amount * len(tips))
        if not count:
            return skeleton
        checks.room_for(len(skeleton.foliage) + count, checks.MAX_LEAVES, "leaves")
        draws = uniform(12 * count, stream(self.seed, "litter")).reshape(count, 12)
        tips = tips[(draws[:, 4] * len(tips)).astype(np.intp)]
        is_kept = uniform(count, stream(self.seed, "mask")) < at(
            context.varied(self, skeleton).mask, tips
        )
        tips, draws, count = tips[is_kept], draws[is_kept], int(is_kept.sum())
        if not count:
            return skeleton
        roots = skeleton.plant_ids[tips]
        places = rows(skeleton.positions, tips).astype(np.float64)
        drops = places[:, 2:] - skeleton.positions[roots, 2:]
        places[:, :2] += 2 * self.drift * drops * (draws[:, 5:7] - draws[:, 7:9])
        places[:, 2] = skeleton.positions[roots, 2]
        positions, turns = _on_ground(skeleton, places, draws, leaves.size)
        dryness = draws[:, 9] ** 0.5 if fresh > self.lasting else 0.8 + 0.2 * draws[:, 9]
        colors = blend_colors(leaves.autumn_color, seasons.WITHERED, dryness)
        fallen = Foliage(
            roots,
            positions,
            turns,
            sizes=(leaves.size * (0.6 + 0.35 * draws[:, 10])).astype(np.float32),
            colors=(colors * (0.55 + 0.6 * draws[:, 11:])).clip(0, 1).astype(np.float32),
            randoms=_core.uniform_by_key(np.arange(count, dtype=np.int32), 0).astype(np.float32),
            faces_camera=np.zeros(count, bool),
            form_indices=np.arange(count, dtype=np.int32) % layers.VARIANTS,
            forms=layers.variants_of(layers.FALLEN + leaves.shape, 1, leaves.design),
        )
        return add_foliage(skeleton, fallen)
