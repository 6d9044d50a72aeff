"""Gathers what a graph takes from the scene."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from bpy.types import ID, Depsgraph, Object
from mathutils import Vector

from sapwood import GraphError, Mesh
from sapwood.growth.from_curves import RADIUS
from sapwood.stages import Trait
from sapwood.util.arrays import Doubles, inverse

from .. import versions
from ..nodes import changes
from ..nodes.stage_nodes import nodes_of
from ..nodes.tree import SapwoodTree, StageNode
from ..plant import anchoring, finding
from ..runtime import PerBlock
from . import paint, paths, shapes
from .shapes import Shape

Poser = Callable[[Shape], Shape]


class _Part(NamedTuple):
    source: Object
    shape: Shape
    matrix: Doubles


class _Assembly(NamedTuple):
    """It holds no Blender data, which undo would free."""

    shapes: list[Shape]
    matrices: list[Doubles]
    mesh: Mesh


_read: PerBlock[dict[tuple[object, ...], Shape]] = PerBlock(dict)
_assemblies: PerBlock[dict[str, _Assembly]] = PerBlock(dict, survives_undo=True)


def placed(source: Object, shape: Shape, matrix: Doubles) -> Mesh:
    if np.array_equal(matrix, np.eye(4)):
        vertices = shape.vertices + 0  # as below, a negative zero loses its sign
    else:  # einsum, because a BLAS product may round differently from one machine to the next
        vertices = np.einsum("ij,kj->ik", shape.vertices, matrix[:3, :3]) + matrix[:3, 3]
    mesh = Mesh.of(vertices, shape.triangles, shape.edges, name=f"'{source.name}'")
    custom = shape.custom.placed(matrix)
    if RADIUS in custom["attributes"]:
        scale = np.float32(np.cbrt(abs(np.linalg.det(matrix[:3, :3]))))
        custom["attributes"][RADIUS] = custom["attributes"][RADIUS] * scale
    return replace(mesh, precise=None, paint=shape.paint, **custom)  # a plant has no origin


def kept(
    reader: ID, key: tuple[object, ...], read: Callable[[], Shape], pose: Poser | None = None
) -> Shape:
    """Read once, and kept until a datablock changes whose session_uid is in the key. `pose` brings
    it to another frame."""
    if key not in _read.of(reader):
        with changes.own_writes():
            made = read()
        _read.of(reader)[key] = made
    if pose:
        _read.of(reader)[key] = pose(_read.of(reader)[key])
    return _read.of(reader)[key]


def forget(changed: set[int]) -> None:
    for known in _read.values() if changed else ():
        for key in [key for key in known if changed.intersection(key)]:
            del known[key]


def read_again(readers: Sequence[ID]) -> None:
    for each in readers:
        _read.of(each).clear()


def painted_layer(settings: Any, source: Object) -> tuple[paint.Layer | None, tuple[object, ...]]:
    """The layer that `picks.DENSITY` names, and the key under which the source is `kept`."""
    kind, name, image = settings.density, settings.density_name, settings.density_image
    is_painted = kind != "NONE" and (image if kind == "IMAGE" else name)
    key = (source.session_uid, kind, name, image and image.session_uid)
    return paint.Layer(kind, name, image) if is_painted else None, key


def shape(node: StageNode, frame: Depsgraph | None = None) -> Shape:
    """Of an Object node's source."""
    is_bound = node.rest_shape and node.has_trait(Trait.BOUND)
    source = node.rest_shape if is_bound else node.source
    layer, key = painted_layer(node, source)

    def read() -> Shape:
        if is_bound:
            shapes.read_origin(node.source)
        return shapes.read(source, layer, True)

    return kept(node.id_data, key, read, None if is_bound else _poser(source, frame, layer))


def _assembled(node: StageNode, parts: list[_Part]) -> Mesh:
    """The mesh of last time if nothing has changed, since that has its digest already."""
    own, matrices = [part.shape for part in parts], [part.matrix for part in parts]
    last = _assemblies.of(node.id_data).get(node.name)
    # Objects that move along with the plant differ only by rounding.
    tolerance = 1e-5 * np.array([1, 1, 1, node.id_data.size])
    if last and len(last.shapes) == len(own) and np.allclose(matrices, last.matrices, 0, tolerance):
        if all(new is old for new, old in zip(own, last.shapes, strict=True)):
            return last.mesh
        matrices = last.matrices
    pieces = [placed(part.source, part.shape, at) for part, at in zip(parts, matrices, strict=True)]
    mesh = pieces[0] if len(pieces) == 1 else Mesh.joined(pieces)
    _assemblies.of(node.id_data)[node.name] = _Assembly(own, matrices, mesh)
    return mesh


def check(node: StageNode) -> None:
    source = node.source
    if source is None or not (source.users_collection or source.library):
        name = source.name if source else node.source_name
        raise ValueError(f"The source '{name}' was deleted: pick another to regrow this plant")
    if finding.graph_behind(source) == node.id_data:
        raise ValueError("A plant cannot be its own source")


def _world(source: Object, frame: Depsgraph | None) -> Doubles:
    """`frame` is the depsgraph of a frame change, or None. In a render, only its copies move."""
    return np.array((source.evaluated_get(frame) if frame else source).matrix_world)


def _back_from(frame: Depsgraph | None, anchor: Object | None) -> Doubles:
    """Undoes the motion that the plant shares with its source."""
    if not (frame and anchor):
        return np.eye(4)
    return _world(anchor, None) @ inverse(_world(anchor, frame))


def _poser(
    source: Object, frame: Depsgraph | None, layer: paint.Layer | None = None
) -> Poser | None:
    return partial(shapes.read_on_frame, source, frame, layer) if frame else None


def _source(node: StageNode, frame: Depsgraph | None) -> list[_Part]:
    check(node)
    local = shape(node, frame)
    anchoring.check(node.source)
    tree, is_bound = node.id_data, node.has_trait(Trait.BOUND)
    parts = [_Part(node.source, local, anchoring.to_plant_space(tree, node.source))]
    for each in filter(shapes.has_geometry, finding.sources_of(node)[1:]):
        if is_bound:
            raise ValueError("Bind follows one object: join the sources, or clear And")
        own = kept(
            tree, (each.session_uid,), partial(shapes.read, each, None, True), _poser(each, frame)
        )
        inward = inverse(anchoring.plant_frame(tree)) @ _back_from(frame, tree.anchor)
        parts += [_Part(each, own, inward @ _world(each, frame))] * bool(len(own.vertices))
    return parts


def members(node: StageNode) -> list[Object]:
    """An Objects node's. No plant is one, or two plants could regrow each other for ever."""
    own = finding.all_sources(node.id_data)
    collected = (
        each
        for each in (node.collection.all_objects if node.collection else ())
        if not (each.sapwood.is_crown or each.sapwood.is_handle or each in own)
    )
    is_there = node.object and (node.object.users_collection or node.object.library)
    found = dict.fromkeys([*([node.object] if is_there else []), *collected])
    return [each for each in found if finding.graph_behind(each) is None]


def leaders(tree: SapwoodTree) -> dict[StageNode, Object]:
    """The first member of each Objects node that has one."""
    return {node: first for node in nodes_of(tree, Trait.PICKS) for first in members(node)[:1]}


def _are_tiles(objects: list[Object], size: float) -> bool:
    """Whether they are pieces of a terrain, and not markers: each is a low mesh, and is wide or
    touches another."""
    if not objects or not all(each.type == "MESH" and each.data.polygons for each in objects):
        return False
    boxes = np.array([[each.matrix_world @ Vector(c) for c in each.bound_box] for each in objects])
    low, high = boxes.min(axis=1), boxes.max(axis=1)
    widths = (high - low)[:, :2].max(axis=1)
    slack = 0.01 * widths[:, None]
    touch = ((low[:, None] <= high + slack) & (high[:, None] >= low - slack)).all(axis=2)
    is_ground = (touch.sum(axis=1) > 1) | (widths > size / 5)
    return bool((is_ground & ((high - low)[:, 2] < 0.7 * widths)).all())


def _reader(node: StageNode, member: Object, is_tile: bool) -> Callable[[Object], Shape] | None:
    has_geometry = shapes.has_geometry(member)
    if node.role == "ROOTS":
        is_whole = has_geometry and (is_tile or member == node.object)
        return shapes.read if is_whole else shapes.read_origin
    if member.type in versions.GREASE_PENCIL and node.role in ("GUIDES", "FIELD", "CURVES"):
        return paths.read_strokes
    if not has_geometry:
        return shapes.read_origin if node.role == "FIELD" else None
    if node.role == "CURVES":
        return paths.read_with_radii
    is_path = node.role == "GUIDES" or (node.role == "FIELD" and member.type == "CURVE")
    return shapes.read_paths if is_path else shapes.read


def _objects(node: StageNode, frame: Depsgraph | None) -> list[_Part]:
    tree, found = node.id_data, []
    are_tiles = node.role == "ROOTS" and _are_tiles(members(node), tree.size)
    for member in members(node):
        if reader := _reader(node, member, are_tiles):
            key, read = (member.session_uid, reader), partial(reader, member)
            local = kept(tree, key, read, _poser(member, frame) if reader is shapes.read else None)
            is_wanted = node.role not in ("OBSTACLES", "CUTTERS", "GROUND") or len(local.triangles)
            found += [(member, local)] if is_wanted and len(local.vertices) else []
    if tree.anchor:
        anchoring.check(tree.anchor)
    inward = anchoring.from_world(tree) @ _back_from(frame, tree.anchor)
    return [_Part(each, local, inward @ _world(each, frame)) for each, local in found]


def mesh(node: StageNode, frame: Depsgraph | None = None) -> Mesh:
    """What an Object or an Objects node stands for, in the plant's space."""
    try:
        parts = (_source if node.has_trait(Trait.SOURCE) else _objects)(node, frame)
        return _assembled(node, parts) if parts else Mesh.empty()
    except ValueError as error:
        raise GraphError(str(error), node.name) from None


def meshes(tree: SapwoodTree, needed: list[str], frame: Depsgraph | None = None) -> dict[str, Mesh]:
    # The sources first: reading a hidden one is what makes its matrix true.
    picked = [node for node in nodes_of(tree, Trait.SOURCE) if node.source or node.source_name]
    picked += nodes_of(tree, Trait.PICKS)
    return {
        node.name: mesh(node, frame) for node in picked if node.name in needed and not node.mute
    }
