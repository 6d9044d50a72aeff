"""Simple shapes for a game's physics."""

import numpy as np

from ..meshing.limbs import Limbs
from .parts import Hull

_SIDES, _MOST = 8, 16


def _prism(limbs: Limbs, limb: int) -> Hull:
    """Up to where the trunk has lost half its girth, or has strayed from a straight line."""
    own = slice(*limbs.offsets[limb : limb + 2])
    points, radii = limbs.positions[own], limbs.radii[own]
    radius = max(float(np.median(radii[radii >= radii.max() / 2])), 1e-4)
    is_upright = np.hypot(*(points - points[0])[:, :2].T) < 3 * radius
    top = points[np.logical_and.accumulate(is_upright & (radii >= radius / 2)).sum() - 1].copy()
    top[2] = max(top[2], points[0, 2] + 2 * radius)
    turns = 2 * np.pi * np.arange(_SIDES) / _SIDES
    ring = radius * np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])
    a, fan = np.arange(_SIDES), np.arange(1, _SIDES - 1)
    b = np.roll(a, -1)
    faces = [(a, b, b + _SIDES), (a, b + _SIDES, a + _SIDES), (0 * fan, fan + 1, fan)]
    faces.append((0 * fan + _SIDES, fan + _SIDES, fan + _SIDES + 1))
    return Hull(
        np.concatenate([points[0] + ring, top + ring]).astype(np.float32),
        np.concatenate([np.column_stack(each) for each in faces]).astype(np.int32),
    )


def colliders(limbs: Limbs) -> list[Hull]:
    """One for each of the thickest trunks that stand free."""
    starts = limbs.offsets[:-1]
    trunks = np.flatnonzero((limbs.anchors[:, 0] < 0) & ~limbs.is_clinging[starts])
    return [_prism(limbs, each) for each in trunks[np.argsort(-limbs.girths[trunks])][:_MOST]]
