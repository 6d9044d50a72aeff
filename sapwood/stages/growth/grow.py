"""The Grow stage."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...analysis import advice
from ...fields.tables import Lattice, Table, cosines
from ...geometry import Points, planes
from ...growth import colonization, directing
from ...growth.stems import bridge
from ...skeleton import Skeleton
from ...skeleton.grafting import graft, with_pipe_radii
from ...skeleton.rebuilding import with_nearest_attributes
from ...util import checks
from ...util.arrays import Array, Vector, bounds, rows
from ...util.work import Work
from .. import parameters as p
from ..declaration import Context, Input, Kind, Stage
from ..traits import Trait

# Of this many roots, a few are always crowded out, and are not missed.
_MANY = 50


def idle_roots(grown: Skeleton, stock: Skeleton) -> list[str]:
    """The warning for roots that lose all the attractors to others."""
    count, reached = int(np.sum(stock.parents < 0)), grown.reached_by[grown.reached_by >= 0]
    idle = count - len(np.unique(grown.plant_ids[reached]))
    if count == 1 or idle == count or idle <= (count // 4 if count > _MANY else 0):
        return []
    return [
        f"{idle:,} of the {count:,} roots got no attractors, and so no branches: "
        "move them nearer, or widen the source"
    ]


class Grow(Stage):
    """Grows branches toward the attractors, from roots or from any skeleton."""

    category = "Growth"
    traits = (Trait.GROWER,)
    knows_while_growing = ("root_distance",)
    inputs = (Input("attractors", Kind.POINTS), Input("roots", Kind.SKELETON))

    fork_angle: float = p.angle(
        90,
        "Fork Angle",
        "Low for upright, brushy branches; high for spreading ones",
        (10, 90),
        panel="main",
        varies=True,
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
        varies=True,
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
        (1, colonization.MAX_WAVES),
        (1, 6),
    )
    first_wave: int = p.integer(
        colonization.FIRST_WAVE,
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
    tropism: Vector = p.vector(
        (0, 0, 0),
        "Tropism",
        "Bends all growth one way: up to the light, or with the wind",
        1,
        varies=True,
    )
    noise: float = p.factor(0, "Noise", "Makes each step stray, for crooked twigs", most=10)
    gap: float = p.length(
        0, "Crown Gap", "Keeps plants on different roots this far apart", (0, 2), panel="roots"
    )
    max_nodes: int = p.integer(
        2_000_000,
        "Node Cap",
        "Stops growth at this many nodes, so that a slip cannot fill the memory",
        (1, checks.MAX_NODES),
        (1000, 5_000_000),
    )
    seed: int = p.random_seed("Picks other main limbs and other noise")

    def run(self, context: Context, attractors: Points, roots: Skeleton) -> Work[Skeleton]:
        if not context.fields:
            return self._grow(context, attractors, roots, {})
        low, high = bounds(np.concatenate([attractors.positions, roots.positions]))
        ends = {"root_distance": roots.root_distances.max() + float(np.linalg.norm(high - low))}
        lattice = Lattice(low, high, roots.positions[0].astype(np.float64), ends, attractors)
        stage, tables = context.tabled(self, lattice)
        return stage._grow(context, attractors, roots, tables)

    def _varying(self, tables: Mapping[str, Table], distances: Array) -> dict[str, Any]:
        """The grower's arguments that the fields replace."""
        found: dict[str, Any] = {}
        packed = colonization.Tables(distances.astype(np.float32))
        if steps := tables.get("step"):
            found["step"] = float(steps.values.max())
            packed = packed._replace(steps=steps.packed())
        if angles := tables.get("fork_angle"):
            found["fork_angle"] = float(angles.values.min())
            most = math.sin(math.radians(90 - found["fork_angle"]))
            packed = packed._replace(path_weights=angles.packed(lambda a: cosines(a).clip(0, most)))
        if pushes := tables.get("tropism"):
            packed = packed._replace(tropisms=pushes.packed())
        return found | {"tables": packed}

    def _grow(
        self, context: Context, attractors: Points, roots: Skeleton, tables: Mapping[str, Table]
    ) -> Work[Skeleton]:
        cloud = attractors.positions
        step = self.step or colonization.auto_step(
            attractors.spacing, cloud, roots.positions, self.detail
        )
        if "step" in tables:
            self._check_step(float(tables["step"].values.min()), attractors)
        elif self.step:
            self._check_step(step, attractors)
        has_rivals = self.gap > 0 and roots.plant_ids.any()
        if has_rivals:
            cloud = directing.without_border_attractors(roots, cloud, self.gap)
        if self.influence_distance is not None:
            roots, gap = bridge(roots, cloud, self.influence_distance, step)
            if gap > self.influence_distance >= attractors.spacing:
                cure = advice.out_of_reach(gap, self.influence_distance, attractors.spacing)
                context.advice.append(cure._replace(sentence=f"{cure.sentence} A stem bridges it."))
        sites = np.flatnonzero(~roots.is_bare)
        settings: dict[str, Any] = {"step": step, "fork_angle": self.fork_angle}
        grower = colonization.Grower(
            cloud,
            rows(roots.positions, sites),
            root_paths=roots.root_distances[sites] * (1 - self.limb_spread),
            **settings | (self._varying(tables, roots.root_distances[sites]) if tables else {}),
            kill_distance=2 * step if self.kill_distance is None else self.kill_distance,
            influence_distance=self.influence_distance or math.inf,
            tropism=self.tropism,
            noise=self.noise,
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
        context.warnings += idle_roots(grown, roots)
        grown = with_nearest_attributes(grown, attractors, grown.ids > roots.ids.max())
        return with_pipe_radii(grown, step)

    def _check_step(self, step: float, attractors: Points) -> None:
        """Each attractor takes about its spacing in wood, unless a wide kill reaches several."""
        spacing = max(attractors.spacing, self.kill_distance or 0, step)
        wood = len(attractors.positions) * attractors.spacing**3 / spacing**2
        colonization.check_step(step, spacing, min(wood / step, self.max_nodes))
