"""The Smooth stage."""

from ...skeleton import Skeleton, smoothing
from ...skeleton.rebuilding import with_attributes
from ...util.arrays import indices_of
from .. import parameters as p
from ..declaration import Context, Stage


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
    mask: float = p.mask("It acts only where this is a half or more")

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        only = context.selected(self, skeleton)
        if not only.any():
            return skeleton
        if self.decimate > 1:
            ids = skeleton.ids
            skeleton = skeleton if only.all() else with_attributes(skeleton, id=ids)
            skeleton = smoothing.decimate(skeleton, self.decimate, only)
            only = only[: len(skeleton)] if only.all() else only[indices_of(ids, skeleton.ids)]
        if self.relax > 0:
            skeleton = smoothing.relax(skeleton, self.relax, only=only)
        return (
            smoothing.subdivide(skeleton, self.subdivide, only) if self.subdivide > 1 else skeleton
        )
