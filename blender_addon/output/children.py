"""The Curve, skeleton or mesh that an Output node can give. An object cannot change its type, so
it is a child of the plant, whose own tubes are hidden for as long as it shows."""

import json
from functools import partial
from typing import Any

import bpy
from bpy.types import Object

from sapwood import GraphError
from sapwood.meshing.mesh_layers import MeshLayers
from sapwood.stages.registry import STAGES
from sapwood.worker import client, follow_ups
from sapwood.worker.client import Task

from .. import undo
from ..cook.cook import Job
from ..geonodes import motion, plain_curves, skin
from ..geonodes.leaf_nodes import LAYER_NAMES
from ..plant.plant import Plant
from ..sources import own_leaves
from . import bevelled, curves, meshes, modelling, set_aside

_FORMS = {"CURVE": "CURVE", "MESH": "MESH", "CURVES": "SKELETON"}  # by type of object
# On the plant's data, since an undo step or an autosave may come before the output does: the Output
# node that waits for its mesh or Curve, and whether the tubes show meanwhile.
REQUEST, _SHOWS_TUBES = "sapwood_output_request", "sapwood_shows_tubes"


def child_of(own: Object) -> Object | None:
    """A duplicate of the plant alone still points at the original's."""
    child = own.sapwood.output
    return child if child and child.parent == own and child.users_collection else None


def of(plant: Plant) -> list[Object]:
    return list(filter(None, map(child_of, plant.objects)))


def show(plant: Plant) -> None:
    """The child, and what that leaves to the plant."""
    shows_tubes = _SHOWS_TUBES in plant.data
    for own in plant.objects:
        if child := child_of(own):
            motion.MODIFIER.set_input(child, "Plant", own)
            motion.MODIFIER.set_input(child, "Hide", shows_tubes)
        shown = None if shows_tubes else child
        skin.set_input(own, "Hide Wood", shown is not None)
        skin.set_input(own, "Hide Leaves", shown is not None and shown.type != "CURVE")


def show_orphans() -> None:
    """A child that was hidden for a drag outlives its plant."""
    for each in bpy.data.objects:
        is_orphan = each.modifiers and not (each.parent and each.parent.users_collection)
        if is_orphan and not each.library:
            motion.MODIFIER.set_input(each, "Hide", False)


def _checksum(child: Object) -> str:
    data: Any = child.data
    return {"MESH": meshes, "CURVE": bevelled, "CURVES": curves}[child.type].checksum(data)


def is_in_edit_mode(plant: Plant) -> bool:
    return any(each.mode != "OBJECT" for each in of(plant))


def was_edited(plant: Plant) -> bool:
    written = plant.settings.output_checksum
    return any(written and written != _checksum(each) for each in of(plant)[:1])


def was_deleted(own: Object) -> bool:
    child = own.sapwood.output
    return child is not None and not child.users_collection


def remove(own: Object) -> None:
    if child := own.sapwood.output if was_deleted(own) else child_of(own):
        bpy.data.batch_remove([child, *[child.data] * (child.data.users == 1)])
    own.sapwood.output = None


def _add(own: Object, form: str, data: Any) -> Object:
    if child := set_aside.take(own, next(kind for kind in _FORMS if _FORMS[kind] == form)):
        child.data, own.sapwood.output = data or child.data, child
        return child
    name = f"{own.name} {form.title()}"
    if data is None and form == "SKELETON":
        data = bpy.data.hair_curves.new(name)
    elif data is None:
        data = bpy.data.meshes.new(name) if form == "MESH" else bpy.data.curves.new(name, "CURVE")
    child = own.sapwood.output = bpy.data.objects.new(name, data)
    child.parent = own
    if form == "SKELETON":
        plain_curves.MODIFIER.ensure(child, "Skeleton")
    for collection in own.users_collection:
        collection.objects.link(child)
    return child


def _arrange(plant: Plant, form: str) -> Any:
    """Adds and removes the objects. Returns the datablock, which linked duplicates share."""
    for own in plant.objects:
        child = child_of(own)
        if child and _FORMS[child.type] == form:
            continue
        if child and set_aside.has_artists_work(child, _FORMS[child.type]):
            set_aside.keep(child)
            own.sapwood.output = None
        elif own.sapwood.output:
            remove(own)
    data = next((each.data for each in of(plant)), None)
    for own in plant.objects if form != "TUBES" else ():
        child = child_of(own) or _add(own, form, data)
        data = child.data
        motion.MODIFIER.ensure(child, "Motion")
    return data


def _stamp(plant: Plant, stage: Any) -> str:
    first = plant.objects[0]
    looks = [skin.get_input(first, f"{part} Material") for part in ("Bark", "Leaf")]
    own = (each for layer in LAYER_NAMES for each in own_leaves.objects(first, layer))
    names = [each and each.name for each in (*looks, *own)]
    return f"{plant.settings.stamp} {stage.values()} {names}"


def are_current(plant: Plant, stage: Any) -> bool:
    forms = {_FORMS[each.type] if each else "TUBES" for each in map(child_of, plant.objects)}
    is_filled = stage.form == "TUBES" or plant.settings.output_stamp == _stamp(plant, stage)
    return forms == {stage.form} and is_filled


def _is_used_elsewhere(plant: Plant) -> bool:
    own = of(plant)
    return own[0].data.users > len(own) or set_aside.is_used_elsewhere(own)


def drop_request(plant: Plant) -> None:
    for key in (REQUEST, _SHOWS_TUBES):
        plant.data.pop(key, None)
    show(plant)


def _fill(plant: Plant, stage: Any, layers: MeshLayers | None = None) -> None:
    data = _arrange(plant, stage.form)
    if layers:
        meshes.write_layers(data, layers, modelling.looks(plant)[1])
    elif stage.form == "MESH":
        data.clear_geometry()
    elif stage.form == "CURVE":
        bark = skin.get_input(plant.objects[0], "Bark Material")
        bevelled.write(data, curves.read(plant.data), stage.sides, bark)
    elif stage.form == "SKELETON":
        curves.write(data, curves.read(plant.data).plain())
    undo.require_full_read()  # the child and its stamp are in different datablocks
    for child in of(plant)[:1]:
        plant.settings.output_stamp = _stamp(plant, stage)
        plant.settings.output_checksum = _checksum(child)
    drop_request(plant)


def request(plant: Plant, node: str, stage: Any, is_dragged: bool) -> None:
    """A mesh or a Curve takes too long to make while a slider moves, and so is a follow-up. The old
    one stays until then, except in a drag, which shows the tubes."""
    if stage.form not in ("MESH", "CURVE"):
        _fill(plant, stage)
        return
    for own in filter(was_deleted, plant.objects):
        remove(own)
    plant.data[REQUEST] = json.dumps([node, type(stage).__name__, stage.values()])
    is_new = _SHOWS_TUBES not in plant.data
    if is_dragged and is_new and of(plant) and not _is_used_elsewhere(plant):
        undo.require_full_read()
        plant.data[_SHOWS_TUBES] = True
        show(plant)


def follow_up(plant: Plant) -> Job | None:
    node, name, values = json.loads(plant.data.get(REQUEST, "[0, 0, 0]"))
    if name not in STAGES or is_in_edit_mode(plant):  # a user's stage may not be registered yet
        return None
    stage: Any = STAGES[name](**values)

    def start() -> Task[MeshLayers | None]:
        if stage.form == "CURVE":
            return Task.of(None)
        whole, forms, _ = modelling.read(plant)
        return client.compute(follow_ups.mesh_output, whole, forms, stage.mesh_settings())

    stamp = f"{_stamp(plant, stage)} {curves.checksum(plant.data)}"
    return Job(stamp, start, partial(_deliver, node, stage))


def _deliver(node: str, stage: Any, plant: Plant, task: Task[MeshLayers | None]) -> None:
    if is_in_edit_mode(plant):
        return
    drop_request(plant)
    try:
        if not (was_edited(plant) or any(map(was_deleted, plant.objects))):
            _fill(plant, stage, task.result())
    except ValueError as error:
        raise GraphError(str(error), node) from None
