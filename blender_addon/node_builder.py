"""A short way to write Geometry Nodes and shader trees."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import bpy
from bpy.types import NodeSocket, NodeTree

from .node_maths import Operand, Socket

# Keyed by a socket's name, or by its position among those in use. Names outlast versions.
Inputs = Mapping[Any, Any]

_COLUMN, _ROW = 220, 190
_SOCKET_TYPES = {"VALUE": "Float", "BOOLEAN": "Bool", "RGBA": "Color"}


def _in_use(sockets: Any, key: str | int) -> NodeSocket:
    in_use = [socket for socket in sockets if socket.enabled]
    return in_use[key] if isinstance(key, int) else next(s for s in in_use if s.name == key)


def _add_socket(group: Any, name: str, socket_type: str, side: str) -> None:
    kind = _SOCKET_TYPES.get(socket_type, socket_type.title())
    group.interface.new_socket(name, in_out=side, socket_type=f"NodeSocket{kind}")


def _plain(value: object) -> object:
    return value.raw if isinstance(value, Socket) else value


@dataclass
class Node:
    """Index it for an output, by name or by position."""

    builder: "Builder"
    raw: Any

    def __getitem__(self, key: str | int) -> Socket:
        return Socket(self.builder, _in_use(self.raw.outputs, key))


@dataclass
class _Group:
    node: Any  # in the tree round it
    inputs: Any
    outputs: Any
    # For each socket that crosses its boundary, the socket that stands for it on the other side.
    crossings: dict[NodeSocket, NodeSocket] = field(default_factory=dict)

    def crossed(self, value: NodeSocket) -> NodeSocket:
        if value not in self.crossings:
            tree = self.node.node_tree
            leaves = value.id_data == tree
            index = len(self.node.outputs if leaves else self.node.inputs)
            _add_socket(tree, value.name, value.type, "OUTPUT" if leaves else "INPUT")
            start, end = (self.outputs, self.node) if leaves else (self.node, self.inputs)
            start.id_data.links.new(value, start.inputs[index])
            self.crossings[value] = end.outputs[index]
        return self.crossings[value]


class Builder:
    def __init__(self, tree: NodeTree, shared: dict[object, NodeTree] | None = None) -> None:
        self.tree = tree
        self._shared = {} if shared is None else shared  # the groups that `call` has made
        self._groups: dict[Any, _Group] = {}
        self._added: dict[object, Socket] = {}

    @contextlib.contextmanager
    def within(self, tree: NodeTree) -> Iterator[None]:
        outer, self.tree = self.tree, tree
        yield
        self.tree = outer

    def _new_group(self, title: str) -> NodeTree:
        return bpy.data.node_groups.new(f".Sapwood {title}", self.tree.bl_idname)

    @contextlib.contextmanager
    def grouped(self, title: str) -> Iterator[None]:
        """Nodes added meanwhile go into a group, whose sockets are made as links need them.
        Blender looks a whole tree over after each new node or link, so a large one is slow."""
        inner = self._new_group(title)
        node = self.node(inner.bl_idname.replace("Tree", "Group"), node_tree=inner, label=title)
        with self.within(inner):
            ends = (self.node(kind).raw for kind in ("NodeGroupInput", "NodeGroupOutput"))
            self._groups[inner] = _Group(node.raw, *ends)
            yield

    def _groups_round(self, tree: object) -> list[_Group]:
        """The innermost is first."""
        group = self._groups.get(tree)
        return [group, *self._groups_round(group.node.id_data)] if group else []

    def feed(self, socket: Any, value: object) -> None:
        if isinstance(value := _plain(value), NodeSocket):
            left, entered = (self._groups_round(each.id_data) for each in (value, socket))
            while left and entered and left[-1] is entered[-1]:
                del left[-1], entered[-1]
            for group in (*left, *reversed(entered)):
                value = group.crossed(value)
            socket.id_data.links.new(value, socket)
        else:
            socket.default_value = value

    def node(self, kind: str, inputs: Inputs | None = None, **settings: object) -> Node:
        values = {key: _plain(value) for key, value in (inputs or {}).items()}
        node = self.tree.nodes.new(kind)
        for name, value in settings.items():
            setattr(node, name, value)
        for key, value in values.items():
            self.feed(_in_use(node.inputs, key), value)
        return Node(self, node)

    def add(self, kind: str, inputs: Inputs | None = None, **settings: object) -> Socket:
        """A node's first output. Equal nodes are shared, since each takes 4 KB of a file."""
        inputs = inputs or {}
        key = (self.tree, kind, *inputs, *map(_plain, inputs.values()), *settings.items())
        if key not in self._added:
            self._added[key] = self.node(kind, inputs, **settings)[0]
        return self._added[key]

    def call(
        self, title: str, build: Callable[..., Socket], arguments: Mapping[str, tuple[str, object]]
    ) -> Socket:
        """Puts the nodes of `build` in a group, which all calls with these types share.
        `arguments` has each one's name, socket type and value."""
        types = [socket_type for socket_type, _ in arguments.values()]
        key = (title, build.__code__, *(each.replace("INT", "VALUE") for each in types))
        if key not in self._shared:
            group = self._new_group(title)
            for name, socket_type in zip(arguments, types, strict=True):
                _add_socket(group, name, socket_type, "INPUT")
            inner = type(self)(group, self._shared)
            given = inner.node("NodeGroupInput")
            result = build(inner, *(given[index] for index in range(len(types))))
            _add_socket(group, "Result", result.type, "OUTPUT")
            inner.node("NodeGroupOutput", {0: result})
            inner.arrange()
            self._shared[key] = group
        inputs = dict(enumerate(value for _, value in arguments.values()))
        kind = self.tree.bl_idname.replace("Tree", "Group")
        return self.add(kind, inputs, node_tree=self._shared[key])

    def remap(
        self, value: Operand, old: tuple[Operand, Operand], new: tuple[Operand, Operand] = (0, 1)
    ) -> Socket:
        """Eased, and clamped to `new`."""

        def build(b: Self, *values: Socket) -> Socket:
            inputs = dict(enumerate(values))
            return b.add("ShaderNodeMapRange", inputs, interpolation_type="SMOOTHSTEP")

        names = ("Value", "From Min", "From Max", "To Min", "To Max")
        values = (value, *old) if new == (0, 1) else (value, *old, *new)
        return self.call(
            "Ease", build, {n: ("VALUE", v) for n, v in zip(names, values, strict=False)}
        )

    def mix(self, data_type: str, share: Operand, first: Operand, second: Operand) -> Socket:
        """In a group, as `remap` is: a file holds all 14 sockets of their nodes, used or not."""

        def build(b: Self, *values: Socket) -> Socket:
            return b.add("ShaderNodeMix", dict(enumerate(values)), data_type=data_type)

        kind = data_type.replace("FLOAT", "VALUE")
        return self.call(
            "Mix", build, {"Factor": ("VALUE", share), "A": (kind, first), "B": (kind, second)}
        )

    def combine(self, *xyz: Operand) -> Socket:
        return self.add("ShaderNodeCombineXYZ", dict(enumerate(xyz)))

    def arrange(self) -> None:
        """Sets the nodes out in columns, for whoever opens the tree."""
        for tree in (self.tree, *self._groups):
            _arrange(tree)


def _arrange(tree: NodeTree) -> None:
    depths = dict.fromkeys(tree.nodes, 0)
    order = {node: index for index, node in enumerate(depths)}
    order |= {node: len(order) for node in order if node.type == "GROUP_OUTPUT"}
    for link in sorted(tree.links, key=lambda link: -order[link.to_node]):
        depths[link.from_node] = max(depths[link.from_node], depths[link.to_node] + 1)
    filled: dict[int, int] = {}
    locations: list[float] = []
    for depth in depths.values():
        filled[depth] = filled.get(depth, 0) + 1
        locations += (-depth * _COLUMN, -filled[depth] * _ROW)
    # All at once, since each single assignment would update the whole tree.
    tree.nodes.foreach_set("location", locations)
    tree.nodes.foreach_set("select", [False] * len(depths))
