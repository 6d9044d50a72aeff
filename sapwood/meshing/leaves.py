"""Real leaves: a copy of a form at every leaf point."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..geometry.attributes import Values, taken
from ..geometry.rotations import rotated
from ..skeleton.foliage import LeafForm
from ..skeleton.layers import Layer, layer_of
from ..util.arrays import Array, Floats, Ints, diagonal, norms, rows
from .copies import Copies, Shape
from .leaf_meshes import leaf_mesh, tint_gains
from .plant_parts import Tissue, is_of
from .surface import check_size
from .tables import Table
from .whole_plant import WholePlant

# A card that stands for many leaves is at most this share of the crown.
_LARGEST_CARD = 0.1
_TRIANGLES_AT_ONCE = 250_000


@dataclass(frozen=True, eq=False)
class Form:
    """Three corners and UVs, and one material, for each triangle."""

    corners: Floats
    uvs: Floats
    materials: Ints
    layer: Layer = Layer.LEAVES
    gains: Floats | None = None  # by corner: its colour over the leaf's, less 1

    @classmethod
    def built_in(cls, form: LeafForm, is_simple: bool) -> "Form":
        corners, uvs = leaf_mesh(form, is_simple)
        materials = np.ones(len(corners) // 3, np.int32)
        return cls(corners, uvs, materials, layer_of(form.shape), tint_gains(form, is_simple))

    def __len__(self) -> int:
        return len(self.materials)

    @cached_property
    def normals(self) -> Array:
        """Twice as long as their triangles are large."""
        first, second, third = self.corners.reshape(-1, 3, 3).transpose(1, 0, 2)
        return np.cross(second - first, third - first)

    @cached_property
    def shape(self) -> Shape:
        return Shape.of(self.corners, self.uvs, self.normals, self.materials, self.gains)

    @property
    def triangle_gains(self) -> Floats | None:
        return None if self.gains is None else self.gains.reshape(-1, 3, 3).mean(axis=1)

    @property
    def is_pictured(self) -> Array:
        """By triangle."""
        return (self.materials == 1) & is_of(self.uvs[1::3, 1], Tissue.PICTURE)

    @property
    def area(self) -> float:
        return float(norms(self.normals).sum() / 2)


def picked_forms(
    kinds: Array, layers: Array, randoms: Floats, built_in: int, own: Sequence[Form]
) -> Array:
    """Each leaf's form, as the modifier picks it, among the built-in ones and then those of the
    artist's that have triangles. It is -1 for one that has none, such as a light."""
    for layer in {form.layer for form in own}:
        choices = built_in + np.flatnonzero([form.layer == layer for form in own])
        picks = (randoms * np.float32(1e6)).astype(np.int32) % len(choices)
        kinds = np.where(layers == layer, choices[picks], kinds)
    is_shown = np.array([*[True] * built_in, *(len(form) > 0 for form in own), False])
    return np.where(is_shown, np.cumsum(is_shown) - 1, -1)[kinds]


@dataclass(frozen=True, eq=False)
class Leaves:
    """In random order, so that the first few are an even sample."""

    positions: Floats
    rotations: Floats
    sizes: Floats
    colors: Floats
    gives: Floats
    kinds: Ints
    layers: Array
    points: Array  # in the table that they are from
    # By kind: as Blender shows it, with two triangles a leaf, and as one such leaf.
    full: Sequence[Form]
    simple: Sequence[Form]
    single: Sequence[Form]
    attributes: Values = field(default_factory=dict)

    @classmethod
    def of(cls, plant: WholePlant, own_forms: Sequence[Form] = ()) -> "Leaves":
        forms, own = plant.forms, [form for form in own_forms if len(form)]
        none = np.empty(0, np.float32)
        bare = cls(
            *(none, none, none, none, none, np.empty(0, np.int32), none, none),
            [*(Form.built_in(form, False) for form in forms), *own],
            [*(Form.built_in(form, True) for form in forms), *own],
            [*(Form.built_in(form._replace(leaves=1), True) for form in forms), *own],
        )
        return bare.at(plant.leaves, own_forms, np.argsort(plant.leaves["leaf_lot"], kind="stable"))

    def at(
        self, points: Table, own_forms: Sequence[Form] = (), order: Array | None = None
    ) -> "Leaves":
        """The same forms, which include `own_forms`, at other points."""
        built_in = len(self.full) - sum(len(form) > 0 for form in own_forms)
        kinds = picked_forms(
            points["prototype"], points["layer"], points["leaf_lot"], built_in, own_forms
        )
        placed = replace(
            self,
            positions=points["position"],
            rotations=points["leaf_rotation"],
            sizes=points["leaf_size"],
            colors=points["tint"][:, :3],
            gives=points["sway"][:, 0],
            kinds=kinds,
            layers=points["layer"],
            points=np.arange(len(points)),
            attributes={name: points[name] for name in points.kinds},
        )
        order = np.arange(len(points)) if order is None else order
        return placed.subset(order[kinds[order] >= 0])

    def __len__(self) -> int:
        return len(self.kinds)

    def subset(self, chosen: Array) -> "Leaves":
        by_leaf = {n: rows(v, chosen) for n, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **by_leaf, attributes=taken(self.attributes, chosen))  # type: ignore[arg-type]

    def costs(self, forms: Sequence[Form]) -> Array:
        """Each leaf's triangles."""
        return np.array([len(form) for form in forms], np.int64)[self.kinds]

    def area(self, forms: Sequence[Form]) -> float:
        areas = np.array([form.area for form in forms])[self.kinds]
        return float(np.sum(areas * self.sizes.astype(float) ** 2))

    def copies(self, forms: Sequence[Form], begin: int = 0, end: int | None = None) -> list[Copies]:
        check_size(int(self.costs(forms)[begin:end].sum()), "use simple or fewer leaves")
        made = []
        for kind, form in enumerate(forms):
            chosen = begin + np.flatnonzero(self.kinds[begin:end] == kind)
            batch = max(_TRIANGLES_AT_ONCE // max(len(form), 1), 1)
            for start in range(0, len(chosen) * bool(len(form)), batch):
                own = self.subset(chosen[start : start + batch])
                placing = (own.positions, own.rotations, own.sizes)
                made.append(Copies(form.shape, *placing, own.colors, own.gives, own.attributes))
        return made

    def within(self, triangles: int, may_be_full: bool, extra: float = 0) -> "Budgeted":
        """As many full leaves as fit among simple ones; or else fewer and larger leaves. Each is
        taken to cost `extra` triangles more."""
        simple = self.costs(self.simple)
        if (simple + extra).sum() > triangles:
            return self._thinned(triangles, extra)
        extras, spare = self.costs(self.full) - simple, triangles - (simple + extra).sum()
        # To the nearest, since one full sprig can be a twentieth of a small budget.
        count = int(np.searchsorted(np.cumsum(extras) - extras / 2, spare, "right"))
        return Budgeted(self, self.simple, count * may_be_full)

    def _thinned(self, triangles: int, extra: float) -> "Budgeted":
        """The leaf area stays, and so the crown lets as much light through."""
        has_sprigs = 2 * triangles >= self.costs(self.simple).sum()
        has_sprigs |= triangles > (self.costs(self.single) + extra).sum()
        has_sprigs &= triangles >= self.costs(self.simple).max() + extra
        forms = self.simple if has_sprigs else self.single
        count = int(np.searchsorted(np.cumsum(self.costs(forms) + extra), triangles, "right"))
        few = self.subset(np.arange(count))
        growth = np.sqrt(self.area(self.simple) / (few.area(forms) or 1))
        largest = np.maximum(_LARGEST_CARD * diagonal(self.positions), few.sizes)
        sizes = np.minimum(few.sizes * growth, largest).astype(np.float32)
        # Each grows about its middle, or the crown would swell.
        old, new = (
            np.array([form.corners.mean(axis=0) for form in each])[few.kinds]
            for each in (self.simple, forms)
        )
        shifts = rotated(few.rotations, old * few.sizes[:, None] - new * sizes[:, None])
        return Budgeted(replace(few, positions=few.positions + shifts, sizes=sizes), forms)


class Budgeted(NamedTuple):
    leaves: Leaves
    forms: Sequence[Form]
    full_count: int = 0  # of the first leaves, which have their full form instead

    def copies(self) -> list[Copies]:
        own, count = self.leaves, self.full_count
        return own.copies(own.full, 0, count) + own.copies(self.forms, count)
