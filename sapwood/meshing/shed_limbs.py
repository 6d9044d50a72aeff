"""Shed wood as points for Blender, which shows it only while Growth plays a tree's life."""

import numpy as np

from .. import _core
from ..skeleton import Skeleton
from ..util.arrays import Array, Ints, indices_of, rows
from . import curves
from .curves import Batch, Part


def batch_of(tree: Skeleton, anchors: Ints) -> Batch:
    """One point for each node of each limb. `anchors` has the point of the wood for each node."""
    shed = tree.shed
    assert shed is not None
    # Each shed branch gets a root of its own, at the node that it grew from.
    above = indices_of(shed.ids, shed.parent_ids)
    firsts = np.flatnonzero(above < 0)
    count, seats = len(firsts), indices_of(tree.ids, shed.parent_ids[firsts])
    parents = np.append(np.full(count, -1), above + count).astype(np.int32)
    parents[count + firsts] = np.arange(count)
    own = np.append(firsts, np.arange(len(shed)))
    steps = np.concatenate([rows(tree.positions, seats), shed.segments]).astype(np.float64)
    branches = Skeleton(
        _core.sum_from_root(parents, steps).astype(np.float32),
        parents,
        shed.radii[own],
        np.zeros_like(parents),
    )

    nodes: Array
    nodes, offsets = branches.limbs()
    limbs = np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))
    sources: Array = nodes.copy()
    sources[offsets[:-1]] = nodes[offsets[:-1] + 1]  # a limb starts with its own radius and times
    is_kept = seats[branches.plant_ids[nodes]] >= 0
    nodes, limbs, sources = nodes[is_kept], limbs[is_kept], own[sources[is_kept]]
    seats = seats[branches.plant_ids[nodes]]
    twig = int(np.argmin(tree.radii + (tree.attribute("dead") > 0)))
    is_fork = np.diff(limbs, prepend=-1) > 0
    times = shed.times[sources] - is_fork * np.float32(tree.times.max() / 300)
    return Batch(
        np.array([len(nodes)]),
        {
            "part": Part.SHED,
            "position": rows(branches.positions, nodes),
            "radius": shed.radii[sources],
            "node": limbs,
            "anchor": anchors[seats],
            "root_distance": branches.root_distances[nodes],
            "growth_time": curves.as_growth(tree, np.maximum(times, 0)),
            "shed_time": curves.as_growth(tree, shed.shed_times[sources]),
            "tint": (*tree.attribute("color")[twig], 1),
        },
    )
