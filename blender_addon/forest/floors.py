"""Gives a forest's floor modifier its grid of light, and its other inputs."""

import bpy

from sapwood.forest.floor import Floor
from sapwood.util import arrays

from .. import undo
from ..geonodes import floor as nodes
from ..output import attributes, hidden_objects
from ..plant.forest import FIRST_OF_FLOOR, Forest

_MADE_FROM, _METRE = "sapwood_made_from", "sapwood_metre"


def write(forest: Forest, floor: Floor | None) -> None:
    settings = forest.settings
    stamp = floor and f"{arrays.checksum(*floor[:3])} {floor[3:]}"
    if stamp == (settings.light and settings.light.get(_MADE_FROM)):
        return
    undo.require_full_read()
    if floor is None:
        hidden_objects.remove([settings.light])
        return
    holder = settings.light = settings.light or hidden_objects.new("Forest Light")
    mesh: bpy.types.Mesh = holder.data
    mesh.clear_geometry()
    mesh.vertices.add(len(floor.places))
    halves = floor.densities[:, :3], floor.densities[:, 3:]
    columns = {"position": floor.places, "light": floor.light}
    for name, values in (columns | dict(zip(nodes.DENSITIES, halves, strict=True))).items():
        attributes.write(mesh, name, "POINT", values)
    mesh.update()
    if nodes.MODIFIER.find(own := forest.object) is None:
        own.modifiers.new("Floor", "NODES").node_group = nodes.MODIFIER.group()
        distance = nodes.MODIFIER.get_input(own, "Floor Distance")
        nodes.MODIFIER.set_input(own, "Floor Distance", distance * floor.metre)
    holder[_MADE_FROM], holder[FIRST_OF_FLOOR], holder[_METRE] = (
        stamp,
        floor.first_variant,
        floor.metre,
    )


def link(forest: Forest) -> None:
    settings = forest.settings
    values = {"Light": settings.light, "Terrain": settings.source}
    values |= {"Trees": settings.trees, "Near Stand-ins": settings.near}
    if settings.light:
        values |= {"First Variant": settings.light[FIRST_OF_FLOOR], "Metre": settings.light[_METRE]}
    for name, value in values.items():
        nodes.MODIFIER.set_input(forest.object, name, value)
