"""Writes a plant's limbs into a legacy Curve."""

import bpy
import numpy as np

from sapwood.meshing.curves import Curves
from sapwood.util import arrays

from ..shading import plain_materials


def write(curve: bpy.types.Curve, limbs: Curves, sides: int, material: bpy.types.Material) -> None:
    points = np.pad(limbs.points["position"], ((0, 0), (0, 1)), constant_values=1)
    radii = limbs.points["radius"]
    curve.splines.clear()
    curve.dimensions, curve.use_fill_caps = "3D", True
    curve.bevel_resolution = max((sides - 4) // 2, 0)
    curve.bevel_depth = curve.bevel_depth or 1  # so that a point's radius is the wood's
    for size, end in zip(limbs.sizes.tolist(), np.cumsum(limbs.sizes).tolist(), strict=True):
        own = curve.splines.new("POLY").points
        own.add(size - 1)
        own.foreach_set("co", points[end - size : end].ravel())
        own.foreach_set("radius", radii[end - size : end])
    if len(radii):
        weights = np.square(radii, dtype=np.float64) + 1e-30
        color = np.average(limbs.points["tint"][:, :3], axis=0, weights=weights)
        plain_materials.fill_slots(curve, [material], [color], has_tints=False)


def checksum(curve: bpy.types.Curve) -> str:
    """Of each spline's points and then its radii. One buffer for all is three times as fast."""
    splines = [spline.points for spline in curve.splines]
    values, start = np.empty(5 * sum(map(len, splines)), np.float32), 0
    view = values.data
    for points in splines:
        middle, end = start + 4 * len(points), start + 5 * len(points)
        points.foreach_get("co", view[start:middle])
        points.foreach_get("radius", view[middle:end])
        start = end
    return arrays.checksum(values)
