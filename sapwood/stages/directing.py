"""The stages by which a scene directs a plant."""

import math

import numpy as np

from .. import directing, growth, guides, planting
from ..arrays import diagonal
from ..geometry import Mesh, Points
from ..grafting import with_pipe_radii
from ..rebuilding import with_attributes
from ..routing import Rule
from ..scattering import Scattering
from ..skeleton import Skeleton
from ..work import Work
from . import parameters as p
from .declaration import Context, Input, Kind, Stage

_MAX_ROOTS = 1000
# Auto never asks for more waypoints than this, however close the attractors lie.
_MOST_AUTO_WAYPOINTS = 400_000


class Objects(Stage):
    """An object of the scene, or a collection. With neither, the node after it does nothing."""

    category = "Input"
    inputs = ()
    output = Kind.MESH

    role: str = p.choice(
        "Role",
        "What the objects are for, which decides what is read from them",
        {
            "OBSTACLES": "Their faces. What has none is skipped",
            "CUTTERS": "Their faces. What has none is skipped",
            "GUIDES": "Their curves and loose edges",
            "ROOTS": "An object's faces, curves or points; or the origins in a collection",
        },
    )

    def run(self, context: Context) -> Mesh:
        return context.source or Mesh.empty()


class Plant(Stage):
    """Stands a root at each of some points, or several on a terrain: under the attractors, if it
    is given those."""

    label = "Plant Roots"
    category = "Direct"
    inputs = (
        Input("roots", Kind.SKELETON, is_optional=True),
        Input("ground", Kind.MESH),
        Input("attractors", Kind.POINTS, is_optional=True),
    )

    count: int = p.integer(
        5, "Roots", "How many stand on a terrain or along a curve", (1, _MAX_ROOTS), (1, 50)
    )
    seed: int = p.random_seed("Picks other spots on the terrain")

    def run(
        self, context: Context, roots: Skeleton | None, ground: Mesh, attractors: Points | None
    ) -> Work[Skeleton]:
        if not len(ground.vertices):
            return _fallback(roots)
        if len(ground.triangles) and attractors:
            cloud = attractors.positions
            return Skeleton.of_roots(planting.under(cloud, ground.surface, self.count, self.seed))
        mode = "surface" if len(ground.triangles) else "edges"
        spots = yield from Scattering(self.count, mode, self.seed, True, None, 0).work(
            ground, context.warnings.append
        )
        if len(spots) > _MAX_ROOTS:
            raise ValueError(f"There can be at most {_MAX_ROOTS:,} roots, not {len(spots):,}")
        return Skeleton.of_roots(spots)


def _fallback(roots: Skeleton | None) -> Skeleton:
    if roots is None:
        raise ValueError("Nothing is picked, and there are no roots to use instead")
    return roots


class Guides(Stage):
    """Takes drawn curves as the trunk and the main limbs, in place of the roots that come in."""

    category = "Direct"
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
            return _fallback(roots)
        size = diagonal(curves.vertices) or 1
        snap = context.chosen["snap"] = size / 15 if self.snap is None else self.snap
        drawn = guides.from_edges(curves, size / 80, snap)
        bare = drawn.root_distances.max() / 4 if self.bare_length is None else self.bare_length
        context.chosen["bare_length"] = bare
        drawn = with_attributes(drawn, bare=(drawn.root_distances < bare) & ~drawn.is_tip)
        return with_pipe_radii(drawn, size / 80)


class Cling(Stage):
    """Grows over a surface, round its corners and edges, toward the attractors on it."""

    category = "Growth"
    inputs = (
        Input("attractors", Kind.POINTS),
        Input("roots", Kind.SKELETON),
        Input("surface", Kind.MESH),
    )

    fork_angle: float = p.angle(
        60, "Fork Angle", "Low for long runners side by side; high for a tangle", (20, 90)
    )
    reach: float | None = p.length(
        None, "Spread", "How far from the root it creeps", (0.001, 30), auto="Unlimited", manual=3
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
    tropism: tuple[float, float, float] = p.vector(
        (0, 0, 0), "Tropism", "The way that it likes to grow: up, for a climber", 1
    )
    noise: float = p.factor(0.5, "Noise", "Makes the branches wander", most=1.75)
    both_sides: bool = p.switch(
        True, "Both Sides", "On a sheet with no thickness, grows on the underside or back too"
    )
    seed: int = p.random_seed("Picks other main stems")

    def run(
        self, context: Context, attractors: Points, roots: Skeleton, surface: Mesh
    ) -> Work[Skeleton]:
        if not len(surface.triangles):
            raise ValueError("The surface has no faces to cling to")
        step = self.step or self._auto_step(attractors, surface)
        if self.step:
            growth.refuse_a_slip(step, attractors.spacing, surface.surface.area / step**2)
        kill = 1.6 * step if self.kill_distance is None else self.kill_distance
        context.chosen |= {"step": step, "kill_distance": kill}
        rule = Rule(
            kill, self.fork_angle, self.tropism, self.noise, self.reach or math.inf, self.seed
        )
        # float32 cannot keep a smaller offset clear of the surface.
        offset = max(self.offset, 4e-5 * float(np.abs(surface.vertices).max()))
        grown = yield from directing.cling(
            roots,
            attractors,
            surface.surface,
            rule,
            step=step,
            offset=offset,
            both_sides=self.both_sides,
        )
        reached = np.mean(grown.reached_by[len(roots.attractors) :] >= 0)
        if reached < 0.5 and self.reach is None:
            context.warnings.append(
                f"Only {reached:.0%} of the attractors can be got to from the root: "
                "move it to the main piece, or try a shorter Step"
            )
        elif len(grown) <= len(roots):
            context.warnings.append("Nothing grew: lower Step or Kill Distance, or raise Spread")
        return with_pipe_radii(grown, step)

    def _auto_step(self, attractors: Points, surface: Mesh) -> float:
        """In notches, so that another seed or a brush stroke seldom needs a new roadmap."""
        area = surface.surface.area
        wish = min(attractors.spacing / self.detail or math.inf, math.sqrt(area / 2000))
        notches = round(2 * math.log2(area / wish**2))
        return math.sqrt(
            area / min(math.ldexp(1.4 if notches % 2 else 1, notches // 2), _MOST_AUTO_WAYPOINTS)
        )


class Avoid(Stage):
    """Keeps branches out of obstacles, and leads others round to what lies behind. Put it straight
    after a Grow or a Cling; the nodes after it then keep clear too."""

    category = "Direct"
    inputs = (Input("skeleton", Kind.SKELETON), Input("obstacles", Kind.MESH))

    clearance: float = p.length(0.2, "Clearance", "How far branches keep away", (0.001, 2))
    fork_angle: float = p.angle(55, "Fork Angle", "Of the branches that go round", (20, 90))

    def run(self, context: Context, skeleton: Skeleton, obstacles: Mesh) -> Work[Skeleton]:
        if not len(obstacles.triangles):
            return skeleton
        record = skeleton.record
        step = record.step if record else float(skeleton.segment_lengths.mean()) or 1
        rule = Rule(record.kill_distance if record else 2 * step, self.fork_angle, noise=0.5)
        grown = yield from directing.avoid(skeleton, obstacles.surface, self.clearance, rule, step)
        if np.sum(grown.reached_by >= 0) < np.sum(skeleton.reached_by >= 0) / 10:
            context.warnings.append(
                "The obstacles shut the plant in: is its root under the ground, or the Clearance "
                "too wide?"
            )
        return with_pipe_radii(grown, step) if record else grown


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
