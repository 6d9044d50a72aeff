"""The Gnarl stage."""

import numpy as np

from ... import _core
from ...skeleton import Skeleton
from ...skeleton.rebuilding import move_nodes
from ...util.randomness import stream
from .. import parameters as p
from ..declaration import Context, Stage


class Gnarl(Stage):
    """Makes limbs twist and elbow, as old wood does."""

    category = "Shape"

    amount: float = p.factor(
        0.3, "Gnarl", "How sharply the limbs bend", most=3, panel="main", varies=True
    )
    wavelength: float = p.length(
        0.4,
        "Bend Length",
        "The length of a twig's bends. Heavy limbs take longer",
        (0.001, 3),
        varies=True,
    )
    seed: int = p.random_seed("Picks other bends")
    mask: float = p.mask()

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        own = context.varied(self, skeleton)
        amount = own.amount * own.mask
        if not np.any(amount):
            return skeleton
        # Young twigs are still nearly straight, and so is the trunk, which carries most tips.
        ages = 1 - 0.6 / np.sqrt(skeleton.tip_counts)
        shares = skeleton.tip_counts / skeleton.at_root(skeleton.tip_counts)
        positions = _core.gnarl(
            skeleton.parents,
            skeleton.leading_children,
            skeleton.ids,
            skeleton.positions,
            own.wavelength * np.sqrt(np.sqrt(skeleton.tip_counts)),
            amount * ages * (1 - 0.85 * np.sqrt(shares)) * ~skeleton.is_pinned,
            stream(self.seed, "gnarl"),
        )
        return move_nodes(skeleton, positions)
