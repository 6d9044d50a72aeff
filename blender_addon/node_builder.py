"""A short way to write Geometry Nodes and shader trees."""

from collections.abc import Mapping
from typing import Any

import bpy

Socket = Any
# Keyed by a socket's name, or by its position among those in use. Names outlast versions.
Inputs = Mapping[Any, Any]

_COLUMN, _ROW = 220, 190


def _in_use(sockets: Any, key: str | int) -> Socket:
    in_use = [socket for socket in sockets if socket.enabled]
    return in_use[key] if isinstance(key, int) else next(s for s in in_use if s.name == key)


def output(node: Any, key: str | int) -> Socket:
    return _in_use(node.outputs, key)


class Builder:
    def __init__(self, tree: Any) -> None:
        self.tree = tree

    def feed(self, socket: Socket, value: Any) -> None:
        if isinstance(value, bpy.types.NodeSocket):
            self.tree.links.new(value, socket)
        else:
            socket.default_value = value

    def node(self, kind: str, inputs: Inputs | None = None, **settings: Any) -> Any:
        node = self.tree.nodes.new(kind)
        for name, value in settings.items():
            setattr(node, name, value)
        for key, value in (inputs or {}).items():
            self.feed(_in_use(node.inputs, key), value)
        return node

    def add(self, kind: str, inputs: Inputs | None = None, **settings: Any) -> Socket:
        """Adds a node, and returns its first output."""
        return output(self.node(kind, inputs, **settings), 0)

    def math(self, operation: str, *operands: Any, clamp: bool = False) -> Socket:
        inputs = dict(enumerate(operands))
        return self.add("ShaderNodeMath", inputs, operation=operation, use_clamp=clamp)

    def vector_math(self, operation: str, *operands: Any) -> Socket:
        return self.add("ShaderNodeVectorMath", dict(enumerate(operands)), operation=operation)

    def remap(self, value: Any, old: tuple[Any, Any], new: tuple[Any, Any] = (0, 1)) -> Socket:
        """Eased, and clamped to `new`."""
        inputs = dict(enumerate((value, *old, *new)))
        return self.add("ShaderNodeMapRange", inputs, interpolation_type="SMOOTHSTEP")

    def mix(self, data_type: str, share: Any, first: Any, second: Any) -> Socket:
        return self.add("ShaderNodeMix", {0: share, 1: first, 2: second}, data_type=data_type)

    def split(self, vector: Socket) -> list[Socket]:
        return list(self.node("ShaderNodeSeparateXYZ", {0: vector}).outputs)

    def combine(self, *xyz: Any) -> Socket:
        return self.add("ShaderNodeCombineXYZ", dict(enumerate(xyz)))

    def arrange(self) -> None:
        """Sets the nodes out in columns, for whoever opens the tree."""
        depths = dict.fromkeys(self.tree.nodes, 0)
        order = {node: index for index, node in enumerate(depths)}
        for link in sorted(self.tree.links, key=lambda link: -order[link.to_node]):
            depths[link.from_node] = max(depths[link.from_node], depths[link.to_node] + 1)
        filled: dict[int, int] = {}
        locations: list[float] = []
        for depth in depths.values():
            filled[depth] = filled.get(depth, 0) + 1
            locations += (-depth * _COLUMN, -filled[depth] * _ROW)
        # All at once, since each single assignment would update the whole tree.
        self.tree.nodes.foreach_set("location", locations)
        self.tree.nodes.foreach_set("select", [False] * len(depths))
