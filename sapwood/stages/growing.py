"""The stages that make new wood."""

import math

import numpy as np

from .. import advice, checks, directing, growth, planes
from ..arrays import Array, Doubles, norms, rows
from ..geometry import Points
from ..grafting import add_stem, graft, with_pipe_radii
from ..randomness import smooth_noise, stream, uniform
from ..skeleton import Skeleton
from ..work import Work
from . import parameters as p
from .declaration import Context, Input, Kind, Stage

_ROOTS_AND_ATTRACTORS = (Input("attractors", Kind.POINTS), Input("roots", Kind.SKELETON))
_MAX_STEM_SEGMENTS = 1000
_MAX_STEMS = 1000


def _stations(length: float, step: float) -> Doubles:
    """Even distances along a stem, the last at its end."""
    count = min(max(math.ceil(length / step), 1), _MAX_STEM_SEGMENTS)
    return np.arange(1, count + 1) * length / count


class Trunk(Stage):
    """Raises a bare trunk from each root, so that the plant does not fork at the ground."""

    category = "Growth"
    inputs = _ROOTS_AND_ATTRACTORS

    trunk_height: float | None = p.length(
        None,
        "Trunk Height",
        "How high the first branch is. Auto reaches the crown's underside",
        (0, 20),
        auto="Auto",
        manual=2,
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
        step = growth.auto_step(attractors.spacing, attractors.positions, roots.positions)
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
                heights = _stations(height, step)
                course = self._course(heights, int(roots.ids[start]))
                path = roots.positions[start] + np.einsum("ij,jk->ik", course, axes)
                roots = add_stem(roots, start, path, self._is_bare(np.append(0, heights), bare))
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
        phases = np.append(0, heights / heights[-1])[:, None] * (0, 0, 3)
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


class Grow(Stage):
    """Grows branches toward the attractors, from roots or from any skeleton."""

    category = "Growth"
    inputs = _ROOTS_AND_ATTRACTORS

    fork_angle: float = p.angle(
        90, "Fork Angle", "Low for upright, brushy branches; high for spreading ones", (10, 90)
    )
    limb_spread: float = p.factor(
        0,
        "Limb Spread",
        "Lets limbs leave the leader more squarely, and so at many heights and not from one point",
    )
    step: float | None = p.length(
        None,
        "Step",
        "The length of a segment. Shorter steps bend more finely. Auto follows the attractors",
        (0.001, 1),
        auto="Auto",
        manual=0.1,
    )
    detail: float = p.real(
        2,
        "Detail",
        "With Step on Auto, the steps between two attractors. More makes longer, finer twigs",
        (0.25, 16),
        (1, 5),
        only_if=("step", (None,)),
    )
    kill_distance: float | None = p.length(
        None,
        "Kill Distance",
        "How near a branch must come to an attractor. Larger is sparser. Auto is two steps",
        (0, 2),
        auto="Auto",
        manual=0.2,
    )
    influence_distance: float | None = p.length(
        None,
        "Reach",
        "How far an attractor pulls. A short reach makes twisting branches",
        (0.001, 10),
        auto="Unlimited",
        manual=1,
    )
    waves: int = p.integer(
        1,
        "Waves",
        "Grows in this many rounds, from a few heavy limbs down to twigs",
        (1, growth.MAX_WAVES),
        (1, 6),
    )
    first_wave: int = p.integer(
        growth.FIRST_WAVE,
        "Main Limbs",
        "With several waves, how many attractors the first aims at: the heavy limbs",
        (1, 100_000),
        (3, 60),
    )
    closed: bool = p.switch(
        False,
        "Closed Veins",
        "Lets the veins of the last wave meet and join in loops, as in a leaf",
    )
    tropism: tuple[float, float, float] = p.vector(
        (0, 0, 0), "Tropism", "Bends all growth one way: up to the light, or with the wind", 1
    )
    noise: float = p.factor(0, "Noise", "Makes each step stray, for crooked twigs", most=10)
    gap: float = p.length(0, "Crown Gap", "Keeps plants on different roots this far apart", (0, 2))
    max_nodes: int = p.integer(
        2_000_000,
        "Node Cap",
        "Stops growth at this many nodes, so that a slip cannot fill the memory",
        (1, checks.MAX_NODES),
        (1000, 5_000_000),
    )
    seed: int = p.random_seed("Picks other main limbs and other noise")

    def run(self, context: Context, attractors: Points, roots: Skeleton) -> Work[Skeleton]:
        cloud = attractors.positions
        step = self.step or growth.auto_step(
            attractors.spacing, cloud, roots.positions, self.detail
        )
        if self.step:
            self._check_step(step, attractors)
        has_rivals = self.gap > 0 and roots.plant_ids.any()
        if has_rivals:
            cloud = directing.off_the_borders(roots, cloud, self.gap)
        if self.influence_distance is not None:
            roots, gap = _bridge(roots, cloud, self.influence_distance, step)
            if gap > self.influence_distance >= attractors.spacing:
                cure = advice.out_of_reach(gap, self.influence_distance, attractors.spacing)
                context.advice.append(cure._replace(sentence=f"{cure.sentence} A stem bridges it."))
        sites = np.flatnonzero(~roots.is_bare)
        grower = growth.Grower(
            cloud,
            rows(roots.positions, sites),
            root_paths=roots.root_distances[sites] * (1 - self.limb_spread),
            step=step,
            kill_distance=self.kill_distance,
            influence_distance=self.influence_distance or math.inf,
            tropism=self.tropism,
            noise=self.noise,
            fork_angle=self.fork_angle,
            waves=self.waves,
            first_wave=self.first_wave,
            closed=self.closed,
            plane_normal=planes.normal_of(np.concatenate([cloud, roots.positions])),
            max_nodes=max(self.max_nodes - len(roots), 0) + len(sites),
            seed=self.seed,
        )
        context.chosen |= {"step": step, "kill_distance": grower.kill_distance}
        shoots = yield from grower.work()
        reached = grower.progress.reached / len(cloud)
        if shoots.stop.endswith("_cap"):
            context.warnings.append(f"Growth stopped at the {shoots.stop.replace('_', ' ')}")
        elif reached < 0.5:
            context.warnings.append(f"Reach is so short that only {reached:.0%} was filled")
        elif len(shoots) == len(sites):
            context.warnings.append("Kill Distance covers every attractor, so nothing grew")
        found = advice.advise(shoots, attractors.spacing)
        context.advice += [each for each in found if each.cure.keys() <= self.parameters.keys()]
        grown = directing.cleared(graft(roots, sites, shoots))
        if has_rivals:
            grown = directing.kept_apart(grown, self.gap, len(roots))
        return with_pipe_radii(grown, step)

    def _check_step(self, step: float, attractors: Points) -> None:
        """Each attractor takes about its spacing in wood, unless a wide kill reaches several."""
        spacing = max(attractors.spacing, self.kill_distance or 0, step)
        wood = len(attractors.positions) * attractors.spacing**3 / spacing**2
        growth.refuse_a_slip(step, spacing, min(wood / step, self.max_nodes))


def _bridge(roots: Skeleton, cloud: Array, reach: float, step: float) -> tuple[Skeleton, float]:
    """If no attractor is in reach, grows a bare stem to the nearest. Also returns how far it is."""
    sites = np.flatnonzero(~roots.is_bare)
    # Nearest by turns, which settles in a few rounds and needs no table of all the pairs.
    goal = cloud.mean(axis=0)
    for _ in range(4):
        start = int(sites[norms(rows(roots.positions, sites) - goal).argmin()])
        goal = cloud[norms(cloud - roots.positions[start]).argmin()]
    offset = goal - roots.positions[start]
    distance = float(np.linalg.norm(offset))
    if distance <= reach:
        return roots, distance
    along = _stations(distance - reach / 4, step)
    path = roots.positions[start] + along[:, None] * offset / distance
    return add_stem(roots, start, path, np.arange(len(path) + 1) < len(path)), distance
