"""The Separate stages."""

from ...geometry import Points
from ...skeleton import Skeleton, separating
from .. import parameters as p
from ..declaration import Context, Input, Kind, Socket, Stage


class _Separating(Stage):
    category = "Combine"

    selection: float = p.factor(1, "Selection", "What has a half or more is selected", varies=True)


class Separate(_Separating):
    """Splits a skeleton by a field. Merge joins the parts again, wherever they have moved."""

    outputs = (Socket("selected", Kind.SKELETON), Socket("rest", Kind.SKELETON))

    def run(self, context: Context, skeleton: Skeleton) -> tuple[Skeleton, Skeleton]:
        return separating.parts(skeleton, context.selected(self, skeleton, "selection"))


class SeparatePoints(_Separating):
    """Splits points by a field."""

    label = "Separate Points"
    inputs = (Input("points", Kind.POINTS),)
    outputs = (Socket("selected", Kind.POINTS), Socket("rest", Kind.POINTS))

    def run(self, context: Context, points: Points) -> tuple[Points, Points]:
        is_selected = context.selected(self, points, "selection")
        return points.subset(is_selected), points.subset(~is_selected)
