"""Suits a graph to a mesh of another size and place."""

import math
from dataclasses import replace

import numpy as np

from ..geometry import Mesh, planes
from ..stages import Group, Object, Root, Trait
from ..util.arrays import Vector, as_vector, bounds, diagonal
from . import groups
from .graph import Graph
from .lengths import is_same, lengths_of, scaled

# In metres: under a small crown, a real tree's trunk is still this long, so that it shows.
_LEAST_TRUNK = 1.1


def size_of(mesh: Mesh) -> float:
    return mesh.diagonal or 1.0


def _size_within(graph: Graph, size: float) -> float:
    if graph.true_size and (
        graph.with_trait(Trait.GROWS_TO_SIZE) or graph.with_trait(Trait.COVERS)
    ):
        return graph.true_size
    return min(size, graph.true_size or math.inf)


def size_for(graph: Graph, mesh: Mesh) -> float:
    """The size that the graph is given for this source."""
    return _size_within(graph, size_of(mesh))


def in_units(graph: Graph, metre: float) -> None:
    """Suits a graph in metres to a scene in which a metre is this long."""
    rescale(graph, graph.size * metre)
    graph.true_size = graph.true_size and graph.true_size * metre


def rescale(graph: Graph, size: float) -> None:
    """Scales every length, so that a graph made for `graph.size` suits `size`. A group keeps its
    own size, and is scaled when it is cooked."""
    ratio = size / graph.size
    if is_same(ratio):
        return
    unmuted = {name: replace(node, is_muted=False) for name, node in graph.nodes.items()}
    keys = lengths_of(groups.expanded(replace(graph, nodes=unmuted)))
    for name, node in list(graph.nodes.items()):
        values = scaled(node.stage, keys[name], ratio)
        if isinstance(node.stage, Group):
            values["numbers"] = {
                key: number * (ratio if "value" in keys.get(f"{name}/{key}", ()) else 1)
                for key, number in node.stage.numbers
            }
        graph.set(name, **values)
    graph.size = size


def _root_of_veins(crown: Object, mesh: Mesh) -> Vector:
    """Along the mesh's length as the origin lies along the flat crown, and in the mesh's plane."""
    share = -crown.crown_base / (abs(crown.crown_size[1]) or 1)
    low, high = bounds(mesh.vertices)
    axis = int(np.argmax((high - low) * (1, 1.02, 1.04)))  # of near equals, upright or else Y
    length, root = (high - low)[axis], (low + high) / 2
    if share <= 0:
        end = mesh.vertices[mesh.vertices[:, axis] <= low[axis] + 0.02 * length]
        root = np.mean(bounds(end), axis=0)
    root[axis] = low[axis] + share * length
    if (normal := planes.normal_of(mesh.vertices)) is not None:
        root -= normal * np.sum(normal * (root - mesh.vertices[0]))
    return as_vector(root)


def default_root(graph: Graph, mesh: Mesh, ground: float | None = None) -> Vector:
    """A spot that lies to the mesh as the origin does to the graph's built-in crown.

    A mesh that floats a trunk's length above the height `ground` gets its root on the ground.
    """
    crown = next(iter(graph.stages(Object).values()), Object())
    real_trees = graph.with_trait(Trait.GROWS_TO_SIZE).values()
    trunk = max((_LEAST_TRUNK * each.metre for each in real_trees if each.stems == 1), default=0)
    if graph.with_trait(Trait.CLINGS):
        root = _root_of_climber(mesh)
    else:
        root = (
            _root_of_veins(crown, mesh)
            if crown.is_flat
            else _root_of_tree(crown, mesh, ground, trunk)
        )
    # As Blender stores it, so that a plant is the same in and out of it.
    return as_vector(np.array(root, np.float32))


def _root_of_climber(mesh: Mesh) -> Vector:
    """At the foot of the front; or, on a ground, in its middle."""
    low, high = bounds(mesh.vertices)
    x, y, _ = (low + high) / 2
    is_ground = high[2] - low[2] < 0.2 * (high - low)[:2].min()
    wish = np.array([(x, y, high[2]) if is_ground else (x, low[1], low[2])])
    return as_vector(
        mesh.surface.closest_points(wish).places[0] if len(mesh.triangles) else wish[0]
    )


def _root_of_tree(crown: Object, mesh: Mesh, ground: float | None, trunk: float) -> Vector:
    share = -crown.crown_base / (abs(crown.crown_size[2]) or 1)
    low, high = bounds(mesh.vertices)
    height = high[2] - low[2]
    if not len(mesh.triangles) and share <= 0:
        # Bare points are often a scan of a whole plant, with a foot to stand on.
        foot = mesh.vertices[mesh.vertices[:, 2] <= low[2] + 0.02 * height]
        if height > 0 and diagonal(foot) < 0.25 * size_of(mesh):
            return as_vector([*foot.mean(axis=0, dtype=np.float64)[:2], low[2]])
    if share < 0:
        height = max(height, (high - low).max() / 2)
        size = (high - low).max() * bool(trunk)
        share = min(share, -np.clip(trunk, 0.22 * size, 0.5 * size) / (height or 1))
        if ground is not None and 0.1 * height <= low[2] - ground <= 1.5 * height:
            share = (ground - low[2]) / height
    return as_vector([*(low + high)[:2] / 2, low[2] + share * height])


def fit(graph: Graph, mesh: Mesh, root: Vector | None = None) -> None:
    """Scales the graph to the mesh, and stands its roots at `root` or in a sensible spot."""
    mesh = mesh.counted_from(origin := mesh.origin)
    root = default_root(graph, mesh) if root is None else as_vector(np.subtract(root, origin))
    scale_to(graph, mesh)
    move_roots(graph, root)


def scale_to(graph: Graph, mesh: Mesh) -> None:
    """Scales the graph about its origin, and lays any row of stems along the mesh."""
    if is_same(size_for(graph, mesh) / graph.size):
        return
    rescale(graph, size_for(graph, mesh))
    low, high = bounds(mesh.vertices)
    longer = int(high[1] - low[1] > high[0] - low[0])
    for name, stage in graph.stages(Root).items():
        if stage.count > 1:
            graph.set(name, row=as_vector(np.eye(3)[longer] * (high - low)))


def refit(graph: Graph, mesh: Mesh | None) -> None:
    """Scales the lengths to the source, or else to the built-in crown. Roots and crown stay."""
    crowns = {name: each for name, each in graph.stages(Object).items() if each.crown != "NONE"}
    if mesh is None and not crowns:
        return
    roots = graph.with_trait(Trait.ROOT)
    size = size_of(mesh) if mesh else math.hypot(*next(iter(crowns.values())).crown_size) or 1
    rescale(graph, _size_within(graph, size))
    for name, root in roots.items():
        graph.set(name, position=root.position)
    for name, crown in crowns.items() if mesh is None else ():
        graph.set(name, crown_size=crown.crown_size, crown_base=crown.crown_base)


def move_roots(graph: Graph, position: Vector) -> None:
    """Puts the first Root at `position`. Any others keep their offsets from it."""
    roots = graph.with_trait(Trait.ROOT)
    for name, stage in roots.items():
        offset = np.subtract(stage.position, next(iter(roots.values())).position)
        graph.set(name, position=as_vector(offset + position))
