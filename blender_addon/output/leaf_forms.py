"""The hidden objects that a plant's built-in leaves and its dots are instances of."""

import bmesh
import bpy
import numpy as np
from bpy.types import ID, Object

from sapwood.meshing.curves import Part
from sapwood.meshing.instances import Stored, parts_of
from sapwood.meshing.leaf_meshes import leaf_mesh, tint_gains
from sapwood.meshing.plant_parts import as_quads
from sapwood.skeleton.foliage import LeafForm
from sapwood.util.arrays import distinct_rows, rows

from ..geonodes import skin
from ..plant.plant import Plant
from . import attributes, hidden_objects, meshes

_FORM, _ORDER = "sapwood_form", "sapwood_order"
_DOT = LeafForm("DOT", 1)


def _own(data: bpy.types.Curves) -> bpy.types.Collection:
    """The datablock's collection, which no other uses."""
    settings = data.sapwood
    if settings.prototypes is None or hidden_objects.is_shared(data, "prototypes"):
        old = _members(data)
        settings.prototypes = bpy.data.collections.new(f"{data.name} Prototypes")
        settings.prototypes[hidden_objects.OURS] = True
        for order, member in enumerate(map(hidden_objects.copy, old)):
            _add(settings.prototypes, member, _form(member), order)
    return settings.prototypes


def _members(data: bpy.types.Curves) -> list[Object]:
    members = data.sapwood.prototypes.objects if data.sapwood.prototypes else ()
    return sorted((each for each in members if _FORM in each), key=lambda each: each[_ORDER])


def _form(member: Object) -> LeafForm:
    return LeafForm(**member[_FORM].to_dict())


def _add(collection: bpy.types.Collection, member: Object, form: LeafForm, order: int) -> None:
    """Geometry Nodes number a collection's objects in order of name, and Marker follows Leaf."""
    member.name = "Sapwood Marker" if form == _DOT else f"Sapwood Leaf {order + 1}"
    member[_FORM], member[_ORDER] = form._asdict(), order
    collection.objects.link(member)


def _model(mesh: bpy.types.Mesh, form: LeafForm) -> None:
    if form == _DOT:
        ball = bmesh.new()
        bmesh.ops.create_icosphere(ball, subdivisions=2, radius=1)
        ball.to_mesh(mesh)
        ball.free()
    else:
        corners, uvs = leaf = leaf_mesh(form)
        (firsts, vertices), (kept, sizes) = distinct_rows(corners), as_quads(leaf)
        meshes.set_faces(mesh, rows(corners, firsts), vertices[kept], sizes)
        attributes.write(mesh, "UVMap", "CORNER", rows(uvs, kept))
        if (gains := tint_gains(form)) is not None:
            attributes.write(mesh, "tint_gain", "POINT", rows(gains, firsts))
        mesh.update(calc_edges=True)
    mesh.shade_smooth()
    mesh.materials.append(None)
    attributes.remove_selection(mesh)


def write(data: bpy.types.Curves, stored: Stored) -> None:
    table, parts, collection = stored.instances, parts_of(stored.instances), _own(data)
    numbers = np.where(parts == Part.LIMB, -1, table["prototype"])
    has_dots = len(numbers) and numbers[-1] == len(stored.forms)
    forms = [*stored.forms, *[_DOT] * bool(has_dots)]
    if forms != [_form(each) for each in _members(data)]:
        hidden_objects.remove(_members(data))
        for order, form in enumerate(forms):
            member = hidden_objects.new("Sapwood Leaf")
            _model(member.data, form)
            _add(collection, member, form, order)
    for order, member in enumerate(_members(data)):
        tints = table["tint"][np.flatnonzero(numbers == order)[-200:]]
        if _form(member) == _DOT:
            colors = np.tile(tints[-1], (len(member.data.vertices), 1))
            attributes.write(member.data, "tint", "POINT", colors)
            member.data.update()
        elif len(tints):  # a leaf that is made real has no instance to take its colour from
            member["tint"] = tints.mean(axis=0).tolist()


def tinted_blocks(data: bpy.types.Curves) -> list[ID]:
    """Those that `write` changes without making them anew."""
    return [each.data if _form(each) == _DOT else each for each in _members(data)]


def read(data: bpy.types.Curves) -> tuple[LeafForm, ...]:
    return tuple(form for form in map(_form, _members(data)) if form != _DOT)


def link(plant: Plant) -> None:
    """Linked duplicates show the materials of the first."""
    data, first = plant.data, plant.objects[0]
    bark, leaf = (skin.get_input(first, f"{part} Material") for part in ("Bark", "Leaf"))

    def wanted(member: Object) -> bpy.types.Material:
        return bark if _form(member) == _DOT else leaf

    if any(each.active_material != wanted(each) for each in _members(data)):
        _own(data)
        for member in _members(data):
            member.active_material = wanted(member)
    for each in plant.objects:
        skin.set_input(each, "Prototypes", plant.settings.prototypes)


def remove(data: bpy.types.Curves) -> None:
    if data.sapwood.prototypes and not hidden_objects.is_shared(data, "prototypes"):
        hidden_objects.remove(_members(data))
        bpy.data.collections.remove(data.sapwood.prototypes)
