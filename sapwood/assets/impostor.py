"""The last level of detail: pictures of the whole plant from all sides and from above.

They lie in a hemi-octahedral grid, from which a shader can pick those nearest to the eye. The mesh
is four of them as fixed cards, which needs no shader. docs/assets.md has the layout.
"""

import numpy as np

from ..util.arrays import Array, bounds, norms, rows, unit
from .cards import Cards
from .pieces import Pieces

ACROSS = 5
# Three upright cards, about evenly round the trunk, and the level one.
FIXED = np.array([14, 23, 21, 12])
# Their vertex colours. Nothing shades the level one, as the crown would shade itself.
SHADES = np.array([1, 1, 1, 0.6])


def _directions() -> Array:
    """Toward the eye, by tile. The rim of the grid is the horizon, and its middle the zenith."""
    v, u = np.mgrid[-1 : 1 : ACROSS * 1j, -1 : 1 : ACROSS * 1j].reshape(2, -1)
    x, y = (u - v) / 2, (u + v) / 2
    return unit(np.column_stack([x, y, 1 - np.abs(x) - np.abs(y)]))


def views(pieces: Pieces, root: Array) -> Cards:
    """Squares of one size, about a point over the root, so that the trunks of all meet."""
    middle, out = np.append(root[:2], np.mean(bounds(pieces.centres), axis=0)[2]), _directions()
    x = unit(np.cross((0, 0, 1), out) + np.array([1e-6, 0, 0]))
    frames = np.stack([x, np.cross(out, x), out], axis=1)
    offsets = pieces.centres - middle
    outer = np.flatnonzero((gaps := norms(offsets)) >= np.quantile(gaps, 0.8))
    along = np.abs(rows(offsets, outer) @ frames[:, :2].reshape(-1, 3).T).max(axis=1)
    reach = (along + pieces.reach(outer, unit(rows(offsets, outer)))).max() or 1e-6
    none = np.zeros(len(out), np.intp)
    spans = np.tile([-reach, reach], (len(out), 2, 1))
    return Cards(np.tile(middle, (len(out), 1)), frames, spans, none, none, none)
