"""Each species' twig, with its buds, stalks and leaves. A leaf is about one unit long."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..geometry.rotations import rotated
from ..util.arrays import Array
from ..util.randomness import stream, uniform
from .plant_parts import Curl, LeafMesh, Tissue, blade, joined, lathe, needles, placed, tube, turn

_GOLDEN_ANGLE = 2.399963


@dataclass(frozen=True)
class Broadleaf:
    half_width: float
    widest_at: float
    # Exponents of the outline at its two ends: below 1 is round, and above 1 drawn out.
    ends: tuple[float, float]
    stalk: float
    gap: float  # between leaves
    splay: float = 0.9
    order: Literal["ranks", "spiral", "pairs"] = "ranks"
    edge: Literal["plain", "toothed", "lobed", "palmate", "pinnate", "ivy", "leaflets"] = "plain"
    wave: float = 0.05
    fold: float = 0.2
    crowding: float = 1  # above 1, the leaves gather at the tip
    bud: float = 0.06
    rise: float = 0  # of the stalk, which holds the blade this far above the twig


_BROADLEAVES = {
    "OAK": Broadleaf(0.33, 0.6, (0.9, 0.5), 0.04, 0.17, 1, "spiral", "lobed", 0.1, 0.12, 2.2, 0.05),
    "BIRCH": Broadleaf(0.39, 0.3, (0.7, 1.35), 0.34, 0.45, 0.8, edge="toothed", bud=0.07),
    "BEECH": Broadleaf(0.32, 0.46, (0.7, 0.9), 0.1, 0.33, 0.85, wave=0.07, fold=0.1, bud=0.16),
    "WILLOW": Broadleaf(0.07, 0.36, (0.8, 1.1), 0.05, 0.3, 0.45, "spiral", fold=0.4, bud=0.03),
    "POPLAR": Broadleaf(0.46, 0.26, (0.5, 1.4), 0.5, 0.35, 0.8, "spiral", "toothed"),
    "MAPLE": Broadleaf(0.13, 0.45, (0.9, 1.4), 0.4, 0.45, 0.9, "pairs", "palmate", bud=0.04),
    "CHERRY": Broadleaf(0.25, 0.54, (0.75, 1.2), 0.24, 0.2, 0.9, "spiral", "toothed", 0.05, 0.45),
    "ACACIA": Broadleaf(0.09, 0.5, (0.4, 0.4), 0.1, 0.3, 1.1, "spiral", "pinnate", bud=0.4),
    "OLIVE": Broadleaf(0.125, 0.56, (0.8, 0.55), 0.06, 0.27, 0.7, "pairs", fold=0.1, bud=0.03),
    "HAZEL": Broadleaf(0.45, 0.5, (0.45, 0.9), 0.12, 0.45, 0.9, edge="toothed", wave=0.06),
    "ENGLISH_IVY": Broadleaf(0.45, 0.3, (1, 1), 0.3, 0.55, 1.2, edge="ivy", fold=0.12, rise=0.9),
    "WISTERIA": Broadleaf(0.2, 0.4, (0.7, 1.25), 0.15, 0.25, 1, "spiral", "leaflets", bud=0.02),
    "BOX": Broadleaf(0.28, 0.5, (0.55, 0.5), 0.05, 0.24, 0.9, "pairs", wave=0, bud=0.03),
}  # fmt: skip


# As `blade` takes it: a heart-shaped base, two lobes at the side, and the tip.
_IVY = np.array([
    (0, 0, 0), (0.01, 0.1, -0.12), (0.02, 0.27, -0.15), (0.04, 0.43, -0.07), (0.08, 0.39, 0.07),
    (0.14, 0.43, 0.2), (0.22, 0.52, 0.46), (0.32, 0.35, 0.46), (0.42, 0.22, 0.5), (0.62, 0.16, 0.7),
    (0.84, 0.06, 0.88), (1, 0, 1),
])  # fmt: skip


def _widths(leaf: Broadleaf, along: Array) -> Array:
    warped = along ** (math.log(0.5) / math.log(leaf.widest_at))
    exponents = np.where(warped < 0.5, *leaf.ends)
    return leaf.half_width * np.sin(np.pi * warped).round(9) ** exponents


def _half(leaf: Broadleaf, draws: Array) -> Array:
    """From stalk to tip, as `blade` takes it."""
    if leaf.edge == "ivy":
        return _IVY * (0.9, 0.8 + 0.15 * draws[0], 0.9)
    if leaf.edge == "lobed":
        sinuses = np.array([0.05, 0.2, 0.38, 0.6, 0.8]) + 0.07 * (draws[:5] - 0.5)
        lobes = sinuses[:-1, None] + np.diff(sinuses)[:, None] * (0, 0.22, 0.55, 0.85)
        depths = np.outer(0.88 + 0.24 * draws[4:8], (0.5, 0.9, 1, 0.8))
        along = np.array([0, *lobes.ravel(), sinuses[-1], 0.9, 0.965, 1])
        widths = _widths(leaf, along) * [0, *depths.ravel(), 0.42, 0.6, 0.55, 0]
        return np.column_stack([along, widths, along + 0.55 * widths * (1.15 - along)])
    count = 23 if leaf.edge == "toothed" else 12 if leaf.half_width > 0.2 else 6
    along = np.linspace(0, 1, count) ** 1.25
    widths = _widths(leaf, along) * (0.94 + 0.12 * draws[0])
    teeth = (leaf.edge == "toothed") * (np.arange(count) % 2) * (along > 0.12) * widths
    return np.column_stack([along, widths + 0.09 * teeth, along + 0.1 * teeth * (1 - along)])


def _leaf(leaf: Broadleaf, draws: Array, curling: float) -> LeafMesh:
    """With its stalk. It takes 24 draws."""
    fold, cup, arch, twist, phase = draws[16:21]
    curl = Curl(
        leaf.fold * (0.4 + 1.2 * fold),
        curling * (cup - 0.65),
        curling * (0.05 + 0.25 * arch),
        curling * 0.7 * (twist - 0.5),
        curling * leaf.wave,
        2 * np.pi * phase,
    )
    one = blade((_half(leaf, draws[:8]), _half(leaf, draws[8:16])), curl)
    parts = [one]
    if leaf.edge == "palmate":
        lobes = zip(range(-3, 4), (0.42, 0.72, 0.93, 1, 0.93, 0.72, 0.42), strict=True)
        parts = [placed(one, 0, turn(0.62 * i, -0.03 * abs(i)), 0.8 * size) for i, size in lobes]
    elif leaf.edge == "pinnate":
        strip = blade((np.array([(0, 0, 0), (0.5, 0.17, 0.5), (1, 0, 1)]),) * 2, curl)
        pairs = ((y, side) for y in np.linspace(0.1, 0.8, 5) for side in (-1, 1))
        parts = [placed(strip, (0, y, 0), turn(side * (1.3 - 0.6 * y)), 0.4) for y, side in pairs]
    elif leaf.edge == "leaflets":
        pairs = ((y, side) for y in np.linspace(0.08, 0.62, 4) for side in (-1, 1))
        parts = [placed(one, (0, 0.72, 0), turn(0, -0.3), 0.3)] + [
            placed(one, (0, y, 0), turn(side * (1.35 - 0.5 * y), -0.3 * own), 0.25 + 0.1 * y)
            for (y, side), own in zip(pairs, draws, strict=False)
        ]
    end = {"pinnate": 0.8, "leaflets": 0.72}.get(leaf.edge, 0.02)
    rise, thickness = leaf.rise * (0.4 + draws[21]), 0.4 if leaf.edge == "leaflets" else 1
    path = [(0, -leaf.stalk, -rise), *[(0, -0.2, -0.15 * rise)] * (leaf.rise > 0), (0, end, -0.003)]
    stalk = tube(path, np.linspace(0.011, 0.007, len(path)) * thickness, Tissue.STALK)
    return placed(joined([*parts, stalk]), (0, leaf.stalk, rise), turn())


def _kite(leaf: Broadleaf) -> LeafMesh:
    widths = {"palmate": 0.5, "pinnate": 0.3, "lobed": 0.36, "ivy": 0.5, "leaflets": 0.3}
    width = widths.get(leaf.edge, 1.3 * leaf.half_width)
    half = np.array([(0, 0, 0), (0, width, leaf.widest_at), (1, 0, 1)])
    return placed(blade((half, half), Curl(0.3)), (0, leaf.stalk, 0.9 * leaf.rise), turn())


def _bud(length: float) -> LeafMesh:
    return lathe([(0, 0.01), (0.35 * length, 0.018), (length, 0)], Tissue.WOOD, 3)


def _broadleaf_twig(leaf: Broadleaf, count: int, seed: int, is_simple: bool) -> LeafMesh:
    draws = uniform(32 * count, seed).reshape(count, 32)
    per_node = 2 if leaf.order == "pairs" else 1
    nodes = math.ceil(count / per_node)
    shares = 1 - np.linspace(1, 0, nodes + 1) ** leaf.crowding
    zigzag = (leaf.order == "ranks") * 0.07 * leaf.gap * (-1.0) ** np.arange(nodes + 1)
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
            "ranks": np.pi * index,
            "spiral": _GOLDEN_ANGLE * index + 6 * draws[0, 31],
            "pairs": np.pi * index + 0.7 * (-1) ** node,
        }[leaf.order]
        # Leaves leave the twig all round it, but spread out level to face the light.
        splay = leaf.splay * (1.25 - 0.5 * shares[node] if node < nodes else 0.4 * per_node)
        way = turn(
            splay * np.cbrt(np.cos(around)) * abs(np.cos(around)) ** 0.3 + 0.45 * yaw,
            0.45 * splay * np.sin(around) + 0.5 * pitch,
            0.9 * roll,
        )
        one = _kite(leaf) if is_simple else _leaf(leaf, own, 1)
        parts.append(placed(one, path[node], way, 0.8 + 0.15 * shares[node] + 0.35 * size))
        if not is_simple:
            parts.append(placed(_bud(leaf.bud), path[node], turn(0.5 * np.cos(around), 0.4)))
    return joined(parts)


@dataclass(frozen=True)
class Conifer:
    needles: int  # on each unit of shoot
    length: float
    half_width: float
    lean: float
    side_shoots: int
    shoot: float = 0.8


_CONIFERS = {
    "SPRUCE": Conifer(230, 0.085, 0.0075, 1.0, 4),
    "PINE": Conifer(400, 0.3, 0.0045, 0.8, 0, 0.6),
}


def _shoot(kind: Conifer, length: float, seed: int, is_simple: bool) -> LeafMesh:
    count = math.ceil(7 * length) if is_simple else round(kind.needles * length)
    turns, leans, sizes, spins = uniform(4 * count, seed).reshape(4, -1)
    along = np.linspace(0.02, 0.97, count)
    angles = np.arange(count) * _GOLDEN_ANGLE + turns
    lean = kind.lean * (0.65 + 0.6 * leans) * (1 - 0.7 * along**8)
    ways = np.column_stack([np.cos(angles), 1 / np.tan(lean), np.sin(angles)]).T * np.sin(lean)
    feet = np.outer(along * length, (0, 1, 0))
    reach = kind.length * (0.8 + 0.35 * sizes) * (1 + (0.3 / kind.length - 1) * is_simple)
    width = 0.7 * kind.needles * kind.half_width * kind.length / (7 * 0.3)
    tips = feet + (ways * reach).T
    if is_simple:
        return needles(feet, tips, width, 0 * spins)
    wood = lathe(
        [(0, 0.011), (length, 0.008), (length + 0.015, 0.013), (length + 0.05, 0)], Tissue.WOOD, 4
    )
    return joined([needles(feet, tips, kind.half_width, np.pi * spins), wood])


def _conifer_twig(kind: Conifer, seed: int, is_simple: bool) -> LeafMesh:
    parts = [_shoot(kind, kind.shoot, seed, is_simple)]
    for index, draws in enumerate(uniform(4 * kind.side_shoots, seed + 1).reshape(-1, 4)):
        shoot = _shoot(kind, 0.42 - 0.05 * index + 0.12 * draws[0], seed + index + 2, is_simple)
        way = turn((-1) ** index * (0.65 + 0.3 * draws[1]), -0.35 * draws[2])
        parts.append(placed(shoot, (0, 0.08 + 0.11 * index + 0.06 * draws[3], 0), way))
    return joined(parts)


def twig(species: str, variant: int, leaves: int, is_simple: bool) -> LeafMesh:
    """A conifer's is one spray, however many `leaves` there are."""
    seed = stream(variant, species) >> 1
    if species in _CONIFERS:
        return _conifer_twig(_CONIFERS[species], seed, is_simple)
    if leaves > 1:
        return _broadleaf_twig(_BROADLEAVES[species], leaves, seed, is_simple)
    leaf = _BROADLEAVES[species]
    return _kite(leaf) if is_simple else _leaf(leaf, uniform(24, seed), 1)


def fallen(species: str, variant: int, is_simple: bool) -> LeafMesh:
    """Dry and curled, and about its own middle. A conifer drops loose needles."""
    draws = uniform(160, stream(variant, species))
    if species in _CONIFERS:
        kind, count = _CONIFERS[species], 4 if is_simple else 40
        x, y, angles, heights = draws.reshape(4, -1)[:, :count]
        feet = np.column_stack([x - 0.5, y - 0.5, 0.02 * heights])
        ways = rotated(np.array([turn(2 * np.pi * each) for each in angles]), np.array([0, 1, 0]))
        return needles(feet, feet + kind.length * ways, 40 * kind.half_width / count, 0 * x)
    leaf = replace(_BROADLEAVES[species], rise=0)
    whole = _kite(leaf) if is_simple else _leaf(leaf, draws, 2)
    return placed(whole, (0, -0.5 - leaf.stalk, 0), turn())
