"""A skeleton with radii from the scanned points of a real tree. docs/growth.md has the method."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from ..geometry import networks
from ..skeleton import Skeleton, smoothing
from ..skeleton.grafting import graft
from ..skeleton.proximity import offsets_from_wood
from ..skeleton.rebuilding import cut_back, move_nodes, with_attributes, with_radii
from ..util import checks
from ..util.arrays import Array, Floats, diagonal, norms, rows
from ..util.work import Work, finish
from . import radius_fitting
from .colonization import Grower

# Shares of the tree's height.
_CELL, _SLICE, _KILL, _THINNEST = 0.002, 0.012, 0.007, 0.0004
_NEIGHBOURS = 9
# Points within this many radii of a stem's axis are its bark.
_BARK = 1.4


def _thinned(points: Floats, cell: float) -> Floats:
    """One point per grid cell, since a scanner samples nearby surfaces far more densely."""
    cells = ((points - points.min(axis=0)) / cell).astype(np.int64)
    return points[np.unique(cells @ (1, 2**21, 2**42), return_index=True)[1]]


def _rings(points: Floats, width: float) -> tuple[Skeleton, Array]:
    """A node for each connected band of points that are equally far, along the tree, from its
    base. Also returns each point's node."""
    rises = (points[:, 2] - points[:, 2].min()).astype(np.float64)
    links = networks.neighbour_links(points, _NEIGHBOURS)
    links = networks.bridged(points, links, int(rises.argmin()))
    starts = np.where(rises < width / 2, rises, np.inf)
    distances, previous = _core.shortest_paths(links, networks.link_lengths(points, links), starts)
    bands = (distances / width).astype(np.intp)
    groups = _core.label_groups(links[bands[links[:, 0]] == bands[links[:, 1]]], len(points))
    groups = np.where(bands == 0, rises.argmin(), groups)
    firsts = networks.least_of_each(groups, distances)
    firsts = firsts[np.argsort(distances[firsts], kind="stable")]
    numbers = np.empty(len(points), np.int32)
    numbers[groups[firsts]] = np.arange(len(firsts))
    nodes = numbers[groups]
    centres = np.column_stack([np.bincount(nodes, each) / np.bincount(nodes) for each in points.T])
    centres[0, 2] = points[:, 2].min()
    parents = np.append(-1, nodes[previous[firsts[1:]]]).astype(np.int32)
    birth = bands[firsts].astype(np.int32)
    return Skeleton(centres.astype(np.float32), parents, np.ones(len(firsts), "f"), birth), nodes


def _stems(points: Floats, width: float, thinnest: float) -> Skeleton:
    tree, nodes = _rings(points, width)
    shifts, measured = radius_fitting.cross_sections(tree, points, nodes)
    tree = smoothing.relax(move_nodes(tree, tree.positions + shifts), 1, heavy_passes=2)
    tree = with_attributes(tree, measured=measured)
    # A band that is broken by a hole in the scan leaves a stub that ends in the bark.
    parent_radii = radius_fitting.radii(tree, measured, thinnest)[tree.parents]
    lengths = tree.tip_distances + tree.segment_lengths
    is_stub = tree.starts_side_branch(tree.leading_children) & (
        lengths < 2 * (parent_radii + width)
    )
    # In foliage a band is a wide sheet, whose middle means nothing.
    gaps = norms(points - rows(tree.positions, nodes))
    is_wide = np.bincount(nodes, gaps) / np.bincount(nodes) > 1.2 * (parent_radii + width)
    is_foliage = is_wide & (tree.sum_beyond(np.isfinite(measured)) <= 2 * tree.sum_beyond(is_wide))
    return cut_back(tree, tree.sum_from_root(is_stub | is_foliage) == 0)


def _with_twigs(stems: Skeleton, points: Floats, kill: float) -> Work[Skeleton]:
    """Colonizes the points that are not on a stem: first with a short reach, which follows the
    points, and then with no limit, to cross the gaps."""
    nodes, offsets = offsets_from_wood(stems, points)
    is_left = norms(offsets) > _BARK * stems.radii[nodes] + kill / 2
    tree = replace(stems, attractors=points, reached_by=np.where(is_left, -1, nodes))
    for reach in (3 * kill, np.inf):
        is_left = tree.reached_by < 0
        if is_left.any():
            left = tree.attractors[is_left]
            grower = Grower(left, tree.positions, step=kill / 2, influence_distance=reach)
            tree = replace(
                tree, attractors=tree.attractors[~is_left], reached_by=tree.reached_by[~is_left]
            )
            tree = graft(tree, np.arange(len(tree)), (yield from grower.work()))
    return tree


def trace_work(points: Floats, detail: float = 1.0) -> Work[Skeleton]:
    """`trace` in small steps, for points that are checked already."""
    height = float(np.ptp(points[:, 2]))
    if len(points) < 20 or height <= 0.01 * diagonal(points):
        raise ValueError("points must be 20 or more, from an upright tree with Z up")
    even, thinnest = _thinned(points, _CELL * height / detail), _THINNEST * height / detail
    width = max(_SLICE * height / detail, 2.5 * _core.point_spacing(even))
    stems = _stems(even, width, thinnest)
    measured = stems.attributes["measured"]
    stems = replace(stems, attributes={})
    stems = with_radii(stems, radius_fitting.radii(stems, measured, thinnest), None)
    tree = yield from _with_twigs(stems, points, _KILL * height / detail)
    measured = np.append(measured, np.full(len(tree) - len(stems), np.inf))
    return with_radii(
        replace(tree, record=None), radius_fitting.radii(tree, measured, thinnest), None
    )


def trace(points: ArrayLike, detail: float = 1.0) -> Skeleton:
    """Models one upright tree from its scanned points, with no ground among them.

    Every length is found from the points. A `detail` above 1 follows finer twigs.

    Raises:
        ValueError, TypeError: naming the argument at fault.
    """
    cloud = checks.in_3d(checks.points("points", points))
    origin, detail = checks.nearby_origin(cloud), checks.number("detail", detail, 0.125, 16)
    return replace(finish(trace_work((cloud - origin).astype(np.float32), detail)), origin=origin)
