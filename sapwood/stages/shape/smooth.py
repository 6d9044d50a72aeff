"""The Smooth stage."""

from ...skeleton import Skeleton, smoothing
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

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        if self.decimate > 1:
            skeleton = smoothing.decimate(skeleton, self.decimate)
        if self.relax > 0:
            skeleton = smoothing.relax(skeleton, self.relax)
        return smoothing.subdivide(skeleton, self.subdivide) if self.subdivide > 1 else skeleton
