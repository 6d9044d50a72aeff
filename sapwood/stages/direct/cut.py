"""The Cut stage."""

from ...geometry import Mesh
from ...growth import directing
from ...skeleton import Skeleton
from ..declaration import Context, Input, Kind, Stage


class Cut(Stage):
    """Removes whatever passes through a cutter, and all beyond it."""

    category = "Direct"
    inputs = (Input("skeleton", Kind.SKELETON), Input("cutters", Kind.MESH))

    def run(self, context: Context, skeleton: Skeleton, cutters: Mesh) -> Skeleton:
        if not len(cutters.triangles):
            return skeleton
        left = directing.cut(skeleton, cutters.surface)
        if len(left) < len(skeleton) and (left.parents < 0).all():
            context.warnings.append("A cutter takes the whole plant off at its root")
        return left
