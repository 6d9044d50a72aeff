"""The Clip stage."""

import itertools
from dataclasses import replace

import numpy as np

from ...geometry import Mesh, rotations
from ...geometry.surfaces import Surface
from ...growth.confining import strays
from ...growth.directing import without
from ...meshing.leaf_meshes import leaf_mesh
from ...skeleton import Skeleton
from ...skeleton.foliage import Foliage
from ...skeleton.rebuilding import with_attributes, with_settings
from ...util.arrays import Array, eased, norms, rows, unit
from .. import parameters as p
from ..declaration import Context, Input, Kind, Stage

_WAYS = np.array([each for each in itertools.product((-1, 0, 1), repeat=3) if any(each)])
# Of those extremes and the tip: the tip, and the leftmost and rightmost.
_PROBES = [-1, 4, 21]
_UP = np.array([0, 0, 1], np.float32)


def _extremes(leaves: Foliage) -> Array:
    """By form, its outermost corners."""
    forms = (leaf_mesh(form).corners for form in leaves.forms)
    ways = np.vstack([_WAYS, [(0, 1, 0)]])
    return np.array([each[np.einsum("ij,kj->ki", each, ways).argmax(axis=1)] for each in forms])


class Clip(Stage):
    """Shears a plant to a solid, as a hedge is: no wood or leaf stands out of it, and the leaves
    at its face turn outward. Put it after Leaves."""

    category = "Shape"
    inputs = (Input("skeleton", Kind.SKELETON), Input("shape", Kind.MESH, is_optional=True))

    roughness: float = p.length(0.02, "Roughness", "How far some leaves still stand out", (0, 0.2))
    turn: float = p.factor(0.6, "Turn", "How far the outer leaves turn to lie in the face")
    mask: float = p.mask("It clips only where this is a half or more")

    def _turned(self, leaves: Foliage, shape: Surface, reach: Array) -> Array:
        closest = shape.closest_points(leaves.positions, 2 * float(reach.max()))
        shares = self.turn * eased(-np.minimum(closest.distances / reach, 2), -2, -0.5)[:, None]
        own = rotations.rotated(leaves.rotations, _UP)
        wanted = unit(np.where(shares > 0, closest.normals, 0) + 0.35 * _UP)
        return rotations.facing(leaves.rotations, own + (wanted - own) * shares + 1e-3 * wanted)

    def _sheared(self, leaves: Foliage, shape: Surface) -> Foliage:
        extremes = rows(_extremes(leaves), leaves.form_indices) * leaves.sizes[:, None, None]
        reach = norms(extremes[:, -1]) + 1e-30
        turns = self._turned(leaves, shape, reach).astype(np.float32)
        extremes = rotations.rotated(turns[:, None], extremes)
        positions, allowed = leaves.positions.copy(), self.roughness * (leaves.randoms * 1000 % 1)
        # At an edge of the shape, different corners are nearest to different faces.
        probes = [extremes.mean(axis=1), *extremes.transpose(1, 0, 2)[_PROBES]]
        tried = np.arange(len(leaves))
        for _ in range(2):
            for probe in probes:
                points = (positions + probe)[tried]
                closest = shape.closest_points(points, 1.5 * float(reach.max()))
                is_near = np.isfinite(closest.distances)
                near, normals = tried[is_near], closest.normals[is_near]
                away = unit((points - closest.places)[is_near])
                is_outside = np.einsum("ij,ij->i", away, normals) > 0.1
                normals[is_outside] = away[is_outside]
                offsets = (positions[near] - closest.places[is_near])[:, None]
                out = np.einsum("ijk,ik->ij", extremes[near] + offsets, normals).max(axis=1)
                positions[near] -= normals * np.maximum(out - allowed[near], 0)[:, None]
            tried = np.flatnonzero((positions != leaves.positions).any(axis=1))
        return replace(leaves, positions=positions, rotations=turns)

    def run(self, context: Context, skeleton: Skeleton, shape: Mesh | None) -> Skeleton:
        is_clipped = context.selected(self, skeleton)
        if not (shape and len(shape.vertices) and is_clipped.any()):
            return skeleton
        if not (len(shape.triangles) and shape.surface.has_inside):
            raise ValueError("The shape has no volume to clip to: put a Solid node before it")
        spared_ids = skeleton.ids[~is_clipped]
        skeleton = with_attributes(skeleton, id=skeleton.ids)
        cut = without(skeleton, strays(skeleton, shape.surface, may_reach_in=True) & is_clipped)
        is_spared = np.isin(cut.ids, spared_ids)[cut.foliage.nodes]
        inside = np.flatnonzero(shape.surface.holds(cut.foliage.positions) & ~is_spared)
        leaves, spared = (cut.foliage.subset(each) for each in (inside, np.flatnonzero(is_spared)))
        leaves = self._sheared(leaves, shape.surface) if len(leaves) else leaves
        return with_settings(
            cut, foliage=spared.joined(leaves), outlines=(*cut.outlines, shape.surface)
        )
