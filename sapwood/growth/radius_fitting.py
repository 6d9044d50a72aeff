"""The radii of a traced tree, from circles fitted to its scanned points."""

import numpy as np

from ..skeleton import Skeleton
from ..util.arrays import Array, Doubles, Floats, Mask, rows, unit

_FEWEST_FOR_A_CIRCLE = 8
# Points are a stem's bark if they lie this near to a circle, as a share of its radius.
_ROUNDNESS = 0.3
# A radius is the median of this many nodes on each side, and may grow by this factor along a stem.
_WINDOW, _SWELLING = 3, 1.2
# An unmeasured radius is proportional to this power of the total branch length beyond it.
_THINNING = 0.42


def _circles(groups: Array, x: Array, y: Array, count: int) -> tuple[Doubles, Doubles, Mask]:
    """For each group, the centre and radius that fit it best (Kåsa's fit), and whether they fit
    well. An arc is enough, so a stem that was scanned from one side will do."""
    sizes = np.bincount(groups, minlength=count)

    def mean(values: Array) -> Doubles:
        return np.bincount(groups, values, count) / np.maximum(sizes, 1)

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
    is_arc = radii < 1.5 * np.sqrt(xx + yy)  # and not a nearly straight row
    is_round = (sizes >= _FEWEST_FOR_A_CIRCLE) & (errors < _ROUNDNESS * radii) & is_arc
    return centres + middles, radii, is_round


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


def cross_sections(tree: Skeleton, points: Floats, nodes: Array) -> tuple[Doubles, Doubles]:
    """At each node, the offset to its stem's centre, and that stem's radius; infinite where no
    circle fits. `nodes` says which node each point belongs to."""
    window = _neighbours_along_limbs(tree)
    along = unit(rows(tree.positions, window[-2]) - rows(tree.positions, window[-1]))
    right = unit(np.cross(along, np.where(np.abs(along[:, :1]) < 0.7, (1.0, 0, 0), (0, 1.0, 0))))
    front = np.cross(along, right)
    offsets = points - rows(tree.positions, nodes)
    x, y = (np.einsum("ij,ij->i", offsets, rows(axis, nodes)) for axis in (right, front))
    centres, radii, is_round = _circles(nodes, x, y, len(tree))
    # Foliage fits a circle now and then, so over half the nodes in the window must fit one.
    fits = np.sort(np.where(is_round & ~tree.is_tip, radii, np.inf)[window], axis=0)
    counts = np.isfinite(fits).sum(axis=0)
    medians = np.where(counts > _WINDOW, fits[counts // 2, np.arange(len(tree))], np.inf)
    shifts = right * centres[:, :1] + front * centres[:, 1:]
    return shifts * (is_round & np.isfinite(medians))[:, None], medians


def radii(tree: Skeleton, measured: Doubles, thinnest: float) -> Doubles:
    """Fills the gaps in `measured`, and limits radii that are too large for their subtree."""
    loads = (tree.sum_beyond(tree.segment_lengths) + thinnest) ** _THINNING
    ratios = measured / loads
    is_measured = np.isfinite(measured)
    usual = ratios[is_measured][0] if is_measured.any() else thinnest / loads.min()
    is_known = is_measured | (tree.parents < 0)
    last = np.where(is_known, np.arange(len(tree)), tree.parents)
    while not is_known[last].all():
        last = last[last]
    found = np.minimum(np.where(is_measured[last], ratios[last], usual), 2.5 * usual) * loads
    least, above = np.maximum(found, thinnest), tree.parents_or_self
    for _ in range(len(tree).bit_length()):
        least, above = np.minimum(least, least[above]), above[above]
    return np.clip(found, thinnest, _SWELLING * least)
