"""The stages that give a field, and those that store or show one."""

from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar, TypeVar

import numpy as np

from .. import _core
from ..fields import Elements, Field, elements_of, ramps
from ..fields.field import aligned, as_numbers, as_vectors, shares_of
from ..geometry import AttributeKind, Mesh, Points, attributes
from ..geometry.nearest import nearest_on
from ..skeleton import Skeleton, levels
from ..skeleton.rebuilding import move_nodes, with_attributes, with_radii, with_settings
from ..util.arrays import Array, Vector, eased, norms
from ..util.randomness import smooth_noise, stream
from . import parameters as p
from .declaration import Context, Input, Kind, Stage

POSITION = Field.attribute("position")


class FieldStage(Stage):
    category = "Field"
    inputs: ClassVar[tuple[Input, ...]] = ()
    output = Kind.FIELD
    takes_any_field = True
    # The parameters that are in the unit of what it feeds, and so scale with a length.
    in_its_result_unit: ClassVar[tuple[str, ...]] = ()

    def in_its_input_unit(self) -> tuple[str, ...]:
        """The parameters that scale with a length that is wired to its first one."""
        return ()

    def wired(self, context: Context, *names: str) -> list[Field]:
        return [context.field_of(self, name) for name in names]


def check_picked(mesh: Mesh) -> None:
    if not len(mesh.vertices):
        raise ValueError("Its mesh is empty: pick an object in the node before it")


class Attribute(FieldStage):
    """Reads a measure or an attribute of the nodes or points that the field is used on."""

    attribute: str = p.text(
        "height",
        "Attribute",
        "height, position, radius, order, age, light, root_distance, tip_distance, along, "
        "direction; or a source's vertex group or attribute, or one of your own",
        panel="field",
    )
    part: str = p.choice(
        "Part",
        "Of a vector or a colour",
        {
            "WHOLE": "As it is",
            "X": "Or red",
            "Y": "Or green",
            "Z": "Or blue",
            "AVERAGE": "Of its three parts, as a colour's brightness",
        },
    )
    fallback: float | None = p.number(
        None, "If Missing", "The value if there is no such attribute", auto="Error"
    )

    def _read(self, elements: Elements) -> Array:
        if self.fallback is not None and self.attribute not in elements.readers:
            return np.full(elements.count, self.fallback)
        values = elements.attribute(self.attribute).reshape(elements.count, -1)
        if values.shape[1] == 1:
            return values[:, 0]
        values = values[:, :3] if values.shape[1] > 2 else np.pad(values, ((0, 0), (0, 1)))
        if self.part == "AVERAGE":
            return values.mean(axis=1)
        return values if self.part == "WHOLE" else values[:, "XYZ".index(self.part)]

    def run(self, context: Context) -> Field:
        return Field(self._read, frozenset([self.attribute]))


class Constant(FieldStage):
    """One value, which any number of any node can be wired to."""

    in_its_result_unit = ("value", "vector")

    gives: str = p.choice(
        "Gives",
        "The kind of value",
        {"NUMBER": "A number", "VECTOR": "X, Y and Z", "COLOUR": "A colour"},
    )
    value: float = p.real(
        0,
        "Value",
        "What it gives everywhere",
        (-(2**31), 2**31),
        (-100, 100),
        only_if=("gives", ("NUMBER",)),
        panel="field",
    )
    vector: Vector = p.vector(
        (0, 0, 1), "Vector", "What it gives everywhere", 10, only_if=("gives", ("VECTOR",))
    )
    tint: Vector = p.color(
        (0.5, 0.5, 0.5), "Colour", "What it gives everywhere", only_if=("gives", ("COLOUR",))
    )

    def run(self, context: Context) -> Field:
        if self.gives == "NUMBER":
            return Field.constant(self.value)
        return Field.constant(self.vector if self.gives == "VECTOR" else self.tint)


class _Ranged(FieldStage):
    in_its_result_unit = ("to_min", "to_max")

    value: float = p.number(0, "Value", "The field that is mapped", varies=True)
    from_min: float | None = p.number(
        None, "From Min", "The input that counts as 0. Auto is its least", auto="Auto"
    )
    from_max: float | None = p.number(
        None, "From Max", "The input that counts as 1. Auto is its greatest", auto="Auto", manual=1
    )

    def in_its_input_unit(self) -> tuple[str, ...]:
        return "from_min", "from_max"


class MapRange(_Ranged):
    """Scales a field from one range to another."""

    label = "Map Range"

    to_min: float = p.number(0, "To Min", "The result at From Min", varies=True)
    to_max: float = p.number(1, "To Max", "The result at From Max", varies=True)
    between: str = p.choice(
        "Between",
        "How it gets from one end to the other",
        {
            "CLAMPED": "Evenly, and it stops at the ends",
            "SMOOTH": "It eases in and out",
            "OPEN": "Evenly, and it goes on past the ends",
        },
    )

    def _mapped(self, *inputs: Array) -> Array:
        values, low, high = aligned(*inputs)
        shares = shares_of(values, self.from_min, self.from_max)
        if self.between != "OPEN":
            shares = eased(shares, 0, 1) if self.between == "SMOOTH" else shares.clip(0, 1)
        return low + (high - low) * shares

    def run(self, context: Context) -> Field:
        return Field.of(self._mapped, *self.wired(context, "value", "to_min", "to_max"))


_CURVE, _COLOURS = ("mode", ("CURVE",)), ("mode", ("COLOURS",))


class Ramp(_Ranged):
    """Shapes a field with a curve, or turns it into colours."""

    mode: str = p.choice(
        "Mode", "What it gives", {"CURVE": "Numbers, by a curve", "COLOURS": "By a gradient"}
    )
    curve: p.Rows = p.rows(
        ((0, 0, 0), (1, 1, 0)),
        "Curve",
        "Points of x and y from 0 to 1, and a handle: 0 auto, 1 clamped or 2 a corner",
        columns=3,
        most=256,
        limits=(-100, 100),
        widget="curve",
        panel="field",
        only_if=_CURVE,
    )
    gradient: p.Rows = p.rows(
        ((0, 0, 0, 0), (1, 1, 1, 1)),
        "Gradient",
        "Stops of a position from 0 to 1, red, green and blue",
        columns=4,
        most=32,
        limits=(0, 100),
        panel="field",
        widget="gradient",
        only_if=_COLOURS,
    )
    blend: str = p.choice(
        "Blend",
        "Between the stops",
        {"LINEAR": "Evenly", "EASE": "Easing in and out", "CONSTANT": "In steps"},
        widget="gradient",
        only_if=_COLOURS,
    )
    to_min: float = p.number(
        0, "To Min", "The result at the curve's bottom", only_if=_CURVE, panel="field"
    )
    to_max: float = p.number(
        1, "To Max", "The result at the curve's top", only_if=_CURVE, panel="field"
    )

    def _ramped(self, values: Array) -> Array:
        shares = shares_of(as_numbers(values, "Value"), self.from_min, self.from_max)
        if self.mode == "COLOURS":
            return ramps.gradient_at(np.array(self.gradient), self.blend, shares)
        return self.to_min + (self.to_max - self.to_min) * ramps.curve_at(
            np.array(self.curve), shares
        )

    def run(self, context: Context) -> Field:
        return Field.of(self._ramped, *self.wired(context, "value"))


def _dot(a: Array, b: Array) -> Array:
    return np.einsum("ij,ij->i", as_vectors(a), as_vectors(b))


_OF_TWO: dict[str, tuple[str, Callable[..., Array]]] = {
    "ADD": ("A + B", np.add),
    "SUBTRACT": ("A - B", np.subtract),
    "MULTIPLY": ("A times B", np.multiply),
    "DIVIDE": ("A over B", np.divide),
    "POWER": ("A to the power of B", np.power),
    "MINIMUM": ("The smaller; of masks, where both are", np.minimum),
    "MAXIMUM": ("The larger; of masks, where either is", np.maximum),
    "GREATER": ("1 where A is greater than B, and otherwise 0", np.greater),
    "LESS": ("1 where A is less than B, and otherwise 0", np.less),
    "MODULO": ("What is left of A after whole Bs", np.mod),
    "DOT": ("The dot product of two vectors", _dot),
}
_OF_ONE: dict[str, tuple[str, Callable[..., Array]]] = {
    "ABSOLUTE": ("A without its sign", np.abs),
    "FLOOR": ("A rounded down", np.floor),
    "SINE": ("Of A, in radians", np.sin),
    "LENGTH": ("Of the vector A", lambda a: norms(a.reshape(len(a), -1))),
    "INVERT": ("1 - A; of a mask, all the rest", lambda a: 1 - a),
}


class Math(FieldStage):
    """Calculates with numbers, vectors or colours."""

    # Saved files hold a choice's position, so new ones must come after both lists.
    operation: str = p.choice(
        "Operation", "What it does", {key: text for key, (text, _) in (_OF_TWO | _OF_ONE).items()}
    )
    a: float = p.number(0, "A", "The first value", varies=True)
    b: float = p.number(1, "B", "The second value", varies=True, only_if=("operation", (*_OF_TWO,)))

    def in_its_input_unit(self) -> tuple[str, ...]:
        return () if self.operation in ("MULTIPLY", "POWER", "DOT") else ("b",)

    def run(self, context: Context) -> Field:
        function = (_OF_TWO | _OF_ONE)[self.operation][1]
        operands = self.wired(context, *("ab" if self.operation in _OF_TWO else "a"))
        return Field.of(lambda *values: function(*aligned(*values)), *operands)


class Mix(FieldStage):
    """Blends two numbers, vectors or colours."""

    in_its_result_unit = ("a", "b")

    a: float = p.number(0, "A", "The result at a Factor of 0", varies=True)
    b: float = p.number(1, "B", "The result at a Factor of 1", varies=True)
    factor: float = p.factor(0.5, "Factor", "The share of B", varies=True)

    def run(self, context: Context) -> Field:
        def mixed(*values: Array) -> Array:
            a, b, shares = aligned(*values)
            return a + (b - a) * shares.clip(0, 1)

        return Field.of(mixed, *self.wired(context, "a", "b", "factor"))


class _RandomField(FieldStage):
    in_its_result_unit = ("to_min", "to_max")

    to_min: float = p.number(0, "Min", "The least result")
    to_max: float = p.number(1, "Max", "The greatest result")
    is_vector: bool = p.switch(False, "Vector", "Gives three numbers that differ")
    seed: int = p.random_seed("Picks other values")

    def shares(self, keys: Array, seed: int) -> Array:
        raise NotImplementedError

    def random_values(self, keys: Array) -> Array:
        seeds = (
            stream(self.seed, f"{self.label} {axis}") for axis in range(1 + 2 * self.is_vector)
        )
        parts = [self.shares(keys, seed) for seed in seeds]
        shares = np.column_stack(parts) if self.is_vector else parts[0]
        return self.to_min + (self.to_max - self.to_min) * shares


class Noise(_RandomField):
    """Smooth random patches in space."""

    size: float = p.length(2, "Size", "About the width of a patch", (0.01, 20))
    detail: int = p.integer(1, "Detail", "Layers, each twice as fine as the last", (1, 8), (1, 4))

    def shares(self, keys: Array, seed: int) -> Array:
        layers = range(self.detail)
        total = sum(
            (smooth_noise(keys * (2**i / self.size), seed ^ i) - 0.5) / 2**i for i in layers
        )
        # Stretched, since the noise itself seldom comes near its ends.
        return np.clip(0.5 + 1.3 * total, 0, 1)

    def run(self, context: Context) -> Field:
        return Field.of(self.random_values, POSITION)


class Random(_RandomField):
    """A random value that stays with its node, limb or plant."""

    each: str = p.choice(
        "For Each",
        "What gets a value of its own",
        {"ELEMENT": "Every node or point", "LIMB": "Every limb or twig", "PLANT": "Every root"},
    )

    def shares(self, keys: Array, seed: int) -> Array:
        return _core.uniform_by_key(as_numbers(keys, "Its id").astype(np.int32), seed)

    def run(self, context: Context) -> Field:
        key = "id" if self.each == "ELEMENT" else self.each.lower()
        return Field.of(self.random_values, Field.attribute(key))


class Distance(FieldStage):
    """How far it is to an object's faces; or, if it has none, to its curves or points."""

    inputs = (Input("mesh", Kind.MESH),)

    def run(self, context: Context, mesh: Mesh) -> Field:
        check_picked(mesh)
        return Field.of(lambda points: norms(nearest_on(mesh, points).offsets), POSITION)


class Inside(FieldStage):
    """1 inside a mesh, and 0 outside."""

    inputs = (Input("mesh", Kind.MESH),)

    softness: float = p.length(0, "Softness", "It falls to 0 over this distance outside", (0, 5))

    def run(self, context: Context, mesh: Mesh) -> Field:
        check_picked(mesh)
        if not (len(mesh.triangles) and mesh.surface.has_inside):
            raise ValueError("Its mesh is flat or has no faces, and so has no inside")

        def inside(points: Array) -> Array:
            if not self.softness:
                return mesh.surface.holds(points)
            gaps = mesh.surface.closest_points(points, self.softness).distances
            return np.maximum(mesh.surface.holds(points), 1 - eased(gaps, 0, self.softness))

        return Field.of(inside, POSITION)


Owner = TypeVar("Owner", Skeleton, Points)

_FLAGS = ("bare", "pinned", "dead")
# Other stages rely on what these hold.
_READ_ONLY = (
    *("id", "time", "year", "pipe_radius", "bark_kind", "bark_scale", "leaf_scale", "cut"),
    *(levels.VARIANT, *levels.NOT_INHERITED),
)


class _Setter(Stage):
    category = "Field"
    takes_any_field = True

    attribute: str = p.text(
        "mask", "Name", "A name of your own; or position, radius, color, dead, bare or pinned"
    )
    value: float = p.number(1, "Value", "What is stored", varies=True)
    is_color: bool = p.switch(False, "Colour", "Stores three numbers as a colour, not as a vector")

    def computed(self, context: Context, owner: Skeleton | Points) -> Array:
        return context.field_of(self, "value").on(elements_of(owner))

    def stored(self, owner: Owner, values: Array) -> Owner:
        name, built_in = self.attribute, attributes.BUILT_IN.get(self.attribute)
        if name in _READ_ONLY:
            raise ValueError(f"Name: Sapwood keeps the attribute {name!r} itself, so pick another")
        if name in _FLAGS:
            return owner.with_attribute(name, as_numbers(values, name) >= 0.5)
        if built_in is AttributeKind.NUMBER or name == "light":
            return owner.with_attribute(name, as_numbers(values, name).clip(0, 1))
        if built_in or self.is_color:
            return owner.with_attribute(name, as_vectors(values), built_in or AttributeKind.COLOR)
        return owner.with_attribute(name, values)


class SetAttribute(_Setter):
    """Stores a field on the nodes, for later nodes, for shaders and for exported files."""

    label = "Set Attribute"

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        values = self.computed(context, skeleton)
        if self.attribute == "position":
            return move_nodes(skeleton, as_vectors(values).copy())
        if self.attribute == "radius":
            return with_radii(skeleton, np.maximum(as_numbers(values, "radius"), p.LEAST), None)
        return self.stored(skeleton, values)


class SetPointAttribute(_Setter):
    """Stores a field on points. The branches that reach them get it too."""

    label = "Set Point Attribute"
    inputs = (Input("points", Kind.POINTS),)
    output = Kind.POINTS

    def run(self, context: Context, points: Points) -> Points:
        values = self.computed(context, points)
        if self.attribute == "position":
            return replace(points, positions=as_vectors(values))
        return self.stored(points, values)


_HEAT = np.array(
    [(0, 0.02, 0.05, 0.8), (0.35, 0, 0.6, 0.4), (0.65, 0.9, 0.75, 0), (1, 0.9, 0.02, 0)]
)


class Preview(Stage):
    """Colours the wood and the leaves by a field, for the display flag. No graph holds it."""

    inputs = (Input("skeleton", Kind.SKELETON), Input("shown", Kind.FIELD))

    def run(self, context: Context, skeleton: Skeleton, shown: Field) -> Skeleton:
        values = shown.on(elements_of(skeleton))
        context.chosen |= {"least": float(values.min()), "greatest": float(values.max())}
        if values.ndim == 1:
            values = ramps.gradient_at(_HEAT, "LINEAR", shares_of(values, None, None))
        elif values.min() < 0 or values.max() > 1:
            values = 0.5 + 0.5 * values / np.abs(values).max()
        colors, leaves = values.astype(np.float32), skeleton.foliage
        skeleton = with_settings(skeleton, foliage=replace(leaves, colors=colors[leaves.nodes]))
        return with_attributes(skeleton, color=colors)
