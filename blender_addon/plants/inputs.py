"""Gathers what a graph takes from the scene."""

from typing import Any, NamedTuple

import numpy as np

from sapwood import GraphError, Mesh, stages
from sapwood.arrays import Doubles

from ..nodes import activity
from ..nodes.stage_nodes import nodes_of
from ..scene import sources
from . import anchoring


class _Reading(NamedTuple):
    shape: sources.Shape
    matrix: Doubles | None = None
    mesh: Mesh | None = None


def placed(source: Any, shape: sources.Shape, matrix: Doubles) -> Mesh:
    anchoring.check(source)
    # einsum, because a BLAS product may round differently from one machine to the next.
    vertices = np.einsum("ij,kj->ik", shape.vertices, matrix[:3, :3]) + matrix[:3, 3]
    return Mesh.of(vertices, shape.triangles, shape.edges, name=f"'{source.name}'")


def shape(tree: Any, source: Any) -> sources.Shape:
    """Read once, and kept until the source changes."""
    readings = activity.of(tree).shapes
    if source.session_uid not in readings:
        with activity.own_writes():
            readings[source.session_uid] = _Reading(sources.read(source))
    return readings[source.session_uid].shape


def check(node: Any) -> None:
    source = node.source
    if source is None or not (source.users_collection or source.library):
        name = source.name if source else node.source_name
        raise ValueError(f"The source '{name}' was deleted: pick another to regrow this plant")
    if source.sapwood.graph == node.id_data:
        raise ValueError("A plant cannot be its own source")


def mesh(node: Any) -> Mesh:
    """An Object node's source, in the plant's space."""
    tree, source = node.id_data, node.source
    try:
        check(node)
        local = shape(tree, source)
        anchoring.check(source)
        readings = activity.of(tree).shapes
        reading, matrix = readings[source.session_uid], anchoring.to_plant_space(tree, source)
        # A second source that moves along with the first differs only by rounding.
        if reading.mesh is None or not np.allclose(matrix, reading.matrix, 1e-6, 1e-6 * tree.size):
            reading = _Reading(local, matrix, placed(source, local, matrix))
            readings[source.session_uid] = reading
    except ValueError as error:
        raise GraphError(str(error), node.name) from None
    return reading.mesh


def meshes(tree: Any, needed: list[str]) -> dict[str, Mesh]:
    nodes = (node for node in nodes_of(tree, stages.Object) if node.name in needed)
    return {node.name: mesh(node) for node in nodes if node.source or node.source_name}
