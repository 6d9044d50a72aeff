"""Roots that run out of a trunk and into the ground, and a foot under it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .. import _core
from ..geometry import ground
from ..util import checks
from ..util.arrays import Array, Mask, diagonal, eased, norms, rows, unit
from .levels import LEVEL
from .rebuilding import append_nodes, cut_back
from .skeleton import Skeleton

# Lengths are in radii of the trunk's base. A root starts this high, inside the trunk.
_RISE = 4.0
# How far the foot reaches below the root or the ground: enough for a slope of 60 degrees.
_DEPTH = 2.5
_DOWN_THE_TRUNK, _OVER_THE_GROUND, _IN_THE_FOOT = 9, 16, 6


class Buttresses(NamedTuple):
    roots: int
    size: float  # a root's radius, where it meets the ground
    reach: float
    seed: int
    sink: float = 0
    dive: float = 0


class _Chains(NamedTuple):
    """Chains of new nodes, a row each."""

    hosts: Array
    positions: Array
    radii: Array


def _up_the_trunks(tree: Skeleton, bases: Array, heights: Array) -> Array:
    """The last node of each trunk that is below this height and is not its tip."""
    nodes = bases
    while True:
        onward = tree.main_children[nodes]
        is_low = (tree.positions[onward, 2] <= heights) & ~tree.is_tip[onward]
        is_low &= tree.root_distances[onward] < 4 * _RISE * tree.radii[bases]
        if not is_low.any():
            return nodes
        nodes = np.where(is_low, onward, nodes)


def _feet(tree: Skeleton, bases: Array) -> _Chains:
    centres, radii = rows(tree.positions, bases).astype(np.float64), tree.radii[bases]
    around = (centres + np.outer(radii, way) for way in (*np.eye(3)[:2], *-np.eye(3)[:2]))
    reach = diagonal(tree.positions)  # how far above or below its root it looks for the ground
    lowest = np.min([ground.heights(tree.ground, each, reach) for each in around], axis=0)
    depths = np.maximum(centres[:, 2] - lowest, 0) + _DEPTH * radii
    shares = np.linspace(0, 1, _IN_THE_FOOT + 1)[1:]
    # A built stem may lean from its very foot, where an upright one would leave a gap.
    firsts = tree.main_children[bases]
    ways = unit(rows(tree.segments, firsts))
    is_built = (tree.attribute(LEVEL)[firsts] > 0) & (ways[:, 2] > 0.3)
    ways = np.where(is_built[:, None], ways / np.maximum(ways[:, 2:], 0.3), (0, 0, 1))
    positions = centres[:, None] - np.outer(depths, shares)[..., None] * ways[:, None]
    # Thinner than the trunk, which must stay the main limb.
    widest = 0.99 * tree.radii[firsts]
    return _Chains(bases, positions, np.repeat(widest[:, None], _IN_THE_FOOT, axis=1))


def _roots(tree: Skeleton, bases: Array, form: Buttresses) -> _Chains:
    numbers = np.tile(np.arange(form.roots), len(bases))
    bases = np.repeat(bases, form.roots)
    keys = (tree.ids[bases] * 64 + numbers).astype(np.int32)
    turn, girth, length, bend, phase = (_core.uniform_by_key(keys, form.seed + i) for i in range(5))
    centres, trunks = rows(tree.positions, bases).astype(np.float64), tree.radii[bases][:, None]
    girths = form.size * (0.6 + 0.65 * girth[:, None])
    lengths = form.reach * (0.25 + 0.6 * length + 0.4 * girth)[:, None]
    angles = 2 * np.pi * (numbers + 0.75 * turn) / form.roots

    along = np.linspace(0, 1, _OVER_THE_GROUND)
    winding = np.outer(bend - 0.5, along) + 0.55 * along * np.sin(7 * along + 6.3 * phase[:, None])
    headings = angles[:, None] + 1.1 * winding
    ways = np.stack([np.cos(headings), np.sin(headings), 0 * headings], axis=2)
    first_steps = 0.85 + 0.4 * girths + 0.13 * np.minimum(lengths, 3)
    steps = np.where(along > 0, lengths / (len(along) - 1), first_steps) * trunks
    level = centres[:, None] + np.cumsum(ways * steps[..., None], axis=1)
    radii = girths * trunks * (0.6 + 0.4 * (1 - along) ** 1.5)
    heights = ground.heights(tree.ground, level.reshape(-1, 3), diagonal(tree.positions))
    heights = heights.reshape(radii.shape) - form.dive * np.cumsum(steps, axis=1)
    # Only its back shows, less and less of it, and it rises and dips.
    dips = 0.2 * np.sin(9 * along + 9 * phase[:, None]) * eased(along, 0, 0.3)
    level[..., 2] = heights + radii * (dips - 0.25 - 0.5 * along**0.6 - 1.2 * eased(along, 0.5, 1))
    level[..., 2] -= form.sink * radii * (0.9 + dips + 1.2 * eased(along, 0, 0.3))

    tops = np.maximum(heights[:, 0], centres[:, 2]) + _RISE * trunks[:, 0] * (0.7 + 0.5 * girth)
    hosts = _up_the_trunks(tree, bases, tops)
    start, end = rows(tree.positions, hosts)[:, None], level[:, :1]
    knee = centres[:, None] + ways[:, :1] * (trunks * (1.02 - 0.95 * girths))[..., None]
    knee[..., 2] = end[..., 2] + (0.55 + 0.2 * form.sink) * trunks
    shoulder = start + ways[:, :1] * (tree.radii[hosts][:, None] * (1.0 - girths))[..., None]
    shoulder[..., 2] += 0.2 * (knee - start)[..., 2]
    t = np.linspace(0, 1, _DOWN_THE_TRUNK + 2)[1:-1, None]
    falling = (1 - t) ** 3 * start + 3 * t * (1 - t) * ((1 - t) * shoulder + t * knee) + t**3 * end
    radii = np.hstack([radii[:, :1] * np.minimum(0.45 + 0.9 * t.T, 1), radii])
    widest = 0.9 * tree.radii[tree.main_children[hosts]][:, None]
    return _Chains(hosts, np.hstack([falling, level]), np.minimum(radii, widest))


def _nodes_of(tree: Skeleton, chains: _Chains, first: int) -> tuple[Array, ...]:
    """Their positions, parents, origins, times and radii, if they are numbered from `first`."""
    count, length = chains.radii.shape
    parents = first - 1 + np.arange(count * length).reshape(count, length)
    parents[:, 0] = chains.hosts
    origins = np.repeat(tree.plant_ids[chains.hosts], length)
    # They spread as the tree ages.
    times = tree.times[chains.hosts][:, None]
    times = times + (0.6 * tree.times.max() - times).clip(0) * np.linspace(0.1, 1, length) ** 2
    radii = chains.radii.astype(np.float32)
    return chains.positions.reshape(-1, 3), parents.ravel(), origins, times.ravel(), radii.ravel()


def _with_chains(tree: Skeleton, every: list[_Chains]) -> Skeleton:
    firsts = np.cumsum([len(tree), *(each.radii.size for each in every)])
    parts = (_nodes_of(tree, chains, first) for chains, first in zip(every, firsts, strict=False))
    positions, parents, origins, times, radii = map(np.concatenate, zip(*parts, strict=True))
    longer = append_nodes(tree, positions, parents, origins)
    normals = np.zeros((len(longer), 3), np.float32)
    normals[len(tree) :, 2] = 1  # what clings does not sway
    if "normal" in tree.attributes:
        normals[: len(tree)] = tree.normals
    own = {
        "time": np.append(tree.times, times.astype(np.float32)),
        "bare": np.append(tree.is_bare, np.ones(len(radii), bool)),
        "normal": normals,
    }
    if "pipe_radius" in tree.attributes:
        own["pipe_radius"] = np.append(tree.attributes["pipe_radius"], radii)
    values = {**longer.attributes, **own}
    return replace(longer, radii=np.append(tree.radii, radii), attributes=values)


def _short_of_walls(tree: Skeleton, first: int) -> Skeleton:
    """Cuts the nodes from `first` on where they would enter an obstacle, except from above."""
    ends = tree.positions[first:]
    starts, is_stopped = ends - tree.segments[first:], np.zeros(len(tree), bool)
    for barrier in tree.barriers:
        is_wall = np.abs(barrier.surface.closest_points(ends).normals[:, 2]) < 0.5
        is_stopped[first:] |= barrier.surface.blocks(starts, ends) & is_wall
    return cut_back(tree, tree.sum_from_root(is_stopped) == 0) if is_stopped.any() else tree


def with_buttresses(tree: Skeleton, form: Buttresses, only: Mask) -> Skeleton:
    """The old nodes stay as they are, and first."""
    bases = np.flatnonzero((tree.parents < 0) & ~tree.is_tip & (tree.radii > 0) & only)
    bases = bases[norms(rows(tree.segments, tree.main_children[bases])) > 0]
    if not len(bases):
        return tree
    added = _IN_THE_FOOT + form.roots * (_DOWN_THE_TRUNK + _OVER_THE_GROUND)
    checks.room_for(len(tree) + len(bases) * added, checks.MAX_NODES, "nodes")
    feet = _feet(tree, bases)
    if not form.roots:
        return _with_chains(tree, [feet])
    rooted = _with_chains(tree, [feet, _roots(tree, bases, form)])
    return _short_of_walls(rooted, len(tree) + feet.radii.size)
