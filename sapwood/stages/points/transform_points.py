"""The Transform Points stage."""

from ...geometry import Points
from ..declaration import Context, Input, Kind
from ..placement import Placement


class TransformPoints(Placement):
    """Moves, turns and scales a cloud of attractors."""

    label = "Transform Points"
    category = "Points"
    inputs = (Input("points", Kind.POINTS),)
    output = Kind.POINTS

    def run(self, context: Context, points: Points) -> Points:
        return Points(self._placed(points.positions), self._attributes(points), points.kinds)
