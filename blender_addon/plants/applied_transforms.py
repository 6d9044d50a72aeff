"""Apply Scale, Rotation or Location, and Set Origin, on a plant.

They move its points and not its leaves, and the next cook would put the points back. So the points
are put back at once, and the transform goes to the object's Delta Transform.
"""

from typing import Any

import numpy as np
from mathutils import Matrix, Vector

from .. import undo
from ..nodes import activity
from ..scene import attributes, curves
from . import finding, outputs


def _was_applied(data: Any, change: Matrix, before: Vector) -> bool:
    """`before` is where the last point was."""
    now = data.points[-1].position
    return (now - change @ before).length < 1e-3 * (now - before).length


def _put_back(plant: Any, change: Matrix, radius: float) -> None:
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
        if is_unedited.all() and not data.sapwood.frozen:
            data.sapwood.checksum = curves.checksum(data)
    data.update_tag()


def _keep_as_delta(plant: Any, basis: Matrix, change: Matrix) -> None:
    location, rotation, scale = basis.decompose()
    plant.delta_rotation_euler, plant.delta_rotation_quaternion = (0, 0, 0), (1, 0, 0, 0)
    plant.delta_location, plant.delta_scale = (0, 0, 0), (1, 1, 1)
    own = plant.matrix_basis.decompose()
    turn = rotation @ own[1].inverted()
    plant.delta_location, plant.delta_scale = location - own[0], np.divide(scale, own[2])
    plant.delta_rotation_quaternion = turn
    plant.delta_rotation_euler = turn.to_euler(plant.rotation_euler.order)
    for child in plant.children:
        if child.sapwood.is_handle or child == outputs.of(plant):
            child.matrix_parent_inverse.identity()
            child.matrix_basis = Matrix.Translation(child.sapwood.agreed_location)
        else:
            child.matrix_parent_inverse = change.inverted() @ child.matrix_parent_inverse


def follow(plant: Any) -> None:
    state = activity.of(plant)
    if not len(plant.data.points) or plant.mode != "OBJECT":
        state.placed = None
        return
    if state.placed and state.placed[0] != plant.matrix_basis and finding.is_editable(plant):
        basis, last, radius = state.placed
        change = plant.matrix_basis.inverted_safe() @ basis
        if change.determinant() and _was_applied(plant.data, change, last):
            undo.require_full_read()
            _put_back(plant, change, radius)
            _keep_as_delta(plant, basis, change)
            finding.state(plant).notice = "The applied transform is kept as its Delta Transform"
    point = plant.data.points[-1]
    state.placed = plant.matrix_basis.copy(), point.position.copy(), point.radius
