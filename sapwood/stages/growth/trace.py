"""The Trace stage."""

from ...geometry import Points
from ...growth import tracing
from ...skeleton import Skeleton
from ...util.work import Work
from .. import parameters as p
from ..declaration import Context, Input, Kind, Stage


class Trace(Stage):
    """Models a scanned tree from its points, finding its root, branches and radii by itself."""

    label = "Trace Scan"
    category = "Growth"
    inputs = (Input("points", Kind.POINTS),)

    detail: float = p.real(1, "Detail", "Follows finer twigs", (0.125, 16), (0.5, 4))

    def run(self, context: Context, points: Points) -> Work[Skeleton]:
        return tracing.trace_work(points.positions, self.detail)
