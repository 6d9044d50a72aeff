"""Writes a plant as one file for a game engine, at the origin and at its size in the scene."""

from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Context

from sapwood import assets
from sapwood.assets.engines import ENGINES, Engine, plain_name
from sapwood.files.scene import Scene
from sapwood.files.writing import write_scene
from sapwood.meshing.settings import Settings
from sapwood.util.atomic_write import replacing_with_side_files

from .. import units
from ..plant.plant import Plant
from ..shading import textured
from . import asset_objects, baking, mesh_copies, temporary


def _write_fbx(context: Context, scene: Scene, path: Path, is_unreal: bool) -> None:
    # In the engine's own units, or the exporter would put a scale on the armature.
    asset = assets.scaled(scene.asset, np.ones(3), scene.units_per_metre)
    asset = assets.with_directx_normals(asset) if is_unreal else asset
    scene = replace(scene, asset=asset)
    group = f"SM_{plain_name(scene.name)}"
    names = [*scene.meshes, *scene.colliders, group, "Armature"]
    with (
        temporary.freed_names(bpy.data.objects, names),
        temporary.collection(context) as collection,
    ):
        material_names = [scene.material_name(each) for each in asset.materials]
        levels = mesh_copies.of_asset(asset, list(scene.meshes), material_names)
        colliders = [asset_objects.collider(*each) for each in scene.colliders.items()]
        for each in colliders:  # Unity turns its renderer off; Unreal knows it by its name
            each.hide_viewport = not is_unreal
        made = levels + colliders
        if asset.rig:  # Unreal adds no bone for an object of this name
            made.append(asset_objects.armature(context, "Armature", asset.rig, levels))
        if is_unreal:
            made.append(bpy.data.objects.new(group, None))
            made[-1]["fbx_type"] = "LodGroup"
            for each in levels:
                each.parent = made[-1]
        for each in made:
            collection.objects.link(each)
        context.view_layer.update()
        with replacing_with_side_files(path) as draft:
            bpy.ops.export_scene.fbx(
                filepath=str(draft),
                collection=collection.name,
                path_mode="COPY",
                embed_textures=True,
                use_tspace=True,
                mesh_smooth_type="FACE",
                colors_type="LINEAR",
                add_leaf_bones=False,
                bake_anim=bool(asset.rig),
                bake_anim_simplify_factor=0,
                bake_anim_use_nla_strips=False,
                bake_anim_use_all_actions=False,
                apply_unit_scale=False,
                global_scale=1 / scene.units_per_metre,
                apply_scale_options="FBX_SCALE_NONE" if is_unreal else "FBX_SCALE_UNITS",
                bake_space_transform=not asset.rig,
                axis_forward="Y" if is_unreal else "-Z",
                axis_up="Z" if is_unreal else "Y",
            )


def write(context: Context, plant: Plant, path: Path, engine: str, settings: Settings) -> list[int]:
    """FBX or GLB, by the suffix. Returns the triangles of each level."""
    factors = np.abs(plant.object.matrix_world.to_scale()) / units.metre()
    if not factors.all():
        raise ValueError(f"'{plant.name}' has a scale of zero")
    asset = assets.scaled(baking.asset(plant, settings), factors)
    scene = Scene(asset, path.stem, engine=ENGINES.get(engine, Engine()), encode=textured.pngs)
    if path.suffix.lower() == ".glb":
        write_scene(scene, path)
        return asset.counts()
    if not hasattr(bpy.types, "EXPORT_SCENE_OT_fbx"):
        raise ValueError("Turn the FBX add-on on in the Preferences, or export a GLB")
    own, render = context.scene, context.scene.render
    frames = own.frame_start, own.frame_end
    try:
        if asset.rig:
            own.frame_start, own.frame_end = 1, 1 + asset_objects.loop_frames(asset.rig, render)
        _write_fbx(context, scene, path, engine == "unreal")
    finally:
        own.frame_start, own.frame_end = frames
    return asset.counts()
