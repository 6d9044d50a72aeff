"""The Separate stages."""

import numpy as np

from ...geometry import Points
from ...skeleton import Skeleton, separating
from ...util.arrays import Mask
from .. import parameters as p
from ..declaration import Context, Input, Kind, Socket, Stage


class _Separating(Stage):
    category = "Combine"

    selection: float = p.factor(1, "Selection", "What has a half or more is selected", varies=True)

    def selected(self, context: Context, owner: Skeleton | Points) -> Mask:
        return np.broadcast_to(context.varied(self, owner).selection >= 0.5, owner.element_count)


class Separate(_Separating):
    """Splits a skeleton by a field. Merge joins the parts again, wherever they have moved."""

    outputs = (Socket("selected", Kind.SKELETON), Socket("rest", Kind.SKELETON))

    def run(self, context: Context, skeleton: Skeleton) -> tuple[Skeleton, Skeleton]:
        return separating.parts(skeleton, self.selected(context, skeleton))


class SeparatePoints(_Separating):
    """Splits points by a field."""

    label = "Separate Points"
    inputs = (Input("points", Kind.POINTS),)
    outputs = (Socket("selected", Kind.POINTS), Socket("rest", Kind.POINTS))

    def run(self, context: Context, points: Points) -> tuple[Points, Points]:
        is_selected = self.selected(context, points)
        return points.subset(is_selected), points.subset(~is_selected)
