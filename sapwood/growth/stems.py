"""Unbranched stems: how they are divided, and the one that reaches distant attractors."""

import math

import numpy as np

from ..skeleton import Skeleton
from ..skeleton.grafting import add_stem
from ..util.arrays import Array, Doubles, norms, rows

_MAX_STEM_SEGMENTS = 1000


def even_distances(length: float, step: float) -> Doubles:
    """Even distances along a stem, the last at its end."""
    count = min(max(math.ceil(length / step), 1), _MAX_STEM_SEGMENTS)
    return np.arange(1, count + 1) * length / count


def bridge(roots: Skeleton, cloud: Array, reach: float, step: float) -> tuple[Skeleton, float]:
    """If no attractor is in reach, grows a bare stem to the nearest. Also returns how far it is."""
    sites = np.flatnonzero(~roots.is_bare)
    # Alternating nearest-point searches converge in a few rounds, with no table of all pairs.
    goal = cloud.mean(axis=0)
    for _ in range(4):
        start = int(sites[norms(rows(roots.positions, sites) - goal).argmin()])
        goal = cloud[norms(cloud - roots.positions[start]).argmin()]
    offset = goal - roots.positions[start]
    distance = float(np.linalg.norm(offset))
    if distance <= reach:
        return roots, distance
    along = even_distances(distance - reach / 4, step)
    path = roots.positions[start] + along[:, None] * offset / distance
    return add_stem(roots, start, path, np.arange(len(path) + 1) < len(path)), distance
