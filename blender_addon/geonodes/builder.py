"""Shorthand for the Geometry Nodes that Sapwood uses often."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import bpy

from ..node_builder import Builder, Socket, add_socket, output


class GeometryBuilder(Builder):
    def __init__(self, tree: Any, groups: dict[Any, Any] | None = None) -> None:
        super().__init__(tree)
        self.groups = {} if groups is None else groups  # those that `as_group` has made

    def attribute(self, name: str, data_type: str = "FLOAT") -> Socket:
        return self.add("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=data_type)

    def store(self, geometry: Socket, name: str, value: Any, data_type: str, domain: str) -> Socket:
        inputs = {0: geometry, "Name": name, "Value": value}
        kind = "GeometryNodeStoreNamedAttribute"
        return self.add(kind, inputs, data_type=data_type, domain=domain)

    def without(self, geometry: Socket, *names: str) -> Socket:
        for name in names:
            geometry = self.add("GeometryNodeRemoveAttribute", {0: geometry, "Name": name})
        return geometry

    def geometry_of(self, picked: Socket) -> Socket:
        """In the object's own space."""
        return output(self.node("GeometryNodeObjectInfo", {0: picked}), "Geometry")

    def separate(self, curves: Socket, selection: Socket) -> list[Socket]:
        """The selected curves, and the others."""
        inputs = {0: curves, "Selection": selection}
        return list(self.node("GeometryNodeSeparateGeometry", inputs, domain="CURVE").outputs)

    def equals(self, value: Socket, number: int | Socket) -> Socket:
        inputs = {"A": value, "B": number}
        return self.add("FunctionNodeCompare", inputs, data_type="INT", operation="EQUAL")

    def switch(self, input_type: str, condition: Socket, yes: Any, no: Any) -> Socket:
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
            self.feed(node.inputs[0], geometry)
        return output(node, 0)

    def with_material(self, geometry: Socket, material: Socket) -> Socket:
        return self.add("GeometryNodeSetMaterial", {0: geometry, "Material": material})

    def sample(
        self, geometry: Socket, value: Socket, index: Socket | int, data_type: str
    ) -> Socket:
        """The value at a point of other geometry."""
        inputs = {0: geometry, "Value": value, "Index": index}
        return self.add("GeometryNodeSampleIndex", inputs, data_type=data_type)

    def at_index(self, value: Socket, index: Socket) -> Socket:
        """The number at another point of the same geometry."""
        return self.add("GeometryNodeFieldAtIndex", {"Index": index, "Value": value})

    def size(self, geometry: Socket, component: str) -> Socket:
        """The number of points, or of instances."""
        return self.add("GeometryNodeAttributeDomainSize", {0: geometry}, component=component)

    def only(self, points: Socket, selection: Socket) -> Socket:
        return self.add("GeometryNodeSeparateGeometry", {0: points, "Selection": selection})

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

    def statistic(self, geometry: Socket, value: Any, which: str, domain: str = "POINT") -> Socket:
        """All but Sum and Mean sort the values, which is slow."""
        inputs = {0: geometry, "Attribute": value}
        return output(self.node("GeometryNodeAttributeStatistic", inputs, domain=domain), which)


def as_group(build: Callable[..., Socket]) -> Callable[..., Socket]:
    """Puts the nodes of a function of sockets in one group, which all its calls share."""

    @functools.wraps(build)
    def add(b: GeometryBuilder, *sockets: Socket) -> Socket:
        key = (build, *(each.type.replace("INT", "VALUE") for each in sockets))
        if key not in b.groups:
            title = build.__name__.strip("_").replace("_", " ").title()
            group = b.groups[key] = bpy.data.node_groups.new(f".Sapwood {title}", b.tree.bl_idname)
            for name, like in zip(
                list(inspect.signature(build).parameters)[1:], sockets, strict=True
            ):
                add_socket(group, name.title(), like, "INPUT")
            inner = GeometryBuilder(group, b.groups)
            result = build(inner, *inner.node("NodeGroupInput").outputs[: len(sockets)])
            add_socket(group, "Result", result, "OUTPUT")
            inner.node("NodeGroupOutput", {0: result})
            inner.arrange()
        return b.add("GeometryNodeGroup", dict(enumerate(sockets)), node_tree=b.groups[key])

    return add
