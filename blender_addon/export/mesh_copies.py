"""Mesh objects that are copies of a plant, and no longer follow it."""

import bpy
from bpy.types import Context, Object

from sapwood import meshing
from sapwood.assets import Asset
from sapwood.meshing import mesh_layers
from sapwood.meshing.mesh_attributes import with_built_in_attributes
from sapwood.meshing.settings import Settings

from ..geonodes import bind, motion, plain_curves, skin, wind
from ..output import children, meshes, modelling
from ..plant.plant import Plant
from ..shading import textured
from . import asset_objects, baking

# On a copy: the stamp of the plant that it was made from.
MADE_FROM = "sapwood_made_from"
_CARDS_A_RAY_PASSES = 256
_OURS = [each.MODIFIER.tag for each in (bind, motion, plain_curves, skin, wind)]


def _names(plant: Plant, count: int) -> list[str]:
    return (
        [f"{plant.name}_LOD{level}" for level in range(count)]
        if count > 1
        else [f"{plant.name} Mesh"]
    )


def plain(plant: Plant, settings: Settings) -> list[Object]:
    whole, forms, materials = modelling.read(plant)
    drafts = meshing.drafts(with_built_in_attributes(whole), settings, forms)
    made: list[Object] = []
    for name, draft in zip(_names(plant, len(drafts)), drafts, strict=True):
        mesh = bpy.data.meshes.new(name)
        for material in made[0].data.materials if made else ():
            mesh.materials.append(material)
        try:
            meshes.write_layers(mesh, mesh_layers.whole(draft), materials)
        except (ValueError, MemoryError):
            bpy.data.batch_remove([mesh, *(each.data for each in made)])
            raise
        made.append(bpy.data.objects.new(name, mesh))
    return made


def plain_mesh(plant: Plant, settings: Settings) -> bpy.types.Mesh:
    (holder,) = plain(plant, settings)
    mesh: bpy.types.Mesh = holder.data
    bpy.data.objects.remove(holder)
    return mesh


def of_asset(asset: Asset, names: list[str], material_names: list[str]) -> list[Object]:
    looks = dict(
        zip(asset.materials, map(textured.material, material_names, asset.materials), strict=True)
    )
    return [
        asset_objects.level(name, parts, [looks[p.material] for p in parts], asset.kinds, asset.rig)
        for name, parts in zip(names, asset.levels, strict=True)
    ]


def with_textures(context: Context, plant: Plant, settings: Settings) -> list[Object]:
    """The levels, and then the armature if it has bones."""
    asset = baking.asset(plant, settings, has_attributes=True)
    material_names = [f"{plant.name} {each.name}" for each in asset.materials]
    made = of_asset(asset, _names(plant, len(asset.levels)), material_names)
    # Cycles ends rays at random past the least, which speckles, and all of them past the most.
    if cycles := getattr(context.scene, "cycles", None):
        for name in ("min_transparent_bounces", "transparent_max_bounces"):
            setattr(cycles, name, max(getattr(cycles, name), _CARDS_A_RAY_PASSES))
    if asset.rig:
        made.append(asset_objects.armature(context, f"{plant.name} Rig", asset.rig, made))
    return made


def artists_modifiers(owner: Object) -> list[bpy.types.Modifier]:
    groups = ((each, getattr(each, "node_group", None) or ()) for each in owner.modifiers)
    return [each for each, group in groups if not any(tag in group for tag in _OURS)]


def copy_modifiers(context: Context, plant: Plant, copies: list[Object]) -> None:
    """The artist's own, from the plant and from its output."""
    for owner in filter(None, (plant.object, children.child_of(plant.object))):
        chosen = {"object": owner, "active_object": owner, "selected_objects": copies}
        for modifier in artists_modifiers(owner):
            with context.temp_override(**chosen, selected_editable_objects=copies):
                bpy.ops.object.modifier_copy_to_selected(modifier=modifier.name)
