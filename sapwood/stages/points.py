"""The stages that make attractors."""

from dataclasses import fields, replace

import numpy as np

from ..geometry import Mesh, Points, attributes
from ..geometry.daylight import sees_the_sky
from ..geometry.sampling import points_with_attributes
from ..geometry.scattering import Scattering
from ..util import checks
from ..util.randomness import stream, uniform
from ..util.work import Work
from . import parameters as p
from .declaration import Context, Input, Kind, Stage
from .traits import Trait

MOST_BY_SPACING = 400_000


class Scatter(Stage):
    """Strews the attractors that branches grow toward. Closed flat curves are filled, holes left
    out. Any other source with no faces gives its own points, or points along its edges."""

    category = "Points"
    traits = (Trait.SCATTER,)
    traits_if = {
        Trait.FILLS_VOLUME: ("mode", ("VOLUME", "SHELL")),
        Trait.FRESH_EACH_LOOP: ("is_fresh_each_loop", (True,)),
    }
    inputs = (Input("mesh", Kind.MESH),)
    output = Kind.POINTS

    count: int = p.integer(
        5000,
        "Attractors",
        "More attractors make more and finer twigs",
        (0, checks.MAX_POINTS),
        (100, 50_000),
        only_if=("spacing", (None,)),
        panel="main",
    )
    mode: str = p.choice(
        "Fill",
        "Which part of the mesh the branches spread through",
        {
            "VOLUME": "All of the inside",
            "SURFACE": "The faces, by area",
            "SHELL": "A layer under the surface, for an open crown",
            "VERTICES": "The mesh's own vertices",
            "EDGES": "Along a curve, even a closed one, or along the mesh's edges",
        },
    )
    outer_share: float = p.factor(
        0,
        "Outer Share",
        "Moves attractors to the shell, for twigs on the outside and bare limbs within",
        only_if=("mode", ("VOLUME",)),
    )
    shell_depth: float | None = p.length(
        None,
        "Shell Depth",
        "How thick the layer of outer twigs is",
        (0.001, 5),
        auto="Auto",
        manual=1,
        only_if=("mode", ("VOLUME", "SHELL")),
    )
    gaps: float = p.factor(
        0,
        "Gaps",
        "Leaves pockets empty, so that the crown breaks into clumps with sky between them",
        most=0.875,
        only_if=("mode", ("VOLUME", "SURFACE", "SHELL")),
    )
    gap_size: float | None = p.length(
        None,
        "Gap Size",
        "How large the clumps and pockets are",
        (0.001, 10),
        auto="Auto",
        manual=1.5,
        only_if=("mode", ("VOLUME", "SURFACE", "SHELL")),
    )
    bottom_density: float = p.factor(1, "Bottom Density", "Thins the attractors toward the bottom")
    top_density: float = p.factor(1, "Top Density", "Thins the attractors toward the top")
    core_density: float = p.factor(
        1,
        "Core Density",
        "Thins the attractors with depth, down to this at the Shell Depth and below",
        only_if=("mode", ("VOLUME", "SHELL")),
    )
    even: bool = p.switch(False, "Even", "Keeps attractors apart, for more regular twigs")
    is_fresh_each_loop: bool = p.switch(
        False, "Fresh Each Loop", "Scatters anew each time that a keyed Growth starts over"
    )
    seed: int = p.random_seed("Picks another set of attractors")
    density: float = p.factor(
        1,
        "Density",
        "The share of the attractors that stay. Wire a field to thin a part",
        varies=True,
    )
    spacing: float | None = p.length(
        None,
        "Spacing",
        "The distance between attractors, so that a larger source gets more of them",
        (0.001, 1),
        auto="By Count",
        manual=0.1,
    )
    outdoors: bool = p.switch(
        False, "Outdoors", "Leaves out the faces that see no sky: indoors, underneath or buried"
    )

    def _count(self, context: Context, mesh: Mesh, settings: Scattering) -> int:
        if self.spacing is None:
            return self.count
        count = settings.count_at(mesh, self.spacing)
        if count > MOST_BY_SPACING:
            context.warnings.append(
                f"The source has room for {count:,} attractors, and Spacing gives at most "
                f"{MOST_BY_SPACING:,}, so the plant is thin: raise Scale or Spacing"
            )
        return min(max(count, 20), MOST_BY_SPACING)

    def run(self, context: Context, mesh: Mesh) -> Work[Points]:
        if mesh.is_open_space:
            return Points.none()
        if self.count == 0 and self.spacing is None:
            raise ValueError("Attractors is 0, so there are no points to grow toward")
        if not len(mesh.vertices):
            raise ValueError("Its mesh is empty: pick an object")
        values = {each.name: getattr(self, each.name) for each in fields(Scattering)}
        settings = replace(Scattering(**values), mode=self.mode.lower())
        settings = replace(settings, count=self._count(context, mesh, settings))
        positions = yield from settings.work(mesh, context.warnings.append)
        if self.outdoors and len(mesh.triangles):
            positions = positions[sees_the_sky(mesh.surface, positions)]
        points = points_with_attributes(mesh, positions)
        density = context.varied(self, points).density
        if np.all(density == 1):
            return points
        points = points.subset(uniform(len(positions), stream(self.seed, "thinning")) < density)
        if not points.element_count:
            raise ValueError("Density is so low that no attractor is left")
        return points


class MergePoints(Stage):
    """Puts two clouds of attractors into one."""

    label = "Merge Points"
    category = "Points"
    inputs = (Input("first", Kind.POINTS), Input("second", Kind.POINTS, is_optional=True))
    output = Kind.POINTS

    def run(self, context: Context, first: Points, second: Points | None) -> Points:
        if second is None:
            return first
        checks.room_for(len(first.positions) + len(second.positions), checks.MAX_POINTS, "points")
        kinds = attributes.merged_kinds([first, second])
        parts = [(each.attributes, each.element_count) for each in (first, second)]
        positions = np.concatenate([first.positions, second.positions])
        return Points(positions, attributes.concatenated(parts, kinds), kinds)
