"""The Trace stage."""

import numpy as np

from ...geometry import Points
from ...growth import tracing
from ...skeleton import Skeleton
from ...skeleton.rebuilding import with_nearest_attributes
from ...util.work import Work
from .. import parameters as p
from ..declaration import Context, Input, Kind, Stage
from ..traits import Trait


class Trace(Stage):
    """Models scanned trees from their points, and finds their roots, branches and radii."""

    label = "Trace Scan"
    category = "Growth"
    traits = (Trait.GROWER,)
    inputs = (Input("points", Kind.POINTS),)

    detail: float = p.real(1, "Detail", "Follows finer twigs", (0.125, 16), (0.5, 4), panel="main")

    def run(self, context: Context, points: Points) -> Work[Skeleton]:
        tree = yield from tracing.trace_work(points.positions, self.detail, context.warnings.append)
        return with_nearest_attributes(tree, points, np.ones(len(tree), bool))
