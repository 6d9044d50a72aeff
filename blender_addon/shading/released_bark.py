"""The first built-in bark drew its pattern from UVs in scene units. UVs now count tiles."""

from typing import Any

from ..node_builder import Builder
from . import materials
from .bark import attribute

_IS_ADAPTED = "sapwood_reads_grain"


def adapt(material: Any, origin: Any = None) -> None:
    """Works the old UVs out from `grain`, wherever there is that. The artist's edits stay.

    `origin` is the built-in material, if this is a copy of it for export.
    """
    is_old = materials.version_of(origin or material, "Sapwood Bark") == 1
    if not is_old or material.library or _IS_ADAPTED in material:
        return
    material[_IS_ADAPTED] = True
    b = Builder(material.node_tree)
    users = [
        link.to_socket
        for link in b.tree.links
        if getattr(link.from_node, "attribute_name", "") == "UVMap"
        and link.from_socket.name == "Vector"
    ]
    grain = attribute(b, "grain")
    x, y, along = b.split(grain)
    around = b.math("MULTIPLY", b.math("ARCTAN2", y, x), b.split(attribute(b, "thickness"))[0])
    has_grain = b.math("GREATER_THAN", b.vector_math("LENGTH", grain), 0)
    old = b.mix("VECTOR", has_grain, attribute(b, "UVMap"), b.combine(around, along, 0))
    for socket in users:
        b.feed(socket, old)
