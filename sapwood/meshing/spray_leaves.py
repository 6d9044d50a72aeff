"""The leaves, blossom and fruit of sprays: a point for each instance, and each prototype's own.

A prototype of wood has several of leaves, from sparse to full. Each spray gets the one nearest to
what it really carries, and its own mean colour, so the season and any field still show.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .. import _core
from ..geometry import rotations
from ..skeleton import Skeleton
from ..skeleton.foliage import Foliage, Placements, Placer
from ..skeleton.layers import layer_of, name_and_variant
from ..skeleton.spray_recipe import STAYS_WHOLE
from ..skeleton.sprays import Sprays
from ..util.arrays import Array, Ints, Mask, means_by, ranks_within, rows
from . import curves, spray_wood
from .curves import Batch

# Sprays share a prototype of leaves while their leaves' number and size are within about the
# square roots of these ratios of the usual.
_COUNT_STEP, _SIZE_STEP = 2.6, 1.5
_MOST_STEPS, _KEYS = 3, 64  # a shape has a key for each size and number
# A prototype of leaves stands for at least this share of the sprays that have its wood.
_RAREST = 0.1


class _Kind(NamedTuple):
    """The forms that one stage picks among at random."""

    placer: Placer
    first: int
    variants: int


def _kinds(foliage: Foliage) -> Iterator[_Kind]:
    firsts = [i for i, form in enumerate(foliage.forms) if name_and_variant(form.shape)[1] == 1]
    for first, end in zip(firsts, [*firsts[1:], len(foliage.forms)], strict=False):
        if first in foliage.placers:
            yield _Kind(foliage.placers[first], first, end - first)


def can_be_instanced(tree: Skeleton) -> bool:
    """Not if leaves on the twigs turn to the camera, or were put there by no rule that is known."""
    foliage = tree.foliage
    has_placer = np.array([index in foliage.placers for index in range(len(foliage.forms))], bool)
    if has_placer.all():
        return True
    nodes = foliage.nodes[~has_placer[foliage.form_indices]]
    return bool(((tree.parents[nodes] < 0) | (tree.attribute(STAYS_WHOLE)[nodes] > 0)).all())


def _steps(ratios: Array, step: float) -> Array:
    """The nearest power of `step`, by comparisons, which round alike on every platform."""
    bounds = np.cumprod(np.full(_MOST_STEPS, step)) / np.sqrt(step)
    return np.searchsorted(np.append(1 / bounds[::-1], bounds), ratios)


class _LeafStats(NamedTuple):
    """What each spray that has any leaves of a kind carries."""

    sprays: Array
    samples: Array  # one of its leaves
    counts: Array
    sizes: Array  # the root mean square
    tints: Array
    # Within a spray, how much sizes and each channel of colours vary, over their means.
    size_spread: float
    tint_spread: Array


def _leaf_stats(foliage: Foliage, leaves: Array, owners: Array) -> _LeafStats:
    counts = np.bincount(owners)
    sprays = np.flatnonzero(counts)
    labels, samples = (np.cumsum(counts > 0) - 1)[owners], np.empty(len(sprays), np.intp)
    samples[labels] = leaves
    values = np.column_stack([np.square(foliage.sizes[leaves]), rows(foliage.colors, leaves)])
    means = means_by(labels, values)
    some = slice(None, None, len(leaves) // 2000 + 1)
    ratios = values[some] / np.maximum(means[labels[some]], 1e-30)
    spreads = np.sqrt(np.square(np.where(ratios > 0, ratios - 1, 0)).mean(axis=0))
    sizes = np.sqrt(np.maximum(means[:, 0], 1e-30))
    return _LeafStats(
        sprays, samples, counts[sprays], sizes, means[:, 1:], spreads[0] / 2, spreads[1:]
    )


def _hosts(tree: Skeleton, sprays: Sprays, placer: Placer) -> tuple[Array, Array]:
    """The prototypes' nodes that can carry leaves, by prototype and then at random; and how many
    each has. One that has none uses its tips."""
    members = np.flatnonzero(sprays.models >= 0)
    shapes, is_host = sprays.models[members], placer.hosts(tree)[members]
    is_host |= (np.bincount(shapes, is_host) == 0)[shapes] & tree.is_tip[members]
    members, shapes = members[is_host], shapes[is_host]
    order = np.argsort(shapes + _core.uniform_by_key(tree.ids[members], 0), kind="stable")
    return members[order].astype(np.int32), np.bincount(shapes)


def _placements(
    tree: Skeleton, sprays: Sprays, kind: _Kind, shapes: Array, counts: Array
) -> Placements:
    """So many on each of these prototypes. Fewer are the first of more, so none ever moves."""
    hosts, host_counts = _hosts(tree, sprays, kind.placer)
    own = np.repeat(shapes, counts)
    ranks, places = np.divmod(ranks_within(counts), host_counts[own])
    hosts = hosts[(np.cumsum(host_counts) - host_counts)[own] + places]
    # A second shape of the same stage must not take the first one's places.
    is_second = tree.foliage.placers.get(kind.first - 1) is kind.placer
    placed = kind.placer.placements(tree, hosts, (ranks + 1000 * is_second).astype(np.int32))
    is_behind = (sprays.models[placed.nodes] != own)[:, None]  # it was moved back onto the limb
    positions = np.where(is_behind, rows(tree.positions, hosts), placed.positions)
    back = rotations.inverted(rows(sprays.model_rotations, own))
    turns = rotations.product(back, placed.rotations)
    return Placements(
        hosts, spray_wood.in_frames(tree, sprays, own, positions), turns, placed.draws
    )


def _variant_keys(shapes: Array, counts: Array, sizes: Array) -> Array:
    """The same for sprays that share a prototype of leaves. One whose own would be rare takes the
    usual one that is nearest in leaf area."""
    usual = means_by(shapes, counts[:, None])[shapes, 0]
    keys = 8 * _steps(sizes / sizes.mean(), _SIZE_STEP) + _steps(counts / usual, _COUNT_STEP)
    keys, areas = keys + _KEYS * shapes, counts * sizes**2
    uses, totals = (
        np.bincount(keys, each, _KEYS * (shapes.max() + 1)).reshape(-1, _KEYS)
        for each in (None, areas)
    )
    least = np.minimum(_RAREST * uses.sum(axis=1), uses.max(axis=1))
    is_usual = uses >= least[:, None]
    rare = np.flatnonzero(~is_usual.ravel()[keys])
    means = np.where(is_usual, totals / np.maximum(uses, 1), np.inf)
    nearest = np.abs(means[shapes[rare]] - areas[rare, None]).argmin(axis=1)
    keys[rare] = _KEYS * shapes[rare] + nearest
    return keys


def _of_kind(
    tree: Skeleton, sprays: Sprays, anchors: Ints, kind: _Kind, stats: _LeafStats, first: int
) -> tuple[Batch, Batch]:
    """Its instances, and its prototypes' leaves. Those are numbered from `first`."""
    shapes, scales = sprays.shapes[stats.sprays], sprays.scales[stats.sprays]
    counts = stats.counts / np.square(scales, dtype=np.float64)
    keys, variants = np.unique(_variant_keys(shapes, counts, stats.sizes), return_inverse=True)
    # Each prototype has the mean leaf area of the sprays that it stands for.
    mean_counts, areas = means_by(variants, np.column_stack([counts, counts * stats.sizes**2])).T
    whole_counts = np.maximum(np.rint(mean_counts), 1).astype(np.intp)
    units = np.sqrt(areas / whole_counts)

    layer = layer_of(tree.foliage.forms[kind.first].shape)
    nodes = tree.foliage.nodes[stats.samples]
    times = curves.as_growth(tree, tree.times[nodes])
    instances = spray_wood.placing(tree, sprays, anchors, stats.sprays) | {
        "layer": layer,
        "spray": first + variants,
        "prototype": kind.first,
        "leaf_size": scales * units[variants],
        "tint": curves.opaque(stats.tints),
        "growth_time": times,
    }
    batch = curves.with_custom(Batch(np.array([len(shapes)]), instances), tree, nodes)

    own = _placements(tree, sprays, kind, keys // _KEYS, whole_counts)
    owners = np.repeat(np.arange(len(keys)), whole_counts)
    # Both have a mean of 0 and a variance of 1. Most leaves are dark and a few pale, as they grow.
    smallness, paleness = 12**0.5 * (own.draws[:, 0] - 0.5), 3.354 * (own.draws[:, 1] ** 2 - 1 / 3)
    leaves = {
        "position": own.positions / units[owners, None],  # a leaf is one unit, as on its own
        "spray": first + owners,
        "anchor": anchors[stats.sprays[np.unique(variants, return_index=True)[1]]][owners],
        "layer": layer,
        "prototype": kind.first + (own.draws[:, 0] * 999).astype(np.int32) % kind.variants,
        "leaf_rotation": own.rotations,
        "leaf_size": 1 - min(stats.size_spread, 0.4) * smallness,
        "leaf_lot": own.draws[:, 2],
        "growth_time": means_by(variants, times[:, None])[owners, 0],
        "tint_gain": np.outer(paleness, np.minimum(stats.tint_spread, 0.6)),
    }
    return curves.with_custom(batch, tree.foliage, stats.samples), Batch(whole_counts, leaves)


def laid_out(
    tree: Skeleton, sprays: Sprays, anchors: Ints
) -> tuple[Mask, list[Batch], list[Batch]]:
    """Returns which leaves are on no spray, the instances, and the prototypes' leaves in order."""
    foliage, first = tree.foliage, len(sprays.model_firsts) + 1
    owners, instances, prototypes = rows(sprays.owners, foliage.nodes), [], []
    for kind in _kinds(foliage):
        is_own = (foliage.form_indices >= kind.first) & (
            foliage.form_indices < kind.first + kind.variants
        )
        if len(leaves := np.flatnonzero(is_own & (owners >= 0))):
            stats = _leaf_stats(foliage, leaves, owners[leaves])
            batch, own = _of_kind(tree, sprays, anchors, kind, stats, first)
            instances.append(batch)
            prototypes.append(own)
            first += len(own.sizes)
    return owners < 0, instances, prototypes
