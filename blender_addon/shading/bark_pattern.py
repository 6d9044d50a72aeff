"""The shape of bark. The material and the modifier build the same nodes, so that the relief of a
render lies under its colours."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from sapwood.skeleton.bark import BARK_KINDS

from ..node_builder import Builder
from ..node_maths import Operand, Socket, dot, is_near, snap


def _grouped(build: Callable[["BarkPattern"], Socket]) -> "cached_property[Socket]":
    def once(bark: "BarkPattern") -> Socket:
        with bark.b.grouped(f"Bark {build.__name__.title()}"):
            return build(bark)

    return cached_property(once)


def _picked(b: Builder, is_first: Socket, is_last: Socket, first: Socket, last: Socket) -> Socket:
    return dot(is_first, first) + dot(is_last, last)


class BarkPattern:
    """Lengths are in Bark Scales. `read` gives a named attribute as a vector."""

    def __init__(self, b: Builder, read: Callable[[str], Socket]) -> None:
        self.b = b
        self.scale, self._furrows, self.marks = read("bark").xyz
        kind, self.moss, self.lichen = read("bark_look").xyz
        self._shortness, self.patches, self.fibres = read("bark_pattern").xyz
        self.scar, self.ridge, self.relief = read("bark_marks").xyz
        self.at = read("grain") / self.scale
        self.height = self.at.xyz.z
        self.girth = read("thickness").xyz.x / self.scale
        self._kinds = [
            b.combine(*(is_near(kind, first + i, 0.5) for i in range(3))) for first in (0, 3)
        ]

    def by_kind(self, others: float = 0, **values: float) -> Socket:
        """The keywords are kinds of bark, in lower case."""
        each = [values.get(kind.lower(), others) for kind in BARK_KINDS]
        vectors: dict[str, Operand] = {"Is First": self._kinds[0], "Is Last": self._kinds[1]}
        vectors |= {"First": tuple(each[:3]), "Last": tuple(each[3:])}
        return self.b.call("By Kind", _picked, {n: ("VECTOR", v) for n, v in vectors.items()})

    def noise(
        self,
        around: float,
        along: float,
        detail: float = 2,
        at: Socket | None = None,
        roughness: float = 0.6,
        is_color: bool = False,
    ) -> Socket:
        def build(b: Builder, place: Socket, stretch: Socket, *more: Socket) -> Socket:
            inputs = {"Vector": place * stretch, "Scale": 1}
            inputs |= dict(zip(("Detail", "Roughness"), more, strict=True))
            return b.node("ShaderNodeTexNoise", inputs)[int(is_color)]

        arguments = {
            "Vector": ("VECTOR", at or self.at),
            "Stretch": ("VECTOR", (around, around, along)),
            "Detail": ("VALUE", detail),
            "Roughness": ("VALUE", roughness),
        }
        return self.b.call("Colour Noise" if is_color else "Noise", build, arguments)

    @cached_property
    def _roughness(self) -> Socket:
        return self.noise(3.2, 2.2, 3, roughness=0.7, is_color=True)

    @cached_property
    def grit(self) -> Socket:
        return self._roughness.xyz.x

    @cached_property
    def _wander(self) -> Socket:
        return self.noise(0.45, 0.22, 1, is_color=True)

    @_grouped
    def depth(self) -> Socket:
        """From 0 to 1: how far the bark has cracked. Wood thinner than its ridges has not."""
        b = self.b
        # Bark near the ground is the oldest, on thin roots too.
        girth = self.girth * b.remap(self.height, (5, 30), (2.5, 1))
        depth = self._furrows * b.remap(girth, (0.15, 1.7))
        # Higher up, plates give way to thin flakes.
        flaking = self.by_kind(plated=0.72) * b.remap(self.height, (70, 190))
        depth *= 1 - flaking
        # A birch cracks from the foot up, in tall diamonds, and round old wounds.
        age = b.remap(self.height, (-22, 48), (0.62, 0.02))
        age += self.ridge * 0.3
        age += self.noise(0.85, 0.2, 2)
        patches = b.remap(self.grit * 0.3 + age, (0.85, 0.93))
        depth *= b.mix("FLOAT", self.by_kind(papery=1), 1, patches)
        return depth * b.remap(self.scar, (0.15, 0.6), (1, 0.25))

    @cached_property
    def _cells(self) -> dict[str, Any]:
        b = self.b
        at = self._wander * (1.5, 1.5, 3) + self.at
        at += self._roughness * (0.42, 0.42, 0.6)
        around = self.by_kind(1, plated=0.66, papery=1.4, fibrous=1)
        along = self.by_kind(0.12, plated=0.14, papery=0.2, fibrous=0.04) * (self._shortness + 1)
        at *= b.combine(around, around, along)
        return {"Vector": at, "Scale": 1}

    @cached_property
    def plate(self) -> Socket:
        """Three random numbers for each ridge or plate."""
        return self.b.node("ShaderNodeTexVoronoi", self._cells)["Color"]

    @property
    def _unevenness(self) -> Socket:
        return self.b.remap(self._wander.xyz.x, (0.25, 0.75), (0.35, 1))

    @_grouped
    def crest(self) -> Socket:
        """0 in a furrow or a crack, and 1 on top."""
        b = self.b
        edge = b.add("ShaderNodeTexVoronoi", self._cells, feature="DISTANCE_TO_EDGE")
        width = self.by_kind(0.27, plated=0.22, fibrous=0.22) * self._unevenness
        crest = b.remap(edge, (-0.06, width))
        # Each ridge breaks across into blocks, out of step with its neighbours.
        along = self.plate.xyz.x * 50 + self.height
        along += self.grit * 1.1
        blocks = {
            "W": along,
            "Scale": self.by_kind(0.6, plated=0.25, fibrous=0.45) * (self._shortness + 1),
        }
        across = b.add(
            "ShaderNodeTexVoronoi", blocks, voronoi_dimensions="1D", feature="DISTANCE_TO_EDGE"
        )
        return crest * b.remap(across, (-0.01, 0.06), (0.3, 1))

    @cached_property
    def flakes(self) -> Socket:
        """Noise in steps, as layers that peel."""
        at = self.plate * (9, 9, 9) + self.at
        return snap(self.noise(1.3, 0.55, 2, at), 0.055)

    @cached_property
    def bare(self) -> tuple[Socket, Socket]:
        """Where the outer bark has flaked off, and where the layer under it has too."""
        b, along = self.b, (self._shortness + 1) * 0.3
        at = self.at * b.combine(0.55, 0.55, along)
        layers = self.noise(1, 1, 3, at, roughness=0.5, is_color=True).xyz
        is_on = b.remap(self.patches, (0, 0.02)) * b.remap(self.girth, (0.1, 0.5))
        outer = b.remap(self.patches * 0.25 + layers[0], (0.68, 0.69)) * is_on
        return outer, b.remap(layers[1], (0.5, 0.51)) * outer

    @_grouped
    def surface(self) -> Socket:
        """The height of the cracked bark, about zero."""
        top = self.flakes * self.by_kind(0.7, plated=1.4) + 0.45
        top += self.plate.xyz.y * 0.3
        height = self.crest * top - 0.55
        return height * (self.depth * 0.42)
