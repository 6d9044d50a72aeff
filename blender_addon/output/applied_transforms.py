"""Apply Scale, Rotation or Location, and Set Origin, on a plant.

They move its points and not its leaves, and the next cook would put the points back. So the points
are put back at once, and the transform goes to the object's Delta Transform.
"""

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from .. import undo
from ..plant.plant import Plant
from ..runtime import PerBlock
from . import attributes, children, curves

# By object: its matrix, and its last point's position and radius.
_last_seen: PerBlock[tuple[Matrix, Vector, float] | None] = PerBlock(lambda: None)


def _was_applied(data: bpy.types.Curves, change: Matrix, before: Vector) -> bool:
    """`before` is where the last point was."""
    now = data.points[-1].position
    return (now - change @ before).length < 1e-3 * (now - before).length


def _put_back(plant: Plant, change: Matrix, radius: float) -> None:
    data, back = plant.data, np.array(change.inverted())
    count = len(data.points)
    points = curves.positions(data) @ back[:3, :3].T + back[:3, 3]
    written = attributes.read(data, "written_position", "POINT", count, np.float32, 3)
    is_unedited = np.abs(points - written).max(axis=1) < 1e-5 * (
        np.abs(written).max() + np.abs(back).max()
    )
    attributes.write(
        data, "position", "POINT", np.where(is_unedited[:, None], written, points).astype("f")
    )
    if data.points[-1].radius != radius:  # newer Blenders scale these too
        radii = attributes.read(data, "radius", "POINT", count, np.float32, 1)
        attributes.write(data, "radius", "POINT", radii * np.float32(radius / radii[-1]))
        if is_unedited.all() and not plant.settings.frozen:
            plant.settings.checksum = curves.checksum(data)
    data.update_tag()


def _set_delta(plant: Object, basis: Matrix, change: Matrix) -> None:
    location, rotation, scale = basis.decompose()
    plant.delta_rotation_euler, plant.delta_rotation_quaternion = (0, 0, 0), (1, 0, 0, 0)
    plant.delta_location, plant.delta_scale = (0, 0, 0), (1, 1, 1)
    own = plant.matrix_basis.decompose()
    turn = rotation @ own[1].inverted()
    plant.delta_location, plant.delta_scale = location - own[0], np.divide(scale, own[2])
    plant.delta_rotation_quaternion = turn
    plant.delta_rotation_euler = turn.to_euler(plant.rotation_euler.order)
    for child in plant.children:
        if child.sapwood.is_handle or child == children.child_of(plant):
            child.matrix_parent_inverse.identity()
            child.matrix_basis = Matrix.Translation(child.sapwood.agreed_location)
        else:
            child.matrix_parent_inverse = change.inverted() @ child.matrix_parent_inverse


def keep_as_delta(plant: Plant) -> None:
    own, data = plant.objects[0], plant.data
    seen = _last_seen.pop(own.session_uid, None)
    if not len(data.points) or own.mode != "OBJECT":
        return
    if seen and seen[0] != own.matrix_basis:
        basis, last, radius = seen
        change = own.matrix_basis.inverted_safe() @ basis
        if change.determinant() and _was_applied(data, change, last):
            undo.require_full_read()
            _put_back(plant, change, radius)
            _set_delta(own, basis, change)
            plant.cook.notice = "The applied transform is kept as its Delta Transform"
    point = data.points[-1]
    _last_seen[own.session_uid] = own.matrix_basis.copy(), point.position.copy(), point.radius
