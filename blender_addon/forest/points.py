"""A forest's points. Those that the artist has moved, copied or deleted stay so in a new plan."""

import bpy
import numpy as np

from sapwood.forest.planning import Plan
from sapwood.forest.schedule import Schedule
from sapwood.util import arrays
from sapwood.util.arrays import Array

from .. import undo
from ..geonodes.forest import PLANTED, SIZE, SPREAD, TURN, VARIANT
from ..output import attributes
from ..plant.forest import PLAN, SCHEDULE

_ID = "tree_id"
_LEAST_TO_FIT = 8
# On the mesh: the ids of the last plan's trees, and of all that were ever deleted.
_KNOWN_IDS = "sapwood_planted_ids"


def _strays(before: Array, after: Array) -> Array:
    """The points that have not moved by the same affine map as most."""
    terms, is_typical = np.column_stack([before, np.ones(len(before))]), np.ones(len(before), bool)
    for _ in range(4):
        fit = np.linalg.lstsq(terms[is_typical], after[is_typical], rcond=None)[0]
        misses = arrays.norms(terms @ fit - after)
        is_typical = misses <= np.quantile(misses, 0.7)
    return misses > 1e-4 * np.abs(after).max()


def _edits(mesh: bpy.types.Mesh) -> tuple[dict[str, Array], Array]:
    """The rows that are not where they were planted, and the ids of trees that have left there."""
    rows = attributes.read_all(mesh, "POINT") if len(mesh.vertices) else {}
    planted = np.array(mesh.get(_KNOWN_IDS, ()), np.int32)
    if not {_ID, PLANTED} <= rows.keys():  # also if all were deleted, which starts it afresh
        return {}, planted[:0]
    is_moved = (rows["position"] != rows[PLANTED]).any(axis=1)
    # As by Set Origin, or by applying the forest's transform. But any few points fit such a map.
    if is_moved.all() and len(is_moved) >= min(_LEAST_TO_FIT, len(planted)):
        is_moved = _strays(rows[PLANTED], rows["position"])
    moved = {name: values[is_moved] for name, values in rows.items()}
    return moved, np.setdiff1d(planted, rows[_ID][~is_moved])


def take_moves_into_schedule(mesh: bpy.types.Mesh, metre: float) -> None:
    """A plan's plant that was moved sideways, or with all the others, has a new place in the plan.
    So it follows the ground there. One that was lifted or copied stays an edit."""
    rows = attributes.read_all(mesh, "POINT") if len(mesh.vertices) else {}
    if not {_ID, PLANTED} <= rows.keys():
        return
    ids, now, before = rows[_ID], rows["position"], rows[PLANTED]
    is_moved = (now != before).any(axis=1)
    is_with_all = ~_strays(before, now) if is_moved.all() else False
    is_taken = is_moved & (np.bincount(ids)[ids] == 1) & (is_with_all | (now[:, 2] == before[:, 2]))
    if is_taken.any():
        undo.require_full_read()
        schedule = Schedule.of_table(np.array(mesh[SCHEDULE]))
        schedule.places[ids[is_taken]] = now[is_taken] / metre
        mesh[SCHEDULE] = schedule.as_table().ravel()
        attributes.write(mesh, PLANTED, "POINT", np.where(is_taken[:, None], now, before))


def write(mesh: bpy.types.Mesh, plan: Plan) -> None:
    columns = {"position": plan.positions, VARIANT: plan.picks, TURN: plan.turns, SIZE: plan.scales}
    columns |= {} if plan.spreads is None else {SPREAD: plan.spreads}
    if mesh.get(PLAN) == (checksum := arrays.checksum(*columns.values())):
        return
    undo.require_full_read()  # no cook would bring edits by hand back
    moved, gone = _edits(mesh)
    columns |= {PLANTED: plan.positions, _ID: plan.ids}
    is_new = ~np.isin(plan.ids, gone)
    if moved:
        picks = dict(zip(plan.ids.tolist(), plan.picks.tolist(), strict=True))
        pairs = zip(moved[_ID].tolist(), moved[VARIANT] % (plan.picks.max() + 1), strict=True)
        moved[VARIANT] = np.array([picks.get(*each) for each in pairs], np.int32)
    if moved and plan.spreads is not None:  # a plan's ids are its rows, and its plants grow
        moved |= {name: columns[name][moved[_ID]] for name in (SIZE, SPREAD)}
    mesh.clear_geometry()
    mesh.vertices.add(int(is_new.sum()) + len(moved.get(_ID, ())))
    for name, values in columns.items():
        own = np.concatenate([values[is_new], moved.get(name, values[:0])])
        attributes.write(mesh, name, "POINT", own)
    mesh.update()
    mesh[PLAN], mesh[_KNOWN_IDS] = checksum, np.union1d(plan.ids, gone).tolist()


def read(mesh: bpy.types.Mesh) -> tuple[Array, Array, Array, Array]:
    """Each tree's variant, position, turn and three scales, with any edits by hand."""
    count = len(mesh.vertices)
    turns, sizes, spreads = (
        attributes.read(mesh, name, "POINT", count, np.float32, 1) for name in (TURN, SIZE, SPREAD)
    )
    return (
        attributes.read(mesh, VARIANT, "POINT", count, np.int32, 1),
        attributes.read(mesh, "position", "POINT", count, np.float32, 3),
        turns,
        sizes[:, None] * (1 + np.outer(spreads, (1, 1, 0))),
    )
