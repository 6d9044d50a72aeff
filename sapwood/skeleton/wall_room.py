"""Keeps the bark of thick limbs out of obstacles. Growth keeps only their middles clear."""

from dataclasses import replace

import numpy as np

from ..geometry.barriers import Barrier
from ..util.arrays import Array, Floats, any_by_row, dots, rows, unit
from .clearance import crossing
from .skeleton import Skeleton

# In radii: flutes and collars stand out this far.
_BARK = 1.15
_ROUNDS = 4


def _overlaps(tree: Skeleton, wall: Barrier, positions: Array, nodes: Array) -> tuple[Array, ...]:
    """For each node: the room beside it, the room that it needs, and the way out."""
    places, reach = rows(positions, nodes), _BARK * tree.radii[nodes]
    closest = wall.surface.closest_points(places, float(reach.max()))
    is_near = np.isfinite(closest.distances)
    away = np.where(is_near[:, None], closest.away(places), 0)
    # A limb that runs at the surface, as a trunk does at a floor, turns no side to it.
    along = unit(rows(tree.segments, nodes))
    sideways = np.sqrt(np.maximum(1 - dots(along, away) ** 2, 0))
    is_standing = (closest.distances > 0.7 * tree.root_distances[nodes]) & (sideways < 0.7)
    # What clings, or is a root, is meant to touch what it lies on.
    is_lying = np.abs(dots(away, rows(tree.normals, nodes))) > 0.5
    return closest.distances, reach * sideways * ~(is_standing | is_lying), away


def _push(tree: Skeleton, walls: list[Barrier], positions: Floats, nodes: Array) -> None:
    for wall in walls * _ROUNDS if len(nodes) else ():
        room, needed, away = _overlaps(tree, wall, positions, nodes)
        positions[nodes] += (away * np.maximum(needed - room, 0)[:, None]).astype(np.float32)


def _pushed(tree: Skeleton, walls: list[Barrier], nodes: Array) -> Floats:
    positions, is_lying = tree.positions.copy(), any_by_row(tree.normals != 0)
    _push(tree, walls, positions, nodes[~is_lying[nodes]])
    # The trunk takes its root along, and then its buttresses.
    roots = np.flatnonzero((tree.parents < 0) & ~tree.is_tip)
    positions[roots, :2] += (positions - tree.positions)[tree.main_children[roots], :2]
    shifts = rows(positions - tree.positions, tree.parents_or_self) * is_lying[:, None]
    positions[is_lying] += np.column_stack([tree.sum_from_root(e) for e in shifts.T])[is_lying]
    _push(tree, walls, positions, nodes[is_lying[nodes]])
    has_moved = any_by_row(positions != tree.positions)
    suspects = np.flatnonzero(has_moved | has_moved[tree.parents_or_self])
    while len(stuck := crossing(tree, positions, suspects)):
        stuck = np.union1d(stuck, tree.parents[stuck])
        if np.array_equal(positions[stuck], tree.positions[stuck]):
            break
        positions[stuck] = tree.positions[stuck]
    return positions


def clear_of_walls(tree: Skeleton) -> Skeleton:
    """Limbs move aside. One that has no room to, as in a narrow gap, is thinner there."""
    walls = [each for each in tree.barriers if each.clearance and not each.roadmap]
    if not walls:
        return tree
    # Near its root, a trunk need not keep the clearance.
    is_thick = _BARK * tree.radii > np.minimum(0.3 * walls[0].clearance, tree.root_distances / 4)
    nodes = np.flatnonzero(is_thick & (tree.parents >= 0))
    if not len(nodes) or np.array_equal(positions := _pushed(tree, walls, nodes), tree.positions):
        return tree
    radii = tree.radii.copy()
    for wall in walls:
        room, needed, _ = _overlaps(tree, wall, positions, nodes)
        fits = np.clip(_BARK * room / np.maximum(needed, 1e-30), 0.1, 1)
        radii[nodes] = np.minimum(radii[nodes], tree.radii[nodes] * fits)
    return replace(tree, positions=positions, radii=radii)
