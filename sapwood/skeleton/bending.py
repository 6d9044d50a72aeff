"""Bends one limb, with all that it carries."""

from dataclasses import replace

import numpy as np

from ..geometry import rotations
from ..util.arrays import Array, Mask, rows, unit
from .skeleton import Skeleton


def _run_to(tree: Skeleton, node: int, length: float | None) -> Mask:
    """The nodes that bend: back from `node` by this length, or to where its limb starts."""
    is_before = (tree.sum_beyond(np.arange(len(tree)) == node) > 0) & (tree.parents >= 0)
    if length is None:
        return is_before & (tree.branch_orders == tree.branch_orders[node])
    return is_before & (tree.root_distances > tree.root_distances[node] - length) | (
        np.arange(len(tree)) == node
    )


def _turns(axis: Array, angles: Array) -> Array:
    return np.column_stack([np.cos(angles / 2), np.outer(np.sin(angles / 2), axis)])


def bent(tree: Skeleton, node: int, move: Array, length: float | None) -> Skeleton:
    """The limb curves evenly until, from its base, the node lies toward its goal. It keeps its
    length."""
    run = np.flatnonzero(_run_to(tree, node, length))
    arm = tree.segments[run].sum(axis=0, dtype=np.float64)
    (start, goal), lengths = unit(np.array([arm, arm + move])), tree.segment_lengths
    axis = unit(np.cross(start, goal)[None])[0]
    if not axis.any():
        return tree
    across, steps = np.cross(axis, start), np.zeros(len(tree))
    steps[run] = lengths[run] / lengths[run].sum()
    # A part of the turn is at the base, or a hard pull would curl the limb up.
    steps *= 0.75
    steps[run[0]] += 0.25
    shares = tree.sum_from_root(steps)
    angle = wanted = float(np.arctan2(goal @ across, goal @ start))
    for _ in range(8):
        reached = rotations.rotated(_turns(axis, angle * shares[run]), tree.segments[run]).sum(
            axis=0
        )
        got = np.arctan2(reached @ across, reached @ start) % (2 * np.pi)
        angle = float(np.clip(angle + 1.5 * (wanted - got), 0, 1.5 * np.pi))

    turns = _turns(axis, angle * shares)
    changes = rotations.rotated(turns, tree.segments) - tree.segments
    positions = (tree.positions + tree.sum_from_root(changes)).astype(np.float32)

    def carried(points: Array, nodes: Array) -> Array:
        offsets = rotations.rotated(rows(turns, nodes), points - rows(tree.positions, nodes))
        is_moved = (nodes >= 0) & (shares[nodes] > 0)
        return np.where(is_moved[:, None], rows(positions, nodes) + offsets, points).astype("f")

    leaves = tree.foliage
    return replace(
        tree,
        positions=positions,
        attractors=carried(tree.attractors, tree.reached_by),
        foliage=replace(
            leaves,
            positions=carried(leaves.positions, leaves.nodes),
            rotations=rotations.product(rows(turns, leaves.nodes), leaves.rotations).astype("f"),
        ),
    )
