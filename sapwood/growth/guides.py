"""A skeleton from curves that the artist drew."""

import numpy as np

from .. import _core
from ..geometry import Mesh, networks
from ..skeleton import Skeleton, smoothing
from ..skeleton.rebuilding import with_attributes
from ..util.arrays import Floats, Ints, norms

MAX_CURVES = 1000
_MAX_PIECES = 1000


def _attachments(points: Floats, curves: Ints, ends: Ints, snap: float) -> Ints:
    """Each curve's one link: from its end that lies nearest to another curve, if within `snap`."""
    found = []
    for curve in np.unique(curves[ends]):
        own, others = ends[curves[ends] == curve], np.flatnonzero(curves != curve)
        if len(others):
            gaps = norms((points[others] - points[own][:, None]).reshape(-1, 3))
            end, other = divmod(int(gaps.argmin()), len(others))
            found += [(own[end], others[other])] if gaps.min() <= snap else []
    return np.array(found, np.int32).reshape(-1, 2)


def from_edges(mesh: Mesh, step: float, snap: float) -> Skeleton:
    """Curves that touch, to within `snap`, make one plant, whose root is its lowest free end."""
    used, renumbered = np.unique(mesh.edges, return_inverse=True)
    points, edges = mesh.vertices[used], renumbered.reshape(-1, 2).astype(np.int32)
    curves = _core.label_groups(edges, len(points))
    if len(np.unique(curves)) > MAX_CURVES:
        raise ValueError(f"There can be at most {MAX_CURVES:,} guide curves")
    is_end = np.bincount(edges.ravel()) == 1
    attachments = _attachments(points, curves, np.flatnonzero(is_end).astype(np.int32), snap)
    links = np.concatenate([edges, attachments])
    # Any point will do for a closed curve, and an attached end only if there is no other.
    is_free = is_end & ~np.isin(np.arange(len(points)), attachments[:, 0])
    heights = points[:, 2] + ~is_free * (np.ptp(points[:, 2]) * np.where(is_end, 0.05, 2) + step)
    roots = networks.least_of_each(_core.label_groups(links, len(points)), heights)
    lengths = networks.link_lengths(points, links) + np.float32(step / 1000)
    order, parents = networks.shortest_path_tree(links, lengths, roots, len(points))
    drawn = Skeleton(points[order], parents, np.ones(len(order), "f"), np.zeros(len(order), "i4"))
    pieces = np.clip(np.round(drawn.segment_lengths / step), 1, _MAX_PIECES).astype(np.intp)
    fine = smoothing.split(drawn, pieces)
    fine.birth[:] = fine.root_distances / step
    return with_attributes(fine, pinned=np.ones(len(fine), bool))
