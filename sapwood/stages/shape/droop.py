"""The Droop stage."""

import numpy as np

from ...skeleton import Skeleton
from ...skeleton.rebuilding import cut_back, move_nodes
from ...util.arrays import norms, unit
from .. import parameters as p
from ..declaration import Context, Stage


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
        panel="main",
        varies=True,
    )
    bend_length: float = p.length(
        0.5,
        "Bend Length",
        "How long a twig takes to bend over. Short is limp",
        (0.001, 5),
        varies=True,
    )
    stiffness: float = p.factor(
        0.5,
        "Limb Stiffness",
        "High keeps limbs in place, so that only twigs hang",
        most=2,
        varies=True,
    )
    trail: float = p.real(
        0,
        "Trail",
        "Lengthens what hangs into streamers, as on a willow",
        (0, 50),
        (0, 10),
        varies=True,
    )
    mask: float = p.mask()

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        own = context.varied(self, skeleton)
        amount = own.amount * own.mask
        if not np.any(amount):
            return skeleton
        lengths = skeleton.segment_lengths
        give = skeleton.tip_counts ** (-2 * own.stiffness) * ~(
            skeleton.is_bare | skeleton.is_pinned
        )
        load = skeleton.sum_from_root(lengths * give / own.bend_length)
        sag = abs(amount) * (1 - np.exp(-load))
        directions = unit(skeleton.segments) * (1 - sag[:, None])
        directions[:, 2] -= np.copysign(sag, amount)
        stretch = lengths * (1 + own.trail * sag**2) / np.maximum(norms(directions), 1e-9)
        bent = directions * stretch[:, None]
        positions = skeleton.positions + skeleton.sum_from_root(bent - skeleton.segments)
        # What stood above its root comes to rest on the ground, and does not sink in.
        ground = skeleton.at_root(skeleton.positions[:, 2])
        floor = np.where(skeleton.positions[:, 2] >= ground, ground, -np.inf)
        sunk = positions[:, 2] < floor
        positions[sunk, 2] = floor[sunk]
        moved = move_nodes(skeleton, positions)
        if skeleton.barriers:  # what its wall or an obstacle has held up has not reached the ground
            sunk &= (moved.positions[:, 2] <= floor + 0.01 * lengths) & ~skeleton.normals.any(
                axis=1
            )
        is_lying = sunk & sunk[skeleton.parents_or_self]
        return cut_back(moved, skeleton.sum_from_root(is_lying) == 0)
