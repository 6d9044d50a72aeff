"""The built-in leaves and sprigs, as triangles. A leaf is one unit long, along +Y, facing +Z."""

import functools
import itertools
from collections.abc import Sequence

import numpy as np

from ..skeleton import layers
from ..skeleton.blade_design import BladeDesign
from ..skeleton.foliage import LeafForm
from ..skeleton.leaf_design import DESIGNED
from ..skeleton.sub_plant import SubPlant
from ..util.arrays import Array, Floats
from ..util.pictures import Picture
from ..util.randomness import uniform
from . import cut_outs, flowers_and_fruit, straps, sub_plants, twigs
from .plant_parts import LeafMesh, TintedMesh, Tissue, joined, placed, turn

MOST_IN_A_SPRIG = 24

# Half of each outline, from stalk to tip, as (where on the midrib, edge's x, edge's y).
_OUTLINES = {
    "BROAD": [(0.12, 0, 0.12), (0.2, 0.22, 0.17), (0.36, 0.35, 0.34), (0.56, 0.3, 0.58),
              (0.78, 0.13, 0.82), (1, 0, 1)],
    "LOBED": [(0.06, 0, 0.06), (0.14, 0.13, 0.17), (0.22, 0.15, 0.26), (0.28, 0.07, 0.29),
              (0.33, 0.24, 0.39), (0.42, 0.26, 0.49), (0.48, 0.1, 0.5), (0.53, 0.31, 0.63),
              (0.62, 0.29, 0.74), (0.68, 0.11, 0.71), (0.74, 0.21, 0.86), (0.84, 0.09, 0.89),
              (0.94, 0.07, 0.97), (1, 0, 1)],
    "NARROW": [(0.04, 0, 0.04), (0.2, 0.06, 0.2), (0.42, 0.08, 0.42), (0.7, 0.05, 0.7), (1, 0, 1)],
    "IVY": [(0.26, 0, 0.26), (0.28, 0.17, 0.13), (0.31, 0.38, 0.16), (0.36, 0.3, 0.34),
            (0.42, 0.47, 0.6), (0.56, 0.19, 0.62), (0.76, 0.13, 0.8), (1, 0, 1)],
}  # fmt: skip

# How a sprig is set out: the gap between leaves, and their angle to the shoot.
_SPRIGS = {
    "BROAD": (0.3, 0.95),
    "LOBED": (0.17, 0.95),
    "NARROW": (0.3, 0.5),
    "NEEDLES": (0.26, 0.8),
    "IVY": (0.4, 1.1),
}

_STALK_UV = (0.5, float(Tissue.STALK))


def _stalk(length: float, radius: float) -> LeafMesh:
    """A three-sided spike along +Y."""
    foot = radius * np.array([(1, 0, -0.5), (-1, 0, -0.5), (0, 0, 1)])
    corners = [corner for i in range(3) for corner in (foot[i], foot[i - 1], (0, length, 0))]
    return LeafMesh(np.array(corners), np.tile(_STALK_UV, (9, 1)))


def _blade(shape: str, is_simple: bool) -> LeafMesh:
    outline = _OUTLINES[shape]
    if is_simple:  # a kite of two triangles
        _, x, y = max(outline, key=lambda point: point[1])
        outline = [(0, 0, 0), (0, 1.15 * x, y), (1, 0, 1)]
    rows = [(np.array((0, rib)), np.array((x, y))) for rib, x, y in outline]
    right = []
    for (rib, edge), (next_rib, next_edge) in itertools.pairwise(rows):
        right += [rib, edge, next_edge] if edge[0] else []
        right += [rib, next_edge, next_rib] if next_edge[0] and not is_simple else []
    x, y = np.concatenate([right, np.array(right)[::-1] * (-1, 1)]).T
    # Folded along the midrib and arched, so that it never vanishes edge-on.
    z = 0.3 * np.abs(x) - 0.22 * y * y
    blade = LeafMesh(np.column_stack([x, y, z]), np.column_stack([x + 0.5, y]))
    return joined([blade] if is_simple else [blade, _stalk(2 * _OUTLINES[shape][0][0], 0.012)])


def _needles(is_simple: bool) -> LeafMesh:
    count = 8 if is_simple else 56
    along = np.linspace(0.02, 0.82, count)
    angles = np.arange(count) * 2.399963
    out = np.column_stack([np.cos(angles), np.zeros(count), 0.75 * np.sin(angles)])
    forward = np.array([0, 1, 0])
    lean = (1.05 - 0.7 * along**3)[:, None]
    foot = along[:, None] * forward
    tip = foot + 0.26 * (out * np.sin(lean) + forward * np.cos(lean))
    side = (0.09 if is_simple else 0.017) * np.cross(forward, out)
    corners = np.stack([foot - side, foot + side, tip], axis=1).reshape(-1, 3)
    uvs = np.tile([(0.6, 0.0), (0.6, 0.0), (0.6, 1.0)], (count, 1))
    return joined([LeafMesh(corners, uvs), _stalk(0.9, 0.014)])


def _modelled(form: LeafForm, is_simple: bool) -> LeafMesh:
    name, variant = layers.name_and_variant(form.shape)
    if name == layers.PETAL:
        return flowers_and_fruit.petal()
    if name.startswith(layers.FALLEN):
        return twigs.fallen(form, is_simple)
    if form.design or name in layers.TWIGS:
        return twigs.twig(form, is_simple)
    return flowers_and_fruit.bunch(name, variant, is_simple)


@functools.lru_cache(maxsize=512)
def _of_one_colour(form: LeafForm, is_simple: bool) -> LeafMesh:
    if form.shape not in _SPRIGS:
        return joined([_modelled(form, is_simple)])
    leaf = _needles(is_simple) if form.shape == "NEEDLES" else _blade(form.shape, is_simple)
    if form.leaves == 1:
        return leaf
    gap, splay = _SPRIGS[form.shape]
    parts = [] if is_simple else [_stalk(gap * (form.leaves + 0.5), 0.02)]
    draws = uniform(4 * form.leaves, seed=1).reshape(-1, 4) - 0.5
    for index, (yaw, pitch, roll, size) in enumerate(draws):
        side = 0 if index == form.leaves - 1 else (-1) ** index
        rotation = turn(side * splay + 0.5 * yaw, 0.9 * pitch, 1.3 * roll)
        parts.append(placed(leaf, (0, gap * (index + 0.5), 0), rotation, 0.9 + 0.25 * size))
    return joined(parts)


@functools.lru_cache(maxsize=64)  # few, since they are large and a slider makes ever new ones
def _attached(form: LeafForm, is_simple: bool) -> TintedMesh:
    if form.shape.startswith(layers.BLADE):
        variant = layers.name_and_variant(form.shape)[1]
        return straps.mesh(BladeDesign.of_text(form.design), variant, is_simple)
    if is_simple and form.leaves == 1:
        return sub_plants.kite(leaf_mesh(form._replace(leaves=2)))
    plant = SubPlant.of_text(form.design)
    forms = (each._replace(leaves=1) if is_simple else each for each in plant.forms)
    return sub_plants.mesh(plant, [_tinted(each, is_simple) for each in forms], is_simple)


def _tinted(form: LeafForm, is_simple: bool) -> TintedMesh:
    if layers.is_attached(form.shape):
        return _attached(form, is_simple)
    return TintedMesh(own := _of_one_colour(form, is_simple), np.zeros_like(own.corners))


def leaf_mesh(form: LeafForm, is_simple: bool = False) -> LeafMesh:
    """A simple one is for files, where every leaf is a copy and not an instance."""
    return _tinted(form, is_simple).mesh


def tint_gains(form: LeafForm, is_simple: bool = False) -> Floats | None:
    """By corner: its colour over the instance's, less 1. None if it is all of one colour."""
    gains = _tinted(form, is_simple).gains
    return gains if gains.any() else None


def area_of(form: LeafForm) -> float:
    """Without its twig and stalks."""
    corners, uvs = leaf_mesh(form)
    return sub_plants.area_of(corners[uvs[:, 1] >= 0])


_WAYS = [each for each in itertools.product((-1, 0, 1), repeat=3) if any(each)]


def extremes(forms: Sequence[LeafForm]) -> Array:
    """By form: its outermost corners in 26 directions, and then its tip."""
    ways, every = np.array([*_WAYS, (0, 1, 0)]), (leaf_mesh(form).corners for form in forms)
    return np.array([each[np.einsum("ij,kj->ki", each, ways).argmax(axis=1)] for each in every])


def pictured(form: LeafForm, picture: Picture) -> LeafForm:
    """Its twig with the picture's leaves, and as many of them as keep its leaf area."""
    own, cut = twigs.design_of(form), cut_outs.design_of(picture)
    count = int(np.clip(round(area_of(form) / (0.65 * cut.breadth * 0.8)), 1, MOST_IN_A_SPRIG))
    length = 0.7 if own.needles else own.gap * form.leaves
    kept = {name: getattr(own, name) for name in ("splay", "order", "crowding", "bud", "rise")}
    design = cut._replace(stalk=min(own.stalk, 0.1), gap=round(length / count, 4), **kept)
    return LeafForm(DESIGNED, count, design.as_text())
