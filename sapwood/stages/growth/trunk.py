"""The Trunk stage."""

import math

import numpy as np

from ...geometry import Points, planes
from ...growth import colonization
from ...growth.stems import even_distances
from ...skeleton import Skeleton
from ...skeleton.grafting import add_stem, with_pipe_radii
from ...util.arrays import Array, Doubles
from ...util.randomness import smooth_noise, stream, uniform
from .. import parameters as p
from ..declaration import Context, Input, Kind, Stage

_MAX_STEMS = 1000


class Trunk(Stage):
    """Raises a bare trunk from each root, so that the plant does not fork at the ground."""

    category = "Growth"
    inputs = (Input("attractors", Kind.POINTS), Input("roots", Kind.SKELETON))

    trunk_height: float | None = p.length(
        None,
        "Trunk Height",
        "How high the first branch is. Auto reaches the crown's underside",
        (0, 20),
        auto="Auto",
        manual=2,
        panel="main",
    )
    aim: str = p.choice(
        "Aim",
        "Which way the trunk sets off",
        {"UP": "Upright", "CROWN": "At the middle of the attractors, like a leaf's midrib"},
    )
    lean: float = p.angle(0, "Lean", "Tilts the trunk away from upright", (-80, 80))
    lean_direction: float = p.angle(0, "Lean Toward", "Which way the trunk tilts", (-360, 360))
    leader: float = p.factor(
        0, "Leader", "Carries the trunk on through this share of the crown; 1 for a conifer"
    )
    whorl_spacing: float = p.length(
        0, "Whorls", "Lets branches leave the leader only in tiers this far apart; 0 is off", (0, 3)
    )
    wander: float = p.factor(0, "Wander", "Makes the trunk curve from side to side")
    seed: int = p.random_seed("Picks other curves for the trunk")

    def run(self, context: Context, attractors: Points, roots: Skeleton) -> Skeleton:
        starts = np.flatnonzero(roots.is_tip)
        if len(starts) > _MAX_STEMS:
            raise ValueError(f"Trunk raises at most {_MAX_STEMS:,} stems, not {len(starts):,}")
        step = colonization.auto_step(attractors.spacing, attractors.positions, roots.positions)
        for start in starts.tolist():
            if self.aim == "CROWN" or start == starts[0]:
                axes = self._axes(attractors.positions, roots.positions[start])
                rises = np.einsum("ij,j->i", attractors.positions, axes[2])
                bottom, top = np.quantile(rises, (0.002, 0.998))
            ground = float(np.sum(roots.positions[start] * axes[2]))
            bare = max(bottom - ground, 0) if self.trunk_height is None else self.trunk_height
            context.chosen["trunk_height"] = bare
            height = bare + self.leader * max(top - ground - bare, 0)
            if height > step / 4:
                heights = even_distances(height, step)
                course = self._course(heights, int(roots.ids[start]))
                path = roots.positions[start] + np.einsum("ij,jk->ik", course, axes)
                roots = add_stem(roots, start, path, self._is_bare(np.append([0], heights), bare))
        return with_pipe_radii(roots, step)

    def _axes(self, cloud: Array, root: Array) -> Doubles:
        """Rows: two ways to sway, and the way to grow. Among flat attractors, one is zero."""
        toward = cloud.mean(axis=0, dtype=np.float64) - root if self.aim == "CROWN" else np.zeros(3)
        if not toward.any():
            return np.eye(3)
        axes, normal = planes.axes_of(toward), planes.normal_of(cloud)
        return axes if normal is None else np.array([np.cross(normal, axes[2]), (0, 0, 0), axes[2]])

    def _course(self, heights: Doubles, key: int) -> Doubles:
        toward, slope = math.radians(self.lean_direction), math.tan(math.radians(self.lean))
        course = heights[:, None] * (slope * math.cos(toward), slope * math.sin(toward), 1)
        phases = np.append([0], heights / heights[-1])[:, None] * (0, 0, 3)
        for axis in (0, 1):
            sway = smooth_noise(phases, stream(self.seed, f"trunk {key} {axis}"))
            course[:, axis] += (sway[1:] - sway[0]) * self.wander * 0.3 * heights[-1]
        return course

    def _is_bare(self, heights: Doubles, bare: float) -> Array:
        is_bare = heights < bare - 1e-9
        if self.whorl_spacing > 0:
            tiers = (heights - bare) / self.whorl_spacing
            # Years differ, so the tiers are not quite even.
            tiers += 0.25 * np.sin(tiers * 2.1 + 6 * uniform(1, stream(self.seed, "whorls")))
            is_bare |= np.diff(np.floor(tiers), prepend=-1) == 0
        is_bare[-1] = False
        return is_bare
