"""Changes the size of a tree that has grown, each plant about its own root."""

from dataclasses import replace

import numpy as np

from ..skeleton import Skeleton
from ..skeleton.rebuilding import with_positions, with_settings
from ..util.arrays import Array, Vector, bounds, rows, unit
from ..util.randomness import stream, uniform

# Twigs are the last this many internodes, or this share of the longest path if that is less.
_TWIG_INTERNODES, _TWIG_SHARE = 12, 0.12
# More stretch would push much of the crown into them.
_MOST_AMONG_OBSTACLES = 1.12


def height_of(tree: Skeleton) -> float:
    """Of the tallest plant."""
    return float((tree.positions[:, 2] - rows(tree.positions[:, 2], tree.plant_ids)).max())


def widths_of(tree: Skeleton) -> Array:
    """Along X and Y, of all the plants as if they stood on one spot."""
    low, high = bounds(tree.positions - rows(tree.positions, tree.plant_ids))
    return (high - low)[:2]


def scaled_to(tree: Skeleton, height: float) -> Skeleton:
    factor = height / (height_of(tree) or height)
    roots = rows(tree.positions, tree.plant_ids).astype(np.float64)
    turn = np.array([1.0, 0, 0, 0])
    lengths = {name: tree.attributes[name] * np.float32(factor) for name in ("time", "pipe_radius")}
    return replace(
        tree,
        positions=(roots + (tree.positions - roots) * factor).astype(np.float32),
        radii=tree.radii * np.float32(factor),
        attributes={**tree.attributes, **lengths},
        shed=tree.shed and tree.shed.transformed(turn, factor),
    )


def thickened(tree: Skeleton, girth: float) -> Skeleton:
    """The trunk by this factor, limbs by less, and twigs not at all."""
    if girth == 1:
        return tree
    thinnest = tree.radii.min()
    shares = (tree.radii - thinnest) / np.maximum(tree.at_root(tree.radii) - thinnest, 1e-30)
    factors = 1 + (girth - 1) * np.sqrt(np.minimum(shares, 1))
    return with_settings(tree, radii=(tree.radii * factors).astype(np.float32))


def _with_true_twigs(tree: Skeleton, stretch: Vector) -> Skeleton:
    """Undoes the stretch toward the tips."""
    length = min(
        _TWIG_INTERNODES * tree.segment_lengths.mean(), _TWIG_SHARE * tree.root_distances.max()
    )
    shares = np.clip(2 - 2 * tree.tip_distances / (length or 1), 0, 1)
    moves = tree.sum_from_root(tree.segments * (1 / np.array(stretch) - 1) * shares[:, None])
    return with_positions(tree, tree.positions + moves)


def to_size(tree: Skeleton, stretch: Vector, height: float | None, width: float | None) -> Skeleton:
    """Exactly, unless an obstacle has held it back. It is near that size, by `stretch`."""
    tree = _with_true_twigs(tree, stretch)
    widths, own_height = widths_of(tree), height_of(tree)
    factors = np.ones(3)
    if width and widths.all():
        # Its two widths are brought together, unless it is lopsided.
        evened = np.clip(widths.mean() / widths, 0.85, 1.15)
        factors[:2] = evened * width / (widths * evened).mean()
    factors[2] = height / own_height if height and own_height else factors[:2].mean()
    if not width:
        factors[:2] = factors[2]
    if tree.barriers:
        factors[factors > _MOST_AMONG_OBSTACLES] = 1
    roots = rows(tree.positions, tree.plant_ids).astype(np.float64)
    return with_positions(tree, roots + (tree.positions - roots) * factors)


def swept(tree: Skeleton, sweep: float, height: float, seed: int) -> Skeleton:
    """Bowed to one side and then another, up to this height. The crown above stays in place."""
    shares = np.clip((tree.positions[:, 2] - tree.at_root(tree.positions[:, 2])) / height, 0, 1)
    low = np.flatnonzero(shares < 1)
    shares, plants = shares[low], tree.plant_ids[low]
    bow = 0.035 * sweep * height * (6.75 * shares * (1 - shares) * (1 - shares))
    draws = uniform(6 * (tree.plant_ids.max() + 1), stream(seed, "sweep")).reshape(-1, 2, 3) - 0.5
    first, second = (rows(unit(draws[:, each] * (1, 1, 0)), plants) for each in (0, 1))
    positions = tree.positions.copy()
    for axis in (0, 1):
        moves = (first[:, axis] + second[:, axis] * (1 - 4 * shares) * 0.8) * bow
        positions[low, axis] += moves.astype(np.float32)
    return with_positions(tree, positions)
