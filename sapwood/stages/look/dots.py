"""The Dots stage."""

from dataclasses import replace

from ...geometry import Points
from ...skeleton import Marker, Skeleton
from .. import parameters as p
from ..declaration import Context, Stage
from ..parameters import Color


class Dots(Stage):
    """Shows the attractors with the plant, in renders too. As it grows, those it reaches go."""

    category = "Look"

    radius: float = p.length(0.015, "Dot Radius", "How large a dot is", (0.0001, 0.2))
    dot_color: Color = p.color((0.12, 0.12, 0.14), "Colour", "Keep it dim, so that veins stand out")
    keeps_reached: bool = p.switch(False, "Keep Reached", "Shows the reached attractors too")
    mask: float = p.mask("Only the attractors that have a half or more stay")

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        if len(skeleton.attractors):
            kept = context.selected(self, Points(skeleton.attractors))
            if not kept.all():
                attractors, reached_by = skeleton.attractors[kept], skeleton.reached_by[kept]
                skeleton = replace(skeleton, attractors=attractors, reached_by=reached_by)
        return replace(skeleton, marker=Marker(self.radius, self.dot_color, self.keeps_reached))
