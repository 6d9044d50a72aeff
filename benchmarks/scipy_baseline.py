"""The best that plain Python can do: incremental space colonization on SciPy's k-d tree.

Attractors are in spatial order and cache their nearest node, so that each iteration indexes only
the new nodes. A node whose child won none of its attractors takes the stall step next.
"""

import numpy as np
from scipy.spatial import cKDTree

from sapwood.util.arrays import Array, norms, rows, unit


def grow(attractors: Array, roots: Array, step: float, kill: float, influence: float) -> Array:
    """Returns the nodes' positions."""
    live = attractors[cKDTree(attractors).indices].astype(np.float64)
    nodes = np.empty((4 * len(live) + 1024, 3))
    pull_counts = np.zeros(len(nodes), np.int64)
    nodes[: len(roots)] = roots
    first_fresh, count = 0, len(roots)
    distances, owners = np.full(len(live), np.inf), np.full(len(live), -1)
    while True:
        if count > first_fresh:
            fresh = cKDTree(nodes[first_fresh:count])
            bound = min(influence, distances.max())
            found, nearest = fresh.query(live, distance_upper_bound=bound)
            better = found < distances
            distances[better], owners[better] = found[better], nearest[better] + first_fresh
        alive = np.flatnonzero(distances > kill)
        live, distances, owners = rows(live, alive), distances[alive], owners[alive]
        pulling = np.flatnonzero(owners >= 0)
        if not len(pulling):
            return nodes[:count]
        pullers = owners[pulling]
        pulls = (rows(live, pulling) - rows(nodes, pullers)) / distances[pulling, None]
        counts = np.bincount(pullers, minlength=count)
        parents = np.flatnonzero(counts)
        sums = np.column_stack([np.bincount(pullers, pull, count)[parents] for pull in pulls.T])

        stalled = (counts[parents] == pull_counts[parents]) | (norms(sums) < 1e-9)
        pull_counts[parents] = counts[parents]
        if stalled.any():
            is_stalled = np.zeros(count, bool)
            is_stalled[parents[stalled]] = True
            theirs = np.flatnonzero(is_stalled[pullers])
            theirs = theirs[np.lexsort((distances[pulling[theirs]], pullers[theirs]))]
            sums[stalled] = pulls[theirs[np.unique(pullers[theirs], return_index=True)[1]]]

        first_fresh, count = count, count + len(parents)
        nodes[first_fresh:count] = rows(nodes, parents) + step * unit(sums)
