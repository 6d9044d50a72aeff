"""Adds, drops and moves nodes, and carries everything that hangs on them along."""

from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any

import numpy as np

from .. import _core
from ..geometry import Points, attributes, rotations
from ..util import checks
from ..util.arrays import Array, Floats, Ints, Mask, renumbering, rows, unit
from . import history, layers, levels
from .clearance import kept_clear
from .foliage import Foliage
from .proximity import shares_back
from .skeleton import PLAIN_WOOD, Skeleton


def rebuild(
    old: Skeleton, sources: Array, parents: Array, heirs: Array, back: Floats | None = None
) -> Skeleton:
    """The one routine through which a skeleton's nodes are renumbered.

    New node i has parent `parents[i]` and the values of old node `sources[i]`, blended by the share
    `back[i]` toward those of that node's old parent. `heirs[j]` is the new node that gets the
    attractors, joins and leaves of old node j.
    """

    def carried(values: attributes.Values, kinds: attributes.Kinds) -> dict[str, Any]:
        if back is None:
            return attributes.taken(values, sources)
        return attributes.blended(values, kinds, sources, old.parents_or_self[sources], back)

    new_nodes = np.append(heirs, [-1]).astype(np.int32)  # so that "no node" maps to itself
    return replace(
        old,
        **carried({"positions": old.positions, "radii": old.radii, "birth": old.birth}, {}),
        parents=parents.astype(np.int32),
        reached_by=new_nodes[old.reached_by],
        joins=new_nodes[old.joins],
        attributes=carried(old.attributes, old.kinds),
        foliage=replace(old.foliage, nodes=new_nodes[old.foliage.nodes]),
    )


def reordered(old: Skeleton, sources: Array, parents: Array) -> Skeleton:
    """Of only these nodes, in this order. `parents` is in the old numbers."""
    new_nodes = renumbering(sources, len(old))
    return rebuild(old, sources, new_nodes[parents[sources]], new_nodes[:-1])


def restricted(old: Skeleton, is_own: Mask, keeps_unreached: bool = False) -> Skeleton:
    """Without the attractors, joins and leaves of the other nodes."""
    has_reached = np.append(is_own, keeps_unreached)[old.reached_by]
    return replace(
        old,
        attractors=old.attractors[has_reached],
        reached_by=old.reached_by[has_reached],
        joins=old.joins[is_own[old.joins].all(axis=1)],
        foliage=old.foliage.subset(np.flatnonzero(is_own[old.foliage.nodes])),
    )


def keep_nodes(old: Skeleton, kept: Mask) -> Skeleton:
    """Drops the other nodes; their nearest kept ancestors stand in for them. Roots always stay."""
    kept = kept | (old.parents < 0)
    sources, numbers = np.flatnonzero(kept), np.zeros(len(old) + 1)
    numbers[sources], numbers[-1] = np.arange(len(sources)), -1
    # With each kept node made a root, a sum from the root is the number of the nearest kept one.
    numbers[:-1] = _core.sum_from_root(np.where(kept, np.int32(-1), old.parents), numbers[:-1])
    new_nodes = numbers.astype(np.int32)
    return rebuild(old, sources, new_nodes[old.parents[sources]], new_nodes[:-1])


def cut_back(old: Skeleton, kept: Mask) -> Skeleton:
    """`keep_nodes` for whole branches: their joins and leaves go with them."""
    leaves = old.foliage.subset(np.flatnonzero(kept[old.foliage.nodes]))
    joins = old.joins[kept[old.joins].all(axis=1)]
    return keep_nodes(replace(old, joins=joins, foliage=leaves), kept)


def _moved_leaves(old: Skeleton, shifts: Floats) -> Foliage:
    leaves = old.foliage
    positions = leaves.positions + rows(shifts, leaves.nodes)
    if not len(own := layers.attached_leaves(leaves)):
        return replace(leaves, positions=positions)
    nodes, places = leaves.nodes[own], rows(leaves.positions, own)
    before, backs = rows(old.segments, nodes), shares_back(old, nodes, places)[:, None]
    after = before + rows(shifts, nodes) - rows(shifts, old.parents_or_self[nodes])
    ends, turns = rows(old.positions, nodes), rotations.between(unit(before), unit(after))
    offsets = rotations.rotated(turns, places - ends + before * backs)
    positions[own] = ends + rows(shifts, nodes) - after * backs + offsets
    turned = leaves.rotations.copy()
    turned[own] = rotations.product(turns, turned[own])
    return replace(leaves, positions=positions, rotations=turned)


def move_nodes(old: Skeleton, positions: Array) -> Skeleton:
    """Reached attractors and leaves move with their nodes. Pins and barriers hold nodes back."""
    if old.barriers or "pinned" in old.attributes:
        positions = kept_clear(old, positions)
    positions = positions.astype(np.float32, copy=False)
    shifts = np.concatenate([positions - old.positions, np.zeros((1, 3), np.float32)])
    moved = replace(
        old,
        positions=positions,
        attractors=old.attractors + rows(shifts, old.reached_by),
        foliage=_moved_leaves(old, shifts),
    )
    return _with_measures_of(old, moved, _TOPOLOGY_MEASURES)


def with_positions(old: Skeleton, positions: Array) -> Skeleton:
    """Nothing else moves."""
    moved = replace(old, positions=positions.astype(np.float32, copy=False))
    return _with_measures_of(old, moved, _TOPOLOGY_MEASURES)


def append_nodes(old: Skeleton, positions: Array, parents: Array, origins: Array) -> Skeleton:
    """Adds nodes with fresh ids. Each takes its other values from the old node `origins` names."""
    checks.room_for(len(old) + len(parents), checks.MAX_NODES, "nodes")

    def longer(values: Array) -> Array:
        return np.concatenate([values, rows(values, origins)])

    values = {name: longer(each) for name, each in old.attributes.items()}
    values["id"] = np.append(old.ids, fresh_ids(old, len(parents)))
    for name in values.keys() & {"pinned", "scanned_radius", *levels.NOT_INHERITED}:
        values[name][len(old) :] = 0
    return replace(
        old,
        positions=np.concatenate([old.positions, positions.astype(np.float32, copy=False)]),
        parents=np.concatenate([old.parents, parents.astype(np.int32, copy=False)]),
        radii=longer(old.radii),
        birth=longer(old.birth),
        attributes=values,
    )


def _last_id(skeleton: Skeleton) -> int:
    return int(max(skeleton.ids.max(), skeleton.shed.ids[-1] if skeleton.shed else 0))


def fresh_ids(skeleton: Skeleton, count: int) -> Ints:
    first = _last_id(skeleton) + 1
    return np.arange(first, first + count, dtype=np.int32)


def with_attributes(skeleton: Skeleton, **attributes: Array) -> Skeleton:
    return with_settings(skeleton, attributes={**skeleton.attributes, **attributes})


def add_foliage(skeleton: Skeleton, more: Foliage) -> Skeleton:
    return with_settings(skeleton, foliage=skeleton.foliage.joined(more))


def with_radii(skeleton: Skeleton, radii: Array, exponent: float | None) -> Skeleton:
    """`exponent` is that of the pipe model which the radii follow, if they do."""
    kept = {name: each for name, each in skeleton.attributes.items() if name != "pipe_radius"}
    return with_settings(skeleton, radii=radii.astype("f"), exponent=exponent, attributes=kept)


_TOPOLOGY_MEASURES = ["parents_or_self", "child_counts", "is_tip", "plant_ids", "tip_counts"]
_SHAPE_MEASURES = [
    *_TOPOLOGY_MEASURES,
    *("segments", "segment_lengths", "root_distances", "tip_distances", "leading_children"),
]
_RADIUS_MEASURES = ["main_children", "branch_orders"]


def with_settings(old: Skeleton, **changes: Any) -> Skeleton:
    """`replace` for what moves no node. It keeps the cached measures that are still true."""
    if "radii" in changes:
        new, measures = replace(old, **changes), _SHAPE_MEASURES
    else:  # nothing that a skeleton checks has changed
        new, measures = object.__new__(type(old)), _SHAPE_MEASURES + _RADIUS_MEASURES
        vars(new).update({each.name: getattr(old, each.name) for each in fields(old)} | changes)
    return _with_measures_of(old, new, measures)


def _with_measures_of(old: Skeleton, new: Skeleton, measures: list[str]) -> Skeleton:
    vars(new).update({name: vars(old)[name] for name in measures if name in vars(old)})
    return new


def filled(skeleton: Skeleton, names: Iterable[str]) -> dict[str, Array]:
    """Its attributes, and those of these built-in ones whose default is not zero."""
    own_defaults = {"time", "pipe_radius", *PLAIN_WOOD}.intersection(names)
    defaults = {name: skeleton.attribute(name) for name in sorted(own_defaults)}
    return {**defaults, **skeleton.attributes}


def with_nearest_attributes(
    skeleton: Skeleton, source: Points | Skeleton, is_new: Mask
) -> Skeleton:
    """Nodes take the attributes of the nearest element of `source`; old ones keep their own."""
    is_skeleton = isinstance(source, Skeleton)
    given = attributes.custom(source.attributes) if is_skeleton else source.attributes
    if not given:
        return skeleton
    nearest = _core.nearest_points(source.positions, skeleton.positions)
    found, kinds = dict(skeleton.attributes), dict(skeleton.kinds)
    for old_name, values in attributes.taken(given, nearest).items():
        is_reserved = not is_skeleton and old_name in (*attributes.BUILT_IN, *attributes.OF_YEARS)
        name = attributes.unreserved(old_name, is_reserved)
        if name in found and found[name].shape == values.shape:
            values[~is_new] = found[name][~is_new]
        found[name], kinds[name] = values, source.kind_of(old_name)
    return with_settings(skeleton, attributes=found, kinds=kinds)


def merge(first: Skeleton, second: Skeleton) -> Skeleton:
    """Both in one skeleton, with all the roots in front."""
    checks.room_for(len(first) + len(second), checks.MAX_NODES, "nodes")
    checks.room_for(len(first.attractors) + len(second.attractors), checks.MAX_POINTS, "attractors")
    checks.room_for(len(first.foliage) + len(second.foliage), checks.MAX_LEAVES, "leaves")

    def shifted(nodes: Ints) -> Array:
        return np.where(nodes < 0, nodes, nodes + len(first))

    kinds = attributes.merged_kinds([first, second])
    names = sorted({*first.attributes, *second.attributes})
    merged = attributes.concatenated(
        [(filled(each, names), len(each)) for each in (first, second)], kinds
    )
    offset = _last_id(first) + 1
    merged["id"] = np.append(first.ids, second.ids + offset)
    leaves = replace(second.foliage, nodes=shifted(second.foliage.nodes))
    both = replace(
        first,
        positions=np.concatenate([first.positions, second.positions]),
        parents=np.append(first.parents, shifted(second.parents)),
        radii=np.append(first.radii, second.radii),
        birth=np.append(first.birth, second.birth),
        attractors=np.concatenate([first.attractors, second.attractors]),
        reached_by=np.append(first.reached_by, shifted(second.reached_by)),
        joins=np.concatenate([first.joins, shifted(second.joins)]),
        attributes=merged,
        kinds=kinds,
        shed=history.joined([first.shed, second.shed and second.shed.renumbered(offset)]),
        foliage=first.foliage.joined(leaves),
        exponent=first.exponent if first.exponent == second.exponent else None,
        record=first.record or second.record,
        marker=first.marker or second.marker,
        strands=first.strands or second.strands,
        sprays=first.sprays or second.sprays,
        outlines=first.outlines + second.outlines,
        ground=first.ground or second.ground,
        leaf_picture=first.leaf_picture or second.leaf_picture,
        bark_pictures=first.bark_pictures or second.bark_pictures,
        leaf_season=first.leaf_season or second.leaf_season,
        barriers=first.barriers + tuple(b for b in second.barriers if b not in first.barriers),
    )
    return reordered(both, np.argsort(both.parents >= 0, kind="stable"), both.parents)


def separate(skeleton: Skeleton) -> list[Skeleton]:
    """One skeleton for each root. Joins between plants, and unreached attractors, are dropped."""
    masks = (skeleton.plant_ids == root for root in np.flatnonzero(skeleton.parents < 0))
    return [
        reordered(restricted(skeleton, is_own), np.flatnonzero(is_own), skeleton.parents)
        for is_own in masks
    ]
