"""The hidden objects behind leaves and dots: one that holds their points, and the prototypes."""

from typing import Any

import bmesh
import bpy
import numpy as np

from sapwood.meshing.instances import BY_INSTANCE, Instances
from sapwood.meshing.leaf_meshes import leaf_mesh
from sapwood.skeleton.foliage import LeafForm

from ..geonodes import skin
from . import attributes, hidden_objects

_FORM, _ORDER = "sapwood_form", "sapwood_order"
_DOT = LeafForm("DOT", 1)


def _own(data: Any) -> tuple[Any, Any]:
    """The datablock's holder and prototypes, which no other uses."""
    settings = data.sapwood
    if not exist(data) or hidden_objects.is_shared(data, "instances"):
        old, name = _prototypes(data), data.name
        settings.instances = (
            hidden_objects.copy(settings.instances) if exist(data) else hidden_objects.new(name)
        )
        settings.instances.name = f"{name} Instances"
        settings.prototypes = bpy.data.collections.new(f"{name} Prototypes")
        settings.prototypes[hidden_objects.OURS] = True
        for order, prototype in enumerate(map(hidden_objects.copy, old)):
            _add(settings.prototypes, prototype, _form(prototype), order)
    return settings.instances, settings.prototypes


def exist(data: Any) -> bool:
    return data.sapwood.instances is not None and data.sapwood.prototypes is not None


def _prototypes(data: Any) -> list[Any]:
    members = data.sapwood.prototypes.objects if data.sapwood.prototypes else ()
    return sorted((each for each in members if _FORM in each), key=lambda each: each[_ORDER])


def blocks(data: Any) -> list[Any]:
    """Those that `write` fills."""
    objects = _prototypes(data)
    return [*objects, *(each.data for each in (data.sapwood.instances, *objects))]


def _form(prototype: Any) -> LeafForm:
    return LeafForm(**prototype[_FORM].to_dict())


def _add(collection: Any, prototype: Any, form: LeafForm, order: int) -> None:
    """Geometry Nodes number a collection's objects in order of name, and Marker follows Leaf."""
    prototype.name = "Sapwood Marker" if form == _DOT else f"Sapwood Leaf {order + 1}"
    prototype[_FORM], prototype[_ORDER] = form._asdict(), order
    collection.objects.link(prototype)


def _model(mesh: Any, form: LeafForm) -> None:
    if form == _DOT:
        ball = bmesh.new()
        bmesh.ops.create_icosphere(ball, subdivisions=2, radius=1)
        ball.to_mesh(mesh)
        ball.free()
    else:
        corners, uvs = leaf_mesh(form)
        vertices, triangles = np.unique(corners, axis=0, return_inverse=True)
        mesh.from_pydata(vertices.tolist(), [], triangles.reshape(-1, 3).tolist())
        attributes.write(mesh, "UVMap", "CORNER", uvs)
    mesh.shade_smooth()
    mesh.materials.append(None)


def _write_prototypes(data: Any, instances: Instances) -> None:
    numbers = instances.columns["prototype"]
    has_dots = len(numbers) and numbers[-1] == len(instances.forms)
    forms = [*instances.forms, *[_DOT] * bool(has_dots)]
    if forms != [_form(each) for each in _prototypes(data)]:
        hidden_objects.remove(_prototypes(data))
        for order, form in enumerate(forms):
            prototype = hidden_objects.new("Sapwood Leaf")
            _model(prototype.data, form)
            _add(data.sapwood.prototypes, prototype, form, order)
    for order, prototype in enumerate(_prototypes(data)):
        tints = instances.columns["tint"][np.flatnonzero(numbers == order)[-200:]]
        if _form(prototype) == _DOT:
            colors = np.tile(tints[-1], (len(prototype.data.vertices), 1))
            attributes.write(prototype.data, "tint", "POINT", colors)
            prototype.data.update()
        elif len(tints):  # a leaf that is made real has no instance to take its colour from
            prototype["tint"] = tints.mean(axis=0).tolist()


def write(data: Any, instances: Instances) -> None:
    mesh, count = _own(data)[0].data, len(instances.columns["position"])
    is_stale = any(
        name in mesh.attributes for name in BY_INSTANCE.keys() - instances.columns.keys()
    )
    if is_stale or len(mesh.vertices) != count:
        mesh.clear_geometry()
        mesh.vertices.add(count)
    if count:
        attributes.write_points(mesh, instances.columns, instances.kinds)
    mesh.update()
    _write_prototypes(data, instances)


def read(data: Any) -> Instances:
    mesh = data.sapwood.instances.data
    columns, kinds = attributes.read_points(mesh, len(mesh.vertices), BY_INSTANCE)
    forms = tuple(form for form in map(_form, _prototypes(data)) if form != _DOT)
    return Instances(columns, forms, kinds)


def follow(plant: Any, leader: Any) -> None:
    """Points the plant's modifier at them. Linked duplicates show their leader's materials."""
    data = plant.data
    if not exist(data):
        return
    bark, leaf = (skin.get_input(leader, f"{part} Material") for part in ("Bark", "Leaf"))

    def wanted(prototype: Any) -> Any:
        return bark if _form(prototype) == _DOT else leaf

    if any(each.active_material != wanted(each) for each in _prototypes(data)):
        _own(data)
        for prototype in _prototypes(data):
            prototype.active_material = wanted(prototype)
    skin.set_input(plant, "Instances", data.sapwood.instances)
    skin.set_input(plant, "Prototypes", data.sapwood.prototypes)


def remove(data: Any) -> None:
    if exist(data) and not hidden_objects.is_shared(data, "instances"):
        hidden_objects.remove([data.sapwood.instances, *_prototypes(data)])
        bpy.data.collections.remove(data.sapwood.prototypes)
