"""The Guides stage."""

from ...geometry import Mesh
from ...growth import guides
from ...skeleton import Skeleton
from ...skeleton.grafting import with_pipe_radii
from ...skeleton.rebuilding import with_attributes
from ...util.arrays import diagonal
from .. import parameters as p
from ..declaration import Context, Input, Kind, Stage
from ..traits import Trait
from .plant import fallback_roots


class Guides(Stage):
    """Takes drawn curves as the trunk and the main limbs, in place of the roots that come in."""

    category = "Direct"
    traits = (Trait.SEVERAL_ROOTS,)
    inputs = (Input("roots", Kind.SKELETON, is_optional=True), Input("curves", Kind.MESH))

    bare_length: float | None = p.length(
        None, "Bare Length", "No branch starts this near to the root", (0, 10), auto="Auto"
    )
    snap: float | None = p.length(
        None, "Snap", "A curve that ends this near to another is its limb", (0, 2), auto="Auto"
    )

    def run(self, context: Context, roots: Skeleton | None, curves: Mesh) -> Skeleton:
        if not len(curves.edges):
            if len(curves.vertices):
                context.warnings.append("The guides have no curves or loose edges")
            return fallback_roots(roots)
        size = diagonal(curves.vertices) or 1
        snap = context.chosen["snap"] = size / 15 if self.snap is None else self.snap
        drawn = guides.from_edges(curves, size / 80, snap)
        bare = drawn.root_distances.max() / 4 if self.bare_length is None else self.bare_length
        context.chosen["bare_length"] = bare
        drawn = with_attributes(drawn, bare=(drawn.root_distances < bare) & ~drawn.is_tip)
        return with_pipe_radii(drawn, size / 80)
