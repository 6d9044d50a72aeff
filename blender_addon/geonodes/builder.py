"""Shorthand for the Geometry Nodes that Sapwood uses often."""

import functools
import inspect
from collections.abc import Callable, Mapping

from bpy.types import Object

from ..node_builder import Builder
from ..node_maths import Operand, Socket, is_near


class GeometryBuilder(Builder):
    def attribute(self, name: str | Socket, data_type: str = "FLOAT") -> Socket:
        return self.add("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=data_type)

    def constant(self, value: float) -> Socket:
        return self.add("ShaderNodeMath", {0: value, 1: 0})

    def store(
        self, geometry: Socket, name: str | Socket, value: Operand, data_type: str, domain: str
    ) -> Socket:
        inputs = {0: geometry, "Name": name, "Value": value}
        kind = "GeometryNodeStoreNamedAttribute"
        return self.add(kind, inputs, data_type=data_type, domain=domain)

    def without(self, geometry: Socket, *names: str) -> Socket:
        for name in names:
            geometry = self.add("GeometryNodeRemoveAttribute", {0: geometry, "Name": name})
        return geometry

    def geometry_of(self, picked: Socket | Object) -> Socket:
        """In the object's own space."""
        return self.node("GeometryNodeObjectInfo", {0: picked})["Geometry"]

    def separate(self, geometry: Socket, selection: Socket, domain: str) -> list[Socket]:
        """What is selected, and the rest."""
        selected = self.only(geometry, selection, domain)
        return [selected, selected.beside("Inverted")]

    def equals(self, value: Socket, number: int | Socket) -> Socket:
        """Exact up to 2²⁴, which is more than the points that a plant may have."""
        return is_near(value, number, 0.5)

    def switch(self, input_type: str, condition: Socket, yes: Operand, no: Operand) -> Socket:
        inputs = {"Switch": condition, "True": yes, "False": no}
        return self.add("GeometryNodeSwitch", inputs, input_type=input_type)

    def when(self, condition: Socket, geometry: Socket) -> Socket:
        inputs = {"Switch": condition, "True": geometry}
        return self.add("GeometryNodeSwitch", inputs, input_type="GEOMETRY")

    def unless(self, condition: Socket, geometry: Socket) -> Socket:
        inputs = {"Switch": condition, "False": geometry}
        return self.add("GeometryNodeSwitch", inputs, input_type="GEOMETRY")

    def join(self, *geometries: Socket) -> Socket:
        node = self.node("GeometryNodeJoinGeometry")
        for geometry in reversed(geometries):
            self.feed(node.raw.inputs[0], geometry)
        return node[0]

    def with_material(self, geometry: Socket, material: Socket) -> Socket:
        return self.add("GeometryNodeSetMaterial", {0: geometry, "Material": material})

    def sample(
        self, geometry: Socket, value: Socket, index: Socket | int, data_type: str
    ) -> Socket:
        """The value at a point of other geometry."""
        inputs = {0: geometry, "Value": value, "Index": index}
        return self.add("GeometryNodeSampleIndex", inputs, data_type=data_type)

    def with_sampled(
        self, points: Socket, source: Socket, index: Socket | int, data_types: Mapping[str, str]
    ) -> Socket:
        """With these attributes of the source, each from the point at `index`."""
        for name, data_type in data_types.items():
            points = self._with_one_sampled(points, source, index, name, data_type)
        return points

    def _with_one_sampled(
        self, points: Socket, source: Socket, index: Socket | int, name: str, data_type: str
    ) -> Socket:
        def build(
            b: GeometryBuilder, own: Socket, other: Socket, at: Socket, key: Socket
        ) -> Socket:
            value = b.sample(other, b.attribute(key, data_type), at, data_type)
            return b.store(own, key, value, data_type, "POINT")

        geometries = {"Points": ("GEOMETRY", points), "Source": ("GEOMETRY", source)}
        arguments = {**geometries, "Index": ("INT", index), "Name": ("STRING", name)}
        return self.call(f"Sample {data_type.replace('_', ' ').title()}", build, arguments)

    def find(self, geometry: Socket, values: Socket, wanted: Socket) -> Socket:
        """The index of the point whose value is nearest. Nodes can only search along a line."""
        placing = {0: geometry, "Position": self.combine(values, 0, 0)}
        line = self.add("GeometryNodeSetPosition", placing)
        finding = {0: line, "Sample Position": self.combine(wanted, 0, 0)}
        return self.add("GeometryNodeSampleNearest", finding)

    def has(self, geometry: Socket, attribute: Socket) -> Socket:
        """Whether it has this named attribute, as a single value."""
        return self.sample(geometry, attribute.beside("Exists"), 0, "BOOLEAN")

    def at_index(self, value: Socket, index: Socket, data_type: str = "FLOAT") -> Socket:
        """The value at another point of the same geometry."""
        inputs = {"Index": index, "Value": value}
        return self.add("GeometryNodeFieldAtIndex", inputs, data_type=data_type)

    def size(self, geometry: Socket, component: str) -> Socket:
        """The number of points, or of instances."""

        def build(b: GeometryBuilder, own: Socket) -> Socket:
            return b.add("GeometryNodeAttributeDomainSize", {0: own}, component=component)

        return self.call(f"{component.title()} Size", build, {"Geometry": ("GEOMETRY", geometry)})

    def only(self, geometry: Socket, selection: Socket, domain: str = "POINT") -> Socket:
        inputs = {0: geometry, "Selection": selection}
        return self.add("GeometryNodeSeparateGeometry", inputs, domain=domain)

    def curves_through(self, vertices: Socket, group: Socket) -> Socket:
        """One for each group of a mesh's vertices, with their `radius`."""
        cloud = self.add(
            "GeometryNodeMeshToPoints", {0: vertices, "Radius": self.attribute("radius")}
        )
        return self.add("GeometryNodePointsToCurves", {0: cloud, "Curve Group ID": group})

    def first_point(self) -> Socket:
        """The index at which a point's curve starts."""
        first = self.add("GeometryNodePointsOfCurve")
        # Read on points, newer versions take a point's index for that of a curve.
        return self.add("GeometryNodeFieldOnDomain", {0: first}, domain="CURVE", data_type="INT")

    def for_each(self, first: Operand, count: Socket, make: Callable[[Socket], Socket]) -> Socket:
        """An instance of what is made for each of so many numbers, even if that is empty."""
        end = self.node("GeometryNodeRepeatOutput")
        start = self.node("GeometryNodeRepeatInput")
        start.raw.pair_with_output(end.raw)
        end.raw.repeat_items.new("INT", "Number")
        self.feed(start.raw.inputs["Iterations"], count)
        self.feed(start.raw.inputs["Number"], first)
        number = start["Number"]
        made = self.add("GeometryNodeGeometryToInstance", {0: make(number)})
        self.feed(end.raw.inputs["Geometry"], self.join(start["Geometry"], made))
        self.feed(end.raw.inputs["Number"], number + 1)
        return end["Geometry"]

    def statistic(
        self, geometry: Socket, value: Operand, which: str, domain: str = "POINT"
    ) -> Socket:
        """All but Sum and Mean sort the values, which is slow."""
        inputs = {0: geometry, "Attribute": value}
        return self.node("GeometryNodeAttributeStatistic", inputs, domain=domain)[which]


def as_group(build: Callable[..., Socket]) -> Callable[..., Socket]:
    """Puts the nodes of a function of sockets in one group, which all its calls share."""

    @functools.wraps(build)
    def add(b: GeometryBuilder, *sockets: Socket) -> Socket:
        names = list(inspect.signature(build).parameters)[1:]
        arguments = {n.title(): (each.type, each) for n, each in zip(names, sockets, strict=True)}
        return b.call(build.__name__.strip("_").replace("_", " ").title(), build, arguments)

    return add
