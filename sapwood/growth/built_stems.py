"""Stems of a given length and shape, as the Stems and Branch stages make them."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from ..skeleton import Skeleton, levels
from ..skeleton.bark import BARK_KINDS, LOOK
from ..util import checks
from ..util.arrays import Array, Floats, Ints, at, ranks_within, rows
from .adding import extended
from .directing import cleared

MAX_NODES = 1_000_000
# A flare fades over about this many radii.
_FLARE_RADII = 2.5
# A ring's height, in radii; and how far it swells the stem and darkens it, by kind.
_RING_RADII = 0.22
_RINGS = {"JOINTS": (0.14, 0.6), "SCARS": (-0.04, 0.55)}
# A green stalk's Bark Scale in its own lengths: so large that no pattern shows.
_STALK_SCALE = 12


class Shoots(NamedTuple):
    """By stem."""

    sites: Array  # the node that it starts at
    directions: Floats
    sides: Floats
    keys: Ints
    lengths: Array
    radii: Array


class _Points(NamedTuple):
    stems: Array
    shares: Array
    rings: Array  # about 1 on one


def _even_points(count: int, segments: int) -> _Points:
    stems, ranks = np.divmod(np.arange(count * segments), segments)
    return _Points(stems, (ranks + 1) / segments, np.zeros(len(stems)))


def _ringed_points(shoots: Shoots, counts: Array, own: Any, seed: int) -> _Points:
    """Three for each ring, and the tip."""
    stems, ranks = np.repeat(np.arange(len(counts)), counts), ranks_within(counts)
    numbers, parts = np.divmod(ranks, 3)
    keys = (shoots.keys[stems] + 7919 * numbers.astype(np.int64)).astype(np.int32)
    shifts, depths = (_core.uniform_by_key(keys, seed + each) - 0.5 for each in (2, 3))
    is_uneven = own.rings == "SCARS"
    height = np.minimum(_RING_RADII * shoots.radii / (1 + is_uneven), own.ring_gap / 5)[stems]
    distances = (numbers + 1 + 0.55 * is_uneven * shifts) * own.ring_gap + (parts - 1) * height
    is_tip = ranks == counts[stems] - 1
    shares = np.where(is_tip, 1, distances / shoots.lengths[stems])
    return _Points(stems, shares, (parts == 1) * (1 + 1.2 * is_uneven * depths))


def check_room(tree: Skeleton, count: float, cause: str) -> None:
    checks.room_for(len(tree) + int(count), MAX_NODES, f"nodes by its Count and {cause}")


def _points(tree: Skeleton, shoots: Shoots, own: Any, seed: int) -> _Points:
    if own.rings == "NONE":
        return _even_points(len(shoots.keys), own.segments)
    counts = 3 * np.maximum(np.floor(shoots.lengths / own.ring_gap - 0.5), 0) + 1
    check_room(tree, counts.sum(), "Ring Gap")
    return _ringed_points(shoots, counts.astype(np.intp), own, seed)


def _radii(shoots: Shoots, points: _Points, own: Any) -> Array:
    bases, distances = shoots.radii[points.stems], points.shares * shoots.lengths[points.stems]
    flares = 1 + own.flare * np.exp(-distances / (_FLARE_RADII * bases + 1e-30))
    swells = 1 + _RINGS.get(own.rings, (0,))[0] * points.rings
    # An ellipsoid, short of its very tip.
    swells *= 1 + own.swell * (np.sqrt(1.01 - (2 * points.shares - 1) ** 2) - 1)
    return bases * (1 - min(own.taper, 0.99) * points.shares) * flares * swells


def darkened_at_rings(tree: Skeleton, colors: Array) -> Array:
    if (rings := tree.attributes.get(levels.RING)) is None:
        return colors
    return colors * (1 - rings[:, None]).astype(np.float32)


def _stalk_values(shoots: Shoots, points: _Points, own: Any, shades: Array) -> dict[str, Any]:
    colors = np.broadcast_to(at(own.stalk_color, points.stems), (len(shades), 3))
    smooth = list(BARK_KINDS).index("SMOOTH")
    plain = {"furrows": 0, "marks": 0, **dict(zip(LOOK, (smooth, 0, 0), strict=True))}
    scale = _STALK_SCALE * shoots.lengths[points.stems]
    return {"color": colors * (1 - shades[:, None]), "bark_scale": scale, **plain}


def _with_values(tree: Skeleton, first: int, given: dict[str, Any]) -> Skeleton:
    """On the nodes from `first` on. The roots that they start at show them too."""
    starts = first + np.flatnonzero(tree.parents[tree.parents[first:]] < 0)
    found = {}
    for name, values in given.items():
        like = np.atleast_1d(values)
        like = (
            like if like.dtype == bool or name in (levels.LEVEL, levels.KEY) else like.astype("f")
        )
        found[name] = np.array(tree.attribute(name, like))
        found[name] = found[name][:, :3].copy() if name == "color" else found[name]
        found[name][first:] = values
        if name not in levels.NOT_INHERITED:
            found[name][tree.parents[starts]] = found[name][starts]
    found[levels.IS_NEWEST][:first] = False
    return replace(tree, attributes={**tree.attributes, **found})


def with_stems(tree: Skeleton, shoots: Shoots, own: Any, seed: int) -> Skeleton:
    """`own` has the values of a stage that shapes stems, each plain or by stem."""
    points, old = _points(tree, shoots, own, seed), len(tree)
    offsets = np.searchsorted(points.stems, np.arange(len(shoots.keys) + 1)).astype(np.int32)
    floors = tree.positions[tree.plant_ids[shoots.sites], 2]
    bends = (np.radians(own.curve), 3 * own.sag, own.wander, np.radians(own.twist))
    shapes = np.column_stack(np.broadcast_arrays(shoots.lengths, *bends, floors)).astype(float)
    frames = (rows(tree.positions, shoots.sites), shoots.directions, shoots.sides)
    positions, sides = _core.grow_stems(
        *frames, shapes, shoots.keys, offsets, points.shares, own.stiffness, seed
    )
    parents = old - 1 + np.arange(len(positions))
    parents[offsets[:-1]] = shoots.sites
    is_root, radii = tree.parents[shoots.sites] < 0, tree.radii.copy()
    radii[shoots.sites[is_root]] = shoots.radii[is_root] * (1 + own.flare)
    stock = replace(tree, radii=radii)
    grown = extended(stock, positions, parents, _radii(shoots, points, own))
    orders = np.where(is_root, 0, tree.branch_orders[shoots.sites] + 1).astype(np.int32)
    shades = np.minimum(_RINGS.get(own.rings, (0, 0))[1] * points.rings, 1)
    values = {levels.LEVEL: orders[points.stems] + 1, levels.KEY: shoots.keys[points.stems]}
    values |= {levels.SIDE: sides, levels.IS_NEWEST: np.ones(len(sides), bool)}
    values |= {levels.RING: shades} if shades.any() else {}
    values |= _stalk_values(shoots, points, own, shades) if own.is_stalk else {}
    return cleared(_with_values(grown, old, values))
