"""Where a graph starts: a mesh, the attractors in it, and the roots."""

from dataclasses import fields, replace

import numpy as np

from .. import checks, shapes
from ..crowns import OUTLINES, crown_mesh
from ..geometry import Mesh, Points
from ..scattering import Scattering
from ..skeleton import Skeleton
from ..work import Work
from . import parameters as p
from .declaration import Context, Input, Kind, Stage

_FLAT_SHAPES = {
    "DISK": "Flat and round",
    "RING": "Flat and round, with a hole",
    "LEAF": "The flat outline of a leaf, its stalk end toward −Y",
    "RECTANGLE": "Flat, with four corners",
}
_SOLID = ("crown", tuple(OUTLINES))


class Object(Stage):
    """The shape that the plant fills: an object of the scene, or else a built-in crown."""

    category = "Input"
    inputs = ()
    output = Kind.MESH

    crown: str = p.choice(
        "Crown",
        "The outline that the plant fills when no object is picked",
        {
            "DOME": "Broad and rounded, like an oak",
            "EGG": "Taller than wide, like a birch",
            "CONE": "Pointed, like a young fir",
            "TIERS": "A cone in layers, like a pine",
            "BOX": "Clipped square, like a hedge",
            "BOWL": "Widest near its flat top, like a root plate",
            "VASE": "Spreading from a narrow foot, like a shrub",
            **_FLAT_SHAPES,
        },
    )
    crown_size: tuple[float, float, float] = p.vector(
        (10, 10, 7), "Size", "The crown's width, depth and height", 30, unit="length"
    )
    crown_base: float = p.length(
        2,
        "Base",
        "How high the crown's underside is; for a flat one, how far along Y it starts",
        (-20, 20),
    )
    lumps: float = p.factor(
        0, "Lumps", "Breaks the crown's outline into bulges and hollows", only_if=_SOLID
    )
    seed: int = p.random_seed("Picks another set of lumps", only_if=_SOLID)

    @property
    def is_flat(self) -> bool:
        return self.crown in _FLAT_SHAPES

    def built_in(self) -> Mesh:
        if self.is_flat:
            width, length, _ = self.crown_size
            centre = (0, self.crown_base + length / 2, 0)
            return shapes.flat(self.crown, width, length, centre=centre)
        return crown_mesh(self.crown, self.crown_size, self.crown_base, self.lumps, self.seed)

    def run(self, context: Context) -> Mesh:
        return context.source or self.built_in()


class Shape(Stage):
    """A flat shape to grow veins in, in any plane."""

    category = "Input"
    inputs = ()
    output = Kind.MESH

    shape: str = p.choice("Shape", "The outline that the veins fill", _FLAT_SHAPES)
    breadth: float = p.length(4, "Breadth", "The size across the shape", (0.001, 20))
    length: float = p.length(4, "Length", "The size along the shape", (0.001, 20))
    hole: float = p.factor(
        0.5, "Hole", "The share of the ring that is empty", 0.96875, only_if=("shape", ("RING",))
    )
    centre: tuple[float, float, float] = p.vector(
        (0, 0, 0), "Centre", "Where the shape's middle is", 20, unit="length"
    )
    normal: tuple[float, float, float] = p.vector((0, 0, 1), "Normal", "Which way it faces", 1)

    def run(self, context: Context) -> Mesh:
        return shapes.flat(
            self.shape, self.breadth, self.length, self.hole, self.centre, self.normal
        )


class Scatter(Stage):
    """Strews the attractors that branches grow toward. Closed flat curves are filled, holes left
    out. Any other source with no faces gives its own points, or points along its edges."""

    category = "Points"
    inputs = (Input("mesh", Kind.MESH),)
    output = Kind.POINTS

    count: int = p.integer(
        5000,
        "Attractors",
        "More attractors make more and finer twigs",
        (0, checks.MAX_POINTS),
        (100, 50_000),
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

    def run(self, context: Context, mesh: Mesh) -> Work[Points]:
        if self.count == 0:
            raise ValueError("Attractors is 0, so there are no points to grow toward")
        if not len(mesh.vertices):
            raise ValueError("Its mesh is empty: pick an object")
        values = {each.name: getattr(self, each.name) for each in fields(Scattering)}
        settings = replace(Scattering(**values), mode=self.mode.lower())
        return Points((yield from settings.work(mesh, context.warnings.append)))


class Root(Stage):
    """Where growth starts. Several roots in a row compete for one crown, as a hedge's do."""

    category = "Input"
    inputs = ()

    position: tuple[float, float, float] = p.vector(
        (0, 0, 0), "Position", "Where the plant stands", 50, unit="length"
    )
    count: int = p.integer(1, "Stems", "How many roots stand in the row", (1, 10_000), (1, 20))
    row: tuple[float, float, float] = p.vector(
        (1, 0, 0), "Row", "The direction and length of a row of several stems", 50, unit="length"
    )

    def run(self, context: Context) -> Skeleton:
        along = (np.arange(self.count) + 0.5) / self.count - 0.5
        return Skeleton.of_roots(self.position + along[:, None] * self.row)
