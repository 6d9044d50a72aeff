"""A textured asset as Blender's meshes, and its rig as an armature."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Object

from sapwood.assets.parts import Hull, Part, merged
from sapwood.assets.rig import Rig
from sapwood.geometry.attributes import Kinds, taken
from sapwood.meshing.curves import opaque
from sapwood.util.arrays import Array, rows

from .. import versions
from ..output import attributes, meshes
from ..shading.textured import OCCLUSION

_WEIGHT_STEPS = 32  # vertices of one weight are added to a group in one call


def _add_skin(made: Object, rig: Rig, points: Array) -> None:
    groups = [made.vertex_groups.new(name=Rig.name(bone)) for bone in range(len(rig.heads))]
    own = np.rint(rig.weights[points] * _WEIGHT_STEPS).astype(np.intp)
    for bones, steps in zip(rig.bones[points].T, (own, _WEIGHT_STEPS - own), strict=True):
        keys = bones * (_WEIGHT_STEPS + 1) + steps
        for key in np.unique(keys[steps > 0]).tolist():
            bone, step = divmod(key, _WEIGHT_STEPS + 1)
            groups[bone].add(np.flatnonzero(keys == key).tolist(), step / _WEIGHT_STEPS, "ADD")


def level(
    name: str,
    parts: Sequence[Part],
    materials: Sequence[bpy.types.Material],
    kinds: Kinds,
    rig: Rig | None,
) -> Object:
    """An object, which is in no scene yet."""
    whole, owners = merged(parts)
    (chosen, triangles), corners = whole.welded(), whole.triangles.ravel()
    mesh, wind = bpy.data.meshes.new(name), rows(whole.wind, corners)
    meshes.set_faces(mesh, rows(whole.vertices, chosen), triangles)
    for attribute, domain, values in (
        ("material_index", "FACE", owners),
        ("UVMap", "CORNER", rows(whole.uvs, corners)),
        ("WindLimbTwig", "CORNER", wind[:, :2]),
        ("WindTrunkPhase", "CORNER", wind[:, 2:]),
        (OCCLUSION, "POINT", opaque(rows(whole.colors, chosen))),
    ):
        attributes.write(mesh, attribute, domain, values)
    attributes.write_points(mesh, taken(whole.attributes, chosen), kinds)
    mesh.update(calc_edges=True)
    meshes.finish(mesh, OCCLUSION)
    mesh.normals_split_custom_set_from_vertices(rows(whole.normals, chosen).tolist())
    for material in materials:
        mesh.materials.append(material)
    made = bpy.data.objects.new(name, mesh)
    if rig:
        _add_skin(made, rig, whole.points[chosen])
    return made


def collider(name: str, hull: Hull) -> Object:
    mesh = bpy.data.meshes.new(name)
    meshes.set_faces(mesh, *hull)
    mesh.update(calc_edges=True)
    return bpy.data.objects.new(name, mesh)


def loop_frames(rig: Rig, render: bpy.types.RenderSettings) -> int:
    return round(rig.seconds * render.fps / render.fps_base)


def _key_wind(made: Object, rig: Rig, frames: float) -> None:
    for bone in range(1, len(rig.heads)):
        posed = made.pose.bones[Rig.name(bone)]
        posed.keyframe_insert("rotation_quaternion", frame=1, group=posed.name)
    made.animation_data.action.name = f"{made.name} Wind"
    curves = {(each.data_path, each.array_index): each for each in versions.fcurves(made)}
    times = 1 + np.linspace(0, frames, len(rig.turns))
    for bone in range(1, len(rig.heads)):
        posed = made.pose.bones[Rig.name(bone)]
        # From the plant's axes to the bone's own.
        axes = rig.turns[:, bone, 1:] @ np.array(posed.bone.matrix_local)[:3, :3]
        for index, values in enumerate((rig.turns[:, bone, 0], *axes.T)):
            curve = curves[posed.path_from_id("rotation_quaternion"), index]
            curve.keyframe_points.add(len(times) - 1)
            curve.keyframe_points.foreach_set("co", np.column_stack([times, values]).ravel())
            curve.modifiers.new("CYCLES")
            curve.update()


def armature(context: Context, name: str, rig: Rig, skins: Sequence[Object]) -> Object:
    """With its looping action. It is added to the scene, and becomes the active object."""
    made = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    context.scene.collection.objects.link(made)
    context.view_layer.objects.active = made
    bpy.ops.object.mode_set(mode="EDIT")
    bones: list[Any] = []
    for index, (head, tail) in enumerate(zip(rig.heads.tolist(), rig.tails.tolist(), strict=True)):
        bone = made.data.edit_bones.new(Rig.name(index))
        bone.head, bone.tail, bone.parent = head, tail, bones[rig.parents[index]] if index else None
        bone.length = max(bone.length, 1e-3)  # or Blender would drop it
        bones.append(bone)
    bpy.ops.object.mode_set(mode="OBJECT")
    if len(bones) > 1:
        _key_wind(made, rig, loop_frames(rig, context.scene.render))
    for each in skins:
        each.parent = each.modifiers.new("Armature", "ARMATURE").object = made
    return made
