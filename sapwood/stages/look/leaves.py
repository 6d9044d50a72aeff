"""The Leaves stage."""

import math
from typing import Any

import numpy as np

from ... import _core
from ...meshing.leaf_meshes import MOST_IN_A_SPRIG, pictured
from ...skeleton import Skeleton, layers, seasons
from ...skeleton.foliage import Foliage, LeafForm, Placements
from ...skeleton.leaf_design import DESIGNED
from ...skeleton.rebuilding import add_foliage, with_settings
from ...util import checks
from ...util.arrays import (
    Array,
    Doubles,
    Floats,
    Ints,
    Mask,
    Vector,
    as_vector,
    at,
    bounds,
    eased,
    ranks_within,
    rows,
    unit,
)
from ...util.pictures import Picture
from ...util.randomness import stream
from .. import parameters as p
from ..declaration import Context, Stage
from ..parameters import Color
from ..traits import Trait
from .colour import blend_colors

_ON_SHOOTS, _ON_STEMS = ("placement", ("SHOOTS",)), ("placement", ("STEMS",))
_WITH_SEASONS = ("placement", ("SHOOTS", "STEMS"))
_YOUNG_SHORTFALL = 0.6
_SHAPES = {
    "BROAD": "Oval and pointed, like birch or beech",
    "LOBED": "Like oak",
    "NARROW": "Like willow",
    "NEEDLES": "A spray of needles, like pine or fir",
    "IVY": "With five points",
    **layers.TWIGS,
}


def _variants(form: LeafForm) -> tuple[LeafForm, ...]:
    return layers.variants_of(*form) if form.design or form.shape in layers.TWIGS else (form,)


def _by_bough(skeleton: Skeleton, seed: int) -> Doubles:
    """A number from 0 to 1 that all the twigs of one bough share."""
    is_thin = skeleton.tip_counts < 150
    starts = is_thin & ~is_thin[skeleton.parents_or_self]
    return skeleton.sum_from_root(
        starts * _core.uniform_by_key(skeleton.ids, stream(seed, "bough"))
    )


class Leaves(Stage):
    """Hangs leaves on the twigs. Each keeps its place while other values change."""

    category = "Look"
    traits = (Trait.LEAVES,)
    traits_if = {Trait.FACES_CAMERA: ("facing", ("CAMERA",))}

    placement: str = p.choice(
        "Place",
        "Where the leaves sit",
        {
            "TWIGS": "Along the end of every twig",
            "ATTRACTORS": "One at each attractor that was reached",
            "SHOOTS": "On the last years' shoots of a Years node, each facing its own light",
            "STEMS": "All along the stems, and smaller toward their tips, as on a climber",
        },
    )
    per_twig: int = p.integer(
        4,
        "Twig Leaves",
        "How many leaves or sprigs each twig, or each internode of a shoot, carries",
        (0, 10_000),
        (0, 30),
        only_if=("placement", ("TWIGS", "SHOOTS")),
        panel="leaves",
        varies=True,
    )
    leaf_years: int = p.integer(
        1,
        "Leaf Years",
        "Shoots of this many years carry leaves",
        (1, 50),
        (1, 8),
        only_if=_ON_SHOOTS,
    )
    evergreen: bool = p.switch(
        False, "Evergreen", "Keeps the leaves as they are all year", only_if=_WITH_SEASONS
    )
    season: float = p.factor(
        seasons.SUMMER,
        "Season",
        "0.1 in bud, 0.3 in new leaf, 0.5 summer, 0.75 autumn colour, 0.87 leaf fall, 1 bare",
        only_if=_WITH_SEASONS,
        panel="first",
        varies=True,
    )
    spread: float = p.length(
        0.5,
        "Spread",
        "How far back from a twig's tip its leaves reach",
        (0, 3),
        only_if=("placement", ("TWIGS", "STEMS")),
    )
    cloud: float = p.length(
        0,
        "Cloud",
        "Lets the leaves float this far from the twig, as soft puffs",
        (0, 2),
        only_if=("placement", ("TWIGS",)),
    )
    min_depth: int = p.integer(
        2,
        "Minimum Depth",
        "Only twigs at least this many forks from the root carry leaves",
        (0, 10_000),
        (0, 30),
    )
    shape: str = p.choice(
        "Shape",
        "Used unless there is a Leaf Shape node, a picture or an object of your own",
        _SHAPES,
    )
    image: Picture | None = p.picture(
        "Picture",
        "One leaf with alpha round it, standing on its stalk. It gives the leaves their outline "
        "and their summer colour",
        panel="leaves",
    )
    sprig: int = p.integer(
        1,
        "Per Sprig",
        "Above 1, each leaf becomes a shoot of this many: a full crown at little cost",
        (1, MOST_IN_A_SPRIG),
        (1, 12),
    )
    size: float = p.length(
        0.12, "Leaf Size", "The length of one leaf", (0.001, 1), panel="leaves", varies=True
    )
    size_variation: float = p.factor(0.3, "Size Variation", "Makes some leaves smaller")
    facing: str = p.choice(
        "Facing",
        "Which way the leaves' upper sides turn",
        {
            "LIGHT": "To the light, and out of the crown",
            "TWIG": "To the twig that they grow along",
            "CAMERA": "To the camera, wherever it moves",
            "SURFACE": "Away from the surface that the plant clings to",
        },
    )
    light: Vector = p.vector(
        (0, 0, 1), "Light", "The direction to the light", 1, only_if=("facing", ("LIGHT",))
    )
    splay: float = p.angle(50, "Splay", "How far the leaves stand out from the twig", (0, 180))
    hang: float = p.factor(0.1, "Hang", "Makes the leaves dangle", most=10)
    jitter: float = p.factor(0.3, "Jitter", "Turns each leaf a little, so that they glint", most=5)
    leaf_color: Color = p.color(
        (0.05, 0.12, 0.015), "Colour", "The colour of most leaves", panel="leaves", varies=True
    )
    second_color: Color = p.color(
        (0.14, 0.22, 0.03), "Variation", "The colour that some tend to", varies=True
    )
    autumn_color: Color = p.color(
        (0.45, 0.2, 0.02), "Autumn", "The colour that the leaves turn", only_if=_WITH_SEASONS
    )
    seed: int = p.random_seed("Shuffles the leaves, and nothing else")
    second_shape: str = p.choice("Second Shape", "The shape that Second Share picks", _SHAPES)
    second_share: float = p.factor(
        0, "Second Share", "The share of the leaves that have the Second Shape", varies=True
    )
    mask: float = p.mask("The share of the leaves that are there")
    gap: float = p.length(
        0.05,
        "Leaf Gap",
        "The length of stem for each leaf or sprig. Shorter is lusher",
        (0.001, 0.3),
        only_if=_ON_STEMS,
        panel="leaves",
        varies=True,
    )
    young_length: float = p.length(
        0.4,
        "Young Length",
        "Within this of a stem's end, leaves are smaller and have more of the Variation colour",
        (0, 3),
        only_if=_ON_STEMS,
    )

    def hosts(self, skeleton: Skeleton) -> Mask:
        is_leafy = ~skeleton.is_bare
        if self.min_depth:
            leaves_fork = skeleton.child_counts[skeleton.parents_or_self] > 1
            is_leafy &= (
                skeleton.sum_from_root(leaves_fork & (skeleton.parents >= 0)) >= self.min_depth
            )
        if self.placement == "SHOOTS" and "year" in skeleton.attributes:
            years = skeleton.attributes["year"]
            latest = skeleton.at_root(_core.max_beyond(skeleton.parents, years.astype(np.float64)))
            is_leafy &= (years > latest - self.leaf_years) & (skeleton.parents >= 0)
            return is_leafy & (skeleton.attribute("dead") == 0)
        if self.placement == "STEMS":
            return is_leafy & (skeleton.parents >= 0) & (skeleton.tip_distances <= self.spread)
        return is_leafy if self.placement == "ATTRACTORS" else is_leafy & skeleton.is_tip

    def _counted(self, skeleton: Skeleton, counts: Any) -> tuple[Ints, Ints, Ints]:
        """For each leaf: its node, the key of its random numbers, and its rank; 0 at a tip."""
        is_leafy, old = self.hosts(skeleton), len(skeleton.foliage)
        if self.placement == "ATTRACTORS":
            keys = np.flatnonzero(np.append(is_leafy, False)[skeleton.reached_by]).astype(np.int32)
            checks.room_for(old + len(keys), checks.MAX_LEAVES, "leaves")
            return skeleton.reached_by[keys], keys, np.ones_like(keys)
        nodes = np.flatnonzero(is_leafy).astype(np.int32)
        counts = np.broadcast_to(at(counts, nodes), len(nodes))
        if counts.dtype.kind == "f":  # a fraction is the chance of one more
            counts = (counts + self._draws(skeleton.ids[nodes], "count")).astype(np.intp)
        things = "leaves at this Leaf Gap" if self.placement == "STEMS" else "leaves"
        checks.room_for(old + int(counts.sum()), checks.MAX_LEAVES, things)
        ends = np.repeat(nodes, counts)
        return ends, skeleton.ids[ends], ranks_within(counts) + ~skeleton.is_tip[ends]

    def _draws(self, keys: Array, purpose: str) -> Doubles:
        return _core.uniform_by_key(keys.astype(np.int32, copy=False), stream(self.seed, purpose))

    def _form(self, skeleton: Skeleton) -> LeafForm:
        form = LeafForm(self.shape, self.sprig)
        if skeleton.leaf_design:
            form = LeafForm(DESIGNED, self.sprig, skeleton.leaf_design.as_text())
        return pictured(form, self.image) if self.image else form

    def _colors(self, own: Any) -> tuple[Any, Any]:
        if self.image is None:
            return own.leaf_color, own.second_color
        mean = np.array(self.image.mean_color)
        return as_vector(0.88 * mean), as_vector(np.minimum(mean * (1.55, 1.35, 1.2), 1))

    def _lights(self, skeleton: Skeleton) -> Floats | None:
        if self.placement == "STEMS" and "to_light" not in skeleton.attributes:
            # A loose shoot's leaves face all ways round it.
            round_it = [self._draws(skeleton.ids, axis) - 0.5 for axis in "xy"]
            out = 3 * np.column_stack([*round_it, np.zeros(len(skeleton))]) + 2 * skeleton.normals
            return unit(out + self.light).astype(np.float32)
        if self.placement not in _WITH_SEASONS[1]:
            return None
        if "to_light" in skeleton.attributes:
            return skeleton.attributes["to_light"]
        return np.full((len(skeleton), 3), self.light, np.float32)

    def _placed(self, skeleton: Skeleton, ends: Ints, keys: Ints, ranks: Ints) -> Placements:
        on_stems = self.placement == "STEMS"
        placed = _core.place_leaves(
            parents=skeleton.parents,
            positions=skeleton.positions,
            bare=skeleton.is_bare.astype(np.int32),
            nodes=ends,
            keys=keys,
            ranks=ranks,
            spread=self.spread if self.placement == "TWIGS" else 0,
            splay=math.radians(self.splay),
            hang=self.hang,
            jitter=self.jitter,
            faces_light=self.facing == "LIGHT" or (on_stems and self.facing == "SURFACE"),
            light=as_vector(unit(np.array([self.light]))[0]),
            crown_centre=as_vector(np.mean(bounds(skeleton.positions), axis=0)),
            cloud=self.cloud,
            normals=skeleton.attributes.get("normal") if self.facing == "SURFACE" else None,
            lights=self._lights(skeleton),
            seed=stream(self.seed, "leaves"),
        )
        return Placements(*placed)

    def placements(self, skeleton: Skeleton, hosts: Ints, ranks: Ints) -> Placements:
        return self._placed(skeleton, hosts, skeleton.ids[hosts], ranks + ~skeleton.is_tip[hosts])

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        own, form = context.varied(self, skeleton), self._form(skeleton)
        if self.image:
            skeleton = with_settings(skeleton, leaf_picture=self.image)
            if self.image.small[..., 3].min() == 255:
                context.warnings.append(
                    f"{self.image.name!r} has no alpha, so its leaves are square"
                )
        on_stems, has_seasons = self.placement == "STEMS", self.placement in _WITH_SEASONS[1]
        counts = np.minimum(skeleton.segment_lengths / own.gap, 1e9) if on_stems else own.per_twig
        ends, keys, ranks = self._counted(skeleton, counts)
        if np.any(own.mask < 1):
            is_kept = self._draws(64 * keys + ranks, "mask") < at(own.mask, ends)
            ends, keys, ranks = ends[is_kept], keys[is_kept], ranks[is_kept]
        if has_seasons:
            scale = float(np.mean(skeleton.attributes.get("leaf_scale", 1)))
            season, size = float(np.mean(own.season)), float(np.mean(own.size))
            state = (
                season,
                form.shape,
                size * scale,
                self.autumn_color,
                self.evergreen,
                form.design,
            )
            skeleton = with_settings(skeleton, leaf_season=seasons.LeafSeason(*state))
        if not len(ends):
            return skeleton
        nodes, positions, rotations, draws = self._placed(skeleton, ends, keys, ranks)
        # Half of a leaf's tint is its twig's, so that colour comes in patches and not as static.
        tints = (draws[:, 1] + self._draws(keys, "tint")) / 2
        sizes = at(own.size, nodes) * (1 - self.size_variation * draws[:, 0])
        if on_stems and self.young_length:
            youth = 1 - eased(
                skeleton.tip_distances[nodes], -0.3 * self.young_length, self.young_length
            )
            sizes, tints = sizes * (1 - _YOUNG_SHORTFALL * youth), 0.65 * tints + 0.5 * youth**2
        if "leaf_scale" in skeleton.attributes:
            sizes *= skeleton.attributes["leaf_scale"][nodes]
        forms, picks = _variants(form), (draws[:, 0] * 999).astype(np.int32)
        form_indices = picks % len(forms)
        if np.any(own.second_share) and not self.image:
            others = _variants(LeafForm(self.second_shape, self.sprig))
            is_other = self._draws(64 * keys + ranks, "shape") < at(own.second_share, nodes)
            form_indices[is_other] = len(forms) + picks[is_other] % len(others)
            forms += others
        first, second = self._colors(own)
        is_repeatable = self.placement != "ATTRACTORS" and self.facing != "CAMERA"
        leaves = Foliage(
            nodes,
            rows(skeleton.attractors, keys) if self.placement == "ATTRACTORS" else positions,
            rotations,
            sizes=sizes.astype(np.float32),
            colors=blend_colors(at(first, nodes), at(second, nodes), tints * tints),
            randoms=draws[:, 2],
            faces_camera=np.full(len(nodes), self.facing == "CAMERA"),
            form_indices=form_indices,
            forms=forms,
            placers=dict.fromkeys(range(len(forms)) if is_repeatable else (), self),
        )
        if has_seasons and not self.evergreen and np.any(own.season != seasons.SUMMER):
            # Leaves in the sun turn first, and whole boughs turn together.
            has_light = "light" in skeleton.attributes or not on_stems
            light = skeleton.attribute("light")[nodes] if has_light else self._draws(keys, "light")
            lateness = 0.45 * (1 - light) + 0.2 * draws[:, 1]
            lateness += 0.35 * _by_bough(skeleton, self.seed)[nodes]
            leaves = seasons.in_season(leaves, at(own.season, nodes), lateness, self.autumn_color)
        return add_foliage(skeleton, leaves)
