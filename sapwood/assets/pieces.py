"""A whole plant as copies of a few small forms, which the core can draw."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from ..geometry.rotations import rotated
from ..meshing.leaves import Form, Leaves
from ..meshing.limbs import Limbs
from ..meshing.plant_parts import Tissue, tube
from ..util.arrays import Array, Floats, Ints, norms, rows, unit
from ..util.pictures import Picture, resized
from ..util.randomness import uniform

BARK = 0  # the material's number
_FINEST_COARSE = 0.1
_THINNEST, _LEAST_KEPT = 0.4, 5000
_MASK_SIDE = 256


class Hits(NamedTuple):
    """By pixel, row by row from the bottom."""

    places: Array  # among the pieces that were drawn
    triangles: Array  # -1 where there is none
    uvs: Floats
    depths: Floats


def _segment() -> Form:
    """Its section has the mean width of a circle of radius 1."""
    corners, uvs = tube([(0, 0, 0), (0, 1, 0)], 1.07, Tissue.WOOD, 5)
    return Form(corners.astype(np.float32), uvs.astype(np.float32), np.full(10, BARK, np.int32))


def across(directions: Array) -> Array:
    """Level unit vectors at right angles to unit vectors."""
    return unit(np.cross(directions, (1e-3, 2e-3, 1)))


@dataclass(frozen=True, eq=False)
class Pieces:
    """First a segment for each point of the limbs, and then the leaves."""

    forms: list[Form]
    simple: list[Form]  # the same, with few triangles
    kinds: Ints
    matrices: Floats  # (n, 3, 4)
    colors: Floats
    points: Array  # of the limbs: where each is attached
    # RGBA over the unit square, in linear colour, for the artist's own materials by their numbers.
    images: Mapping[int, Floats]
    picture: Picture | None = None  # of the built-in leaves that are cut from one

    @classmethod
    def of(
        cls,
        limbs: Limbs,
        leaves: Leaves,
        images: Mapping[int, Floats],
        picture: Picture | None = None,
    ) -> "Pieces":
        points = np.arange(len(limbs.radii))
        starts = rows(limbs.positions, points - (limbs.lengths > 0))
        along = limbs.positions - starts
        side = across(unit(along))
        girths = (each * limbs.radii[:, None] for each in (side, np.cross(side, unit(along))))
        segments = np.stack([next(girths), along, next(girths), starts], axis=2)
        axes = rotated(leaves.rotations[:, None], np.eye(3, dtype=np.float32)).transpose(0, 2, 1)
        sprigs = np.dstack([axes * leaves.sizes[:, None, None], leaves.positions])
        return cls(
            [_segment(), *leaves.full],
            [_segment(), *leaves.simple],
            np.append(0 * points, leaves.kinds + 1).astype(np.int32),
            np.concatenate([segments, sprigs], dtype=np.float32),
            np.concatenate([limbs.colors, leaves.colors]),
            np.append(points, _core.nearest_points(limbs.positions, leaves.positions)),
            images,
            picture,
        )

    def _cover(self, form: Form) -> int:
        """How many pixels it covers, seen along each of its axes."""
        turns = np.array([np.roll(np.eye(3), each, axis=0) for each in range(3)])
        places = np.broadcast_to(128 - turns @ (0, 40, 0), (3, 3))
        matrices = np.dstack([40 * turns, places]).astype(np.float32)
        alone = replace(self, forms=[form], kinds=np.zeros(3, np.int32), matrices=matrices)
        pictures = (alone.drawn(np.array([each]), np.eye(3, 4), 256) for each in range(3))
        return sum(int(np.sum(each.triangles >= 0)) for each in pictures)

    def _widened(self, simple: Form, full: Form) -> Form:
        """Each triangle is scaled, until the form covers as much as the full one."""
        wanted = self._cover(full) if len(simple) < len(full) else 0
        for _ in range(3 * bool(wanted)):
            corners = simple.corners.reshape(-1, 3, 3)
            middles = corners.mean(axis=1, keepdims=True)
            growth = np.clip(wanted / (self._cover(simple) or wanted), 0.25, 4) ** 0.5
            corners = middles + (corners - middles) * np.float32(growth)
            simple = replace(simple, corners=corners.reshape(-1, 3))
        return simple

    @cached_property
    def _coarse(self) -> "Pieces":
        return replace(self, forms=list(map(self._widened, self.simple, self.forms)))

    def for_pixels_of(self, size: float) -> "Pieces":
        """With simple forms, if a leaf is only a few pixels long."""
        leaves = norms(self.matrices[self.kinds > 0, :, 1])
        return self._coarse if len(leaves) and size > _FINEST_COARSE * leaves.mean() else self

    def from_afar(self, pixel: float) -> "Pieces":
        """Also, of the twigs that are far thinner than a pixel, a few wider ones stand for all."""
        widths = 2 * norms(self.matrices[:, :, 0])
        shares = np.where(self.kinds > 0, 1, np.minimum(widths / (_THINNEST * pixel), 1))
        shares = np.maximum(shares, min(_LEAST_KEPT / len(shares), 1))
        kept = np.flatnonzero(uniform(len(shares), 5) <= shares)
        matrices = rows(self.matrices, kept)
        matrices[:, :, ::2] /= shares[kept, None, None]
        own: dict[str, Any] = {
            name: rows(getattr(self, name), kept) for name in ("kinds", "colors", "points")
        }
        return replace(self.for_pixels_of(pixel), matrices=matrices, **own)

    @cached_property
    def triangles(self) -> Form:
        """Those of all forms, one after the other."""
        columns = zip(*((f.corners, f.uvs, f.materials) for f in self.forms), strict=True)
        corners, uvs, materials = map(np.concatenate, columns)
        if all(form.gains is None for form in self.forms):
            return Form(corners, uvs, materials)
        gains = [0 * form.corners if form.gains is None else form.gains for form in self.forms]
        return Form(corners, uvs, materials, gains=np.concatenate(gains))

    @cached_property
    def _boxes(self) -> Array:
        """By form: the least and the greatest corner."""
        return np.array([(f.corners.min(axis=0), f.corners.max(axis=0)) for f in self.forms])

    @cached_property
    def centres(self) -> Floats:
        middles = rows(self._boxes.mean(axis=1), self.kinds)
        return np.einsum("nij,nj->ni", self.matrices[:, :, :3], middles) + self.matrices[:, :, 3]

    @cached_property
    def areas(self) -> Array:
        """What each covers, on average over all directions, if its parts do not overlap."""
        flat = np.array([form.area / 2 for form in self.forms])
        flat[0] /= 2
        widths, lengths = (norms(self.matrices[:, :, axis]) for axis in (0, 1))
        return flat[self.kinds] * widths * lengths

    @cached_property
    def shades(self) -> Floats:
        """By piece: twigs lie in the shade of their own leaves."""
        radii = norms(self.matrices[:, :, 0]) * (self.kinds == 0)
        is_twig = (self.kinds == 0) & (radii < 0.2 * radii.max()) & self.kinds.any()
        return np.where(is_twig, 0.45, 1).astype(np.float32)

    def _matrices_of(self, chosen: Array) -> Floats:
        return rows(self.matrices.reshape(-1, 12), chosen).reshape(-1, 3, 4)

    def reach(self, chosen: Array, directions: Array) -> Array:
        """How far these extend from their centres, each along its own direction."""
        halves = rows(np.diff(self._boxes, axis=1)[:, 0] / 2, self.kinds[chosen])
        turned = np.einsum("ni,nij->nj", directions, self._matrices_of(chosen)[:, :, :3])
        return norms(turned * halves) * 1.1

    @cached_property
    def _for_the_core(self) -> tuple[Floats, Floats, Ints, Ints, Array, int]:
        whole = self.triangles
        masked_by = np.full(len(whole), -1, np.int32)
        for index, material in enumerate(self.images):
            masked_by[whole.materials == material] = index
        alphas = [each[..., 3] * 255 for each in self.images.values()]
        if self.picture:
            masked_by[whole.is_pictured] = len(alphas)
            side = len(alphas[0]) if alphas else _MASK_SIDE
            alphas.append(resized(self.picture.pixels[..., 3], side, side))
        masks = np.array(alphas, np.uint8)
        offsets = np.cumsum([0, *map(len, self.forms)], dtype=np.int32)
        corners, uvs = whole.corners.reshape(-1, 9), whole.uvs.reshape(-1, 6)
        return corners, uvs, offsets, masked_by, masks.ravel(), masks.shape[-1] or 1

    def drawn(
        self, chosen: Array | None, view: Array, size: int, widths: Array | None = None
    ) -> Hits:
        """Those, or else all. `view` is three rows of four, to x and y in pixels and to a depth
        toward the eye. `widths` make each piece thinner."""
        kinds, matrices = self.kinds, self.matrices.reshape(-1, 12)
        if chosen is not None:
            kinds, matrices = rows(kinds, chosen), rows(matrices, chosen)
        if widths is not None:
            matrices[:, ::2] *= widths[:, None]
        hits, uvs, depths = _core.rasterize(
            *self._for_the_core, kinds, matrices, view.astype(np.float32), size, size
        )
        return Hits(hits[:, 0], hits[:, 1], uvs, depths)
