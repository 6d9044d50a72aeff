"""The objects behind a plant's leaves and dots: one that holds their points, and the prototypes.

They belong to the plant's Curves datablock, and are in no scene. A duplicate shares them until
either plant changes. Their scale is zero, so they are not seen when Append puts them in a scene.
"""

from typing import Any

import bmesh
import bpy
import numpy as np

from sapwood.meshing.instances import BY_INSTANCE, Instances
from sapwood.meshing.leaf_meshes import leaf_mesh
from sapwood.skeleton.foliage import LeafForm

from ..geonodes import skin
from . import attributes

_OURS, _FORM, _ORDER = "sapwood_instances", "sapwood_form", "sapwood_order"
_DOT = LeafForm("DOT", 1)


def _new_object(name: str) -> Any:
    made = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    made[_OURS], made.scale = True, (0, 0, 0)
    return made


def _copy(original: Any) -> Any:
    made = original.copy()
    made.data = original.data.copy()
    return made


def _is_shared(data: Any) -> bool:
    holder = data.sapwood.instances
    others = (each for each in bpy.data.hair_curves if each != data and each.users)
    return bool(holder.library) or any(each.sapwood.instances == holder for each in others)


def _own(data: Any) -> tuple[Any, Any]:
    """The datablock's holder and prototypes, which no other uses."""
    settings = data.sapwood
    if not exist(data) or _is_shared(data):
        old, name = _prototypes(data), data.name
        settings.instances = _copy(settings.instances) if exist(data) else _new_object(name)
        settings.instances.name = f"{name} Instances"
        settings.prototypes = bpy.data.collections.new(f"{name} Prototypes")
        settings.prototypes[_OURS] = True
        for order, prototype in enumerate(map(_copy, old)):
            _add(settings.prototypes, prototype, _form(prototype), order)
    return settings.instances, settings.prototypes


def exist(data: Any) -> bool:
    return data.sapwood.instances is not None and data.sapwood.prototypes is not None


def _prototypes(data: Any) -> list[Any]:
    members = data.sapwood.prototypes.objects if data.sapwood.prototypes else ()
    return sorted((each for each in members if _FORM in each), key=lambda each: each[_ORDER])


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


def _remove(objects: list[Any]) -> None:
    # Make Instances Real leaves other objects using a prototype's mesh.
    bpy.data.batch_remove([*objects, *(each.data for each in objects if each.data.users == 1)])


def _write_prototypes(data: Any, instances: Instances) -> None:
    numbers = instances.columns["prototype"]
    has_dots = len(numbers) and numbers[-1] == len(instances.forms)
    forms = [*instances.forms, *[_DOT] * bool(has_dots)]
    if forms != [_form(each) for each in _prototypes(data)]:
        _remove(_prototypes(data))
        for order, form in enumerate(forms):
            prototype = _new_object("Sapwood Leaf")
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
    if exist(data) and not _is_shared(data):
        _remove([data.sapwood.instances, *_prototypes(data)])
        bpy.data.collections.remove(data.sapwood.prototypes)


def take_out_of_scenes() -> None:
    """Append links whatever an object depends on into the scene."""
    ours = [each.sapwood for each in bpy.data.hair_curves if not each.library and exist(each)]
    hidden = {block for each in ours for block in (each.instances, each.prototypes)}
    hidden.update(member for each in ours for member in each.prototypes.objects)
    scenes = (scene.collection for scene in bpy.data.scenes if hidden)
    for collection in (each for top in scenes for each in (top, *top.children_recursive)):
        if _OURS in collection or collection.library:
            continue
        for members in (collection.objects, collection.children):
            for block in hidden.intersection(members):
                members.unlink(block)
