"""The hidden object that holds the surface of a plant's thick wood."""

from functools import partial

import bpy
import numpy as np

from sapwood.meshing.stored_surface import StoredSurface, surface_of
from sapwood.util.arrays import rows
from sapwood.worker import client
from sapwood.worker.client import Task

from ..cook.cook import Job
from ..geonodes import skin
from ..plant.plant import Plant
from . import attributes, curves, hidden_objects, meshes

# Checksums of the surface, and of the points that it was last fitted to. Its mesh has them, and so
# has the Curves, since an undo may mix two cooks.
STAMP = "sapwood_surface"


def remove(data: bpy.types.Curves) -> None:
    hidden_objects.release(data, "thick_wood")
    for name in ("covered", "wood_points"):
        attributes.remove(data, name)
    data.pop(STAMP, None)


def _fill(mesh: bpy.types.Mesh, surface: StoredSurface) -> None:
    vertices = surface.vertices
    corners = surface.thick.faces.take(surface.corners)
    meshes.set_faces(mesh, vertices["position"], corners, surface.face_sizes)
    attributes.write(mesh, "UVMap", "CORNER", rows(surface.thick.uvs, surface.corners))
    attributes.write_points(mesh, vertices.columns, vertices.kinds)
    mesh.update(calc_edges=True)
    mesh.shade_smooth()
    attributes.remove_selection(mesh)


def _is_fitted(data: bpy.types.Curves, checksum: str) -> bool:
    holder, stamp = data.sapwood.thick_wood, data.get(STAMP, "")
    return bool(holder) and holder.data.get(STAMP) == stamp and stamp.endswith(checksum)


def write(
    data: bpy.types.Curves, surface: StoredSurface | None, checksum: str, is_forced: bool
) -> None:
    """`checksum` is that of the points that it fits. Unless `is_forced`, a surface that is there
    already is left alone."""
    stamp = f"{surface and surface.vertices.checksum} {checksum}"
    if is_forced or data.get(STAMP) != stamp or not _is_fitted(data, checksum):
        holder = hidden_objects.own(data, "thick_wood", f"{data.name} Thick Wood")
        holder.data[STAMP] = data[STAMP] = stamp
        holder.data.clear_geometry()
        if surface:
            _fill(holder.data, surface)
    elif "covered" in data.attributes:
        return
    if surface:
        attributes.write(data, "covered", "POINT", surface.thick.covered)
        # The modifier hides the surface once points are added or deleted by hand.
        counts = np.full(len(data.curves), len(data.points), np.int32)
        attributes.write(data, "wood_points", "CURVE", counts)
    else:
        attributes.remove(data, "covered")
    data.update_tag()


def follow_up(plant: Plant) -> Job | None:
    """Fits it to an edit by hand."""
    if plant.settings.thick_wood is None or any(each.mode != "OBJECT" for each in plant.objects):
        return None
    if _is_fitted(plant.data, checksum := curves.checksum(plant.data)):
        return None

    def start() -> Task[StoredSurface | None]:
        return client.compute(surface_of, curves.read(plant.data))

    return Job(checksum, start, partial(_refit, checksum))


def _refit(checksum: str, plant: Plant, task: Task[StoredSurface | None]) -> None:
    is_editing = any(each.mode != "OBJECT" for each in plant.objects)
    if not is_editing and checksum == curves.checksum(plant.data):
        write(plant.data, task.result(), checksum, is_forced=True)
        link(plant)


def link(plant: Plant) -> None:
    for each in plant.objects:
        skin.set_input(each, "Thick Wood", plant.settings.thick_wood)
