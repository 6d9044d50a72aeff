"""Geometry Nodes modifiers whose groups are built here. They work without the add-on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import NodesModifier, NodeTree, Object

from .. import versions
from ..node_maths import Socket
from .builder import GeometryBuilder

# Name to kind of socket, tooltip and settings.
Inputs = Mapping[str, tuple[str, str, dict[str, Any]]]
# On a copy of a group that has its inputs and no nodes: the group that it stands in for.
AT_REST = "sapwood_stands_for"


@dataclass(frozen=True)
class Modifier:
    name: str
    tag: str
    # Raise it with any change to the group, and plants get the new group when their file is opened.
    version: int
    inputs: Inputs
    build: Callable[[GeometryBuilder, Mapping[str, Socket]], Socket]
    # Inputs that are gone. They keep their places, so that the later ones keep their identifiers.
    retired: tuple[str, ...] = ()

    def _new_group(self) -> NodeTree:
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
        given = b.node("NodeGroupInput").raw.outputs
        # In a group, since Blender slowly logs the geometry at each socket of the outermost tree.
        with b.grouped(self.name.removeprefix("Sapwood ")):
            result = self.build(b, {each.name: Socket(b, each) for each in given})
        b.node("NodeGroupOutput", {0: result})
        b.arrange()
        return group

    def group(self) -> NodeTree:
        local = (
            group for group in bpy.data.node_groups if not group.library and AT_REST not in group
        )
        current = next((group for group in local if group.get(self.tag) == self.version), None)
        return current or self._new_group()

    def find(self, own: Object) -> NodesModifier | None:
        modifiers = (e for e in own.modifiers if isinstance(e, NodesModifier) and e.node_group)
        return next((each for each in modifiers if self.tag in each.node_group), None)

    def is_outdated(self, own: Object) -> bool:
        return (found := self.find(own)) is not None and found.node_group[self.tag] < self.version

    def ensure(self, own: Object, name: str) -> None:
        """A new one goes to the top of the stack."""
        if self.find(own) is None:
            own.modifiers.new(name, "NODES").node_group = self.group()
            own.modifiers.move(len(own.modifiers) - 1, 0)

    def _input(self, own: Object, name: str) -> tuple[NodesModifier, str] | None:
        """None if the artist has edited the input out of the group."""
        modifier = self.find(own)
        socket = modifier and modifier.node_group.interface.items_tree.get(name)
        return (modifier, socket.identifier) if modifier and socket else None

    def input_property(self, own: Object, name: str) -> tuple[Any, str] | None:
        """The struct and path by which to draw, read or keyframe an input."""
        found = self._input(own, name)
        return found and versions.modifier_input(*found)

    def input_path(self, own: Object, name: str) -> str | None:
        """The data path that keys and drivers on an input have."""
        if (found := self.input_property(own, name)) is None:
            return None
        owner, path = found
        return owner.path_from_id() + ("" if path.startswith("[") else ".") + path

    def get_input(self, own: Object, name: str) -> Any:
        found = self.input_property(own, name)
        return found and found[0].path_resolve(found[1])

    def set_input(self, own: Object, name: str, value: object) -> None:
        if found := self._input(own, name):
            owner, path = versions.modifier_input(*found)
            if owner.path_resolve(path) != value:
                versions.set_modifier_input(*found, value)
