"""Blender's glTF exporter skips Curves and instances, so each plant gets a mesh while it runs."""

from collections.abc import Mapping

import bpy
from bpy.types import Mesh, Object

from sapwood.meshing.settings import Settings

from .. import migrations, undo
from ..export import mesh_copies
from ..forest import points
from ..geonodes import skin
from ..output import children
from ..plant.forest import ORDER, Forest, forests
from ..plant.plant import Plant
from . import door

_FOREST_TREE = Settings(triangles=16_000)
_TEMPORARY = "sapwood_is_for_gltf"
_has_meshes = False


def _is_exported(own: Object, settings: Mapping[str, object]) -> bool:
    """An object that is only in an instanced collection is in no view layer."""
    if own.name not in bpy.context.view_layer.objects:
        return not own.hide_render and any(e.users_dupli_group for e in own.users_collection)
    is_left_out = settings.get("gltf_selected") and not own.select_get()
    return not (is_left_out or own.hide_render) and own.visible_get()


def _has_mesh(own: Object, settings: Mapping[str, object]) -> bool:
    """As its output, or from Make Mesh."""
    names = (f"{own.name} Mesh", f"{own.name}_LOD")
    return any(
        each.name.startswith(names)
        or each.get(mesh_copies.MADE_FROM) == own.data.sapwood.stamp
        or each == children.child_of(own)
        for each in bpy.context.scene.objects
        if each.type == "MESH" and each.data.polygons and each.matrix_world == own.matrix_world
        if _is_exported(each, settings)
    )


def _mesh(plant: Plant, settings: Settings) -> Mesh:
    with migrations.readable(plant) as read:
        mesh = mesh_copies.plain_mesh(read, settings)
    mesh[_TEMPORARY] = True
    return mesh


def _add(parent: Object, name: str, mesh: Mesh) -> Object:
    made = bpy.data.objects.new(name, mesh)
    made.parent = parent
    for collection in parent.users_collection:
        (bpy.context.scene.collection if collection.library else collection).objects.link(made)
    if parent.name in bpy.context.view_layer.objects:
        made.select_set(parent.select_get())
    return made


def _add_trees(forest: Forest) -> None:
    meshes = [_mesh(each, _FOREST_TREE) for each in forest.canopy]
    rows = zip(*points.read(forest.data), strict=True) if meshes else ()
    for number, (variant, *placing) in enumerate(rows):
        tree = _add(forest.object, f"{forest.name} Tree {number}", meshes[variant])
        tree.location, tree.rotation_euler.z, tree.scale = placing


@undo.late_writes()
def add_meshes(settings: Mapping[str, object]) -> None:
    """Raises ValueError, and so stops the export, if a plant is too large for a mesh."""
    global _has_meshes
    door.update()
    _has_meshes, meshes = True, {}
    plants = (e for e in bpy.data.objects if e.type == "CURVES" and skin.find(e) and ORDER not in e)
    for own in [each for each in plants if _is_exported(each, settings) and each.data.curves]:
        if not _has_mesh(own, settings):
            if own.data not in meshes:
                meshes[own.data] = _mesh(Plant(own), Settings())
            _add(own, f"{own.name} Mesh", meshes[own.data])
    for forest in (each for each in forests() if _is_exported(each.object, settings)):
        _add_trees(forest)
    bpy.context.view_layer.update()


def remove_meshes() -> None:
    """An export that fails does not call this, so the timer and a save do too."""
    global _has_meshes
    if not _has_meshes:
        return
    _has_meshes, meshes = False, [each for each in bpy.data.meshes if _TEMPORARY in each]
    used = {material for each in meshes for material in each.materials if material}
    with undo.late_writes():
        bpy.data.batch_remove(meshes)  # their objects go with them
        bpy.data.batch_remove([each for each in used if not each.users])
