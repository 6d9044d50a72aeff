"""The dark, cracked foot of papery bark, as a tint: for meshes that lack its pattern."""

from dataclasses import replace

import numpy as np

from ..skeleton.bark import BARK_KINDS
from ..util.arrays import Array, eased, norms
from .curves import Curves

_PAPERY = list(BARK_KINDS).index("PAPERY")
# As in Blender's material: the mean colour of the cracks, and the heights in Bark Scales between
# which they thin out.
_CRACKED, _HEIGHTS = np.array([0.05, 0.043, 0.034], np.float32), (8, 45)
# Roots are as dark as the foot, so a way sideways counts for less than one up.
_BY_AXIS = np.array([0.3, 0.3, 1], np.float32)


def _heights(wood: Curves) -> Array:
    """Above the root of each point's own tree."""
    positions, order = wood.points["position"], np.argsort(wood.points["root_distance"])
    trees, firsts = np.unique(wood.points["plant_id"][order], return_index=True)
    roots = order[firsts][np.searchsorted(trees, wood.points["plant_id"])]
    return norms((positions - positions[roots]) * _BY_AXIS)


def with_dark_feet(wood: Curves) -> Curves:
    """The same curves, if none has papery bark."""
    if "bark_look" not in wood.curves:
        return wood
    is_papery = np.rint(wood.curves["bark_look"][:, 0]) == _PAPERY
    if not is_papery.any():
        return wood
    scales, furrows, _ = np.repeat(wood.curves["bark"], wood.sizes, axis=0).T
    heights = _heights(wood) / np.maximum(scales, 1e-6)
    shares = (1 - eased(heights, *_HEIGHTS)) * eased(furrows, 0, 0.6)
    shares *= eased(wood.points["radius"], 0.06 * scales, 0.5 * scales + 1e-6)
    shares *= np.repeat(is_papery, wood.sizes)
    tints = wood.points["tint"].copy()
    tints[:, :3] -= np.maximum(tints[:, :3] - _CRACKED, 0) * shares[:, None]
    return replace(wood, points=wood.points | {"tint": tints})
