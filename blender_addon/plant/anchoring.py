"""Where a plant sits in its source's frame.

A source's world matrix is `frame @ stretch`: a rigid frame, and its scale and shear. The plant
grows in the stretched source, and moves with the frame as its child. When anchored, the tree
stores the source's frame (`anchor_frame`) and the plant's (`plant_frame`). They never change after,
so the space that the plant grows in is bit-identical wherever the source moves.
"""

from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from sapwood.util.arrays import Array, Doubles, inverse

from .. import undo
from ..nodes.tree import SapwoodTree, StageNode
from ..runtime import PerBlock


class _Snapshot(NamedTuple):
    """The transforms before an operator or a deletion rewrites them."""

    plant_frame: Doubles
    worlds: dict[int, Matrix]


_snapshots: PerBlock[_Snapshot | None] = PerBlock(lambda: None)


def _stored(tree: SapwoodTree | StageNode, name: str) -> Doubles:
    return np.array(getattr(tree, name)).reshape(4, 4)


def _is_close(first: Array | Matrix, second: Array, tolerance: float) -> bool:
    return bool(np.abs(np.subtract(first, second)).max() <= tolerance * np.abs(second).max())


def _is_invertible(source: Object) -> bool:
    world = np.array(source.matrix_world)
    return bool(np.isfinite(world).all() and abs(np.linalg.det(world[:3, :3])) > 1e-24)


def check(source: Object) -> None:
    if not _is_invertible(source):
        raise ValueError(f"'{source.name}' is scaled to zero along an axis, or its place is NaN")


def _decompose(source: Object) -> tuple[Doubles, Doubles]:
    frame, stretch = np.array(source.matrix_world, np.float64), np.eye(4)
    rotation, upper = np.linalg.qr(frame[:3, :3])
    # A mirrored axis belongs to the stretch, and to the axis that the artist mirrored.
    signs = np.sign(upper.diagonal()) * np.where(np.array(source.scale) < 0, -1, 1)
    signs[0] *= np.sign(np.linalg.det(rotation * signs))
    frame[:3, :3], stretch[:3, :3] = rotation * signs, upper * signs[:, None]
    return frame, stretch


def _parent_inverse(tree: SapwoodTree) -> Array:
    return inverse(_stored(tree, "anchor_frame") @ _stored(tree, "anchor_stretch"))


def _children(tree: SapwoodTree, plants: list[Object]) -> list[Any]:
    return [plant for plant in plants if plant.parent is not None and plant.parent == tree.anchor]


def _stop_path(source: Object, plants: list[Object]) -> bool:
    """Turns off path animation, which moves a curve's children. False if others need it."""
    if source.type != "CURVE" or not source.data.use_path:
        return True
    curve_children = (
        each for each in bpy.data.objects if each.parent and each.parent.data == source.data
    )
    if source.data.library or any(each not in plants for each in curve_children):
        return False
    source.data.use_path = False
    return True


def anchor(tree: SapwoodTree, plants: list[Object], source: Object, plant_frame: Doubles) -> None:
    """Anchors the plant's space to the source's current transform. The plants do not move."""
    children = [plant for plant in plants if plant.parent in (None, tree.anchor, source)]
    children = children if _stop_path(source, plants) else []
    frame, stretch = _decompose(source)
    undo.require_full_read()
    tree.anchor = source
    tree.anchor_frame, tree.anchor_stretch = frame.ravel(), stretch.ravel()
    tree.plant_frame, tree.has_placement = plant_frame.ravel(), False
    for plant in children:
        world = plant.matrix_world.copy() if plant.parent else plant.matrix_basis.copy()
        plant.parent = source
        plant.matrix_parent_inverse = Matrix(_parent_inverse(tree))
        plant.matrix_world = plant.matrix_basis = world


def release(tree: SapwoodTree, plants: list[Object]) -> None:
    for plant in _children(tree, plants):
        world = plant.matrix_world.copy()
        plant.parent, plant.matrix_basis = None, world
    tree.anchor, tree.has_placement, _snapshots[tree.session_uid] = None, False, None


def plant_frame(tree: SapwoodTree) -> Doubles:
    """From the plant's space to the world, for the source's current transform."""
    motion = _decompose(tree.anchor)[0] @ inverse(_stored(tree, "anchor_frame"))
    return motion @ _stored(tree, "plant_frame")


def to_plant_space(tree: SapwoodTree, source: Object) -> Doubles:
    """From a source's local space to the plant's. A new source is anchored only at its cook."""
    if source != tree.anchor:
        return inverse(_base_frame(tree)) @ np.array(source.matrix_world)
    placed = inverse(_stored(tree, "plant_frame")) @ _stored(tree, "anchor_frame")
    return placed @ _stored(tree, "anchor_stretch")


def _base_frame(tree: SapwoodTree) -> Doubles:
    return plant_frame(tree) if tree.anchor else np.eye(4)


def _current_placement(tree: SapwoodTree, plant: Object) -> Doubles:
    placement = inverse(_base_frame(tree)) @ np.array(plant.matrix_world)
    return np.eye(4) if _is_close(placement, np.eye(4), 1e-4) else placement


def place(tree: SapwoodTree, plant: Object) -> None:
    """Records the plant's current placement, which maps scene objects into its space."""
    bpy.context.view_layer.update()
    if _is_invertible(plant):
        tree.placement, tree.has_placement = _current_placement(tree, plant).ravel(), True


def has_left_its_place(tree: SapwoodTree, plant: Object) -> bool:
    if not tree.has_placement or (tree.anchor and not _is_invertible(tree.anchor)):
        return False
    return not _is_close(_current_placement(tree, plant), _stored(tree, "placement"), 1e-4)


def update_placement(tree: SapwoodTree, plant: Object, leaders: dict[StageNode, Object]) -> None:
    """Updates the placement if the plant was moved together with an object that directs it.

    `leaders` has the first object of each Objects node.
    """
    if not leaders or not all(_is_invertible(each) for each in (plant, tree.anchor) if each):
        return

    def is_as_last(node: StageNode, to_local: Array, tolerance: float) -> bool:
        there = to_local @ np.array(leaders[node].matrix_world)
        return _is_close(there, _stored(node, "last_place"), tolerance)

    to_plant = inverse(np.array(plant.matrix_world))
    if has_left_its_place(tree, plant) and any(
        is_as_last(node, to_plant, 1e-4) for node in leaders
    ):
        place(tree, plant)
    for node, leader in leaders.items():
        if not is_as_last(node, from_world(tree), 1e-6):
            node.last_place = (from_world(tree) @ np.array(leader.matrix_world)).ravel()


def from_world(tree: SapwoodTree) -> Array:
    """To the plant's space, for the scene's objects that direct it."""
    return inverse(_base_frame(tree) @ _stored(tree, "placement"))


def track_source(tree: SapwoodTree, plants: list[Object]) -> None:
    """Updates the plants after their source is scaled, has its transform applied, or is removed."""
    seen, source = _snapshots.get(tree.session_uid), tree.anchor
    if source is None:
        # Removing a parent resets its children to where they were when they were parented.
        for plant in plants:
            if seen and plant.parent is None and plant.session_uid in seen.worlds:
                undo.require_full_read()
                plant.matrix_world = seen.worlds[plant.session_uid]
        _snapshots[tree.session_uid] = None
        return
    if not _is_invertible(source) or not source.users_collection:
        return
    children = _children(tree, plants)
    expected = _parent_inverse(tree)
    if children and not _is_close(children[0].matrix_parent_inverse, expected, 1e-5):
        # Apply Transform and Set Origin move the source's frame, and leave its shape in place.
        frame = seen.plant_frame if seen else np.array(children[0].matrix_world)
        anchor(tree, children, source, frame)
    elif not _is_close(
        (stretch := _decompose(source)[1])[:3, :3], _stored(tree, "anchor_stretch")[:3, :3], 1e-5
    ):
        undo.require_full_read()
        tree.anchor_stretch = stretch.ravel()
        for plant in children:
            plant.matrix_parent_inverse = Matrix(_parent_inverse(tree))
    worlds = {
        plant.session_uid: source.matrix_world @ plant.matrix_parent_inverse @ plant.matrix_basis
        for plant in children
    }
    _snapshots[tree.session_uid] = _Snapshot(plant_frame(tree), worlds)
