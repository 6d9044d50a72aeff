"""What the wind modifier needs to drop a plant's leaves or petals: where they start, how they
look, and the ground that they land on."""

import numpy as np

from .. import _core
from ..geometry import ground
from ..skeleton import Skeleton, layers, seasons
from ..skeleton.foliage import LeafForm
from ..skeleton.layers import Layer
from ..util.arrays import Array, bounds, diagonal, rows
from .curves import Batch, Columns, opaque
from .tables import NO_TABLE, Table

# The ground is a grid of so many points a side, which reaches this many heights beyond the crown.
GRID_SIDE, _REACH = 48, 2.5
# A plant of this many twigs or more drops the most.
_FULL_CROWN = 8000


def _looks(tree: Skeleton, lots: Array) -> tuple[tuple[LeafForm, ...], float, Columns]:
    """The forms, the share that is falling, and each one's values."""
    own, foliage = tree.leaf_season, tree.foliage
    assert own
    if own.petal_fall:
        is_blossom = np.array([layers.layer_of(e.shape) == Layer.BLOSSOM for e in foliage.forms])
        if len(flowers := np.flatnonzero(is_blossom[foliage.form_indices])):
            is_spike = all(e.shape != "FLOWERS" for e in foliage.forms)
            size, color = (e[flowers].mean(axis=0) for e in (foliage.sizes, foliage.colors))
            sizes = size * (0.2 if is_spike else 1) * (0.8 + 0.4 * lots)
            values = {"leaf_size": sizes, "tint": (*color, 1), "layer": Layer.HUSKS}
            return (LeafForm(layers.PETAL, 1),), own.petal_fall, values
    colors = np.outer(1 - lots, own.autumn_color) + np.outer(lots, seasons.WITHERED)
    values = {"leaf_size": own.size * (0.7 + 0.3 * (lots * 97 % 1)), "tint": opaque(colors)}
    forms = layers.variants_of(layers.FALLEN + own.shape, 1, own.design)
    return forms, own.leaf_fall, values | {"layer": Layer.FALLEN}


def _grid(tree: Skeleton) -> Array:
    low, high = bounds(tree.positions)
    margin, floor = _REACH * (high[2] - low[2]), tree.positions[0, 2]
    x, y = (np.linspace(low[i] - margin, high[i] + margin, GRID_SIDE) for i in (0, 1))
    points = np.stack(np.broadcast_arrays(x, y[:, None], floor), axis=-1).reshape(-1, 3)
    points[:, 2] = ground.heights(tree.ground, points, diagonal(points))
    return points


def table_of(tree: Skeleton) -> tuple[tuple[LeafForm, ...], Table]:
    """Its forms come after the plant's own. Each point of the ground holds one leaf's values."""
    own, tips = tree.leaf_season, np.flatnonzero(tree.is_tip & ~tree.is_bare)
    if not (own and (own.leaf_fall or own.petal_fall) and len(tips) and len(tree.foliage)):
        return (), NO_TABLE
    numbers = np.arange(GRID_SIDE**2, dtype=np.int32)
    picks, lots = (_core.uniform_by_key(numbers, seed) for seed in (1, 2))
    forms, share, values = _looks(tree, lots)
    values |= {
        "position": _grid(tree),
        "fall_start": rows(tree.positions, tips[(picks * len(tips)).astype(np.intp)]),
        "fall_share": share * min(len(tips) / _FULL_CROWN, 1) ** 0.5,
        "prototype": len(tree.foliage.forms) + numbers % len(forms),
    }
    return forms, Table.of([Batch(np.array([len(numbers)]), values)])
