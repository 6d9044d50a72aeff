"""The stages that store a field."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from ...fields import elements_of
from ...fields.field import as_numbers, as_vectors
from ...geometry import AttributeKind, Points, attributes
from ...skeleton import Skeleton
from ...skeleton.rebuilding import move_nodes, with_radii
from ...util.arrays import Array
from .. import parameters as p
from ..declaration import Context, Input, Kind, Stage

Owner = TypeVar("Owner", Skeleton, Points)

_FLAGS = ("bare", "pinned", "dead")
# Other stages rely on what these hold.
_READ_ONLY = ("id", "time", "year", "pipe_radius", "bark_kind", "bark_scale", "leaf_scale", "cut")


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
