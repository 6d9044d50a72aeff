"""Points linked to their neighbours."""

import numpy as np

from .. import _core
from ..util.arrays import Array, Floats, Ints, norms, renumbering, rows


def neighbour_links(points: Floats, count: int) -> Ints:
    """Pairs of each point and its `count` nearest. Few pairs come twice."""
    return _core.link_neighbours(points, min(count + 1, len(points)))


def link_lengths(points: Floats, links: Ints) -> Floats:
    return norms(rows(points, links[:, 0]) - rows(points, links[:, 1]))


def least_of_each(groups: Array, values: Array) -> Array:
    """The index of each group's smallest value, in order of group."""
    order = np.lexsort([values, groups])
    return order[np.diff(groups[order], prepend=-1) != 0]


def shortest_path_tree(
    links: Ints, lengths: Floats, roots: Array, count: int
) -> tuple[Array, Ints]:
    """The `count` points by their distance from the roots, and their parents in that order."""
    starts = np.full(count, np.inf)
    starts[roots] = 0
    distances, previous = _core.shortest_paths(links, lengths, starts)
    order = np.argsort(distances, kind="stable")
    return order, renumbering(order, count)[previous[order]]


def bridged(points: Floats, links: Ints, start: int) -> Ints:
    """Adds links across the gaps, the narrowest first, until all points connect to `start`."""
    width = 0.0
    while True:
        groups = _core.label_groups(links, len(points))
        is_main = groups == groups[start]
        if is_main.all():
            return links
        main, rest = np.flatnonzero(is_main), np.flatnonzero(~is_main)
        pairs = np.column_stack([rest, main[_core.nearest_points(points[main], points[rest])]])
        pairs = pairs.astype(np.int32)
        gaps = link_lengths(points, pairs)
        width = max(1.3 * width, 2 * gaps.min())
        narrowest = least_of_each(groups[rest], gaps)
        links = np.concatenate([links, pairs[narrowest[gaps[narrowest] <= width]]])
