"""The wood of sprays: a point for each instance, and the curves of each prototype."""

from dataclasses import replace

import numpy as np

from .. import _core
from ..geometry import rotations
from ..skeleton import Skeleton
from ..skeleton.foliage import Foliage
from ..skeleton.rebuilding import rebuild
from ..skeleton.sprays import Sprays
from ..util.arrays import Array, Floats, Ints, means_by, norms, rows
from . import curves
from .curves import Batch, LimbPoints
from .tables import Table

# A bud's length in radii of its twig; and its neck, belly and point, by their way back and swell.
_BUD_RADII, _BUD = 6, ((1, 0.85), (0.62, 1.45), (0, 0.3))


def in_frames(tree: Skeleton, sprays: Sprays, shapes: Array, points: Array) -> Floats:
    """From the plant's space to that of each point's prototype."""
    bases = rows(tree.positions, tree.parents[sprays.model_firsts[shapes]])
    return rotations.rotated(
        rotations.inverted(rows(sprays.model_rotations, shapes)), points - bases
    )


def placing(tree: Skeleton, sprays: Sprays, anchors: Ints, chosen: Array) -> curves.Columns:
    """What the instances of these sprays' wood and leaves share. `anchors` is by spray."""
    firsts = sprays.firsts[chosen]
    return {
        "position": rows(tree.positions, tree.parents[firsts]),
        "anchor": anchors[chosen],
        "leaf_rotation": rows(sprays.rotations, chosen),
        "leaf_lot": _core.uniform_by_key(tree.ids[firsts], 0),
    }


def instances(tree: Skeleton, sprays: Sprays, anchors: Ints) -> Batch:
    """`anchors` has each spray's point of the wood."""
    nodes = np.flatnonzero(sprays.owners >= 0)
    tints = means_by(sprays.owners[nodes], rows(tree.attribute("color"), nodes)[:, :3])
    ends = _core.max_beyond(tree.parents, tree.times.astype(np.float64))[sprays.firsts]
    # A shoot that wakes on old wood starts then, and not when that wood grew.
    before, first = (tree.times[each] for each in (tree.parents[sprays.firsts], sprays.firsts))
    starts = np.maximum(before, first - np.float32(tree.times.max() / 100))
    values = placing(tree, sprays, anchors, np.arange(len(sprays))) | {
        "spray": sprays.shapes + 1,
        "leaf_size": sprays.scales,
        "tint": curves.opaque(tints),
        "growth_time": curves.as_growth(tree, starts),
        "growth_end": np.maximum(curves.as_growth(tree, ends), 1e-6),
    }
    return curves.with_custom(Batch(np.array([len(sprays)]), values), tree, sprays.firsts)


def _models(tree: Skeleton, sprays: Sprays) -> tuple[Skeleton, Array]:
    """The prototypes as one skeleton with a root each, and the node that each of its nodes was."""
    count, members = len(sprays.model_firsts), np.flatnonzero(sprays.models >= 0)
    members = members[np.argsort(sprays.models[members], kind="stable")]
    sources = np.append(tree.parents[sprays.model_firsts], members)
    numbers = np.full(len(tree), -1)
    numbers[members] = count + np.arange(len(members))
    parents = np.append(np.full(count, -1), numbers[tree.parents[members]])
    parents[numbers[sprays.model_firsts]] = np.arange(count)
    bare = replace(
        tree, foliage=Foliage(), joins=tree.joins[:0], reached_by=tree.reached_by * 0 - 1
    )
    return rebuild(bare, sources, parents, numbers), sources


def _with_buds(points: Table) -> Table:
    """Each twig ends in a bud, within the length that it had."""
    is_last = np.diff(points["limb_id"], append=-1) != 0
    lasts, budded = (
        np.flatnonzero(is_last),
        points.in_order(np.repeat(np.arange(len(points)), 1 + 2 * is_last)),
    )
    necks = lasts + 2 * np.arange(len(lasts))
    back = points["position"][lasts - 1] - points["position"][lasts]
    shares = np.minimum(_BUD_RADII * points["radius"][lasts] / np.maximum(norms(back), 1e-30), 0.6)
    for step, (along, swell) in enumerate(_BUD):
        budded["position"][necks + step] += back * (along * shares)[:, None]
        budded["radius"][necks + step] *= swell
    return budded


def prototypes(tree: Skeleton, sprays: Sprays, swaying: Floats) -> Table:
    models, sources = _models(tree, sprays)
    limbs = LimbPoints.of(models)
    limbs = replace(
        limbs, own=np.where(limbs.own < len(sprays.model_firsts), np.roll(limbs.own, -1), limbs.own)
    )
    limbs = limbs.only(
        limbs.bends(models, models.child_counts[limbs.nodes] > 1, sprays.internode / 2)
    )
    batch, shapes = limbs.batch(models, rows(swaying, sources)), models.plant_ids[limbs.nodes]
    nodes, own, values = sources[limbs.nodes], sources[limbs.own], dict(batch.values)
    times = models.times[limbs.nodes]
    starts = models.times[models.main_children[shapes]]
    ends = _core.max_beyond(models.parents, models.times.astype(np.float64))[shapes]
    lead = tree.times.max() / 100
    tints = values["tint"][:, :3]
    values |= {
        "position": in_frames(tree, sprays, shapes, values["position"]),
        "spray": shapes + 1,
        "node": np.where(models.parents[limbs.nodes] < 0, 0, limbs.nodes),
        "limb_id": np.repeat(np.arange(len(limbs.sizes)), limbs.sizes),
        "plant_id": 0,
        "branch_order": tree.branch_orders[own],
        "root_distance": tree.root_distances[nodes],
        "sway": values["sway"] - rows(swaying, sources[shapes]),
        # As a share of the time that its spray takes to grow.
        "growth_time": np.clip((times - starts + lead) / (ends - starts + lead + 1e-30), 0, 1),
        "tint_gain": tints / np.maximum(means_by(shapes, tints), 1e-6)[shapes] - 1,
    }
    for name in values.keys() & {"bark", *curves.OPTIONAL_BY_CURVE}:
        values[name] = np.repeat(values[name], limbs.sizes, axis=0)
    table = Table.of([replace(batch, values=values)]).in_order(np.argsort(shapes, kind="stable"))
    return _with_buds(table) if "year" in tree.attributes else table
