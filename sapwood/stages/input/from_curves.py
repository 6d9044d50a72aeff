"""The From Curves stage."""

from ...geometry import Mesh
from ...growth import from_curves
from ...skeleton import Skeleton
from ...util.arrays import diagonal
from .. import parameters as p
from ..declaration import Context, Input, Kind, Stage


class FromCurves(Stage):
    """Takes any curves or loose edges as a skeleton, with their radii and attributes. Feed it from
    an Objects node whose Role is Curves."""

    label = "From Curves"
    category = "Input"
    inputs = (Input("curves", Kind.MESH),)

    snap: float | None = p.length(
        None, "Snap", "A curve that starts this near to another is its branch", (0, 2), auto="Auto"
    )
    keeps_radii: bool = p.switch(
        True, "Keep Radii", "Uses the curves' own radii, unless those are all the same"
    )

    def run(self, context: Context, curves: Mesh) -> Skeleton:
        if not len(curves.edges):
            raise ValueError("Its Curves input has no curves or loose edges")
        snap = diagonal(curves.vertices) / 50 if self.snap is None else self.snap
        context.chosen["snap"] = snap
        return from_curves.skeleton_of(curves, snap, self.keeps_radii)
