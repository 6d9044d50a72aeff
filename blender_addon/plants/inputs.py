"""Gathers what a graph takes from the scene."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sapwood import GraphError, Mesh
from sapwood.growth.from_curves import RADIUS
from sapwood.stages import Trait
from sapwood.util.arrays import Doubles

from .. import versions
from ..nodes import activity
from ..nodes.stage_nodes import nodes_of
from ..scene import paint, paths, sources
from . import anchoring, finding


class _Part(NamedTuple):
    source: Any
    shape: sources.Shape
    matrix: Doubles


class _Assembly(NamedTuple):
    """It holds no Blender data, which undo would free."""

    shapes: list[sources.Shape]
    matrices: list[Doubles]
    mesh: Mesh


def placed(source: Any, shape: sources.Shape, matrix: Doubles) -> Mesh:
    # einsum, because a BLAS product may round differently from one machine to the next.
    vertices = np.einsum("ij,kj->ik", shape.vertices, matrix[:3, :3]) + matrix[:3, 3]
    mesh = Mesh.of(vertices, shape.triangles, shape.edges, name=f"'{source.name}'")
    custom = shape.custom.placed(matrix)
    if RADIUS in custom["attributes"]:
        scale = np.float32(np.cbrt(abs(np.linalg.det(matrix[:3, :3]))))
        custom["attributes"][RADIUS] = custom["attributes"][RADIUS] * scale
    return replace(mesh, paint=shape.paint, **custom)


def kept(tree: Any, key: tuple[Any, ...], read: Callable[[], sources.Shape]) -> sources.Shape:
    """Read once, and kept until a datablock changes whose session_uid is in the key."""
    shapes = activity.of(tree).shapes
    if key not in shapes:
        with activity.own_writes():
            shapes[key] = read()
    return shapes[key]


def forget(changed: set[int]) -> None:
    for state in activity.everything():
        state.shapes = {key: each for key, each in state.shapes.items() if changed.isdisjoint(key)}


def painted_layer(settings: Any, source: Any) -> tuple[paint.Layer | None, tuple[Any, ...]]:
    """The layer that `picks.DENSITY` names, and the key under which the source is `kept`."""
    kind, name, image = settings.density, settings.density_name, settings.density_image
    is_painted = kind != "NONE" and (image if kind == "IMAGE" else name)
    key = (source.session_uid, kind, name, image and image.session_uid)
    return paint.Layer(kind, name, image) if is_painted else None, key


def shape(node: Any) -> sources.Shape:
    """Of an Object node's source."""
    is_bound = node.rest_shape and node.has_trait(Trait.BOUND)
    source = node.rest_shape if is_bound else node.source
    layer, key = painted_layer(node, source)

    def read() -> sources.Shape:
        if is_bound:
            sources.read_origin(node.source)
        return sources.read(source, layer, True)

    return kept(node.id_data, key, read)


def _assembled(node: Any, parts: list[_Part]) -> Mesh:
    """The mesh of last time if nothing has changed, since that has its index already."""
    shapes, matrices = [part.shape for part in parts], [part.matrix for part in parts]
    known = activity.of(node.id_data).meshes
    last: _Assembly | None = known.get(node.name)
    # Objects that move along with the plant differ only by rounding.
    tolerance = 1e-5 * np.array([1, 1, 1, node.id_data.size])
    if (
        last
        and len(last.shapes) == len(parts)
        and np.allclose(matrices, last.matrices, 0, tolerance)
    ):
        if all(new is old for new, old in zip(shapes, last.shapes, strict=True)):
            return last.mesh
        matrices = last.matrices
    pieces = [placed(part.source, part.shape, at) for part, at in zip(parts, matrices, strict=True)]
    mesh = pieces[0] if len(pieces) == 1 else Mesh.joined(pieces)
    if last and mesh.has_shape_of(last.mesh):
        mesh = last.mesh.with_data_of(mesh)
    known[node.name] = _Assembly(shapes, matrices, mesh)
    return mesh


def check(node: Any) -> None:
    source = node.source
    if source is None or not (source.users_collection or source.library):
        name = source.name if source else node.source_name
        raise ValueError(f"The source '{name}' was deleted: pick another to regrow this plant")
    if (finding.owner(source) or source).sapwood.graph == node.id_data:
        raise ValueError("A plant cannot be its own source")


def _source(node: Any) -> list[_Part]:
    check(node)
    local = shape(node)
    anchoring.check(node.source)
    tree, found = node.id_data, [(node.source, local)]
    for each in filter(sources.has_geometry, finding.sources_of(node)[1:]):
        if node.has_trait(Trait.BOUND):
            raise ValueError("Bind follows one object: join the sources, or clear And")
        found.append(
            (each, kept(tree, (each.session_uid,), partial(sources.read, each, None, True)))
        )
    return [
        _Part(each, own, anchoring.to_plant_space(tree, each))
        for each, own in found
        if each == node.source or len(own.vertices)
    ]


def members(node: Any) -> list[Any]:
    """An Objects node's. No plant is one, or two plants could regrow each other for ever."""
    own = [s for each in nodes_of(node.id_data, Trait.SOURCE) for s in finding.sources_of(each)]
    collected = (
        each
        for each in (node.collection.all_objects if node.collection else ())
        if not (each.sapwood.is_crown or each.sapwood.is_handle or each in own)
    )
    is_there = node.object and (node.object.users_collection or node.object.library)
    found = dict.fromkeys([*([node.object] if is_there else []), *collected])
    return [each for each in found if (finding.owner(each) or each).sapwood.graph is None]


def leaders(tree: Any) -> dict[Any, Any]:
    """The first member of each Objects node that has one."""
    return {node: first for node in nodes_of(tree, Trait.PICKS) for first in members(node)[:1]}


def _reader(node: Any, member: Any) -> Callable[[Any], sources.Shape] | None:
    has_geometry = sources.has_geometry(member)
    if node.role == "ROOTS":
        return sources.read if has_geometry and member == node.object else sources.read_origin
    if member.type in versions.GREASE_PENCIL and node.role in ("GUIDES", "FIELD", "CURVES"):
        return paths.read_strokes
    if not has_geometry:
        return sources.read_origin if node.role == "FIELD" else None
    if node.role == "CURVES":
        return paths.read_with_radii
    is_path = node.role == "GUIDES" or (node.role == "FIELD" and member.type == "CURVE")
    return sources.read_paths if is_path else sources.read


def _objects(node: Any) -> list[_Part]:
    tree, found = node.id_data, []
    for member in members(node):
        if reader := _reader(node, member):
            local = kept(tree, (member.session_uid, reader), partial(reader, member))
            is_wanted = node.role not in ("OBSTACLES", "CUTTERS", "GROUND") or len(local.triangles)
            found += [(member, local)] if is_wanted and len(local.vertices) else []
    if tree.anchor:
        anchoring.check(tree.anchor)
    inward = anchoring.from_world(tree)
    return [_Part(each, local, inward @ np.array(each.matrix_world)) for each, local in found]


def mesh(node: Any) -> Mesh:
    """What an Object or an Objects node stands for, in the plant's space."""
    try:
        parts = _source(node) if node.has_trait(Trait.SOURCE) else _objects(node)
        return _assembled(node, parts) if parts else Mesh.empty()
    except ValueError as error:
        raise GraphError(str(error), node.name) from None


def meshes(tree: Any, needed: list[str]) -> dict[str, Mesh]:
    # The sources first: reading a hidden one is what makes its matrix true.
    picked = [node for node in nodes_of(tree, Trait.SOURCE) if node.source or node.source_name]
    picked += nodes_of(tree, Trait.PICKS)
    return {node.name: mesh(node) for node in picked if node.name in needed and not node.mute}
