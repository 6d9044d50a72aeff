"""Writes a plant as it moves and grows, through Blender's USD and Alembic exporters.

They skip the mesh and the instances that nodes make on a Curves object, so mesh objects stand in
for the plant meanwhile.
"""

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from sapwood import meshing
from sapwood.files import usd, usd_prims
from sapwood.files.usd_prims import pxr
from sapwood.geometry.attributes import Kinds
from sapwood.meshing.curves import Part
from sapwood.meshing.instances import BY_INSTANCE
from sapwood.meshing.leaves import Leaves, picked_forms
from sapwood.meshing.surface import check_size
from sapwood.util.atomic_write import replacing_with_side_files

from .. import versions
from ..geonodes import bind, skin, wind
from ..geonodes.builder import GeometryBuilder
from ..node_builder import Socket, output
from ..nodes.tree import parts_of
from ..scene import attributes, instances, meshes, temporary
from ..shading import materials as built_in
from . import modelling

# The USD exporter holds all frames in memory.
_MOST_USD_BYTES = 8e9
_MOST_FULL_TRIANGLES = 2_000_000
# Blender's name for a mesh that nodes make. On a frame where they make none, it exports the
# object's own mesh, which must have the same name to stay one mesh in the file.
_MADE_MESH = "Mesh"

Shaping = Callable[[GeometryBuilder, Any], Socket]


def _moves(plant: Any) -> bool:
    tree = plant.sapwood.graph
    carriers = [plant]
    while carriers[-1].parent:
        carriers.append(carriers[-1].parent)
    blocks = (*carriers, *((tree, *parts_of(tree)) if tree else ()))
    return bool(
        any(next(versions.fcurves(each), None) for each in blocks)
        or any(each.constraints or each.rigid_body or each.type == "ARMATURE" for each in carriers)
        or wind.is_on(plant)
        or bind.MODIFIER.find(plant)
    )


def _in_full(plant: Any) -> Any:
    """A copy, in no scene, that shows in the viewport all that a render would."""
    copy = plant.copy()
    copy.sapwood.graph = copy.sapwood.output = None
    shown = {"Viewport Sides": 12, "Viewport Leaves": 1.0, "Viewport Twigs": True}
    for name, value in (shown | dict.fromkeys(("Hide Wood", "Hide Leaves"), False)).items():
        skin.set_input(copy, name, value)
    wind.MODIFIER.set_input(copy, "Wind Proxy", None)
    for modifier in copy.modifiers:
        modifier.show_viewport = modifier.show_render
    return copy


def _stand_in(name: str, plant: Any, collection: Any, shaping: Shaping) -> Any:
    group = bpy.data.node_groups.new(".Sapwood Export", "GeometryNodeTree")
    group.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    b = GeometryBuilder(group)
    whole = b.geometry_of(plant)
    b.node("NodeGroupOutput", {0: shaping(b, b.node("GeometryNodeSeparateComponents", {0: whole}))})
    empty = bpy.data.meshes.get((_MADE_MESH, None)) or bpy.data.meshes.new(_MADE_MESH)
    made = bpy.data.objects.new(name, empty)
    made.modifiers.new("Export", "NODES").node_group = group
    made.constraints.new("COPY_TRANSFORMS").target = plant
    collection.objects.link(made)
    return made


def _leaves(b: GeometryBuilder, parts: Any) -> Socket:
    is_leaf = b.math("SUBTRACT", 1, b.equals(b.attribute("part", "INT"), Part.DOT))
    chosen = {0: output(parts, "Instances"), "Selection": is_leaf}
    return b.add("GeometryNodeSeparateGeometry", chosen, domain="INSTANCE")


def _colored(b: GeometryBuilder, mesh: Socket, is_usd: bool) -> Socket:
    """In the form that each exporter knows."""
    tint = b.attribute("tint", "FLOAT_COLOR")
    if is_usd:
        return b.store(mesh, "displayColor", tint, "FLOAT_VECTOR", "POINT")
    return b.store(mesh, "tint", tint, "BYTE_COLOR", "CORNER")


def _leaf_points(b: GeometryBuilder, parts: Any) -> Socket:
    turn, scale = (b.add(f"GeometryNodeInputInstance{each}") for each in ("Rotation", "Scale"))
    leaves = b.store(_leaves(b, parts), "leaf_rotation", turn, "QUATERNION", "INSTANCE")
    leaves = b.store(leaves, "leaf_size", scale, "FLOAT", "INSTANCE")
    return b.add(
        "GeometryNodePointsToVertices", {0: b.add("GeometryNodeInstancesToPoints", {0: leaves})}
    )


def _evaluated(made: Any) -> Any:
    return made.evaluated_get(bpy.context.evaluated_depsgraph_get()).data


def _read_leaves(
    points: Any, plant: Any, all_leaves: Leaves, own: list[meshing.Form]
) -> tuple[Leaves, Kinds]:
    """As they are on this frame."""
    mesh = _evaluated(points)
    custom = attributes.custom_kinds(plant.data.sapwood.instances.data)
    columns, kinds = attributes.read_points(mesh, len(mesh.vertices), BY_INSTANCE, custom)
    first = len(all_leaves.full) - sum(len(form) > 0 for form in own)
    forms = picked_forms(columns["prototype"], columns["layer"], columns["leaf_lot"], first, own)
    placed = replace(
        all_leaves,
        positions=columns["position"],
        rotations=columns["leaf_rotation"],
        sizes=columns["leaf_size"],
        colors=columns["tint"][:, :3],
        gives=columns["sway"][:, 0],
        kinds=forms,
        attributes={name: columns[name] for name in kinds},
    )
    return placed.subset(np.flatnonzero(forms >= 0)), kinds


def _form_object(name: str, form: meshing.Form, materials: list[Any]) -> Any:
    mesh, shape = bpy.data.meshes.new(name), form.shape
    meshes.set_faces(mesh, shape.vertices, shape.welds[shape.wedge_triangles])
    attributes.write(mesh, "UVMap", "CORNER", form.uvs)
    used, slots = np.unique(form.materials, return_inverse=True)
    attributes.write(mesh, "material_index", "FACE", slots.astype(np.int32))
    mesh.update(calc_edges=True)
    mesh.shade_smooth()
    for index in used.tolist():
        mesh.materials.append(materials[index])
    return bpy.data.objects.new(name, mesh)


def _check_size(size: float, frames: range, most: float, what: str) -> None:
    if size * len(frames) > most:
        raise ValueError(
            f"{len(frames):,} frames would take {size * len(frames) / 1e9:.1f} GB, and {what} "
            f"{most / 1e9:.1f} GB: export at most {int(most / size):,}, such as one Loop of wind"
        )


def _is_built_in(material: Any) -> bool:
    return material is None or built_in.TAG in material


def _write_usd(context: Any, plant: Any, collection: Any, path: Path, frames: range) -> None:
    versions.expose_usd()
    geom, (curves, own, materials) = pxr("UsdGeom"), modelling.read(plant)
    leaves, scene = Leaves.of(curves, own), context.scene
    shown = _in_full(plant)
    wood = _stand_in("Wood", shown, collection, lambda b, p: _colored(b, output(p, "Mesh"), True))
    # Blender converts the artist's own materials, on prototypes that it exports as children.
    holder = bpy.data.objects.new("Leaves", None)
    holder.constraints.new("COPY_TRANSFORMS").target = shown
    collection.objects.link(holder)
    for index, form in enumerate(leaves.full):
        if not all(_is_built_in(materials[each]) for each in np.unique(form.materials)):
            (made := _form_object(f"Form{index}", form, materials)).parent = holder
            collection.objects.link(made)
    size = 60 * 4 * len(curves.only(Part.LIMB).points["radius"]) + 50 * len(leaves)
    _check_size(size, frames, _MOST_USD_BYTES, "Blender may hold")
    is_animated, layer = len(frames) > 1, path.with_name("plant" + path.suffix.lower())
    bpy.ops.wm.usd_export(
        filepath=str(layer),
        collection=collection.name,
        export_animation=is_animated,
        evaluation_mode="VIEWPORT",
        export_custom_properties=False,
        convert_world_material=False,
        root_prim_path="/root",
    )

    stage = pxr("Usd").Stage.Open(str(layer))
    geom.Scope.Define(stage, "/root/Materials")
    if _is_built_in(materials[0]):
        color = curves.points["tint"][0, :3].astype(float)
        look = usd_prims.material(stage, "/root/Materials/Bark", color, {})
        for each in stage.GetPrimAtPath(f"/root/{wood.name}").GetChildren():
            usd_prims.bind(each, look)
    if len(leaves):
        instancer = geom.PointInstancer.Define(stage, "/root/Leaves")
        look = usd_prims.material(stage, "/root/Materials/Leaves", leaves.colors.mean(0, float), {})
        for index, form in enumerate(leaves.full):
            if not stage.GetPrimAtPath(own_path := f"/root/Leaves/Form{index}"):
                usd.prototype(stage, own_path, form, look)
            instancer.CreatePrototypesRel().AddTarget(own_path)
        points = _stand_in("Points", shown, collection, _leaf_points)
        for frame in frames:
            if is_animated:
                scene.frame_set(frame)
            placed, kinds = _read_leaves(points, plant, leaves, own)
            usd_prims.set_instances(instancer, placed, kinds, frame if is_animated else None)
    stage.GetRootLayer().Save()
    del stage
    layer.replace(path)


def _write_alembic(plant: Any, collection: Any, path: Path, frames: range) -> None:
    """Alembic has no instancer, so the leaves are real."""
    curves, own, materials = modelling.read(plant)
    leaves, shown = Leaves.of(curves, own), _in_full(plant)
    forms = leaves.full
    if leaves.costs(forms).sum() > _MOST_FULL_TRIANGLES:
        forms, simple = leaves.simple, bpy.data.collections.new("Simple Leaves")
        for index, form in enumerate(forms[: len(forms) - sum(len(each) > 0 for each in own)]):
            simple.objects.link(_form_object(f"Form{index}", form, materials))
        skin.set_input(shown, "Prototypes", simple)
    triangles = int(leaves.costs(forms).sum())
    check_size(triangles, "use fewer or simpler leaves, or export USD")
    size = 60 * (4 * len(curves.only(Part.LIMB).points["radius"]) + triangles)
    _check_size(size, frames, shutil.disk_usage(path.parent).free, "the disk has")

    def real(b: GeometryBuilder, parts: Any) -> Socket:
        return _colored(b, b.add("GeometryNodeRealizeInstances", {0: _leaves(b, parts)}), False)

    _stand_in("Wood", shown, collection, lambda b, p: _colored(b, output(p, "Mesh"), False))
    if len(leaves):
        _stand_in("Leaves", shown, collection, real)
    bpy.ops.wm.alembic_export(
        filepath=str(path),
        collection=collection.name,
        start=frames[0],
        end=frames[-1],
        vcolors=True,
        face_sets=True,
        evaluation_mode="VIEWPORT",
        init_scene_frame_range=False,
        as_background_job=False,
    )


def write(context: Any, plant: Any, path: Path) -> int:
    """Over the scene's frames, if the plant moves. Returns how many frames were written."""
    scene, is_usd = context.scene, path.suffix.lower() != ".abc"
    if not (bpy.app.build_options.usd if is_usd else bpy.app.build_options.alembic):
        raise ValueError(f"This Blender was built without {'USD' if is_usd else 'Alembic'}")
    if not len(plant.data.curves):
        raise ValueError("Nothing has grown, so there is nothing to export")
    if not instances.exist(plant.data):
        raise ValueError(f"'{plant.name}' is from an older Sapwood: press Grow first")
    now = scene.frame_current
    frames = range(scene.frame_start, scene.frame_end + 1) if _moves(plant) else range(now, now + 1)
    names = ("Wood", "Leaves", *(f"Form{each}" for each in range(100)))
    try:
        with (
            temporary.freed_names(bpy.data.objects, names),
            temporary.freed_names(bpy.data.meshes, [_MADE_MESH]),
            temporary.collection(context) as collection,
            replacing_with_side_files(path) as draft,
        ):
            if is_usd:
                _write_usd(context, plant, collection, draft, frames)
            else:
                _write_alembic(plant, collection, draft, frames)
    finally:
        if scene.frame_current != now:
            scene.frame_set(now)
    return len(frames)
