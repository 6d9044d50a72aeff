"""Each species' twig, with its buds, stalks and leaves. A leaf is about one unit long."""

import math

import numpy as np

from ..geometry.rotations import rotated
from ..skeleton.foliage import LeafForm
from ..skeleton.layers import FALLEN, name_and_variant
from ..skeleton.leaf_design import LeafDesign
from ..util.randomness import stream, uniform
from . import blades
from .plant_parts import LeafMesh, Tissue, joined, lathe, needles, placed, tube, turn

_GOLDEN_ANGLE = 2.399963

# A heart-shaped base, two lobes at the side, and the tip.
_IVY = (
    (0, 0, 0), (0.01, 0.1, -0.12), (0.02, 0.27, -0.15), (0.04, 0.43, -0.07), (0.08, 0.39, 0.07),
    (0.14, 0.43, 0.2), (0.22, 0.52, 0.46), (0.32, 0.35, 0.46), (0.42, 0.22, 0.5), (0.62, 0.16, 0.7),
    (0.84, 0.06, 0.88), (1, 0, 1),
)  # fmt: skip
_D, _SPIRAL, _PAIRS = LeafDesign, "ALTERNATE", "OPPOSITE"
# The Shapes of a Leaves node. The first values are breadth, widest_at, base and tip.
DESIGNS = {
    "OAK": _D(0.66, 0.6, 0.9, 0.5, lobes=4, stalk=0.04, gap=0.17, splay=1, order=_SPIRAL, wave=0.1,
              fold=0.12, crowding=2.2, bud=0.05),
    "BIRCH": _D(0.78, 0.3, 0.7, 1.35, teeth=11, stalk=0.34, gap=0.45, splay=0.8, bud=0.07),
    "BEECH": _D(0.64, 0.46, 0.7, 0.9, gap=0.33, splay=0.85, wave=0.07, fold=0.1, bud=0.16),
    "WILLOW": _D(0.14, 0.36, 0.8, 1.1, stalk=0.05, splay=0.45, order=_SPIRAL, fold=0.4, bud=0.03),
    "POPLAR": _D(0.92, 0.26, 0.5, 1.4, teeth=11, stalk=0.5, gap=0.35, splay=0.8, order=_SPIRAL),
    "MAPLE": _D(0.26, 0.45, 0.9, 1.4, fingers=7, stalk=0.4, gap=0.45, order=_PAIRS, bud=0.04),
    "CHERRY": _D(0.5, 0.54, 0.75, 1.2, teeth=11, stalk=0.24, gap=0.2, order=_SPIRAL, fold=0.45),
    "ACACIA": _D(0.34, 0.5, leaflets=10, leaflet_size=0.41, splay=1.1, order=_SPIRAL, bud=0.4),
    "OLIVE": _D(0.25, 0.56, 0.8, 0.55, stalk=0.06, gap=0.27, splay=0.7, order=_PAIRS, fold=0.1,
                bud=0.03),
    "HAZEL": _D(0.9, 0.5, 0.45, 0.9, teeth=11, stalk=0.12, gap=0.45, wave=0.06),
    "ENGLISH_IVY": _D(0.9, 0.3, stalk=0.3, gap=0.55, splay=1.2, fold=0.12, rise=0.9, outline=_IVY),
    "WISTERIA": _D(0.4, 0.4, 0.7, 1.25, leaflets=9, stalk=0.15, gap=0.25, splay=1, order=_SPIRAL,
                   bud=0.02),
    "BOX": _D(0.56, 0.5, 0.55, 0.5, stalk=0.05, gap=0.24, order=_PAIRS, wave=0, bud=0.03),
    "SPRUCE": _D(needles=230),
    "PINE": _D(needles=400, needle_length=0.3, needle_width=0.009, needle_lean=0.8, side_shoots=0,
               shoot=0.6),
}  # fmt: skip
# The nearest of those to each of the plain Shapes.
_ALIKE = {"BROAD": "BEECH", "LOBED": "OAK", "NARROW": "WILLOW", "NEEDLES": "PINE", "IVY": "MAPLE"}


def design_of(form: LeafForm) -> LeafDesign:
    name = name_and_variant(form.shape)[0].removeprefix(FALLEN)
    return LeafDesign.of_text(form.design) if form.design else DESIGNS[_ALIKE.get(name, name)]


def _bud(length: float) -> LeafMesh:
    return lathe([(0, 0.01), (0.35 * length, 0.018), (length, 0)], Tissue.WOOD, 3)


def _broadleaf_twig(leaf: LeafDesign, count: int, seed: int, is_simple: bool) -> LeafMesh:
    draws = uniform(32 * count, seed).reshape(count, 32)
    per_node = 2 if leaf.order == "OPPOSITE" else 1
    nodes = math.ceil(count / per_node)
    shares = 1 - np.linspace(1, 0, nodes + 1) ** leaf.crowding
    zigzag = (leaf.order == "TWO_RANKED") * 0.07 * leaf.gap * (-1.0) ** np.arange(nodes + 1)
    length = leaf.gap * count
    sweep = length * shares**2 * 0.25 * (draws[0, 30] - 0.5)
    path = np.column_stack([sweep + zigzag * (shares > 0), length * shares, 0.06 * shares**2])
    parts = []
    if not is_simple:
        parts += [tube(path, np.linspace(0.018, 0.011, nodes + 1), Tissue.WOOD, 4)]
        parts += [placed(_bud(1.3 * leaf.bud), path[-1], turn())]
    for index, own in enumerate(draws):
        node = index // per_node + 1
        yaw, pitch, roll, size = own[24:28] - 0.5
        around = {
            "TWO_RANKED": np.pi * index,
            "ALTERNATE": _GOLDEN_ANGLE * index + 6 * draws[0, 31],
            "OPPOSITE": np.pi * index + 0.7 * (-1) ** node,
        }[leaf.order]
        # Leaves leave the twig all round it, but spread out level to face the light.
        splay = leaf.splay * (1.25 - 0.5 * shares[node] if node < nodes else 0.4 * per_node)
        way = turn(
            splay * np.cbrt(np.cos(around)) * abs(np.cos(around)) ** 0.3 + 0.45 * yaw,
            0.45 * splay * np.sin(around) + 0.5 * pitch,
            0.9 * roll,
        )
        one = blades.kite(leaf) if is_simple else blades.whole(leaf, own, 1)
        parts.append(placed(one, path[node], way, 0.8 + 0.15 * shares[node] + 0.35 * size))
        if not is_simple:
            parts.append(placed(_bud(leaf.bud), path[node], turn(0.5 * np.cos(around), 0.4)))
    return joined(parts)


def _shoot(kind: LeafDesign, length: float, seed: int, is_simple: bool) -> LeafMesh:
    count = math.ceil(7 * length) if is_simple else round(kind.needles * length)
    turns, leans, sizes, spins = uniform(4 * count, seed).reshape(4, -1)
    along = np.linspace(0.02, 0.97, count)
    angles = np.arange(count) * _GOLDEN_ANGLE + turns
    lean = kind.needle_lean * (0.65 + 0.6 * leans) * (1 - 0.7 * along**8)
    ways = np.column_stack([np.cos(angles), 1 / np.tan(lean), np.sin(angles)]).T * np.sin(lean)
    if kind.flat_needles:
        ways[2] *= 1 - 0.9 * kind.flat_needles
        ways[0] += (np.sign(ways[0]) * np.sin(lean) - ways[0]) * kind.flat_needles
        spins = spins * (1 - kind.flat_needles)
    if kind.tufts and not is_simple:
        along = np.ceil(along * kind.tufts * length) / math.ceil(kind.tufts * length)
    feet = np.outer(along * length, (0, 1, 0))
    reach = (
        kind.needle_length * (0.8 + 0.35 * sizes) * (1 + (0.3 / kind.needle_length - 1) * is_simple)
    )
    width = 0.7 * kind.needles * kind.needle_width / 2 * kind.needle_length / (7 * 0.3)
    tips = feet + (ways * reach).T
    if is_simple:
        return needles(feet, tips, width, 0 * spins)
    wood = lathe(
        [(0, 0.011), (length, 0.008), (length + 0.015, 0.013), (length + 0.05, 0)], Tissue.WOOD, 4
    )
    return joined([needles(feet, tips, kind.needle_width / 2, np.pi * spins), wood])


def _conifer_twig(kind: LeafDesign, seed: int, is_simple: bool) -> LeafMesh:
    parts = [_shoot(kind, kind.shoot, seed, is_simple)]
    for index, draws in enumerate(uniform(4 * kind.side_shoots, seed + 1).reshape(-1, 4)):
        shoot = _shoot(kind, 0.42 - 0.05 * index + 0.12 * draws[0], seed + index + 2, is_simple)
        way = turn((-1) ** index * (0.65 + 0.3 * draws[1]), -0.35 * draws[2])
        parts.append(placed(shoot, (0, 0.08 + 0.11 * index + 0.06 * draws[3], 0), way))
    return joined(parts)


def _seed(form: LeafForm) -> int:
    name, variant = name_and_variant(form.shape)
    return stream(variant, name.removeprefix(FALLEN))


def twig(form: LeafForm, is_simple: bool) -> LeafMesh:
    """A conifer's is one spray, however many `leaves` the form has."""
    leaf, seed = design_of(form), _seed(form) >> 1
    if leaf.needles:
        return _conifer_twig(leaf, seed, is_simple)
    if form.leaves > 1:
        return _broadleaf_twig(leaf, form.leaves, seed, is_simple)
    return blades.kite(leaf) if is_simple else blades.whole(leaf, uniform(blades.DRAWS, seed), 1)


def fallen(form: LeafForm, is_simple: bool) -> LeafMesh:
    """Dry and curled, and about its own middle. A conifer drops loose needles."""
    leaf, draws = design_of(form)._replace(rise=0), uniform(160, _seed(form))
    if leaf.needles:
        count = 4 if is_simple else 40
        x, y, angles, heights = draws.reshape(4, -1)[:, :count]
        feet = np.column_stack([x - 0.5, y - 0.5, 0.02 * heights])
        ways = rotated(np.array([turn(2 * np.pi * each) for each in angles]), np.array([0, 1, 0]))
        return needles(
            feet, feet + leaf.needle_length * ways, 20 * leaf.needle_width / count, 0 * x
        )
    whole = blades.kite(leaf) if is_simple else blades.whole(leaf, draws, 2)
    return placed(whole, (0, -0.5 - leaf.stalk, 0), turn())
