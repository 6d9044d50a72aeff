"""The Stay Inside, Cut and Ground stages."""

from ...geometry import Mesh
from ...growth import directing
from ...growth.confining import confined
from ...skeleton import Skeleton
from ...skeleton.rebuilding import with_settings
from ...util.work import Work
from .. import parameters as p
from ..declaration import Context, Input, Kind, Stage
from ..traits import Trait
from .avoid import finished, rule_for


class StayInside(Stage):
    """Keeps branches within a solid or a flat shape, so that none crosses a hole or a hollow. One
    stem leads into each piece that has no root. Put it straight after the grower."""

    label = "Stay Inside"
    category = "Direct"
    traits = (Trait.CONFINES,)
    inputs = (Input("skeleton", Kind.SKELETON), Input("shape", Kind.MESH))

    fork_angle: float = p.angle(50, "Fork Angle", "Of the branches that go round", (20, 90))

    def run(self, context: Context, skeleton: Skeleton, shape: Mesh) -> Work[Skeleton]:
        if not len(shape.vertices):
            return skeleton
        rule, step = rule_for(skeleton, self.fork_angle)
        return finished((yield from confined(skeleton, shape, rule, step)), skeleton, step)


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


class Ground(Stage):
    """Tells the Buttresses and Litter after it what the plant stands on. The crown is unchanged."""

    category = "Direct"
    inputs = (Input("skeleton", Kind.SKELETON), Input("ground", Kind.MESH))

    def run(self, context: Context, skeleton: Skeleton, ground: Mesh) -> Skeleton:
        return with_settings(skeleton, ground=ground) if len(ground.triangles) else skeleton
