"""Gives a node the sockets that its stage, or its group, declares."""

from typing import Any

import bpy
from bpy.types import NodeSocket

from sapwood.stages import Kind, Trait

from .tree import SapwoodTree, StageNode, socket_type


def is_group(node: bpy.types.Node) -> bool:
    return hasattr(node, "subgraph")


def key_of(socket: NodeSocket) -> str:
    """What a link to it is known by. A group's sockets are renamed, which an identifier is not."""
    return socket.name if is_group(socket.node) else socket.identifier


def of_parameter(node: StageNode, name: str) -> NodeSocket | None:
    inputs = () if is_group(node) else node.inputs
    return next((each for each in inputs if each.identifier == name), None)


def feeder(socket: NodeSocket | None) -> Any | None:
    """The node that is wired to it."""
    links = socket.links if socket and socket.is_linked else ()
    return next((link.from_node for link in links if not link.is_muted), None)


def _ends(group: SapwoodTree, trait: Trait) -> list[Any]:
    return [node for node in group.nodes if hasattr(node, "stage") and node.has_trait(trait)]


def _follow_ends(node: StageNode, sockets: Any, ends: list[Any]) -> None:
    wanted = {end.name: end for end in ends}
    strays = [each for each in sockets if each.name not in wanted]
    for index, (name, end) in enumerate(wanted.items()):
        kind = socket_type(Kind[getattr(end, "takes", "ANY")])
        if name not in sockets and len(sockets) == len(wanted) and sockets[index] in strays:
            strays.remove(sockets[index])
            sockets[index].name = name  # its node was renamed, and its links stay
        old = sockets.get(name)
        if old is None or old.bl_idname != kind:
            new = sockets.new(kind, name)
            if hasattr(new, "value"):
                new.value = end.value
            for link in old.links if old and not old.is_output else ():
                node.id_data.links.new(link.from_socket, new)
            strays += [old] if old else []
    # A wired one stays, so that the link is not lost and the cook can say what is wrong.
    for stray in strays:
        if not stray.is_linked or stray.name in wanted:
            sockets.remove(stray)


def _add_for_parameters(node: StageNode, present: set[str]) -> None:
    """Those of numbers that cannot vary are hidden until they are wanted."""
    for name in node.stage.link_keys():
        if name not in present:
            parameter = node.stage.parameters[name]
            socket = node.inputs.new(socket_type(Kind.FIELD), parameter.label, identifier=name)
            if parameter.varies:
                socket.display_shape = "DIAMOND"
            else:
                socket.hide = True


def add_missing(node: StageNode) -> None:
    """Sockets are known by their identifiers, so those that are there keep their links."""
    if is_group(node):
        if node.subgraph:
            _follow_ends(node, node.inputs, _ends(node.subgraph, Trait.GROUP_INPUT))
            _follow_ends(node, node.outputs, _ends(node.subgraph, Trait.GROUP_OUTPUT))
        return
    is_end = node.has_trait(Trait.OUTPUT) or node.has_trait(Trait.GROUP_OUTPUT)
    sides = (
        (node.inputs, {each.name: each for each in node.stage.inputs}),
        (node.outputs, {} if is_end else {each.label: each for each in node.stage.outputs}),
    )
    for sockets, declared in sides:
        for index, (identifier, wanted) in enumerate(declared.items()):
            if all(socket.identifier != identifier for socket in sockets):
                sockets.new(socket_type(wanted.kind), wanted.label, identifier=identifier)
                sockets.move(len(sockets) - 1, min(index, len(sockets) - 1))
    _add_for_parameters(node, {socket.identifier for socket in node.inputs})
