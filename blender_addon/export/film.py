"""Writes a plant as it moves and grows, through Blender's USD and Alembic exporters.

They skip the mesh and the instances that nodes make on a Curves object, so mesh objects stand in
for the plant meanwhile.
"""

import re
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Object

from sapwood.assets import film, velocities
from sapwood.assets.bark import pictured_maps
from sapwood.assets.parts import Material
from sapwood.files import usd, usd_prims
from sapwood.files.usd_prims import pxr
from sapwood.meshing import combining
from sapwood.meshing.curves import Part
from sapwood.meshing.leaves import Form, Leaves
from sapwood.meshing.surface import check_size
from sapwood.meshing.tables import NO_TABLE, Table
from sapwood.util.arrays import Array
from sapwood.util.atomic_write import replacing_with_side_files

from .. import units, versions
from ..geonodes import bind, skin, wind
from ..geonodes.builder import GeometryBuilder
from ..node_builder import Node
from ..node_maths import Socket, maximum
from ..nodes.tree import parts_of
from ..output import attributes, geometry, leaf_forms, meshes, modelling, tables
from ..plant.plant import Plant
from ..shading import materials as built_in
from . import temporary
from .usd_leaves import LeafInstancer, textured_look

# The USD exporter holds all frames in memory.
_MOST_USD_BYTES = 8e9
# For each frame and point of the wood. A plant that grows is smaller on most frames.
_USD_BYTES, _USD_BYTES_IF_GROWING = 900, 270
_MOST_FULL_TRIANGLES = 2_000_000
_BARK_PIXELS = 2048
_SIDES = 12
# Velocities are measured over this share of a frame, and no wood moves faster than this, in m/s.
_MOMENT, _FASTEST = 1 / 256, 60
# Blender's name for a mesh that nodes make. On a frame where they make none, it exports the
# object's own mesh, which must have the same name to stay one mesh in the file.
_MADE_MESH = "Mesh"

Shaping = Callable[[GeometryBuilder, Node], Socket]


def _changes_shape(plant: Object) -> bool:
    """By keys on its graph or on Growth, so that its sprays' prototypes differ between frames."""
    tree, growth = Plant(plant).tree, skin.MODIFIER.input_path(plant, "Growth")
    blocks = (tree, *parts_of(tree)) if tree else ()
    is_keyed = any(versions.is_keyed(each) for each in blocks)
    is_growing = any(each.data_path == growth for each in versions.fcurves(plant))
    return (
        is_keyed
        or is_growing
        or skin.get_input(plant, "Growth") < 1
        or bool(tree and tree.regrows_each_frame)
    )


def _moves(plant: Object) -> bool:
    tree = Plant(plant).tree
    carriers = [plant]
    while carriers[-1].parent:
        carriers.append(carriers[-1].parent)
    blocks = (*carriers, *((tree, *parts_of(tree)) if tree else ()))
    return bool(
        any(versions.is_keyed(each) for each in blocks)
        or any(each.constraints or each.rigid_body or each.type == "ARMATURE" for each in carriers)
        or wind.is_on(plant)
        or bind.MODIFIER.find(plant)
    )


def _in_full(plant: Object) -> Object:
    """A copy, in no scene, that shows in the viewport all that a render would."""
    copy = plant.copy()
    copy.sapwood.graph = copy.sapwood.output = None
    shown = {
        "Viewport Sides": _SIDES,
        "Viewport Leaves": 1.0,
        "Hide Wood": False,
        "Hide Leaves": False,
        "Cache": None,
    }
    for name, value in shown.items():
        skin.set_input(copy, name, value)
    for modifier in copy.modifiers:
        modifier.show_viewport = modifier.show_render
    return copy


def _stand_in(
    name: str, plant: Object, collection: bpy.types.Collection, shaping: Shaping
) -> Object:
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


def _follower(name: str, plant: Object, collection: bpy.types.Collection) -> Object:
    """An Empty with the plant's transform, which becomes an instancer in the file."""
    made = bpy.data.objects.new(name, None)
    made.constraints.new("COPY_TRANSFORMS").target = plant
    collection.objects.link(made)
    return made


def _instances(b: GeometryBuilder, parts: Node, *wanted: Part) -> Socket:
    part = b.attribute("part", "INT")
    is_wanted = maximum(*(b.equals(part, each) for each in (wanted * 2)[:2]))
    return b.only(parts["Instances"], is_wanted, "INSTANCE")


def _real(b: GeometryBuilder, parts: Node, part: Part) -> Socket:
    return b.add("GeometryNodeRealizeInstances", {0: _instances(b, parts, part)})


def _all_wood(b: GeometryBuilder, parts: Node) -> Socket:
    return b.join(parts["Mesh"], _real(b, parts, Part.LIMB))


def _colored(b: GeometryBuilder, mesh: Socket, is_usd: bool) -> Socket:
    """In the form that each exporter knows."""
    tint = b.attribute("tint", "FLOAT_COLOR")
    if is_usd:
        return b.store(mesh, "displayColor", tint, "FLOAT_VECTOR", "POINT")
    return b.store(mesh, "tint", tint, "BYTE_COLOR", "CORNER")


def _instance_points(b: GeometryBuilder, parts: Node) -> Socket:
    turn, scale = (b.add(f"GeometryNodeInputInstance{each}") for each in ("Rotation", "Scale"))
    every = _instances(b, parts, Part.LEAF, Part.LIMB)
    every = b.store(every, "leaf_rotation", turn, "QUATERNION", "INSTANCE")
    every = b.store(every, "leaf_size", scale, "FLOAT", "INSTANCE")
    return b.add(
        "GeometryNodePointsToVertices", {0: b.add("GeometryNodeInstancesToPoints", {0: every})}
    )


def _evaluated(made: Object) -> Object:
    return made.evaluated_get(bpy.context.evaluated_depsgraph_get())


def _vertices(made: Object) -> Array:
    mesh = _evaluated(made).data
    return attributes.read(mesh, "position", "POINT", len(mesh.vertices), np.float32, 3)


def _read_instances(points: Object, plant: Object, keeps_sprays: bool) -> tuple[Table, Table]:
    """The leaves and the sprays, as they are on this frame."""
    custom = attributes.custom_kinds(Plant(plant).settings.instances.data)
    every = tables.of_mesh(_evaluated(points).data, custom)
    if keeps_sprays:
        return every.only(every["spray"] == 0), every.only(every["spray"] > 0)
    growth = skin.get_input(_evaluated(plant), "Growth")
    leaves = combining.real_leaves(every, tables.read(plant.data, "spray_leaves"), growth)
    return leaves, NO_TABLE


def _form_object(name: str, form: Form, materials: list[bpy.types.Material]) -> Object:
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


def _is_built_in(material: bpy.types.Material) -> bool:
    return material is None or built_in.TAG in material


def _name_textures_by_content(stage: Any, folder: Path) -> None:
    """Blender puts them in `textures`, where the artist may have others of the same names."""
    renamed = {}
    for old in list(folder.glob("textures/*")):
        if not re.search(r"\b1\d{3}$", old.stem):  # UDIM tiles share one path
            new = old.rename(old.with_stem(f"{old.stem}_{zlib.crc32(old.read_bytes()):08x}"))
            renamed[old.name] = f"./textures/{new.name}"
    for file in filter(None, (each.GetAttribute("inputs:file") for each in stage.Traverse())):
        if file.Get() and (name := Path(file.Get().path).name) in renamed:
            file.Set(renamed[name])


def _write_usd(
    context: Context, plant: Object, collection: bpy.types.Collection, path: Path, frames: range
) -> None:
    versions.expose_usd()
    geom, (whole, own, materials) = pxr("UsdGeom"), modelling.read(Plant(plant))
    leaves, scene, shown = Leaves.of(whole, own), context.scene, _in_full(plant)
    stored, changes_shape = geometry.read_stored(plant.data), _changes_shape(plant)
    keeps_sprays = len(stored.spray_wood) > 0 and not changes_shape

    def wood_mesh(b: GeometryBuilder, parts: Node) -> Socket:
        return _colored(b, parts["Mesh"] if keeps_sprays else _all_wood(b, parts), True)

    wood = _stand_in("Wood", shown, collection, wood_mesh)
    if not _is_built_in(materials[0]):  # Blender 4.2 writes only the materials of an object's slots
        wood.data.materials.append(materials[0])
    # Blender converts the artist's own materials, on prototypes that it exports as children.
    holder = _follower("Leaves", shown, collection)
    if keeps_sprays:
        _follower("Sprays", shown, collection)
    for index, form in enumerate(leaves.full):
        if not all(_is_built_in(materials[each]) for each in np.unique(form.materials)):
            (made := _form_object(f"Form{index}", form, materials)).parent = holder
            collection.objects.link(made)
    limbs = stored.limbs if keeps_sprays else whole.wood
    size = (_USD_BYTES_IF_GROWING if changes_shape else _USD_BYTES) * int(limbs.sizes.sum())
    size += 50 * len(stored.instances if keeps_sprays else leaves)
    _check_size(size, frames, _MOST_USD_BYTES, "Blender may hold")
    is_animated, layer = len(frames) > 1, path.with_name("plant" + path.suffix.lower())
    bpy.ops.wm.usd_export(
        filepath=str(layer),
        collection=collection.name,
        export_animation=is_animated,
        evaluation_mode="VIEWPORT",
        export_custom_properties=False,
        export_materials=not all(map(_is_built_in, materials)),
        convert_world_material=False,
        root_prim_path="/root",
    )

    stage = pxr("Usd").Stage.Open(str(layer))
    geom.SetStageMetersPerUnit(stage, 1 / units.metre())  # newer Blenders leave the Unit Scale out
    _name_textures_by_content(stage, path.parent)
    geom.Scope.Define(stage, "/root/Materials")
    meshes_of_wood = stage.GetPrimAtPath(f"/root/{wood.name}").GetChildren()
    if _is_built_in(materials[0]):
        color = whole.wood.points["tint"][0, :3].astype(float)
        maps = pictured_maps(whole.bark_pictures, _BARK_PIXELS) if whole.bark_pictures else {}
        look = textured_look(stage, Material("Bark", maps), color, path.parent)
        for each in meshes_of_wood:
            usd_prims.bind(each, look)
    instancer, spray_instancer = LeafInstancer(stage, whole, own, path.parent), None
    if keeps_sprays:
        bark = pxr("UsdShade").MaterialBindingAPI(meshes_of_wood[0]).ComputeBoundMaterial()[0]
        sprays = film.Sprays.of(stored, leaves, own, _SIDES)
        spray_instancer = usd.spray_instancer(
            stage, "/root/Sprays", sprays, instancer.prototypes, bark
        )
    points = _stand_in("Points", shown, collection, _instance_points)
    for frame in frames if len(leaves) or keeps_sprays or changes_shape else ():
        if is_animated:
            scene.frame_set(frame)
        time, (loose, placed) = (
            frame if is_animated else None,
            _read_instances(points, plant, keeps_sprays),
        )
        written = instancer.set(loose, leaf_forms.read(plant.data), time)
        if spray_instancer:
            usd_prims.set_sprays(spray_instancer, placed, time)
        if is_animated and changes_shape:
            seconds, before = _MOMENT * scene.render.fps_base / scene.render.fps, _vertices(wood)
            scene.frame_set(frame, subframe=_MOMENT)
            later = _read_instances(points, plant, False)[0]
            instancer.set_motion(written, loose, later, seconds, frame)
            moves = velocities.of_vertices(
                before, _vertices(wood), seconds, _FASTEST * units.metre()
            )
            usd_prims.set_velocities(geom.Mesh(meshes_of_wood[0]), moves, frame)
    stage.GetRootLayer().Save()
    del stage
    layer.replace(path)


def _write_alembic(
    plant: Object, collection: bpy.types.Collection, path: Path, frames: range
) -> None:
    """Alembic has no instancer, so the leaves are real."""
    whole, own, materials = modelling.read(Plant(plant))
    leaves, shown = Leaves.of(whole, own), _in_full(plant)
    forms = leaves.full
    if leaves.costs(forms).sum() > _MOST_FULL_TRIANGLES:
        forms, simple = leaves.simple, bpy.data.collections.new("Simple Leaves")
        for index, form in enumerate(forms[: len(forms) - sum(len(each) > 0 for each in own)]):
            simple.objects.link(_form_object(f"Form{index}", form, materials))
        skin.set_input(shown, "Prototypes", simple)
    triangles = int(leaves.costs(forms).sum())
    check_size(triangles, "use fewer or simpler leaves, or export USD")
    size = 60 * (4 * len(whole.wood.points["radius"]) + triangles)
    _check_size(size, frames, shutil.disk_usage(path.parent).free, "the disk has")

    _stand_in("Wood", shown, collection, lambda b, p: _colored(b, _all_wood(b, p), False))
    if len(leaves) or _changes_shape(plant):
        _stand_in(
            "Leaves", shown, collection, lambda b, p: _colored(b, _real(b, p, Part.LEAF), False)
        )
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


def write(context: Context, plant: Object, path: Path) -> int:
    """Over the scene's frames, if the plant moves. Returns how many frames were written."""
    scene, is_usd = context.scene, path.suffix.lower() != ".abc"
    if not (bpy.app.build_options.usd if is_usd else bpy.app.build_options.alembic):
        raise ValueError(f"This Blender was built without {'USD' if is_usd else 'Alembic'}")
    if not len(plant.data.curves):
        raise ValueError("Nothing has grown, so there is nothing to export")
    now = scene.frame_current
    frames = range(scene.frame_start, scene.frame_end + 1) if _moves(plant) else range(now, now + 1)
    names = ("Wood", "Leaves", "Sprays", *(f"Form{each}" for each in range(100)))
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
        if (scene.frame_current, scene.frame_subframe) != (now, 0):
            scene.frame_set(now)
    return len(frames)
