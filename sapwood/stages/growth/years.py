"""The Years stage."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ...fields.tables import NO_TABLE, Lattice, cosines
from ...geometry import Points
from ...growth import stretching, to_size, years
from ...growth.ageing import Life
from ...growth.directing import cleared
from ...skeleton import Skeleton
from ...skeleton.rebuilding import with_attributes, with_nearest_attributes
from ...util import checks
from ...util.arrays import Vector, bounds, unit
from ...util.work import Work
from .. import parameters as p
from ..declaration import Context, Input, Kind, Stage
from ..traits import Trait

# Degrees round the shoot from one node's buds to the next's, and the buds at a node.
_PHYLLOTAXIS = {
    "ALTERNATE": (137.5, 1),
    "OPPOSITE": (90, 2),
    "WHORLED": (180, 2),
    "TWO_RANKED": (180, 1),
}
# The values that the core takes as they are.
_AS_THEY_ARE = """
    shoot reach internode flatness branching limb_vigour side_vigour acrotony recovery leader_years
    tip_loss hold upward weeping phototropism noise flat_top shade_limit self_pruning leaf_area
    leaf_years clear_height dead_years sprouting sag tip_radius exponent ring_width stems cut_back
    clipped fill_years max_nodes sweep
"""


# With Real Twigs: a tree is enlarged by up to this before it gets more shoots, and gets them for a
# crown of up to this many times its own size.
_MOST_ENLARGED, _MOST_STRETCHED = 1.25, 2.0


def _cosine(degrees: float) -> float:
    """Rounded, since the last bit of a cosine differs between platforms."""
    return round(math.cos(math.radians(degrees)), 7)


class Years(Stage):
    """Grows a tree year by year, from buds that compete for light. It fills the attractors' space,
    or without any grows free. Its lengths are those of the real tree, before any scaling."""

    category = "Growth"
    traits = (Trait.GROWER, Trait.AVOIDS_OBSTACLES, Trait.AGES)
    traits_if = {Trait.GROWS_TO_SIZE: ("grows_to_size", (True,))}
    knows_while_growing = ("root_distance", "order", "year", "light")
    inputs = (Input("attractors", Kind.POINTS, is_optional=True), Input("roots", Kind.SKELETON))

    age: int | None = p.integer(
        60,
        "Age",
        "In years. An older tree is the same tree, grown on. Auto suits its size",
        (1, years.MAX_AGE),
        (1, 200),
        auto="Auto",
        panel="first",
    )
    tree_height: float | None = p.length(
        None,
        "Tree Height",
        "The tree grows to this. Auto leaves it to the species, or to the source",
        (0.01, 40),
        auto="Auto",
        manual=10,
        panel="first",
    )
    crown_width: float | None = p.length(
        None,
        "Crown Width",
        "The crown grows to this. Auto leaves it to the species, or to the source",
        (0.01, 40),
        auto="Auto",
        manual=10,
        panel="first",
    )
    clear_height: float = p.real(
        2.5,
        "Clear Trunk",
        "The trunk loses its branches below this, as the tree grows tall",
        (0, 100),
        (0, 15),
        panel="main",
        unit="metres",
    )
    stems: int = p.integer(
        1, "Stems", "How many rise from each root", (1, 50), (1, 12), panel="main"
    )
    splay: float = p.angle(
        20, "Splay", "How far several stems lean apart", (0, 70), only_if=("stems", range(2, 51))
    )
    light: Vector = p.vector(
        (0, 0, 1), "Light", "The direction to the brightest sky. The crown grows toward it", 1
    )
    fill_years: int = p.integer(
        60,
        "Prime",
        "The age at which the tree is full-grown, and has filled a source of its own size",
        (5, years.MAX_AGE),
        (10, 100),
    )
    clipped: bool = p.switch(
        False, "Clipped", "Grows at full vigour up to the source's edge, like topiary"
    )
    pruned_at: int = p.integer(
        0,
        "Pruned At",
        "The age at which it is cut back, and then makes water shoots; 0 for never",
        (0, years.MAX_AGE),
        (0, 100),
    )
    cut_back: float = p.factor(
        0.5,
        "Cut Back",
        "The share of its length that pruning takes off",
        only_if=("pruned_at", range(1, years.MAX_AGE + 1)),
    )
    shoot: float = p.real(
        0.45,
        "Vigour",
        "A year's shoot on a strong young stem",
        (0.01, 3),
        (0.1, 1.2),
        varies=True,
        unit="metres",
    )
    reach: float = p.real(
        24,
        "Reach",
        "The length of wood from the root at which growth has all but stopped",
        (1, 150),
        (4, 50),
        unit="metres",
    )
    spread: float = p.real(
        0,
        "Spread",
        "The width of crown at which limbs have all but stopped; 0 for no limit",
        (0, 300),
        (0, 40),
        unit="metres",
    )
    internode: float = p.real(
        0.1,
        "Internode",
        "The longest gap between buds, with up to six a year",
        (0.01, 2),
        (0.04, 0.4),
        unit="metres",
    )
    buds: str = p.choice(
        "Buds",
        "How buds are set on a shoot",
        {
            "ALTERNATE": "One at a time, in a spiral, as on an oak",
            "OPPOSITE": "In crossed pairs, as on a maple",
            "WHORLED": "A ring of limbs each year, with paired twigs, as on a spruce",
            "TWO_RANKED": "One at a time, left and right, as on a lime",
        },
    )
    whorl: int = p.integer(
        5, "Whorl", "The limbs in a ring", (2, 8), (3, 7), only_if=("buds", ("WHORLED",))
    )
    limb_angle: float = p.angle(
        60, "Limb Angle", "Between the trunk and a new limb", (5, 120), varies=True
    )
    branch_angle: float = p.angle(
        55, "Branch Angle", "Between a branch and a new side shoot", (5, 120), varies=True
    )
    flatness: float = p.factor(0, "Flat Sprays", "Keeps a limb's twigs in one level plane")
    branching: float = p.factor(1, "Branching", "The share of side buds that grow, in full light")
    limb_vigour: float = p.factor(
        0.75, "Limb Vigour", "Of a new limb, against the trunk. Low keeps the crown narrow"
    )
    side_vigour: float = p.factor(0.75, "Side Vigour", "Of a new side shoot, against its branch")
    acrotony: float = p.factor(0.6, "End Buds", "Favours the buds at the end of each year's shoot")
    recovery: float = p.factor(
        0.15, "Recovery", "How fast a shoot gains vigour in light, and loses it in shade"
    )
    leader_years: int = p.integer(
        11, "Leader Years", "How long the trunk keeps its lead", (0, 1000), (0, 100)
    )
    tip_loss: float = p.factor(
        0.35,
        "Tip Loss",
        "How often an end bud dies and a side bud takes over, which kinks the limb",
    )
    hold: float = p.factor(0.5, "Hold", "How firmly a limb returns to its course", most=2)
    upward: float = p.real(
        0.03, "Upward", "Turns the tips up; below zero, down", (-1, 2), (-0.2, 0.6)
    )
    weeping: float = p.real(0, "Weeping", "Lets weak shoots hang", (0, 4), (0, 2))
    phototropism: float = p.factor(0.1, "To Light", "Turns shoots toward their own light", most=2)
    noise: float = p.factor(0.2, "Noise", "Makes each shoot stray", most=2)
    flat_top: float = p.real(
        0,
        "Flat Top",
        "The height under which the crown spreads level; 0 for none",
        (0, 150),
        (0, 20),
        unit="metres",
    )
    shade_limit: float = p.factor(0.12, "Shade Limit", "Buds die in less light than this")
    self_pruning: float = p.real(
        0.4,
        "Self-Pruning",
        "The light that a branch must earn for each metre of its wood",
        (0, 10),
        (0, 2),
    )
    leaf_area: float = p.real(
        0.045,
        "Leaf Area in m²",
        "The square metres of shade that an internode casts. More gives a sparser crown",
        (0, 10),
        (0.005, 0.2),
    )
    leaf_years: int = p.integer(1, "Leaf Years", "How long a shoot casts shade", (1, 20), (1, 6))
    sprouting: float = p.factor(
        0.02, "Sprouting", "How readily old wood makes new shoots when light reaches it"
    )
    dead_years: float = p.real(
        8,
        "Dead Wood Years",
        "How long a dead limb stays. Twigs fall sooner, and stubs later",
        (0, 100),
        (0, 30),
    )
    sag: float = p.real(1, "Sag", "How far limbs bend under their weight", (0, 100), (0, 10))
    tip_radius: float = p.real(
        0.003, "Twig Radius", "Of a new shoot", (0.0001, 0.1), (0.001, 0.01), unit="metres"
    )
    exponent: float = p.real(
        2.3, "Exponent", "Of the pipe model. Low gives a stouter trunk", (1.5, 4), (2, 3)
    )
    ring_width: float = p.real(
        0.003,
        "Ring Width",
        "What the trunk adds to its radius each year, beyond the pipe model",
        (0, 0.05),
        (0, 0.008),
        unit="metres",
    )
    flare: float = p.factor(0.5, "Root Flare", "Widens the trunk where it meets the ground", most=5)
    sweep: float = p.factor(
        0,
        "Sweep",
        "Bows the trunk, as the winds of its youth did",
        most=3,
        only_if=("grows_to_size", (True,)),
    )
    max_nodes: int = p.integer(
        2_000_000,
        "Node Cap",
        "Stops growth in the year that it has this many nodes",
        (1, checks.MAX_NODES),
        (100_000, 5_000_000),
    )
    seed: int = p.random_seed("Picks another tree of the same kind")
    tropism: Vector = p.vector(
        (0, 0, 0), "Tropism", "Bends every shoot one way. Wire a force to it", 1, varies=True
    )
    metre: float = p.length(1, "Metre", "How long a metre of the real tree is here", (0.01, 100))
    grows_to_size: bool = p.switch(
        False,
        "Grow to Size",
        "Grows a real tree of each size and age. Off, one tree is scaled to its source or height",
    )
    real_twigs: bool = p.switch(
        False,
        "Real Twigs",
        "Fills a source that is larger than the tree with more twigs, not larger",
        only_if=("grows_to_size", (False,)),
    )
    neighbours: p.Rows = p.rows(
        (), "Neighbours", "The trees round it, which a forest fills in", 7, 64, limits=(-1e6, 1e6)
    )

    @property
    def _is_to_size(self) -> bool:
        return self.grows_to_size or self.crown_width is not None

    def _stretched(self, attractors: Points, roots: Skeleton) -> "Years":
        """The species, as vigorous as this crown needs."""
        scale = years.scale_to_fill(roots, attractors.positions, self.species())
        stretch = min(max(scale / self.metre / _MOST_ENLARGED, 1), _MOST_STRETCHED)
        longer: dict[str, Any] = {
            name: min(getattr(self, name) * stretch, self.parameters[name].limits[1])
            for name in ("shoot", "reach", "clear_height", "flat_top")
        }
        return replace(self, **longer)

    def species(self) -> dict[str, float]:
        """The values that the core takes."""
        divergence, buds_per_node = _PHYLLOTAXIS[self.buds]
        light = unit(np.array([self.light]))[0].tolist()
        return {
            **{name: float(getattr(self, name)) for name in _AS_THEY_ARE.split()},
            **dict(zip(("light_x", "light_y", "light_z"), light, strict=True)),
            **dict(zip(("tropism_x", "tropism_y", "tropism_z"), self.tropism, strict=True)),
            "branch_cosine": _cosine(self.branch_angle),
            "limb_cosine": _cosine(self.limb_angle),
            "buds_per_node": buds_per_node,
            "divergence_cosine": _cosine(divergence),
            "whorl": self.whorl if self.buds == "WHORLED" else 0,
            "whorl_cosine": _cosine(360 / self.whorl),
            "splay": _cosine(90 - self.splay) / _cosine(self.splay),
            "pruned_at": self.pruned_at or -1,
            "spread": self.spread / 2,
            "pace": 1.0,
            "most_shoots": 0.0,
            "led_pace": 1.0,
        }

    def _lattice(self, attractors: Points | None, roots: Skeleton, scale: float) -> Lattice:
        """It is the same at every age, or an older tree would not be the same tree."""
        if attractors:
            low, high = bounds(np.concatenate([attractors.positions, roots.positions]))
        else:
            low, high = bounds(roots.positions)
            low = low - self.reach * scale * np.array([0.5, 0.5, 0])
            high = high + self.reach * scale * np.array([0.5, 0.5, 0.75])
        ends = {"root_distance": self.reach * scale, "order": 7, "year": 200, "light": 1}
        root = roots.positions[0].astype(np.float64)
        return Lattice(low, high, root, ends, attractors, root, scale)

    def _site(self, context: Context, attractors: Points | None, roots: Skeleton) -> years.Site:
        cloud = attractors.positions if attractors else np.empty((0, 3), np.float32)

        def plain(stage: Years) -> years.Site:
            species = stage.species()
            is_scaled = attractors and not self._is_to_size
            scale = years.scale_to_fill(roots, cloud, species) if is_scaled else self.metre
            return years.Site(species, self.seed, roots, cloud, scale, neighbours=self.neighbours)

        if not context.fields:
            return plain(self)
        # The scale follows from the mean vigour, and the tables from the scale.
        stage, tables = context.tabled(self, self._lattice(attractors, roots, plain(self).scale))
        site = plain(stage)
        if site.scale != plain(self).scale:
            tables = context.tabled(self, self._lattice(attractors, roots, site.scale))[1]
        packed = (
            tables[name].packed(cosines if "angle" in name else np.asarray)
            if name in tables
            else NO_TABLE
            for name in ("shoot", "limb_angle", "branch_angle", "tropism")
        )
        return replace(site, tables=tuple(packed))

    def _scale_model(
        self, context: Context, attractors: Points | None, roots: Skeleton, age: int
    ) -> Work[Skeleton]:
        stage = self._stretched(attractors, roots) if attractors and self.real_twigs else self
        site = stage._site(context, attractors, roots)
        scale, leaf_scale = site.scale, 1.0
        if self.real_twigs and scale > 1.01 * _MOST_ENLARGED * self.metre:
            leaf_scale = scale / (_MOST_ENLARGED * self.metre)
        if self.tree_height and not attractors and (len(roots) > 1 or roots.barriers):
            # Neighbours and obstacles must be met at about the final size.
            alone = replace(site, stock=Skeleton.of_roots(np.zeros((1, 3))))
            natural = stretching.height_of(years.finished((yield from years.grown(alone, age)), 0))
            site = replace(site, scale=scale * self.tree_height / (natural or self.tree_height))
        tree = years.finished((yield from years.grown(site, age)), self.flare)
        height = stretching.height_of(tree)
        if self.tree_height and height and not roots.is_pinned.any():
            tree = cleared(stretching.scaled_to(tree, self.tree_height))
            leaf_scale *= self.tree_height / height * site.scale / scale
        if leaf_scale == 1:
            return tree
        return with_attributes(tree, leaf_scale=np.full(len(tree), leaf_scale, np.float32))

    def run(self, context: Context, attractors: Points | None, roots: Skeleton) -> Work[Skeleton]:
        if self._is_to_size:
            site, life = (
                self._site(context, attractors, roots),
                Life(self.fill_years, self.pruned_at),
            )
            size = to_size.Size(self.tree_height, self.crown_width)
            tree, age = yield from to_size.grow(site, life, size, self.age, self.flare)
        else:
            age = self.age or self.fill_years
            tree = yield from self._scale_model(context, attractors, roots, age)
        context.chosen |= {
            "age": age,
            "tree_height": stretching.height_of(tree),
            "crown_width": float(stretching.widths_of(tree).mean()),
        }
        if tree.stop == "node_cap":
            context.warnings.append(
                f"Growth stopped at the Node Cap, at {tree.birth.max() + 1} years"
            )
        elif tree.attributes["year"].max() < age - 1 or len(tree) <= len(roots) == 1:
            context.warnings.append("The tree has died: it has no room, or too little light")
        if attractors:
            tree = with_nearest_attributes(tree, attractors, np.ones(len(tree), bool))
        return tree
