"""A plant as triangles, for files. In Blender, Geometry Nodes do this."""

from typing import NamedTuple

import numpy as np

from . import _core, checks
from .arrays import Array, Floats, Ints, rotated, rows
from .curves import limb_curves
from .leaf_meshes import leaf_mesh
from .skeleton import Skeleton

MAX_TRIANGLES = 50_000_000


class Surface(NamedTuple):
    """Relative to the skeleton's origin. Colours are linear RGB."""

    vertices: Floats
    triangles: Ints
    colors: Floats
    normals: Floats | None = None


def _check_size(triangles: int, cure: str) -> None:
    if triangles > MAX_TRIANGLES:
        raise ValueError(
            f"The mesh would have {triangles:,} triangles, and the limit is "
            f"{MAX_TRIANGLES:,}: {cure}"
        )


def wood(skeleton: Skeleton, sides: int = 12) -> Surface:
    """One closed tube for each limb and join. The thickest has `sides`, and thinner ones fewer."""
    sides = checks.whole("sides", sides, 3, 64)
    curves = limb_curves(skeleton)
    offsets = np.append(0, np.cumsum(curves.sizes)).astype(np.int32)
    radii = curves.points["radius"]
    shares = np.sqrt(radii[offsets[:-1]] / skeleton.radii.max())
    counts = np.clip(np.ceil(sides * shares), max(sides // 3, 3), sides).astype(np.int32)
    _check_size(2 * int(counts.astype(np.int64) @ curves.sizes), "use fewer sides or attractors")
    vertices, normals, triangles = _core.mesh_tubes(
        curves.points["position"], radii, offsets, counts
    )
    colors = np.repeat(curves.points["tint"][:, :3], np.repeat(counts, curves.sizes), axis=0)
    return Surface(vertices, triangles, colors, normals)


def leaves(skeleton: Skeleton, is_simple: bool = True) -> Surface:
    """A simple leaf is two triangles; a full one is as in Blender."""
    foliage = skeleton.foliage
    forms = [leaf_mesh(form, is_simple).corners for form in foliage.forms]
    counts = np.bincount(foliage.form_indices, minlength=len(forms)).tolist()
    _check_size(
        sum(len(f) // 3 * n for f, n in zip(forms, counts, strict=True)), "use fewer leaves"
    )
    parts = []
    for index, corners in enumerate(forms):
        own = foliage.subset(np.flatnonzero(foliage.form_indices == index))
        shape, triangles = np.unique(corners, axis=0, return_inverse=True)
        vertices = rotated(own.rotations[:, None], shape) * own.sizes[:, None, None]
        copies = triangles.ravel() + np.arange(len(own))[:, None] * len(shape)
        parts.append(
            Surface(
                (vertices + own.positions[:, None]).reshape(-1, 3).astype(np.float32),
                copies.reshape(-1, 3).astype(np.int32),
                rows(own.colors, np.repeat(np.arange(len(own)), len(shape))),
            )
        )
    return joined(parts)


def joined(parts: list[Surface]) -> Surface:
    """Without normals."""
    starts = np.cumsum([0, *(len(part.vertices) for part in parts)])

    def stacked(arrays: list[Array], dtype: type) -> Array:
        return np.concatenate([np.empty((0, 3)), *arrays], dtype=dtype, casting="unsafe")

    return Surface(
        stacked([part.vertices for part in parts], np.float32),
        stacked(
            [part.triangles + start for part, start in zip(parts, starts, strict=False)], np.int32
        ),
        stacked([part.colors for part in parts], np.float32),
    )
