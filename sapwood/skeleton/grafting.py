"""Puts new growth onto an existing skeleton."""

from dataclasses import replace

import numpy as np

from ..geometry import attributes
from ..util.arrays import Array, Mask
from .rebuilding import append_nodes, filled, with_attributes, with_radii
from .skeleton import Skeleton
from .thickness import pipe_radii


def add_stem(stock: Skeleton, start: int, path: Array, is_bare: Mask) -> Skeleton:
    """Adds a chain of nodes along `path`. `is_bare` has an entry for `start`, then one for each."""
    old, new = len(stock), np.arange(len(path))
    parents = np.where(new == 0, start, old + new - 1)
    longer = append_nodes(stock, path, parents, np.full(len(path), start))
    bare = np.append(stock.is_bare, is_bare[1:])
    bare[start] = is_bare[0]
    times = stock.times[start] + np.cumsum(longer.segment_lengths[old:])
    birth = np.append(stock.birth, stock.birth[start] + 1 + new).astype(np.int32)
    return with_attributes(
        replace(longer, birth=birth), bare=bare, time=np.append(stock.times, times.astype("f"))
    )


def graft(stock: Skeleton, sites: Array, shoots: Skeleton) -> Skeleton:
    """Joins `shoots`, which was grown with the stock's nodes `sites` as its roots."""
    count = len(sites)
    renumbered = np.concatenate([sites, len(stock) + np.arange(len(shoots) - count), [-1]])
    origins = sites[shoots.at_root(np.arange(len(shoots))).astype(np.intp)[count:]]
    joined = append_nodes(
        stock, shoots.positions[count:], renumbered[shoots.parents[count:]], origins
    )
    joined = replace(
        joined,
        birth=np.append(stock.birth, stock.birth.max() + shoots.birth[count:]),
        attractors=np.concatenate([stock.attractors, shoots.attractors]),
        reached_by=np.append(stock.reached_by, renumbered[shoots.reached_by].astype(np.int32)),
        joins=np.concatenate([stock.joins, renumbered[shoots.joins].astype(np.int32)]),
        stop=shoots.stop,
        record=shoots.record,
    )
    times = np.append(stock.times, stock.times[origins] + shoots.times[count:])
    return with_attributes(_with_attributes_of(joined, stock, shoots, count), time=times)


def _with_attributes_of(
    joined: Skeleton, stock: Skeleton, shoots: Skeleton, roots: int
) -> Skeleton:
    """The new nodes keep their own values, and have their sites' only where they had none."""
    names = shoots.attributes.keys() - {"id", "time"}
    if not names:
        return joined
    kinds, old = attributes.merged_kinds([stock, shoots]), filled(stock, names)
    parts = [
        ({name: old[name] for name in sorted(names & old.keys())}, len(stock)),
        ({name: shoots.attributes[name][roots:] for name in sorted(names)}, len(shoots) - roots),
    ]
    both = {**joined.attributes, **attributes.concatenated(parts, kinds)}
    return replace(joined, attributes=both, kinds=kinds)


def with_pipe_radii(skeleton: Skeleton, step: float) -> Skeleton:
    """A stand-in thickness, for a skeleton that is shown before any Thickness stage."""
    return with_scanned_radii(
        with_radii(skeleton, pipe_radii(skeleton.parents, 2.2) * step / 10, 2.2)
    )


def with_scanned_radii(skeleton: Skeleton) -> Skeleton:
    """Where wood has grown on a traced tree, that keeps its radii, and the new wood fits them."""
    scanned = skeleton.attributes.get("scanned_radius")
    if scanned is None or not scanned.any():
        return skeleton
    is_first = (scanned == 0) & (scanned[skeleton.parents_or_self] > 0)
    room = scanned[skeleton.parents_or_self] / np.maximum(skeleton.radii, 1e-30)
    shrinking = 1 + skeleton.sum_from_root(is_first * (np.minimum(room, 1) - 1))
    return with_radii(skeleton, np.where(scanned > 0, scanned, skeleton.radii * shrinking), None)
