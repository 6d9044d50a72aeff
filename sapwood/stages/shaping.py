"""The stages that reshape grown wood."""

import numpy as np

from .. import _core, smoothing, thickness
from ..arrays import norms, unit
from ..randomness import stream
from ..rebuilding import cut_back, move_nodes, with_attributes, with_radii
from ..skeleton import Skeleton
from . import parameters as p
from .declaration import Context, Stage


class Prune(Stage):
    """Cuts off stubs and unwanted side branches."""

    category = "Shape"

    stubs: int = p.integer(
        1,
        "Stubs",
        "Removes side twigs of at most this many segments, which look like thorns",
        (0, 1000),
        (0, 10),
    )
    min_length: float = p.length(
        0, "Shortest Branch", "Removes side branches that are shorter than this", (0, 3)
    )
    max_order: int = p.integer(
        100,
        "Highest Order",
        "Keeps branches up to this order: 0 is the trunk, 1 its limbs, 2 their branches",
        (0, 10_000),
        (0, 10),
    )

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        parents = skeleton.parents
        depths = skeleton.sum_from_root(parents >= 0)
        segments = _core.max_beyond(parents, depths) - depths + 1
        lengths = skeleton.tip_distances + skeleton.segment_lengths
        # The longest way out of a fork always stays, so that no branch loses its end.
        is_side = skeleton.starts_side_branch(_core.main_children(parents, segments, lengths))
        is_cut = is_side & ((segments <= self.stubs) | (lengths < self.min_length))
        is_cut &= skeleton.joins_beyond == 0  # a twig that closes a loop is no stub
        is_cut &= ~skeleton.is_pinned
        kept = (skeleton.sum_from_root(is_cut) == 0) & (skeleton.branch_orders <= self.max_order)
        return cut_back(skeleton, kept)


class Smooth(Stage):
    """Evens out the zigzag of growth, and sets how many segments a limb has."""

    category = "Shape"

    decimate: int = p.integer(
        1, "Decimate", "Keeps one node in this many, for a lighter mesh", (1, 1000), (1, 8)
    )
    relax: int = p.integer(
        2, "Relax", "Passes of smoothing. More makes flowing, calmer limbs", (0, 200), (0, 10)
    )
    subdivide: int = p.integer(
        1,
        "Subdivide",
        "Cuts each segment into this many, for round bends up close",
        (1, 16),
        (1, 4),
    )

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        if self.decimate > 1:
            skeleton = smoothing.decimate(skeleton, self.decimate)
        if self.relax > 0:
            skeleton = smoothing.relax(skeleton, self.relax)
        return smoothing.subdivide(skeleton, self.subdivide) if self.subdivide > 1 else skeleton


class Gnarl(Stage):
    """Makes limbs twist and elbow, as old wood does."""

    category = "Shape"

    amount: float = p.factor(0.3, "Gnarl", "How sharply the limbs bend", most=3)
    wavelength: float = p.length(
        0.4, "Bend Length", "The length of a twig's bends. Heavy limbs take longer", (0.001, 3)
    )
    seed: int = p.random_seed("Picks other bends")

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        if self.amount == 0:
            return skeleton
        # Young twigs are still nearly straight, and so is the trunk, which carries most tips.
        ages = 1 - 0.6 / np.sqrt(skeleton.tip_counts)
        shares = skeleton.tip_counts / skeleton.at_root(skeleton.tip_counts)
        positions = _core.gnarl(
            skeleton.parents,
            skeleton.leading_children,
            skeleton.ids,
            skeleton.positions,
            self.wavelength * np.sqrt(np.sqrt(skeleton.tip_counts)),
            self.amount * ages * (1 - 0.85 * np.sqrt(shares)) * ~skeleton.is_pinned,
            stream(self.seed, "gnarl"),
        )
        return move_nodes(skeleton, positions)


class Droop(Stage):
    """Lets thin branches sag under their own weight, the more the nearer their tips."""

    category = "Shape"

    amount: float = p.real(
        0.2,
        "Droop",
        "How far the twigs bend down; below zero they sweep up",
        (-1, 1),
        (-1, 1),
        unit="factor",
    )
    bend_length: float = p.length(
        0.5, "Bend Length", "How long a twig takes to bend over. Short is limp", (0.001, 5)
    )
    stiffness: float = p.factor(
        0.5, "Limb Stiffness", "High keeps limbs in place, so that only twigs hang", most=2
    )
    trail: float = p.real(
        0, "Trail", "Lengthens what hangs into streamers, as on a willow", (0, 50), (0, 10)
    )

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        if self.amount == 0:
            return skeleton
        lengths = skeleton.segment_lengths
        give = skeleton.tip_counts ** (-2 * self.stiffness) * ~(
            skeleton.is_bare | skeleton.is_pinned
        )
        load = skeleton.sum_from_root(lengths * give / self.bend_length)
        sag = abs(self.amount) * (1 - np.exp(-load))
        directions = unit(skeleton.segments) * (1 - sag[:, None])
        directions[:, 2] -= np.copysign(sag, self.amount)
        stretch = lengths * (1 + self.trail * sag**2) / np.maximum(norms(directions), 1e-9)
        bent = directions * stretch[:, None]
        positions = skeleton.positions + skeleton.sum_from_root(bent - skeleton.segments)
        # What stood above its root comes to rest on the ground, and does not sink in.
        ground = skeleton.at_root(skeleton.positions[:, 2])
        floor = np.where(skeleton.positions[:, 2] >= ground, ground, -np.inf)
        sunk = positions[:, 2] < floor
        positions[sunk, 2] = floor[sunk]
        is_lying = sunk & sunk[skeleton.parents_or_self]
        return cut_back(move_nodes(skeleton, positions), skeleton.sum_from_root(is_lying) == 0)


class Thickness(Stage):
    """Gives every branch its radius."""

    category = "Shape"

    size_by: str = p.choice(
        "Set By",
        "Which end of the plant has the radius that you type",
        {"TIP": "The trunk follows from the twigs", "TRUNK": "The twigs follow from the trunk"},
    )
    tip_radius: float = p.length(
        0.008,
        "Tip Radius",
        "How thick the finest twigs are, before the taper",
        (0.0001, 0.1),
        only_if=("size_by", ("TIP",)),
    )
    trunk_radius: float = p.length(
        0.3,
        "Trunk Radius",
        "How thick the trunk is, before the flare",
        (0.0001, 2),
        only_if=("size_by", ("TRUNK",)),
    )
    exponent: float = p.real(
        2.2,
        "Exponent",
        "Low gives a stout trunk and fine twigs; high makes all branches alike",
        thickness.EXPONENT_RANGE,
        (1.5, 4),
    )
    model: str = p.choice(
        "Model",
        "What a branch's thickness follows",
        {
            "PIPE": "The number of tips that it feeds",
            "DESCENDANTS": "The number of nodes beyond it, so that it also tapers between forks",
        },
    )
    taper: float = p.factor(0, "Tip Taper", "Narrows each twig toward its point", most=0.96875)
    flare: float = p.factor(0, "Root Flare", "Widens the trunk where it meets the ground", most=5)
    blend: float = p.factor(
        0, "Fork Blend", "Lets a limb narrow gradually after a fork, not in a step", most=5
    )

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        model = thickness.pipe_radii if self.model == "PIPE" else thickness.descendant_radii
        radii = model(skeleton.parents, self.exponent)
        radii *= self.tip_radius if self.size_by == "TIP" else self.trunk_radius / radii.max()
        plain = radii.astype(np.float32)
        for change, amount in (
            (thickness.blended, self.blend),
            (thickness.tapered, self.taper),
            (thickness.flared, self.flare),
        ):
            if amount > 0:
                radii = change(skeleton, radii, amount)
        thick = with_radii(skeleton, radii, self.exponent if self.model == "PIPE" else None)
        return with_attributes(thick, pipe_radius=plain)
