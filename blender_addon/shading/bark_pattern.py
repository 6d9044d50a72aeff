"""The shape of bark. The material and the modifier build the same nodes, so that the relief of a
render lies under its colours."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from sapwood.skeleton.bark import BARK_KINDS

from ..node_builder import Builder, Socket, output


def _grouped(build: Callable[["BarkPattern"], Socket]) -> "cached_property[Socket]":
    def once(bark: "BarkPattern") -> Socket:
        with bark.b.grouped(f"Bark {build.__name__.title()}"):
            return build(bark)

    return cached_property(once)


class BarkPattern:
    """Lengths are in Bark Scales. `read` gives a named attribute as a vector."""

    def __init__(self, b: Builder, read: Callable[[str], Socket]) -> None:
        self.b = b
        self.scale, self._furrows, self.marks = b.split(read("bark"))
        kind, self.moss, self.lichen = b.split(read("bark_look"))
        self.scar, self.ridge, self.relief = b.split(read("bark_marks"))
        self.at = b.vector_math("DIVIDE", read("grain"), self.scale)
        self.height = b.split(self.at)[2]
        self.girth = b.math("DIVIDE", b.split(read("thickness"))[0], self.scale)
        self._kinds = [
            b.combine(*(b.math("COMPARE", kind, first + i, 0.5) for i in range(3)))
            for first in (0, 3)
        ]

    def by_kind(self, others: float = 0, **values: float) -> Socket:
        """The keywords are kinds of bark, in lower case."""
        each = [values.get(kind.lower(), others) for kind in BARK_KINDS]
        halves = zip(self._kinds, (each[:3], each[3:]), strict=True)
        return self.b.math("ADD", *(self.b.vector_math("DOT_PRODUCT", *half) for half in halves))

    def noise(
        self, around: float, along: float, detail: float = 2, at: Any = None, roughness: float = 0.6
    ) -> Any:
        stretched = self.b.vector_math("MULTIPLY", at or self.at, (around, around, along))
        inputs = {"Vector": stretched, "Scale": 1, "Detail": detail, "Roughness": roughness}
        return self.b.node("ShaderNodeTexNoise", inputs)

    @cached_property
    def _roughness(self) -> Any:
        return self.noise(3.2, 2.2, 3, roughness=0.7)

    @property
    def grit(self) -> Socket:
        return output(self._roughness, 0)

    @cached_property
    def _wander(self) -> Any:
        return self.noise(0.45, 0.22, 1)

    @_grouped
    def depth(self) -> Socket:
        """From 0 to 1: how far the bark has cracked. Wood thinner than its ridges has not."""
        b = self.b
        # Bark near the ground is the oldest, on thin roots too.
        girth = b.math("MULTIPLY", self.girth, b.remap(self.height, (5, 30), (2.5, 1)))
        depth = b.math("MULTIPLY", self._furrows, b.remap(girth, (0.15, 1.7)))
        # Higher up, plates give way to thin flakes.
        flaking = b.math("MULTIPLY", self.by_kind(plated=0.72), b.remap(self.height, (70, 190)))
        depth = b.math("MULTIPLY", depth, b.math("SUBTRACT", 1, flaking))
        # A birch cracks from the foot up, in tall diamonds, and round old wounds.
        age = b.remap(self.height, (-22, 48), (0.62, 0.02))
        age = b.math("MULTIPLY_ADD", self.ridge, 0.3, age)
        age = b.math("ADD", age, output(self.noise(0.85, 0.2, 2), 0))
        patches = b.remap(b.math("MULTIPLY_ADD", self.grit, 0.3, age), (0.85, 0.93))
        depth = b.math("MULTIPLY", depth, b.mix("FLOAT", self.by_kind(papery=1), 1, patches))
        return b.math("MULTIPLY", depth, b.remap(self.scar, (0.15, 0.6), (1, 0.25)))

    @cached_property
    def _cells(self) -> dict[str, Any]:
        b = self.b
        at = b.vector_math("MULTIPLY_ADD", output(self._wander, "Color"), (1.5, 1.5, 3), self.at)
        at = b.vector_math("MULTIPLY_ADD", output(self._roughness, "Color"), (0.42, 0.42, 0.6), at)
        around = self.by_kind(1, plated=0.66, papery=1.4, fibrous=1)
        along = self.by_kind(0.12, plated=0.14, papery=0.2, fibrous=0.04)
        at = b.vector_math("MULTIPLY", at, b.combine(around, around, along))
        return {"Vector": at, "Scale": 1}

    @cached_property
    def plate(self) -> Socket:
        """Three random numbers for each ridge or plate."""
        return output(self.b.node("ShaderNodeTexVoronoi", self._cells), "Color")

    @property
    def _unevenness(self) -> Socket:
        return self.b.remap(output(self._wander, 0), (0.25, 0.75), (0.35, 1))

    @_grouped
    def crest(self) -> Socket:
        """0 in a furrow or a crack, and 1 on top."""
        b = self.b
        edge = b.add("ShaderNodeTexVoronoi", self._cells, feature="DISTANCE_TO_EDGE")
        width = b.math("MULTIPLY", self.by_kind(0.27, plated=0.22, fibrous=0.22), self._unevenness)
        crest = b.remap(edge, (-0.06, width))
        # Each ridge breaks across into blocks, out of step with its neighbours.
        along = b.math("MULTIPLY_ADD", b.split(self.plate)[0], 50, self.height)
        along = b.math("MULTIPLY_ADD", self.grit, 1.1, along)
        blocks = {"W": along, "Scale": self.by_kind(0.6, plated=0.25, fibrous=0.45)}
        across = b.add(
            "ShaderNodeTexVoronoi", blocks, voronoi_dimensions="1D", feature="DISTANCE_TO_EDGE"
        )
        return b.math("MULTIPLY", crest, b.remap(across, (-0.01, 0.06), (0.3, 1)))

    @cached_property
    def flakes(self) -> Socket:
        """Noise in steps, as layers that peel."""
        at = self.b.vector_math("MULTIPLY_ADD", self.plate, (9, 9, 9), self.at)
        return self.b.math("SNAP", output(self.noise(1.3, 0.55, 2, at), 0), 0.055)

    @_grouped
    def surface(self) -> Socket:
        """The height of the cracked bark, about zero."""
        b = self.b
        top = b.math("MULTIPLY_ADD", self.flakes, self.by_kind(0.7, plated=1.4), 0.45)
        top = b.math("MULTIPLY_ADD", b.split(self.plate)[1], 0.3, top)
        height = b.math("MULTIPLY_ADD", self.crest, top, -0.55)
        return b.math("MULTIPLY", height, b.math("MULTIPLY", self.depth, 0.42))
