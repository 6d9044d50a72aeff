"""The Thickness stage."""

import numpy as np

from ...skeleton import Skeleton, thickness
from ...skeleton.grafting import with_scanned_radii
from ...skeleton.rebuilding import with_attributes, with_radii
from .. import parameters as p
from ..declaration import Context, Stage


class Thickness(Stage):
    """Gives every branch its radius. A traced trunk under a grown crown keeps its own."""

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
        varies=True,
        panel="main",
    )
    trunk_radius: float = p.length(
        0.3,
        "Trunk Radius",
        "How thick the trunk is, before the flare",
        (0.0001, 2),
        only_if=("size_by", ("TRUNK",)),
        varies=True,
        panel="main",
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
    mask: float = p.mask()

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        own = context.varied(self, skeleton)
        if not np.any(own.mask):
            return skeleton
        radii = thickness.pipe_radii(skeleton.parents, self.exponent, self.model == "DESCENDANTS")
        radii *= own.tip_radius if self.size_by == "TIP" else own.trunk_radius / radii.max()
        plain = radii.astype(np.float32)
        for change, amount in (
            (thickness.blended, self.blend),
            (thickness.tapered, self.taper),
            (thickness.flared, self.flare),
        ):
            if amount > 0:
                radii = change(skeleton, radii, amount)
        is_pipe = self.model == "PIPE" and not context.fields and own.mask == 1
        if np.any(own.mask < 1):
            radii = skeleton.radii + (radii - skeleton.radii) * own.mask
            old = skeleton.attribute("pipe_radius")
            plain = (old + (plain - old) * own.mask).astype(np.float32)
        thick = with_radii(skeleton, radii, self.exponent if is_pipe else None)
        scanned = skeleton.attributes.get("scanned_radius")
        if scanned is not None and not scanned.all():
            return with_scanned_radii(thick)
        return with_attributes(thick, pipe_radius=plain)
