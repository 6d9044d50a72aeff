"""The Avoid stage."""

import numpy as np

from ...geometry import Mesh
from ...growth import directing
from ...growth.routing import Rule
from ...skeleton import Skeleton
from ...skeleton.grafting import with_pipe_radii
from ...skeleton.rebuilding import with_nearest_attributes
from ...util.work import Work
from .. import parameters as p
from ..declaration import Context, Input, Kind, Stage


def rule_for(skeleton: Skeleton, fork_angle: float) -> tuple[Rule, float]:
    """The rule and the step by which lost branches grow again, like those that are there."""
    record = skeleton.record
    step = record.step if record else float(skeleton.segment_lengths.mean()) or 1
    return Rule(record.kill_distance if record else 2 * step, fork_angle, noise=0.5), step


def finished(grown: Skeleton, before: Skeleton, step: float) -> Skeleton:
    """Once a Thickness has set the radii, they stay."""
    grown = with_nearest_attributes(grown, before, np.ones(len(grown), bool))
    is_raw = before.record and "pipe_radius" not in before.attributes
    return with_pipe_radii(grown, step) if is_raw else grown


class Avoid(Stage):
    """Keeps branches out of obstacles, and leads others round to what lies behind. Put it straight
    after a Grow or a Cling, or before a Years; the nodes after it then keep clear too."""

    category = "Direct"
    inputs = (Input("skeleton", Kind.SKELETON), Input("obstacles", Kind.MESH))

    clearance: float = p.length(0.2, "Clearance", "How far branches keep away", (0.001, 2))
    fork_angle: float = p.angle(55, "Fork Angle", "Of the branches that go round", (20, 90))

    def run(self, context: Context, skeleton: Skeleton, obstacles: Mesh) -> Work[Skeleton]:
        if not len(obstacles.triangles):
            return skeleton
        rule, step = rule_for(skeleton, self.fork_angle)
        grown = yield from directing.avoid(skeleton, obstacles.surface, self.clearance, rule, step)
        if np.sum(grown.reached_by >= 0) < np.sum(skeleton.reached_by >= 0) / 10:
            context.warnings.append(
                "The obstacles shut the plant in: is its root under the ground, or the Clearance "
                "too wide?"
            )
        return finished(grown, skeleton, step)
