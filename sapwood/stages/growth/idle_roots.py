"""The warning for roots that lose all the attractors to others."""

import numpy as np

from ...skeleton import Skeleton

# Of this many roots, a few are always crowded out, and are not missed.
_MANY = 50


def idle_roots(grown: Skeleton, stock: Skeleton) -> list[str]:
    count, reached = int(np.sum(stock.parents < 0)), grown.reached_by[grown.reached_by >= 0]
    idle = count - len(np.unique(grown.plant_ids[reached]))
    if count == 1 or idle == count or idle <= (count // 4 if count > _MANY else 0):
        return []
    return [
        f"{idle:,} of the {count:,} roots got no attractors, and so no branches: "
        "move them nearer, or widen the source"
    ]
