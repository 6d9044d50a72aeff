"""The hidden object that holds the surface of a plant's thick wood."""

import math
from functools import partial
from typing import Any

import numpy as np

from sapwood.meshing.stored_surface import StoredSurface, surface_of
from sapwood.util.arrays import rows

from ..background import Slot
from ..geonodes import skin
from . import attributes, curves, hidden_objects, meshes

# On the object: a checksum of the points that the surface was last fitted to.
_FITTED_TO = "sapwood_fitted_to"
# That and the surface's own, on its mesh and on the Curves, since an undo may mix two cooks.
_STAMP = "sapwood_surface"


def remove(data: Any) -> None:
    hidden_objects.release(data, "thick_wood")
    for name in ("covered", "wood_points"):
        attributes.remove(data, name)
    data.pop(_STAMP, None)


def _fill(mesh: Any, surface: StoredSurface) -> None:
    vertices = surface.vertices
    corners = surface.thick.faces.take(surface.corners)
    meshes.set_faces(mesh, vertices["position"], corners, surface.face_sizes)
    attributes.write(mesh, "UVMap", "CORNER", rows(surface.thick.uvs, surface.corners))
    attributes.write_points(mesh, vertices.columns, vertices.kinds)
    mesh.update(calc_edges=True)
    mesh.shade_smooth()
    attributes.remove_selection(mesh)


def _is_fitted(data: Any, checksum: str) -> bool:
    holder, stamp = data.sapwood.thick_wood, data.get(_STAMP)
    is_of_one_cook = holder.data.get(_STAMP) == stamp and (stamp or checksum).endswith(checksum)
    return is_of_one_cook and holder.get(_FITTED_TO) == checksum


def write(data: Any, surface: StoredSurface | None, checksum: str, is_forced: bool) -> None:
    """`checksum` is that of the points that it fits. Unless `is_forced`, a surface that is there
    already is left alone."""
    stamp = f"{surface and surface.vertices.checksum} {checksum}"
    is_there = data.sapwood.thick_wood and data.get(_STAMP) == stamp and _is_fitted(data, checksum)
    if is_forced or not is_there:
        holder = hidden_objects.own(data, "thick_wood", f"{data.name} Thick Wood")
        holder[_FITTED_TO], holder.data[_STAMP], data[_STAMP] = checksum, stamp, stamp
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


def needs_refitting(plants: list[Any]) -> bool:
    """After an edit by hand. The plants share one Curves datablock."""
    data = plants[0].data
    if data.sapwood.thick_wood is None or any(plant.mode != "OBJECT" for plant in plants):
        return False
    return not _is_fitted(data, curves.checksum(data))


def refit(plants: list[Any], slot: Slot, seconds: float = math.inf) -> bool:
    """Returns False if it needs to be called again."""
    data = plants[0].data
    checksum = curves.checksum(data)
    task = slot.ask(checksum, lambda: partial(surface_of, curves.read(data)), seconds)
    if task is not None:
        write(data, task.result(), checksum, is_forced=True)
        for plant in plants:
            follow(plant)
    return task is not None


def follow(plant: Any) -> None:
    skin.set_input(plant, "Thick Wood", plant.data.sapwood.thick_wood)
