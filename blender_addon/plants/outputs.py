"""The Curve, skeleton or mesh that an Output node can give. An object cannot change its type, so
it is a child of the plant, whose own tubes are hidden for as long as it is there."""

from collections.abc import Callable
from typing import Any

import bpy

from sapwood.meshing.curves import Curves, Part
from sapwood.skeleton.layers import Layer

from .. import undo
from ..geonodes import motion, plain_curves, skin
from ..scene import bevelled, curves, mesh_layers, meshes, own_leaves
from ..scene.mesh_layers import MeshLayers
from . import modelling

_FORMS = {"CURVE": "CURVE", "MESH": "MESH", "CURVES": "SKELETON"}  # by type of object
# The stamp of one that waits to be filled. The tubes show meanwhile.
_EMPTIED = "emptied"

# What a mesh or a Curve is filled with; None if nothing has grown.
Content = Curves | MeshLayers | None


def of(plant: Any) -> Any | None:
    """A duplicate of the plant alone still points at the original's."""
    output = plant.sapwood.output
    return output if output and output.parent == plant and output.users_collection else None


def show_the_rest(plant: Any) -> None:
    if output := of(plant):
        motion.MODIFIER.set_input(output, "Plant", plant)
    shown = None if plant.data.sapwood.output_stamp == _EMPTIED else output
    skin.set_input(plant, "Hide Wood", shown is not None)
    skin.set_input(plant, "Hide Leaves", shown is not None and shown.type != "CURVE")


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


def _mark(plants: list[Any], output: Any, new_stamp: str) -> None:
    undo.require_full_read()  # the output and its stamp are in different datablocks
    settings = plants[0].data.sapwood
    settings.output_stamp, settings.output_checksum = new_stamp, _checksum(output)
    for plant in plants:
        show_the_rest(plant)


def arrange(plants: list[Any], form: str) -> None:
    """Adds and removes the objects. Linked duplicates share one datablock."""
    for plant in plants:
        if plant.sapwood.output and not ((output := of(plant)) and _FORMS[output.type] == form):
            remove(plant)
    data = old = next((output.data for output in map(of, plants) if output), None)
    for plant in plants:
        if form != "TUBES":
            output = of(plant) or _add(plant, form, data)
            data = output.data
            motion.MODIFIER.ensure(output, "Motion")
        show_the_rest(plant)
    if data != old:
        _mark(plants, of(plants[0]), _EMPTIED)


def _is_used_elsewhere(plants: list[Any], own: list[Any]) -> bool:
    """An object's count of users leaves out modifiers, constraints and particles."""
    if own[0].data.users > len(own):
        return True
    users = set().union(*bpy.data.user_map(subset=own).values()) - {*plants, *own}
    return not all(isinstance(each, bpy.types.Collection | bpy.types.Scene) for each in users)


def empty(plants: list[Any]) -> None:
    """For a mesh or a Curve. One that something besides its plant uses stays as it is."""
    own = list(filter(None, map(of, plants)))
    if plants[0].data.sapwood.output_stamp == _EMPTIED or _is_used_elsewhere(plants, own):
        return
    if own[0].type == "MESH":
        own[0].data.clear_geometry()
    else:
        own[0].data.splines.clear()
    _mark(plants, own[0], _EMPTIED)


def prepare(plant: Any, stage: Any) -> Callable[[], Content]:
    """Reads the plant for a mesh or a Curve. Returns the rest of the work, which raises ValueError
    if it is too large."""
    if stage.form == "CURVE":
        wood = curves.read(plant.data)
        return lambda: wood
    (layout, forms, _), settings = modelling.read(plant), stage.mesh_settings()

    def layers() -> MeshLayers | None:
        if Part.LIMB not in layout.curves["part"]:
            return None
        (draft,) = modelling.drafts(layout, forms, settings, is_anchored=True)
        return mesh_layers.whole(draft).made_ahead()

    return layers


def fill(plants: list[Any], stage: Any, content: Content) -> None:
    plant, output = plants[0], plants[0].sapwood.output
    if content is None:
        output.data.clear_geometry()
    elif isinstance(content, MeshLayers):
        meshes.write_layers(output.data, content, modelling.looks(plant)[1])
    else:
        bevelled.write(output.data, content, stage.sides, skin.get_input(plant, "Bark Material"))
    _mark(plants, output, stamp(plant, stage))


def follow(plants: list[Any], stage: Any) -> None:
    """For tubes or a skeleton, which are quick enough to make at once."""
    arrange(plants, stage.form)
    if stage.form == "SKELETON":
        plant, output = plants[0], plants[0].sapwood.output
        curves.write(output.data, curves.read(plant.data).plain())
        _mark(plants, output, stamp(plant, stage))
