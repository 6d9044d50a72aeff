"""A skeleton with radii from the scanned points of a real tree. docs/growth.md tells how."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from . import _core, checks, measures, smoothing
from .arrays import Array, Doubles, Floats, Mask, diagonal, norms, rows, unit
from .grafting import graft
from .growth import Grower
from .rebuilding import cut_back, move_nodes, with_radii
from .skeleton import Skeleton
from .work import Work, finish

# Shares of the tree's height.
_SLICE, _FINEST_KILL, _THINNEST = 0.01, 0.007, 0.0004
_FEWEST_FOR_A_CIRCLE = 8
# Points are a stem's bark if they keep this near to a circle, as a share of its radius.
_ROUNDNESS = 0.28
# Radii are the median of this many nodes either way, and may swell this much along a stem.
_WINDOW, _SWELLING = 4, 1.5


def _sums(groups: Array, values: Array, count: int) -> Doubles:
    return np.bincount(groups, values, count).astype(np.float64)


def _circles(groups: Array, x: Array, y: Array, count: int) -> tuple[Doubles, Doubles, Mask]:
    """For each group, the centre and radius that fit it best (Kåsa 1976), and whether they fit
    well. An arc is enough, so a stem that was scanned from one side will do."""
    sizes = np.bincount(groups, minlength=count)

    def mean(values: Array) -> Doubles:
        return _sums(groups, values, count) / np.maximum(sizes, 1)

    middles = np.column_stack([mean(x), mean(y)])
    x, y = x - middles[groups, 0], y - middles[groups, 1]
    squares = x * x + y * y
    xx, xy, yy, xs, ys = map(mean, (x * x, x * y, y * y, x * squares, y * squares))
    determinant = 2 * (xx * yy - xy * xy)
    centres = np.column_stack([yy * xs - xy * ys, xx * ys - xy * xs])
    centres /= np.where(determinant > 0, determinant, np.inf)[:, None]
    distances = np.hypot(x - centres[groups, 0], y - centres[groups, 1])
    radii = mean(distances)
    errors = np.sqrt(mean((distances - radii[groups]) ** 2))
    is_arc = radii < 1.8 * np.sqrt(xx + yy)  # and not a nearly straight row
    is_round = (sizes >= _FEWEST_FOR_A_CIRCLE) & (errors < _ROUNDNESS * radii) & is_arc
    return centres + middles, radii, is_round


def _foot(points: Floats, height: float) -> tuple[Floats, float]:
    """Where the trunk stands, and its radius, from slices of the lowest fifth."""
    bottom = points[:, 2].min()
    slices = ((points[:, 2] - bottom) / (_SLICE * height)).astype(np.intp)
    low = points[slices < 20].astype(np.float64)
    centres, radii, is_round = _circles(slices[slices < 20], low[:, 0], low[:, 1], 20)
    if not is_round.any():
        return points[points[:, 2].argmin()], 0.0
    place = np.append(centres[is_round][0], bottom).astype(np.float32)
    return place, float(np.quantile(radii[is_round], 0.75))


def _grow_on(stock: Skeleton, points: Floats, kill: float) -> Work[Skeleton]:
    """Keeps to the points with a short reach, and only then bridges the gaps in the scan."""
    for reach in (3 * kill, 8 * kill, np.inf):
        if not len(points):
            break
        grower = Grower(points, stock.positions, step=kill / 2, influence_distance=reach)
        shoots = yield from grower.work()
        known = len(stock.attractors)
        stock = graft(stock, np.arange(len(stock)), shoots)
        is_left = stock.reached_by < 0
        is_left[:known] = False
        points = stock.attractors[is_left]
        stock = replace(
            stock, attractors=stock.attractors[~is_left], reached_by=stock.reached_by[~is_left]
        )
    return stock


def _cross_sections(tree: Skeleton, points: Floats) -> tuple[Doubles, Doubles, Mask]:
    """At each node: the way to the middle of its stem, that stem's radius, and if there is one."""
    nodes = _core.nearest_points(tree.positions, points)
    onward = np.where(tree.is_tip, np.arange(len(tree)), tree.leading_children)
    along = unit(tree.segments + rows(tree.segments, onward))
    right = unit(np.cross(along, np.where(np.abs(along[:, :1]) < 0.7, (1.0, 0, 0), (0, 1.0, 0))))
    front = np.cross(along, right)
    offsets = points - rows(tree.positions, nodes)
    x, y = (np.einsum("ij,ij->i", offsets, rows(axis, nodes)) for axis in (right, front))
    centres, radii, is_round = _circles(nodes, x, y, len(tree))
    return right * centres[:, :1] + front * centres[:, 1:], radii, is_round


def _centred(tree: Skeleton, points: Floats) -> Skeleton:
    for _ in range(2):
        shifts, _, is_round = _cross_sections(tree, points)
        moved = tree.positions + shifts * is_round[:, None]
        tree = smoothing.relax(move_nodes(tree, moved), 1, heavy_passes=0)
    return tree


def _along_limbs(tree: Skeleton, values: Doubles) -> Doubles:
    """Rows of the values at each node's neighbours along its limb, and at itself."""
    own = np.arange(len(tree))
    onward = np.where(tree.is_tip, own, tree.leading_children)
    back = np.where(tree.starts_side_branch(tree.leading_children), own, tree.parents_or_self)
    window, ahead, behind = [values], own, own
    for _ in range(_WINDOW):
        ahead, behind = onward[ahead], back[behind]
        window += [values[ahead], values[behind]]
    return np.array(window)


def _least_from_root(tree: Skeleton, values: Doubles) -> Doubles:
    above = tree.parents_or_self
    for _ in range(len(tree).bit_length()):
        values, above = np.minimum(values, values[above]), above[above]
    return values


def _radii(tree: Skeleton, points: Floats, thinnest: float) -> Doubles:
    """Measured where the scan shows a stem. Beyond, wood thins with the length that it carries."""
    _, fits, is_round = _cross_sections(tree, points)
    # Foliage fits a circle now and then, so a stem must do so at most of several nodes in a row.
    window = np.sort(_along_limbs(tree, np.where(is_round & ~tree.is_tip, fits, np.inf)), axis=0)
    counts = np.isfinite(window).sum(axis=0)
    is_measured = counts > _WINDOW
    measured = np.where(
        is_measured, window[counts // 2 * is_measured, np.arange(len(tree))], np.inf
    )

    loads = (_core.sum_beyond(tree.parents, tree.segment_lengths) + thinnest) ** 0.4
    is_known = is_measured | (tree.parents < 0)
    last = np.where(is_known, np.arange(len(tree)), tree.parents)
    while not is_known[last].all():
        last = last[last]
    ratios = measured / loads
    usual = ratios[is_measured][0] if is_measured.any() else thinnest / loads.min()
    radii = np.maximum(np.where(is_measured[last], ratios[last], usual) * loads, thinnest)
    return np.minimum(radii, _SWELLING * _least_from_root(tree, radii))


def _without_stubs(tree: Skeleton, longest: Array | float) -> Skeleton:
    lengths = tree.tip_distances + tree.segment_lengths
    is_stub = tree.starts_side_branch(tree.leading_children) & (lengths < longest)
    return cut_back(tree, tree.sum_from_root(is_stub) == 0)


def trace_work(points: Floats, detail: float = 1.0) -> Work[Skeleton]:
    """`trace` in small steps, for points that are checked already."""
    height = float(np.ptp(points[:, 2]))
    if len(points) < 20 or height < 0.01 * diagonal(points) or height == 0:
        raise ValueError(
            "points must be a scan of an upright tree, with Z up and 20 or more points"
        )
    foot, trunk_radius = _foot(points, height)
    fine = _FINEST_KILL * height / detail
    # Under a stem's width, the kill distance would let strands climb either side of it.
    coarse = max(2.5 * trunk_radius, fine)
    tree = Skeleton(foot[None], np.array([-1], np.int32), np.ones(1, "f"), np.zeros(1, np.int32))
    tree = yield from _grow_on(tree, points, coarse)
    tree = _centred(_without_stubs(tree, 1.2 * coarse), points)
    tree = with_radii(tree, _radii(tree, points, _THINNEST * height), None)

    nodes, offsets = measures.offsets_from_wood(tree, points)
    is_bark = norms(offsets) < 1.5 * tree.radii[nodes]
    bare = replace(tree, attractors=points[is_bark], reached_by=nodes[is_bark])
    tree = yield from _grow_on(bare, points[~is_bark], fine)
    radii = _radii(tree, points, _THINNEST * height)
    radii[: len(bare)] = np.where(bare.tip_distances > coarse, bare.radii, radii[: len(bare)])
    return with_radii(replace(tree, record=None), radii, None)


def trace(points: ArrayLike, detail: float = 1.0) -> Skeleton:
    """Models one upright tree from its scanned points, with no ground among them.

    Every length is found from the points. A `detail` above 1 follows finer twigs.

    Raises:
        ValueError, TypeError: naming the argument at fault.
    """
    cloud = checks.in_3d(checks.points("points", points))
    origin = checks.nearby_origin(cloud)
    work = trace_work(
        (cloud - origin).astype(np.float32), checks.number("detail", detail, 0.125, 16)
    )
    return replace(finish(work), origin=origin)
