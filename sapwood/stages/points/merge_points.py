"""The Merge Points stage."""

import numpy as np

from ...geometry import Points
from ...util import checks
from ..declaration import Context, Input, Kind, Stage


class MergePoints(Stage):
    """Puts two clouds of attractors into one."""

    label = "Merge Points"
    category = "Points"
    inputs = (Input("first", Kind.POINTS), Input("second", Kind.POINTS, is_optional=True))
    output = Kind.POINTS

    def run(self, context: Context, first: Points, second: Points | None) -> Points:
        if second is None:
            return first
        checks.room_for(len(first.positions) + len(second.positions), checks.MAX_POINTS, "points")
        return Points(np.concatenate([first.positions, second.positions]))
