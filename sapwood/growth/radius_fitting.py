"""The radii of a traced tree, from circles fitted to its scanned points."""

from typing import NamedTuple

import numpy as np

from ..skeleton import Skeleton
from ..util.arrays import Array, Doubles, Floats, Mask, rows, unit

_FEWEST_FOR_A_CIRCLE, _REFINEMENTS = 8, 8
# Bark lies this near to a circle: a share of its radius, and for a wide one, of the tree's height.
_ROUNDNESS, _WIDE_ROUNDNESS, _ROUGHNESS = 0.26, 0.08, 0.002
# An arc lies at least twice as near to its circle as to any straight line.
_CURVEDNESS = 0.5
# The widest gap within an arc of bark, over the arc. A few twigs lie on a circle too, far apart.
_WIDEST_GAP = 0.35
# A radius is the median of this many nodes on each side, and may grow by this factor along a stem.
_WINDOW, _SWELLING = 3, 1.2
# Radius is proportional to a power of the branch length beyond it: the usual one, and its limits.
_POWER, _POWERS = 0.5, (0.46, 0.6)
# No limb is thicker than this many times what the power gives.
_STOUTEST = 1.25
# A tree's height over its trunk's radius: the usual one, and the least of what is not a stump.
_SLENDERNESS, _LEAST_SLENDERNESS = 70, 12
# Where the scan does not show a twig's radius, it is the less of these shares of the trunk's and
# of the height. It shows it if the middle width of twigs is under this many times a thin one's.
_TWIG_SHARES, _EVENNESS = (1 / 50, 1 / 2000), 1.95
# Tufts of leaves are even too. Twigs are under this share of the trunk's radius, and hold at least
# this share of the points that are on no stem.
_THICKEST_TWIG, _LEAST_ON_TWIGS = 0.22, 0.25
# This many nodes are enough for a median.
_SAMPLE = 30


class _Groups(NamedTuple):
    members: Array
    sizes: Array

    def mean(self, values: Array) -> Doubles:
        return np.bincount(self.members, values, len(self.sizes)) / np.maximum(self.sizes, 1)

    def centred(self, values: Array) -> Array:
        return values - self.mean(values)[self.members]

    def regressed(self, x: Array, y: Array, values: Array) -> Doubles:
        """The two slopes of least squares, for x and y that are centred."""
        xx, xy, yy, xs, ys = map(self.mean, (x * x, x * y, y * y, x * values, y * values))
        determinant = xx * yy - xy * xy
        slopes = np.column_stack([yy * xs - xy * ys, xx * ys - xy * xs])
        return slopes / np.where(determinant > 0, determinant, np.inf)[:, None]


def _is_unbroken(groups: _Groups, x: Array, y: Array) -> Mask:
    """Whether each group's points, seen from its centre, make one arc or a ring."""
    # It rises with the angle, from 0 to 4, and rounds alike on every platform.
    turns = y / (np.abs(x) + np.abs(y) + 1e-300)
    turns = np.where(x < 0, 2 - turns, turns % 4)
    order, ends = np.lexsort([turns, groups.members]), np.cumsum(groups.sizes)
    members, turns = groups.members[order], turns[order]
    gaps = np.roll(turns, -1) - turns
    gaps[ends - 1] = turns[ends - groups.sizes] + 4 - turns[ends - 1]
    gaps = gaps[np.lexsort([gaps, members])]
    return gaps[ends - 2] < _WIDEST_GAP * (4 - gaps[ends - 1])


class _Circles(NamedTuple):
    centres: Doubles
    radii: Doubles
    errors: Doubles
    # The variance of its points over the square of its radius: 1 for a ring, and less for an arc.
    fullness: Doubles
    is_round: Mask


class Sections(NamedTuple):
    shifts: Doubles  # from each node to its stem's centre
    axes: Array
    radii: Doubles  # infinite where no circle fits
    is_fitted: Mask  # by its own points, and not only by its neighbours'
    twig_radius: float


def _circles(groups: _Groups, x: Array, y: Array, height: float) -> _Circles:
    """Kåsa's fit makes a short arc too tight, so Gauss-Newton steps follow it."""
    middles = np.column_stack([groups.mean(x), groups.mean(y)])
    x, y = groups.centred(x), groups.centred(y)
    centres = groups.regressed(x, y, x * x + y * y) / 2
    for step in range(_REFINEMENTS + 1):
        out_x, out_y = x - centres[groups.members, 0], y - centres[groups.members, 1]
        distances = np.sqrt(out_x * out_x + out_y * out_y) + 1e-300
        if step < _REFINEMENTS:
            cosines, sines = (groups.centred(each / distances) for each in (out_x, out_y))
            centres += groups.regressed(cosines, sines, distances).clip(-height, height)
    radii, errors = groups.mean(distances), np.sqrt(groups.mean(groups.centred(distances) ** 2))
    xx, xy, yy = map(groups.mean, (x * x, x * y, y * y))
    off_a_line = np.sqrt(np.maximum((xx + yy) / 2 - np.sqrt((xx - yy) ** 2 / 4 + xy * xy), 0))
    allowed = np.minimum(_ROUNDNESS * radii, _WIDE_ROUNDNESS * radii + _ROUGHNESS * height)
    is_round = (groups.sizes >= _FEWEST_FOR_A_CIRCLE) & (
        errors < np.minimum(allowed, _CURVEDNESS * off_a_line)
    )
    is_round &= _is_unbroken(groups, out_x, out_y)
    return _Circles(
        centres + middles, radii, errors, (xx + yy) / (radii * radii + 1e-300), is_round
    )


def _twig_radius(groups: _Groups, points: Array, circles: _Circles, is_twig: Mask) -> float:
    """A twig has too few points for a circle. They scatter about its axis by its radius and by the
    scanner's noise, which the stems show."""
    offsets = np.column_stack([groups.centred(each) for each in points.T])
    products = [[groups.mean(a * b) for a in offsets.T] for b in offsets.T]
    scatter = np.transpose(products, (2, 0, 1))
    axes = scatter.sum(axis=1) + scatter[:, 0] * 0.37
    for _ in range(_REFINEMENTS):
        axes = unit(np.einsum("nij,nj->ni", scatter, axes))
    along = np.einsum("ni,nij,nj->n", axes, scatter, axes)
    across = (np.einsum("nii->n", scatter) - along) * groups.sizes / np.maximum(groups.sizes - 2, 1)
    is_twig, stems = is_twig & (groups.sizes >= 4), np.flatnonzero(circles.is_round)[:_SAMPLE]
    across, trunk = across[is_twig], circles.radii[stems[0]]
    usual = float(np.min(np.multiply(_TWIG_SHARES, (trunk, np.ptp(points[:, 2])))))
    on_twigs, off_stems = groups.sizes[is_twig].sum(), groups.sizes[~circles.is_round].sum()
    if len(across) < _SAMPLE or on_twigs < _LEAST_ON_TWIGS * off_stems:
        return usual
    noise, fullness = np.median(circles.errors[stems]), np.median(circles.fullness[stems])
    # The thinner ones also have less than their share of the noise.
    squares = np.quantile(across, (0.1, 0.3, 0.5)) - noise**2 * np.array([0.9, 1.4, 1.8])
    thin, typical, middle = np.sqrt(np.maximum(squares, 0) / max(fullness, 0.5))
    # Where twigs are closer than their points, a band holds several, and the widths differ widely.
    return (
        float(typical) if middle < _EVENNESS * thin and typical < _THICKEST_TWIG * trunk else usual
    )


def _neighbours_along_limbs(tree: Skeleton) -> Array:
    """Rows: each node itself, then the next and the previous along its limb, and so on outward."""
    own = np.arange(len(tree))
    onward = np.where(tree.is_tip, own, tree.leading_children)
    back = np.where(tree.starts_side_branch(tree.leading_children), own, tree.parents_or_self)
    window, ahead, behind = [own], own, own
    for _ in range(_WINDOW):
        ahead, behind = onward[ahead], back[behind]
        window += [ahead, behind]
    return np.array(window)


def upright_radius(points: Floats, height: float) -> float:
    """Of the stem that these points lie on, or 0 if they lie on none. `height` is the scan's."""
    shares = (points[:, 2] - points[:, 2].min()) / (np.ptp(points[:, 2]) or 1)
    count = np.clip(len(points) // (3 * _FEWEST_FOR_A_CIRCLE), 3, 12)
    slices = np.unique((shares * count).astype(np.intp).clip(0, count - 1), return_inverse=True)[1]
    x, y = points[:, :2].astype(float).T
    circles = _circles(_Groups(slices, np.bincount(slices)), x, y, height)
    return float(np.median(circles.radii[circles.is_round])) if circles.is_round.mean() > 0.4 else 0


def _is_a_stump(tree: Skeleton, radii: Array, is_wide: Mask, height: float) -> bool:
    alike = is_wide & (radii > 0.75 * radii[is_wide].max())
    return bool(np.ptp(tree.positions[alike, 2]) > 0.7 * height)


def _on_the_axis(centres: Array, window: Array, is_fitted: Mask) -> tuple[Array, Array]:
    """The middle of a ragged band lies toward the bark, so it moves onto its neighbours' line.
    Also returns that line's direction, or zero."""
    weights = is_fitted[window][..., None]
    counts = np.maximum(weights.sum(axis=0), 1)
    steps = np.array([0, *np.outer(np.arange(1, _WINDOW + 1), (1, -1)).ravel()])[:, None, None]
    steps = (steps - (steps * weights).sum(axis=0) / counts) * weights
    middles = (centres[window] * weights).sum(axis=0) / counts
    axes = unit(((centres[window] - middles) * steps).sum(axis=0))
    moved = middles + axes * np.einsum("ij,ij->i", centres - middles, axes)[:, None]
    axes *= counts >= _WINDOW
    return np.where((~is_fitted & axes.any(axis=1))[:, None], moved, centres), axes


def sections_of(tree: Skeleton, points: Floats, nodes: Array) -> Sections:
    """`nodes` says which node each point belongs to."""
    window = _neighbours_along_limbs(tree)
    along = unit(rows(tree.positions, window[-2]) - rows(tree.positions, window[-1]))
    right = unit(np.cross(along, np.where(np.abs(along[:, :1]) < 0.7, (1.0, 0, 0), (0, 1.0, 0))))
    front = np.cross(along, right)
    offsets = points - rows(tree.positions, nodes)
    x, y = (np.einsum("ij,ij->i", offsets, rows(axis, nodes)) for axis in (right, front))
    height, groups = float(np.ptp(points[:, 2])), _Groups(nodes, np.bincount(nodes))
    circles = _circles(groups, x.astype(float), y.astype(float), height)
    centres, radii, _, _, is_round = circles
    # The rim of a crown that was scanned from the air is round too, but does not keep its width.
    is_wide = is_round & (radii > height / _LEAST_SLENDERNESS)
    if is_wide.any() and not _is_a_stump(tree, radii, is_wide, height):
        is_round &= ~is_wide & (2 * is_wide.sum() < is_round.sum())
    # Foliage fits a circle now and then, so over half the nodes in the window must fit one.
    fits = np.sort(np.where(is_round & ~tree.is_tip, radii, np.inf)[window], axis=0)
    counts = np.isfinite(fits).sum(axis=0)
    medians = np.where(counts > _WINDOW, fits[counts // 2, np.arange(len(tree))], np.inf)
    shifts = right * centres[:, :1] + front * centres[:, 1:]
    if not np.isfinite(medians[tree.positions[:, 2] < points[:, 2].min() + height / 4]).any():
        return Sections(0 * shifts, along, np.full(len(tree), np.inf), np.zeros(len(tree), bool), 0)
    # A poor fit of a short arc can put its centre far away.
    is_typical = is_round & (radii < 1.5 * medians) & (medians < 1.5 * radii)
    twig = _twig_radius(groups, points.astype(float), circles, tree.tip_counts <= 2)
    centres, axes = _on_the_axis(tree.positions + shifts * is_typical[:, None], window, is_typical)
    along = np.where(axes.any(axis=1, keepdims=True), axes, along)
    return Sections(centres - tree.positions, along, medians, is_typical, twig)


def _weighted_median(values: Array, weights: Array) -> float:
    order = np.argsort(values, kind="stable")
    sums = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(sums, sums[-1] / 2)]])


def _power(loads: Array, measured: Array) -> float:
    """From the thicker and the thinner of the measured wood, if those differ enough."""
    if len(loads) < _SAMPLE:
        return _POWER
    order, quarter = np.argsort(loads, kind="stable"), len(loads) // 4
    thin, thick = (
        np.log([np.median(loads[e]), np.median(measured[e])])
        for e in (order[:quarter], order[-quarter:])
    )
    run, rise = thick - thin
    # Drawn toward the usual one. Rounded, since the last bit of a logarithm differs by platform.
    return round(float(np.clip((rise + _POWER) / (run + 1), *_POWERS)), 3)


def last_of(tree: Skeleton, is_wanted: Mask) -> Array:
    """For each node, the nearest wanted one from it back to the root; or else the root."""
    is_wanted = is_wanted | (tree.parents < 0)
    last = np.where(is_wanted, np.arange(len(tree)), tree.parents)
    while not is_wanted[last].all():
        last = last[last]
    return last


def radii(tree: Skeleton, measured: Doubles, thinnest: float, twig: float = 0) -> Doubles:
    """Fills the gaps in `measured`, and limits radii that are too large for their subtree."""
    is_measured = np.isfinite(measured)
    # The power holds for what a limb's section has beyond a twig's.
    beyond = np.sqrt(np.maximum(measured**2 - twig**2, measured**2 / 10))
    loads = tree.sum_beyond(tree.segment_lengths) + thinnest
    loads **= _power(loads[is_measured], beyond[is_measured])
    ratios = beyond / loads
    guess = np.ptp(tree.positions[:, 2]) / _SLENDERNESS / loads.max()
    usual = guess
    if is_measured.any():
        # A few thin rods say little of the stool that they stand on.
        most = max(guess, 2 * measured[is_measured].max() / loads.max())
        usual = min(_weighted_median(ratios[is_measured], measured[is_measured]), most)
    last = last_of(tree, is_measured)
    found = np.minimum(np.where(is_measured[last], ratios[last], usual), _STOUTEST * usual) * loads
    found = np.sqrt(found**2 + twig**2)
    # A stem that is measured all the way from the root needs no limit: it may be a palm, or cut.
    is_stem = is_measured & (tree.sum_from_root(~is_measured) <= 2 * _WINDOW)
    is_stem &= tree.sum_from_root(tree.starts_side_branch(tree.leading_children)) == 0
    found = np.where(is_stem, measured, found)
    least, above = np.maximum(found, thinnest), tree.parents_or_self
    for _ in range(len(tree).bit_length()):
        least, above = np.minimum(least, least[above]), above[above]
    # Only what is measured may swell, or one poor circle would thicken all the stem beyond it.
    return np.clip(found, thinnest, np.where(is_measured, _SWELLING, 1) * least)
