"""The stages that a graph starts from: sources, shapes and roots."""

from dataclasses import replace

import numpy as np

from ..geometry import Mesh, shapes, solids
from ..geometry.crowns import OUTLINES, crown_mesh
from ..geometry.ground import dropped, laid_on
from ..geometry.paths import Path, paths_of
from ..growth import from_curves
from ..skeleton import Skeleton
from ..util.arrays import Vector, diagonal
from . import parameters as p
from .declaration import Context, Input, Kind, Stage
from .traits import Trait

FLAT_SHAPES = {
    "DISK": "Flat and round",
    "RING": "Flat and round, with a hole",
    "LEAF": "The flat outline of a leaf, its stalk end toward −Y",
    "RECTANGLE": "Flat, with four corners",
}


class Shape(Stage):
    """A flat shape to grow veins in, in any plane."""

    category = "Input"
    inputs = ()
    output = Kind.MESH

    shape: str = p.choice("Shape", "The outline that the veins fill", FLAT_SHAPES)
    breadth: float = p.length(4, "Breadth", "The size across the shape", (0.001, 20))
    length: float = p.length(4, "Length", "The size along the shape", (0.001, 20))
    hole: float = p.factor(
        0.5, "Hole", "The share of the ring that is empty", 0.96875, only_if=("shape", ("RING",))
    )
    centre: Vector = p.vector((0, 0, 0), "Centre", "Where the shape's middle is", 20, unit="length")
    normal: Vector = p.vector((0, 0, 1), "Normal", "Which way it faces", 1)

    def run(self, context: Context) -> Mesh:
        return shapes.flat(
            self.shape, self.breadth, self.length, self.hole, self.centre, self.normal
        )


_OUTLINED = ("crown", (*OUTLINES, *FLAT_SHAPES))
_SOLID = ("crown", tuple(OUTLINES))


class Object(Stage):
    """The shape that the plant fills: an object of the scene, or else a built-in crown."""

    category = "Input"
    traits = (Trait.SOURCE,)
    traits_if = {Trait.GROWS_FREE: ("crown", ("NONE",)), Trait.BOUND: ("bind", (True,))}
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
            **FLAT_SHAPES,
            "NONE": "No outline, so a Years node grows free",
        },
    )
    crown_size: Vector = p.vector(
        (10, 10, 7),
        "Size",
        "The crown's width, depth and height",
        30,
        unit="length",
        only_if=_OUTLINED,
    )
    crown_base: float = p.length(
        2,
        "Base",
        "How high the crown's underside is; for a flat one, how far along Y it starts",
        (-20, 20),
        only_if=_OUTLINED,
    )
    lumps: float = p.factor(
        0, "Lumps", "Breaks the crown's outline into bulges and hollows", only_if=_SOLID
    )
    seed: int = p.random_seed("Picks another set of lumps", only_if=_SOLID)
    bind: bool = p.switch(
        False, "Bind", "Grows on the source's pose of now, and then follows it as it deforms"
    )
    scale: float | None = p.real(
        None,
        "Scale",
        "The plant's size, with its leaves, against the real one. Less makes a miniature. "
        "Auto is 1; but a plant that cannot Grow to Size shrinks into a small source",
        (0.0001, 1000),
        (0.1, 3),
        auto="Auto",
        manual=1,
        is_read_first=True,
    )

    @property
    def is_flat(self) -> bool:
        return self.crown in FLAT_SHAPES

    def built_in(self) -> Mesh:
        if self.crown == "NONE":
            return replace(Mesh.empty(), is_open_space=True)
        if self.is_flat:
            width, length, _ = self.crown_size
            centre = (0, self.crown_base + length / 2, 0)
            return shapes.flat(self.crown, width, length, centre=centre)
        return crown_mesh(self.crown, self.crown_size, self.crown_base, self.lumps, self.seed)

    def run(self, context: Context) -> Mesh:
        return context.source or self.built_in()


class Objects(Stage):
    """An object of the scene, or a collection. With neither, the node after it does nothing."""

    category = "Input"
    traits = (Trait.PICKS,)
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
            "GROUND": "Their faces. What has none is skipped",
            "FIELD": "For a field or a force: their faces, curves or points, or an Empty's place",
            "CURVES": "Their curves and loose edges, with radii and attributes",
        },
    )

    def run(self, context: Context) -> Mesh:
        return context.source or Mesh.empty()


_MOST_RINGS = 20_000


class Solid(Stage):
    """Gives a bare path or a flat shape a body, such as a hedge's. A solid stays as it is."""

    category = "Input"
    inputs = (Input("mesh", Kind.MESH), Input("ground", Kind.MESH, is_optional=True))
    output = Kind.MESH

    solid_height: float = p.length(
        1.6, "Height", "Over a path, or a shape that lies flat", (0.01, 5), panel="main"
    )
    solid_width: float = p.length(
        0.8, "Width", "Across a path, or a shape that stands upright", (0.01, 3), panel="main"
    )

    def _along(self, path: Path, ground: Mesh | None) -> Mesh:
        if ground:
            step = max(self.solid_width / 2, path.distances[-1] / _MOST_RINGS)
            path = Path(laid_on(ground, path.divided(step).points))
        sides = [path.points + path.sideways() * way * self.solid_width / 2 for way in (1, -1)]
        for side in sides if ground else ():
            side[:, 2] = np.fmin(side[:, 2], dropped(ground, side)[:, 2])  # type: ignore[arg-type]
        return solids.swept(path, sides[0], sides[1], self.solid_height)

    def run(self, context: Context, mesh: Mesh, ground: Mesh | None) -> Mesh:
        ground = ground if ground and len(ground.triangles) else None
        if len(mesh.edges) and not len(mesh.triangles):
            return Mesh.joined([self._along(path, ground) for path in paths_of(mesh)])
        if (normal := solids.flat_normal(mesh)) is None:
            return mesh
        if normal[2] < 0.7:
            return solids.extruded(mesh, *np.outer((-0.5, 0.5), normal * self.solid_width))
        return solids.extruded(mesh, np.zeros(3), normal * self.solid_height)


_SEVERAL = ("count", range(2, 10_001))


class Root(Stage):
    """Where growth starts. Several roots in a row compete for one crown, as a hedge's do."""

    category = "Input"
    traits = (Trait.ROOT,)
    traits_if = {Trait.SEVERAL_ROOTS: _SEVERAL}
    inputs = ()

    position: Vector = p.vector((0, 0, 0), "Position", "Where the plant stands", 50, unit="length")
    count: int = p.integer(1, "Stems", "How many roots stand in the row", (1, 10_000), (1, 20))
    row: Vector = p.vector(
        (1, 0, 0),
        "Row",
        "The direction and length of a row of several stems",
        50,
        unit="length",
        only_if=_SEVERAL,
    )

    def run(self, context: Context) -> Skeleton:
        along = (np.arange(self.count) + 0.5) / self.count - 0.5
        return Skeleton.of_roots(self.position + along[:, None] * self.row)


class FromCurves(Stage):
    """Takes any curves or loose edges as a skeleton, with their radii and attributes. Feed it from
    an Objects node whose Role is Curves."""

    label = "From Curves"
    category = "Input"
    inputs = (Input("curves", Kind.MESH),)

    snap: float | None = p.length(
        None, "Snap", "A curve that starts this near to another is its branch", (0, 2), auto="Auto"
    )
    keeps_radii: bool = p.switch(
        True, "Keep Radii", "Uses the curves' own radii, unless those are all the same"
    )

    def run(self, context: Context, curves: Mesh) -> Skeleton:
        if not len(curves.edges):
            raise ValueError("Its Curves input has no curves or loose edges")
        snap = diagonal(curves.vertices) / 50 if self.snap is None else self.snap
        context.chosen["snap"] = snap
        return from_curves.skeleton_of(curves, snap, self.keeps_radii)
