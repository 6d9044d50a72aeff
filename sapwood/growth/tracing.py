"""A skeleton with radii from the scanned points of a real tree. docs/growth.md has the method."""

from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from ..geometry import networks
from ..geometry.scattering import Warn
from ..skeleton import Skeleton, smoothing
from ..skeleton.grafting import graft
from ..skeleton.proximity import offsets_from_wood
from ..skeleton.rebuilding import cut_back, merge, move_nodes, with_attributes, with_radii
from ..util import checks
from ..util.arrays import Array, Floats, Mask, diagonal, norms, rows
from ..util.work import Work, finish
from . import radius_fitting, scan_points
from .colonization import Grower
from .radius_fitting import Sections

# Shares of the tree's height.
_CELL, _SLICE, _KILL, _THINNEST = 0.002, 0.012, 0.007, 0.0001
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
    parents = np.append([-1], nodes[previous[firsts[1:]]]).astype(np.int32)
    birth = bands[firsts].astype(np.int32)
    return Skeleton(centres.astype(np.float32), parents, np.ones(len(firsts), "f"), birth), nodes


class _Stems(NamedTuple):
    tree: Skeleton  # with the attribute `measured`
    twig_radius: float
    is_bark: Mask  # by point


def _on_bark(
    tree: Skeleton, sections: Sections, points: Floats, hosts: Array, width: float
) -> tuple[Mask, Array]:
    """Whether each point lies on the measured stem of its host node, or just past its end; and
    how far along the stem it lies from that node."""
    offsets, axes = points - rows(tree.positions, hosts), rows(sections.axes, hosts)
    along, radii = np.einsum("ij,ij->i", offsets, axes), sections.radii[hosts]
    is_near = norms(offsets - axes * along[:, None]) < _BARK * radii + width / 4
    return is_near & (np.abs(along) < radii + 4 * width) & np.isfinite(radii), along


def _stems(points: Floats, width: float, thinnest: float) -> _Stems:
    tree, nodes = _rings(points, width)
    sections = radius_fitting.sections_of(tree, points, nodes)
    measured, twig = sections.radii, sections.twig_radius
    tree = smoothing.relax(move_nodes(tree, tree.positions + sections.shifts), 1, heavy_passes=2)
    tree = with_attributes(tree, measured=measured)
    # A band that is broken by a hole in the scan leaves a stub that ends in the bark.
    parent_radii = radius_fitting.radii(tree, measured, thinnest, twig)[tree.parents_or_self]
    lengths = tree.tip_distances + tree.segment_lengths
    is_side = tree.starts_side_branch(tree.leading_children)
    is_stub = is_side & (lengths < 2 * (parent_radii + width))
    # So do the ragged bands at a stem's cut end.
    is_sure = sections.is_fitted & (tree.sum_from_root(is_stub) == 0)
    hosts = radius_fitting.last_of(tree, is_sure)[nodes]
    is_bark, along = _on_bark(tree, sections, points, hosts, width)
    is_stub |= tree.sum_beyond(is_sure + np.bincount(nodes, ~is_bark)) == 0
    # In foliage a band is a wide sheet, whose middle means nothing.
    gaps = norms(points - rows(tree.positions, nodes))
    is_wide = np.bincount(nodes, gaps) / np.bincount(nodes) > 1.2 * (parent_radii + width)
    is_wide &= np.isinf(measured) & (tree.parents >= 0)
    is_foliage = is_wide & (tree.sum_beyond(np.isfinite(measured)) <= 2 * tree.sum_beyond(is_wide))
    is_kept = tree.sum_from_root((is_stub | is_foliage) & (tree.parents >= 0)) == 0
    # A stem that now ends reaches as far as its bark does.
    rises = np.zeros(len(tree))
    np.maximum.at(rises, hosts[is_bark], along[is_bark])
    is_end = (tree.sum_beyond(is_kept) == 1) & (tree.parents >= 0)
    tree = move_nodes(tree, tree.positions + sections.axes * (rises * is_end)[:, None])
    return _Stems(cut_back(tree, is_kept), twig, is_bark)


def _with_twigs(stems: Skeleton, points: Floats, is_bark: Mask, kill: float) -> Work[Skeleton]:
    """Colonizes the points that are not on a stem: first with a short reach, which follows the
    points, and then with no limit, to cross the gaps."""
    nodes, offsets = offsets_from_wood(stems, points)
    is_left = (norms(offsets) > _BARK * stems.radii[nodes] + kill / 2) & ~is_bark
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


def _one_tree(points: Floats, even: Floats, detail: float, warn: Warn) -> Work[Skeleton]:
    height = float(np.ptp(points[:, 2]))
    thinnest = _THINNEST * height / detail
    width = max(_SLICE * height / detail, 2.5 * _core.point_spacing(even))
    # Bands that are much narrower than the trunk fall apart.
    foot = even[even[:, 2] < even[:, 2].min() + height / 10]
    width = max(
        width, min(0.35 * radius_fitting.upright_radius(foot, height), height / 15) / detail
    )
    stems, twig, is_bark = _stems(even, width, thinnest)
    measured = stems.attributes["measured"]
    if np.isinf(measured).all():
        warn(
            "No trunk shows in these points, so every radius is a guess. "
            "It needs the scanned points of a tree, with its trunk"
        )
    stems = replace(stems, attributes={})
    stems = with_radii(stems, radius_fitting.radii(stems, measured, thinnest, twig), None)
    is_bark = is_bark[_core.nearest_points(even, points)]
    tree = yield from _with_twigs(stems, points, is_bark, _KILL * height / detail)
    measured = np.append(measured, np.full(len(tree) - len(stems), np.inf))
    radii = radius_fitting.radii(tree, measured, thinnest, twig)
    tree = with_radii(replace(tree, record=None), radii, None)
    return with_attributes(tree, scanned_radius=tree.radii)


def _check_upright(points: Floats) -> None:
    if len(points) < 20 or np.ptp(points[:, 2]) <= 0.01 * diagonal(points):
        raise ValueError("points must be 20 or more, from an upright tree with Z up")


def trace_work(points: Floats, detail: float = 1.0, warn: Warn = lambda _: None) -> Work[Skeleton]:
    """`trace` in small steps, for points that are checked already."""
    _check_upright(points)
    _check_upright(points := scan_points.without_strays(points))
    even = _thinned(points, _CELL * float(np.ptp(points[:, 2])) / detail)
    owners, trees = scan_points.trees_of(even), []
    by_point = owners[_core.nearest_points(even, points)] if owners.any() else 0 * points[:, 0]
    for tree in range(owners.max() + 1):
        trees.append(
            (yield from _one_tree(points[by_point == tree], even[owners == tree], detail, warn))
        )
    return reduce(merge, trees)


def trace(points: ArrayLike, detail: float = 1.0) -> Skeleton:
    """Models upright trees from their scanned points, with no ground among them.

    Every length is found from the points. A `detail` above 1 follows finer twigs.

    Raises:
        ValueError, TypeError: naming the argument at fault.
    """
    cloud = checks.in_3d(checks.points("points", points))
    origin, detail = checks.nearby_origin(cloud), checks.number("detail", detail, 0.125, 16)
    return replace(finish(trace_work((cloud - origin).astype(np.float32), detail)), origin=origin)
