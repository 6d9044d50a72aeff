"""The Curve, skeleton or mesh that an Output node can give. An object cannot change its type, so
it is a child of the plant, whose own tubes are hidden for as long as it is there."""

from typing import Any

import bpy

from sapwood.meshing.curves import Part
from sapwood.skeleton.layers import Layer

from ..geonodes import motion, plain_curves, skin
from ..scene import bevelled, curves, meshes, own_leaves
from . import modelling

_FORMS = {"CURVE": "CURVE", "MESH": "MESH", "CURVES": "SKELETON"}  # by type of object


def of(plant: Any) -> Any | None:
    """A duplicate of the plant alone still points at the original's."""
    output = plant.sapwood.output
    return output if output and output.parent == plant and output.users_collection else None


def show_the_rest(plant: Any) -> None:
    if output := of(plant):
        motion.MODIFIER.set_input(output, "Plant", plant)
    skin.set_input(plant, "Hide Wood", output is not None)
    skin.set_input(plant, "Hide Leaves", output is not None and output.type != "CURVE")


def _checksum(output: Any) -> str:
    return {"MESH": meshes, "CURVE": bevelled, "CURVES": curves}[output.type].checksum(output.data)


def is_being_edited(plants: list[Any]) -> bool:
    return any(output.mode != "OBJECT" for output in filter(None, map(of, plants)))


def was_edited(plant: Any) -> bool:
    output, written = of(plant), plant.data.sapwood.output_checksum
    return bool(output and written and written != _checksum(output))


def was_deleted(plant: Any) -> bool:
    return plant.sapwood.output is not None and not plant.sapwood.output.users_collection


def remove(plant: Any) -> None:
    if output := plant.sapwood.output if was_deleted(plant) else of(plant):
        bpy.data.batch_remove([output, *[output.data] * (output.data.users == 1)])
    plant.sapwood.output = None


def _add(plant: Any, form: str, data: Any | None) -> Any:
    name = f"{plant.name} {form.title()}"
    if data is None and form == "SKELETON":
        data = bpy.data.hair_curves.new(name)
    elif data is None:
        data = bpy.data.meshes.new(name) if form == "MESH" else bpy.data.curves.new(name, "CURVE")
    output = plant.sapwood.output = bpy.data.objects.new(name, data)
    output.parent = plant
    if form == "SKELETON":
        plain_curves.MODIFIER.ensure(output, "Skeleton")
    for collection in plant.users_collection:
        collection.objects.link(output)
    return output


def _write(plant: Any, data: Any, stage: Any) -> None:
    layout = curves.read(plant.data)
    if stage.form == "SKELETON":
        curves.write(data, layout.plain())
    elif stage.form == "CURVE":
        bevelled.write(data, layout, stage.sides, skin.get_input(plant, "Bark Material"))
    elif Part.LIMB in layout.curves["part"]:
        (model,), materials = modelling.levels(plant, stage.mesh_settings(), is_anchored=True)
        meshes.write(data, model, materials)
    else:
        data.clear_geometry()


def stamp(plant: Any, stage: Any) -> str:
    looks = [skin.get_input(plant, f"{part} Material") for part in ("Bark", "Leaf")]
    own = (each for layer in Layer for each in own_leaves.objects(plant, layer))
    names = [each and each.name for each in (*looks, *own)]
    return f"{plant.data.sapwood.stamp} {stage.values()} {names}"


def are_current(plants: list[Any], stage: Any) -> bool:
    forms = {_FORMS[output.type] if (output := of(plant)) else "TUBES" for plant in plants}
    return forms == {stage.form} and (
        stage.form == "TUBES" or plants[0].data.sapwood.output_stamp == stamp(plants[0], stage)
    )


def follow(plants: list[Any], stage: Any) -> None:
    """Linked duplicates share one. Raises ValueError if the mesh would be too large."""
    for plant in plants:
        if plant.sapwood.output and not (
            (output := of(plant)) and _FORMS[output.type] == stage.form
        ):
            remove(plant)
    try:
        if stage.form != "TUBES":
            data = next((output.data for output in map(of, plants) if output), None)
            for plant in plants:
                output = of(plant) or _add(plant, stage.form, data)
                data = output.data
                motion.MODIFIER.ensure(output, "Motion")
            _write(plants[0], data, stage)
            settings = plants[0].data.sapwood
            settings.output_stamp = stamp(plants[0], stage)
            settings.output_checksum = _checksum(of(plants[0]))
    finally:
        for plant in plants:
            show_the_rest(plant)
