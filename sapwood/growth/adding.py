"""Adds wood at given places."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..skeleton import Skeleton
from ..skeleton.rebuilding import append_nodes
from ..util import checks
from ..util.arrays import Array, first_marked
from .directing import cleared


def extended(stock: Skeleton, positions: Array, parents: Array, radii: Array | None) -> Skeleton:
    """`add_wood` without its checks, and without cutting."""
    old, is_old = len(stock), np.arange(len(stock) + len(parents)) < len(stock)
    sites = first_marked(np.append(stock.parents, parents), is_old)[old:]
    longer = append_nodes(stock, positions, parents, sites)
    distances = longer.root_distances[old:] - stock.root_distances[sites]
    own = {"time": np.append(stock.times, (stock.times[sites] + distances).astype(np.float32))}
    radii = longer.radii[old:] if radii is None else radii.astype(np.float32)
    for name, values in {"bare": False, "normal": 0, "pipe_radius": radii}.items():
        if name in longer.attributes:
            longer.attributes[name][old:] = values
    return replace(
        longer,
        radii=np.append(stock.radii, radii),
        birth=longer.birth + longer.sum_from_root(~is_old).astype(np.int32),
        attributes={**longer.attributes, **own},
        exponent=None,
    )


def add_wood(
    skeleton: Skeleton, positions: ArrayLike, parents: ArrayLike, radii: ArrayLike | None = None
) -> Skeleton:
    """Returns the skeleton with more nodes after its own, and with all else that it had.

    Each new node takes the attributes of the old one that it grows from. It appears after that one
    when Growth is keyed. What would cross an obstacle is left out.

    Args:
        positions: (n, 3).
        parents: (n,). The first new node is number `len(skeleton)`, and a parent comes before its
            children.
        radii: (n,), or one for all. By default, that of the old node.

    Raises:
        ValueError, TypeError: naming the argument at fault.
    """
    far = checks.MAX_EXTENT
    places = checks.column("positions", positions, np.float32, (-1, 3), -far, far)
    if not (count := len(places)):
        return skeleton
    links = checks.column("parents", parents, np.int32, (count,), 0, len(skeleton) + count)
    if (links >= len(skeleton) + np.arange(count)).any():
        raise ValueError("parents must each be an old node, or an earlier new one")
    if radii is None:
        return cleared(extended(skeleton, places, links, None))
    sizes = radii if np.ndim(radii) else np.full(count, radii)
    sizes = checks.column("radii", sizes, np.float32, (count,), 0, far)
    return cleared(extended(skeleton, places, links, sizes))
