"""Geometry Nodes modifiers whose groups are built here. They work without the add-on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import bpy

from .. import versions
from ..node_builder import Socket
from .builder import GeometryBuilder

# Name to kind of socket, tooltip and settings.
Inputs = Mapping[str, tuple[str, str, dict[str, Any]]]


@dataclass(frozen=True)
class Modifier:
    name: str
    tag: str
    # Raise it with any change to the group, and plants get the new group at their next cook.
    version: int
    inputs: Inputs
    build: Callable[[GeometryBuilder, Mapping[str, Socket]], Socket]
    # Inputs that are gone. They keep their places, so that the later ones keep their identifiers.
    retired: tuple[str, ...] = ()

    def _new_group(self) -> Any:
        group = bpy.data.node_groups.new(self.name, "GeometryNodeTree")
        group[self.tag] = self.version
        for side in ("INPUT", "OUTPUT"):
            group.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
        for name, (kind, tooltip, settings) in self.inputs.items():
            socket = group.interface.new_socket(
                name, description=tooltip, socket_type=f"NodeSocket{kind}"
            )
            for setting, value in settings.items():
                setattr(socket, setting, value)
        for name in self.retired:
            group.interface.remove(group.interface.items_tree[name])
        b = GeometryBuilder(group)
        result = self.build(b, {each.name: each for each in b.node("NodeGroupInput").outputs})
        b.node("NodeGroupOutput", {0: result})
        b.arrange()
        return group

    def group(self) -> Any:
        local = (group for group in bpy.data.node_groups if group.library is None)
        current = next((group for group in local if group.get(self.tag) == self.version), None)
        return current or self._new_group()

    def find(self, plant: Any) -> Any | None:
        modifiers = (each for each in plant.modifiers if each.type == "NODES" and each.node_group)
        return next((each for each in modifiers if self.tag in each.node_group), None)

    def ensure(self, plant: Any, name: str) -> Any:
        """A new one goes to the top of the stack."""
        if self.find(plant) is None:
            plant.modifiers.new(name, "NODES").node_group = self.group()
            plant.modifiers.move(len(plant.modifiers) - 1, 0)
        return self.find(plant)

    def _input(self, plant: Any, name: str) -> tuple[Any, str] | None:
        """None if the artist has edited the input out of the group."""
        modifier = self.find(plant)
        socket = modifier and modifier.node_group.interface.items_tree.get(name)
        return (modifier, socket.identifier) if socket else None

    def input_property(self, plant: Any, name: str) -> tuple[Any, str] | None:
        """The struct and path by which to draw, read or keyframe an input."""
        found = self._input(plant, name)
        return found and versions.modifier_input(*found)

    def input_path(self, plant: Any, name: str) -> str | None:
        """The data path that keys and drivers on an input have."""
        if (found := self.input_property(plant, name)) is None:
            return None
        owner, path = found
        return owner.path_from_id() + ("" if path.startswith("[") else ".") + path

    def get_input(self, plant: Any, name: str) -> Any:
        found = self.input_property(plant, name)
        return found and found[0].path_resolve(found[1])

    def set_input(self, plant: Any, name: str, value: Any) -> None:
        if found := self._input(plant, name):
            owner, path = versions.modifier_input(*found)
            if owner.path_resolve(path) != value:
                versions.set_modifier_input(*found, value)
