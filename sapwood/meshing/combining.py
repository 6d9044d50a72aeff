"""Puts a stored plant together again for the mesher, with every spray made real."""

from dataclasses import replace

import numpy as np

from ..geometry import rotations
from ..geometry.attributes import taken
from ..util.arrays import Array, eased, ranks_within, rows, unit
from . import curves
from .curves import Curves, Part
from .instances import OF_ITS_WOOD, Stored
from .tables import COLUMNS, Table
from .whole_plant import WholePlant

Columns = dict[str, Array]


def seated(stored: Stored) -> Table:
    """The leaves and sprays, moved as their wood was, and without those whose wood was deleted."""
    wood, table = stored.limbs.points, stored.instances
    ids, firsts = np.unique(wood["point_id"], return_index=True)
    kept = np.flatnonzero((table["leaf_size"] > 0) & np.isin(table["anchor"], ids))
    own = {name: rows(table[name], kept) for name in (*COLUMNS, *table.kinds)}
    ends = own["anchor"] = firsts[np.searchsorted(ids, own["anchor"])]
    befores = np.maximum(ends - 1, 0)

    def at_anchors(values: Array) -> Array:
        at_end = rows(values, ends)
        return at_end + (rows(values, befores) - at_end) * own["anchor_back"][:, None]

    own["position"] += at_anchors(wood["position"] - wood["written_position"])
    own |= {name: rows(wood[name], ends) for name in OF_ITS_WOOD}
    own["sway"] = at_anchors(wood["sway"])
    turning = np.flatnonzero(own["spray"] | own["is_attached"])
    before, now = (
        unit(rows(wood[name], ends[turning]) - rows(wood[name], befores[turning]))
        for name in ("written_position", "position")
    )
    turns = rotations.between(before, now)
    own["leaf_rotation"][turning] = rotations.product(turns, own["leaf_rotation"][turning])
    return Table(own, table.kinds)


def _taken(table: Table, chosen: Array) -> Columns:
    """With every built-in column. Many are zero, and those cost nothing until they are read."""
    used = {name: each for name, each in table.columns.items() if name in table.kinds or each.any()}
    own = Table({"position": table["position"], **used}).in_order(chosen)
    return {name: own[name] for name in (*COLUMNS, *table.kinds)}


def _copies(instances: Table, prototypes: Table) -> tuple[Array, Columns]:
    """For each point of each instance's prototype: the instance, and its own values, placed."""
    counts = np.bincount(prototypes["spray"], minlength=instances["spray"].max(initial=0) + 1)
    sizes, firsts = counts[instances["spray"]], (np.cumsum(counts) - counts)[instances["spray"]]
    numbers = np.repeat(np.arange(len(sizes)), sizes)
    inner = _taken(prototypes, np.repeat(firsts, sizes) + ranks_within(sizes))
    names = ("position", "leaf_rotation", "leaf_size", "tint")
    places, turns, scales, tints = (rows(instances[name], numbers) for name in names)
    inner["position"] = places + rotations.rotated(turns, inner["position"]) * scales[:, None]
    inner["tint"] = curves.opaque(tints[:, :3] * (1 + inner["tint_gain"]))
    return numbers, inner


def real_leaves(instances: Table, prototypes: Table, growth: float = 1) -> Table:
    """The leaves that are on no spray, and then those of each spray, as far as they have opened."""
    loose = np.flatnonzero(instances["spray"] == 0)
    numbers, inner = _copies(instances, prototypes)
    both = _taken(instances, np.append(loose, numbers))
    placed = {name: each[len(loose) :] for name, each in both.items()}
    for name in ("position", "tint", "prototype"):
        placed[name][:] = inner[name]
    opened = eased(growth - inner["growth_time"], 0, 0.999 - curves.WOOD_GROWN_AT)
    placed["leaf_rotation"][:] = rotations.product(placed["leaf_rotation"], inner["leaf_rotation"])
    placed["leaf_size"][:] = placed["leaf_size"] * inner["leaf_size"] * opened
    placed["leaf_lot"][:] = (placed["leaf_lot"] + inner["leaf_lot"]) % 1
    return Table(both, instances.kinds)


def _with_spray_wood(stored: Stored, instances: Table) -> Curves:
    """A spray on a limb's end carries that limb on."""
    limbs = stored.limbs
    numbers, inner = _copies(instances, stored.spray_wood)
    if not len(numbers):
        return limbs
    outer = _taken(instances, numbers)
    starts = np.flatnonzero(np.diff(inner["limb_id"], prepend=-1) | np.diff(numbers, prepend=-1))
    is_base = inner["node"] == 0
    fresh = numbers * np.int64(inner["node"].max() + 1) + inner["node"]
    fresh = np.unique(fresh, return_inverse=True)[1] + limbs.points["node"].max() + 1
    spans = outer["growth_end"] - outer["growth_time"]
    bases = np.flatnonzero(is_base)[np.cumsum(is_base) - 1]
    inner |= {
        "part": np.full(len(numbers), Part.LIMB, np.int32),
        "node": np.where(is_base, outer["node"], fresh),
        "radius": inner["radius"] * outer["leaf_size"],
        "sway": outer["sway"] + inner["sway"],
        "plant_id": outer["plant_id"],
        "growth_time": outer["growth_time"] + inner["growth_time"] * spans,
        "root_distance": outer["root_distance"]
        + (inner["root_distance"] - inner["root_distance"][bases]) * outer["leaf_size"],
    }
    owners = np.repeat(np.arange(len(limbs.sizes)), limbs.sizes)
    new_owners = len(limbs.sizes) + np.arange(len(starts))
    on_ends = np.flatnonzero(
        is_base[starts] & np.isin(outer["anchor"][starts], np.cumsum(limbs.sizes) - 1)
    )
    on_ends = on_ends[np.argsort(-inner["radius"][starts[on_ends]], kind="stable")]
    on_ends = on_ends[np.unique(outer["anchor"][starts[on_ends]], return_index=True)[1]]
    new_owners[on_ends] = owners[outer["anchor"][starts[on_ends]]]
    owners = np.append(owners, np.repeat(new_owners, np.diff(starts, append=len(numbers))))
    order = np.argsort(owners, kind="stable")
    order = order[~np.isin(order, len(limbs.points["node"]) + starts[on_ends])]
    points = {
        name: np.concatenate([values, inner[name]], dtype=values.dtype, casting="unsafe")
        for name, values in limbs.points.items()
        if name in inner
    }
    by_curve = {
        n: np.concatenate([v, inner[n][starts]]) for n, v in limbs.curves.items() if n in inner
    }
    sizes = np.bincount(owners[order])
    return replace(
        limbs,
        sizes=sizes[sizes > 0].astype(np.int32),
        points=taken(points, order),
        curves=taken(by_curve, np.flatnonzero(sizes)),
        kinds={name: kind for name, kind in limbs.kinds.items() if name in points},
    )


def combine(stored: Stored) -> WholePlant:
    if not len(stored.limbs.sizes):
        return WholePlant(stored.limbs)
    instances = seated(stored)
    wood = _with_spray_wood(stored, instances)
    leaves = real_leaves(instances, stored.spray_leaves)
    return WholePlant(wood, leaves, stored.forms).with_shared_attributes()
