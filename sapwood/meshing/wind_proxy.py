"""A light copy of a plant, which sways in its place while the viewport plays."""

import numpy as np

from .. import _core
from ..geometry.attributes import taken
from ..util.arrays import Mask, indices_of, rows
from .curves import Curves, Part
from .instances import Instances

IS_PROXY = "is_wind_proxy"
_STRIDE = 3


def _kept_points(wood: Curves, most: int) -> Mask:
    """Every few points of the thickest limbs, and their tips."""
    starts = np.cumsum(wood.sizes) - wood.sizes
    order = np.argsort(-wood.points["radius"][starts], kind="stable")
    counts = (wood.sizes + _STRIDE - 2) // _STRIDE + 1
    is_kept = np.zeros(len(order), bool)
    is_kept[order[: max(int(np.searchsorted(np.cumsum(counts[order]), most, "right")), 1)]] = True
    steps = np.arange(wood.sizes.sum()) - np.repeat(starts, wood.sizes)
    is_corner = steps % _STRIDE == 0
    is_corner[starts + wood.sizes - 1] = True
    return is_corner & np.repeat(is_kept, wood.sizes)


def _light_wood(wood: Curves, most: int) -> Curves:
    is_kept = _kept_points(wood, most)
    sizes = np.add.reduceat(is_kept, np.cumsum(wood.sizes) - wood.sizes, dtype=np.int32)
    points, limbs = taken(wood.points, np.flatnonzero(is_kept)), np.flatnonzero(sizes)
    points["point_id"] = np.arange(sizes.sum(), dtype=np.int32)
    curves = taken(wood.curves, limbs) | {IS_PROXY: np.ones(len(limbs), bool)}
    return Curves(sizes[limbs], points, curves, wood.kinds)


def wind_proxy(
    wood: Curves, instances: Instances, most_points: int, most_leaves: int, shown_share: float
) -> tuple[Curves, Instances]:
    """Its leaves are larger, to cover as much as the `shown_share` of all does."""
    light, columns = _light_wood(wood, most_points), instances.columns
    seats = indices_of(wood.points["point_id"], columns["anchor"])  # wood may have been deleted
    is_shown = (columns["part"] == Part.LEAF) & (columns["leaf_lot"] < shown_share) & (seats >= 0)
    share = min(most_leaves / max(int(is_shown.sum()), 1), 1)
    kept = np.flatnonzero(is_shown & (columns["leaf_lot"] < share * shown_share))
    leaves = taken(columns, kept)
    # By its wood and not by its own place, so that a fallen leaf stays with the root.
    places = rows(wood.points["written_position"], seats[kept])
    leaves["anchor"] = _core.nearest_points(light.points["written_position"], places)
    leaves["anchor_back"] = np.zeros_like(leaves["anchor_back"])
    leaves["leaf_size"] = leaves["leaf_size"] / np.float32(share**0.5)
    return light, Instances(leaves, instances.forms, instances.kinds)
