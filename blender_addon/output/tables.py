"""The hidden meshes of loose points that hold a plant's leaves, sprays and shed wood."""

import itertools

import bpy

from sapwood.geometry.attributes import Kinds
from sapwood.meshing.tables import COLUMNS, NO_TABLE, Table

from ..geonodes import skin, wind
from ..plant.plant import Plant
from . import attributes, hidden_objects

# By the name of its setting, and of its field in `Stored`: the input of the skin or of the wind.
INPUTS = {
    "instances": "Instances",
    "spray_wood": "Spray Wood",
    "spray_leaves": "Spray Leaves",
    "shed_wood": "Shed Wood",
    "falling_leaves": "Falling Leaves",
}
# A table's checksum. Its mesh has it, and so has the Curves, since an undo may mix two cooks.
_STAMP = "sapwood_{}_stamp"


def is_as_written(data: bpy.types.Curves, name: str) -> bool:
    holder, key = getattr(data.sapwood, name), _STAMP.format(name)
    return data.get(key) == (holder.data.get(key) if holder else None)


def are_as_written(data: bpy.types.Curves) -> bool:
    return all(is_as_written(data, name) for name in INPUTS)


def remove(data: bpy.types.Curves, name: str) -> None:
    hidden_objects.release(data, name)
    data.pop(_STAMP.format(name), None)


def write(data: bpy.types.Curves, name: str, table: Table, is_forced: bool) -> None:
    """Unless `is_forced`, one that is there already is left alone."""
    key = _STAMP.format(name)
    if is_forced or data.get(key) != table.checksum or not is_as_written(data, name):
        mesh = hidden_objects.own(data, name, f"{data.name} {name.replace('_', ' ').title()}").data
        mesh.clear_geometry()
        mesh.vertices.add(len(table))
        if len(table):
            attributes.write_points(mesh, table.columns, table.kinds)
        attributes.remove_selection(mesh)
        mesh.update()
        data[key] = mesh[key] = table.checksum


def of_mesh(mesh: bpy.types.Mesh, custom: Kinds | None = None) -> Table:
    layout = {n: each for n, each in COLUMNS.items() if n in mesh.attributes or n == "position"}
    return Table(*attributes.read_points(mesh, len(mesh.vertices), layout, custom))


def read(data: bpy.types.Curves, name: str) -> Table:
    holder = getattr(data.sapwood, name)
    return of_mesh(holder.data) if holder else NO_TABLE


def link(plant: Plant) -> None:
    for each, (name, socket) in itertools.product(plant.objects, INPUTS.items()):
        modifier = skin.MODIFIER if socket in skin.INPUTS else wind.MODIFIER
        modifier.set_input(each, socket, getattr(plant.settings, name))
