"""The Object stage."""

from dataclasses import replace

from ...geometry import Mesh, shapes
from ...geometry.crowns import OUTLINES, crown_mesh
from ...util.arrays import Vector
from .. import parameters as p
from ..declaration import Context, Kind, Stage
from ..traits import Trait
from .shape import FLAT_SHAPES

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
        "The plant's size, with its leaves, against the real one. Auto is 1, or less in a source "
        "that is too small for it",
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
