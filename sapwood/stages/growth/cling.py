"""The Cling and Twine stages."""

import math
from dataclasses import replace

import numpy as np

from ...geometry import Mesh, Points
from ...geometry.sampling import points_with_attributes
from ...growth import colonization, directing
from ...growth.routing import Rule
from ...growth.twining import Posts
from ...skeleton import Skeleton
from ...skeleton.grafting import with_pipe_radii
from ...skeleton.rebuilding import with_nearest_attributes
from ...util.arrays import Array, Floats, Vector
from ...util.work import Work
from .. import parameters as p
from ..declaration import Context, Input, Kind, Stage
from ..traits import Trait
from .grow import idle_roots

# Auto never asks for more waypoints than this, however close the attractors lie.
_MOST_AUTO_WAYPOINTS = 400_000


class Cling(Stage):
    """Grows over a surface, round its corners and edges, toward the attractors on it."""

    category = "Growth"
    traits = (Trait.GROWER, Trait.CLINGS, Trait.TAKES_SEVERAL)
    inputs = (
        Input("attractors", Kind.POINTS),
        Input("roots", Kind.SKELETON),
        Input("surface", Kind.MESH),
    )

    fork_angle: float = p.angle(
        60,
        "Fork Angle",
        "Low for long runners side by side; high for a tangle",
        (20, 90),
        panel="main",
    )
    reach: float | None = p.length(
        None,
        "Spread",
        "How far from its root it creeps",
        (0.001, 30),
        auto="Unlimited",
        manual=3,
        panel="main",
    )
    offset: float = p.length(0.02, "Offset", "How far above the surface it lies", (0.0001, 0.3))
    step: float | None = p.length(
        None,
        "Step",
        "The length of a segment. It must be under the width of what is to be climbed",
        (0.001, 1),
        auto="Auto",
        manual=0.1,
    )
    detail: float = p.real(
        1.2,
        "Detail",
        "With Step on Auto, the steps between two attractors",
        (0.25, 8),
        (1, 3),
        only_if=("step", (None,)),
    )
    kill_distance: float | None = p.length(
        None,
        "Kill Distance",
        "How near a branch must come to an attractor. Larger is sparser",
        (0, 2),
        auto="Auto",
        manual=0.2,
    )
    tropism: Vector = p.vector(
        (0, 0, 0), "Tropism", "The way that it likes to grow: up, for a climber", 1, varies=True
    )
    noise: float = p.factor(0.5, "Noise", "Makes the branches wander", most=1.75)
    both_sides: bool = p.switch(
        True, "Both Sides", "On a sheet with no thickness, grows on the underside or back too"
    )
    seed: int = p.random_seed("Picks other main stems")
    bridge: float = p.length(0, "Bridge", "The widest gap that a shoot crosses", (0, 1))

    def _steered(self, rule: Rule, surface: Mesh) -> Rule:
        return rule

    def run(
        self, context: Context, attractors: Points, roots: Skeleton, surface: Mesh
    ) -> Work[Skeleton]:
        if not len(surface.triangles):
            raise ValueError("The surface has no faces to cling to")
        step = self.step or self._auto_step(attractors, surface)
        if self.step:
            colonization.check_step(step, attractors.spacing, surface.surface.area / step**2)
        kill = 1.6 * step if self.kill_distance is None else self.kill_distance
        context.chosen |= {"step": step, "kill_distance": kill}
        rule = Rule(
            kill, self.fork_angle, self.tropism, self.noise, self.reach or math.inf, self.seed
        )
        if context.fields:

            def tropisms(places: Floats) -> Array:
                pushes = context.varied(self, points_with_attributes(surface, places)).tropism
                return np.broadcast_to(pushes, places.shape).astype(np.float32)

            rule = replace(rule, tropisms=tropisms)
        # float32 cannot keep a smaller offset clear of the surface.
        offset = max(self.offset, 4e-5 * float(np.abs(surface.vertices).max()))
        grown = yield from directing.cling(
            roots,
            attractors,
            surface.surface,
            self._steered(rule, surface),
            step=step,
            offset=offset,
            both_sides=self.both_sides,
            gap=self.bridge,
        )
        reached = np.mean(grown.reached_by[len(roots.attractors) :] >= 0)
        if reached < 0.5 and self.reach is None:
            context.warnings.append(
                f"Only {reached:.0%} of the attractors can be got to from the root: "
                "move it to the main piece, or try a shorter Step"
            )
        elif len(grown) <= len(roots):
            context.warnings.append("Nothing grew: lower Step or Kill Distance, or raise Spread")
        context.warnings += idle_roots(grown, roots)
        grown = with_nearest_attributes(grown, attractors, grown.ids > roots.ids.max())
        return with_pipe_radii(grown, step)

    def _longest_step(self, surface: Mesh) -> float:
        return math.sqrt(surface.surface.area / 2000)

    def _auto_step(self, attractors: Points, surface: Mesh) -> float:
        """In notches, so that another seed or a brush stroke seldom needs a new roadmap."""
        area = surface.surface.area
        wish = min(attractors.spacing / self.detail or math.inf, self._longest_step(surface))
        notches = round(2 * math.log2(area / wish**2))
        return math.sqrt(
            area / min(math.ldexp(1.4 if notches % 2 else 1, notches // 2), _MOST_AUTO_WAYPOINTS)
        )


_STEPS_ACROSS = 12


class Twine(Cling):
    """Grows over a surface as Cling does, and winds round its posts, beams and trunks."""

    twist: float = p.real(
        0.75,
        "Twist",
        "How tightly it winds: anticlockwise as it climbs, or below zero clockwise",
        (-0.9, 0.9),
        (-0.9, 0.9),
        unit="factor",
        panel="main",
    )
    post_width: float = p.length(
        0.4, "Post Width", "The widest post or trunk that it winds round", (0.01, 3)
    )

    def _longest_step(self, surface: Mesh) -> float:
        longest = super()._longest_step(surface)
        has_posts = Posts.of(surface.surface, self.post_width).axes.any(axis=1).mean() > 0.05
        return min(longest, self.post_width / _STEPS_ACROSS) if has_posts else longest

    def _steered(self, rule: Rule, surface: Mesh) -> Rule:
        posts = Posts.of(surface.surface, self.post_width)

        def tropisms(places: Floats) -> Array:
            own = rule.tropisms(places) if rule.tropisms else np.array(rule.tropism, np.float32)
            return own + posts.winding_directions(places) * np.float32(2 * self.twist)

        return replace(rule, tropisms=tropisms)
