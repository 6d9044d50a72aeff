"""A Copy stage's sub-plant, as triangles."""

from collections.abc import Sequence

import numpy as np

from ..geometry.rotations import rotated
from ..skeleton import Skeleton
from ..skeleton.sub_plant import SubPlant
from ..util.arrays import Array, cross, norms, rows, unit
from .curves import limb_curves
from .limbs import Limbs
from .plant_parts import LeafMesh, TintedMesh, Tissue, joined

# Wood that is thicker than this share of the length has more than three sides.
_STOUT = 0.006
_WOOD_UV = (0.5, Tissue.SCALE + 0.7)  # matt, and in the very colour of its tint


def _wood(table: Array, is_simple: bool) -> list[TintedMesh]:
    parents, birth = table[:, 0].astype(np.int32), np.zeros(len(table), np.int32)
    if (parents < 0).all():
        return []
    tree = Skeleton(table[:, 1:4], parents, table[:, 4], birth, attributes={"color": table[:, 5:]})
    limbs = Limbs.of(limb_curves(tree))
    if is_simple:
        every_other = np.arange(len(limbs.radii)) % 2 == 0
        limbs = limbs.subset(np.arange(len(limbs.sizes)) == 0, every_other)
    sides = limbs.sides(8 if limbs.radii.max() > _STOUT and not is_simple else 3)
    tubes = limbs.mesh(sides, False)
    corners = tubes.triangles.ravel()
    uvs = np.tile(np.array(_WOOD_UV, np.float32), (len(corners), 1))
    return [TintedMesh(LeafMesh(rows(tubes.vertices, corners), uvs), rows(tubes.colors, corners))]


def _copies(one: TintedMesh, table: Array) -> TintedMesh:
    axes = rotated(table[:, None, 4:8], np.eye(3, dtype=np.float32)) * table[:, 8, None, None]
    corners = one.mesh.corners @ axes + table[:, None, 1:4]
    gains = (1 + one.gains) * (1 + table[:, None, 9:]) - 1
    uvs = np.tile(one.mesh.uvs, (len(table), 1))
    return TintedMesh(LeafMesh(corners.reshape(-1, 3), uvs), gains.reshape(-1, 3))


def mesh(plant: SubPlant, forms: Sequence[TintedMesh], is_simple: bool) -> TintedMesh:
    """`forms` are its leaves' meshes. A simple one has only its first stem's wood."""
    kinds, parts = plant.leaves[:, 0], _wood(plant.wood, is_simple)
    parts += [_copies(each, plant.leaves[kinds == index]) for index, each in enumerate(forms)]
    gains = np.concatenate([each.gains for each in parts], dtype=np.float32)
    return TintedMesh(joined([each.mesh for each in parts]), gains)


def area_of(corners: Array) -> float:
    first, second, third = corners.reshape(-1, 3, 3).transpose(1, 0, 2)
    return float(norms(cross(second - first, third - first)).sum() / 2)


def kite(whole: LeafMesh) -> TintedMesh:
    """Two triangles from its foot to its far end, across its widest way and of about its area."""
    corners = whole.corners.astype(np.float64)
    tip = corners[np.argmax(norms(corners))]
    along = unit(tip[None])[0]
    offsets = corners - np.outer(corners @ along, along)
    middle = corners.mean(axis=0)
    offsets -= offsets.mean(axis=0)
    widest = offsets[np.argmax(norms(offsets))]
    half = min(area_of(corners) / (float(tip @ along) or 1), float(np.linalg.norm(widest)))
    side = unit(widest[None])[0] * np.copysign(half, widest[0])
    points = np.array([0 * tip, middle + side, tip, 0 * tip, tip, middle - side], np.float32)
    uvs = np.tile(np.array([0.9, 0.5], np.float32), (6, 1))
    return TintedMesh(LeafMesh(points, uvs), np.zeros_like(points))
