"""A budget takes the twigs away. A stalk of one triangle then holds each leaf that stood on one."""

import numpy as np

from .. import _core
from ..geometry import surfaces
from ..geometry.rotations import between
from ..skeleton.layers import Layer
from ..util.arrays import norms, rows, unit
from .copies import Copies
from .leaves import Form, Leaves
from .surface import Surface

# A leaf whose base is farther from the wood than this share of its size needs a stalk.
_LOOSE = 0.1
_NEIGHBOURS, _MOST_TRIES = 8, 6
_CORNERS = np.array([(-0.02, 0, 0), (0.02, 0, 0), (0, 1, 0)], np.float32)
_STALK = Form(_CORNERS, _CORNERS[:, :2], np.zeros(1, np.int32))


def _stalks(leaves: Leaves, bark: Surface, wood: surfaces.Surface) -> Copies:
    """Each starts on the wood, or at a leaf that is nearer to that, if that is shorter."""
    ends = leaves.positions.astype(np.float32)
    closest, is_standing = wood.closest_points(ends), leaves.layers != Layer.FALLEN
    gaps, loose = closest.distances, is_standing & (closest.distances > _LOOSE * leaves.sizes)
    near = _core.nearest_points(ends, ends[loose], min(_NEIGHBOURS, len(ends)))
    lengths = np.linalg.norm(ends[near] - ends[loose, None], axis=2)
    own_gaps = gaps[loose, None]
    may_hold = is_standing[near] & (gaps[near] < own_gaps) & (lengths < own_gaps) & (lengths > 0)
    holders = near[np.arange(len(near)), may_hold.argmax(axis=1)]
    starts = np.where(may_hold.any(axis=1)[:, None], ends[holders], closest.places[loose])
    own, spans = leaves.subset(np.flatnonzero(loose)), ends[loose] - starts
    turns = between(np.tile(_CORNERS[2], (len(spans), 1)), unit(spans)).astype(np.float32)
    colors = rows(bark.colors, bark.triangles[closest.triangles[loose], 0])
    # That attribute tells a leaf, which flutters, from wood.
    attributes = {name: each * (name != "leaf_lot") for name, each in own.attributes.items()}
    return Copies(_STALK.shape, starts, turns, norms(spans), colors, own.gives, attributes)


def held_leaves(leaves: Leaves, bark: Surface, triangles: int, may_be_full: bool) -> list[Copies]:
    """Leaves and their stalks, in this many triangles."""
    wood, share = surfaces.Surface(bark.vertices, bark.triangles), 1.0
    for _ in range(_MOST_TRIES):  # each tells better which share of them needs a stalk
        if not len((kept := leaves.within(triangles, may_be_full, share)).leaves):
            return []
        stalks = _stalks(kept.leaves, bark, wood)
        miss = len(stalks) - share * len(kept.leaves)
        if abs(miss) < 0.01 * triangles:
            break
        share += 0.8 * miss / len(kept.leaves)
    return kept.copies() + [stalks] * bool(len(stalks))
