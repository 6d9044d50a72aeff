"""The Merge Points stage."""

import numpy as np

from ...geometry import Points, attributes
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
        kinds = attributes.merged_kinds([first, second])
        parts = [(each.attributes, each.element_count) for each in (first, second)]
        positions = np.concatenate([first.positions, second.positions])
        return Points(positions, attributes.concatenated(parts, kinds), kinds)
