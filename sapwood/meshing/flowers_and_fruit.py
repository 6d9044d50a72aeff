"""The built-in blossom, fruit and cones. Each hangs along +Y, and is about one unit in size."""

import itertools
from collections.abc import Callable
from functools import cache, partial

import numpy as np

from ..util.arrays import Array
from ..util.randomness import stream, uniform
from .plant_parts import Curl, LeafMesh, Tissue, blade, joined, lathe, placed, tube, turn

_PETAL = np.array(
    [(0, 0, 0), (0.3, 0.2, 0.3), (0.6, 0.39, 0.62), (0.85, 0.27, 0.95), (0.94, 0, 0.94)]
)


def _egg(length: float, width: float, tissue: Tissue = Tissue.SKIN) -> LeafMesh:
    angles = np.linspace(0, np.pi, 7)
    heights, radii = length * (1 - np.cos(angles)) / 2, width * np.sin(angles).round(9) / 2
    return lathe(list(zip(heights, radii, strict=True)), tissue)


def _flower() -> LeafMesh:
    petal = blade((_PETAL, _PETAL), Curl(cup=0.7, arch=0.15), Tissue.PETAL)
    petals = [placed(petal, 0, turn(0.4 * np.pi * i, 0.35, 0.15), 0.5) for i in range(5)]
    return placed(joined(petals), 0, turn(pitch=-np.pi / 2))


def petal() -> LeafMesh:
    """About its own middle, and as large as one of a flower."""
    return placed(blade((_PETAL, _PETAL), Curl(cup=0.7), Tissue.PETAL), (0, -0.25, 0), turn(), 0.5)


def _cup() -> LeafMesh:
    petal = blade((_PETAL, _PETAL), Curl(cup=1.2, arch=-0.45), Tissue.PETAL)
    petals = [placed(petal, 0, turn(2.399963 * i, 0.15 + 0.09 * i), 0.55) for i in range(8)]
    return joined(
        [placed(joined(petals), 0, turn(pitch=-np.pi / 2)), _egg(0.25, 0.12, Tissue.STALK)]
    )


def _key() -> LeafMesh:
    wing = np.array([(0, 0, 0), (0.3, 0.07, 0.3), (0.75, 0.13, 0.78), (1, 0, 1)])
    return blade((wing, wing), Curl(twist=2), Tissue.SCALE)


def _catkin() -> LeafMesh:
    along = np.linspace(0, 1, 12)
    path = np.column_stack([0.06 * np.sin(4 * along), along, 0 * along])
    return tube(path, [0, *[0.06, 0.038] * 5, 0], Tissue.SCALE, 4)


def _raceme() -> LeafMesh:
    """Open pea flowers at its top, and ever smaller buds toward its point."""
    petal = blade((_PETAL[[0, 2, 3, 4]],) * 2, Curl(cup=0.9), Tissue.PETAL)
    keel = lathe([(0, 0), (0.55, 0.2), (1, 0)], Tissue.PETAL, 3)
    parts = [tube([(0, 0, 0), (0, 1, 0)], (0.005, 0.002), Tissue.STALK)]
    for index, (along, lot) in enumerate(
        zip(np.linspace(0.08, 1, 64), uniform(64, 0), strict=True)
    ):
        banner = [placed(petal, 0, turn(0, -1.9), 1.15)] * bool(along < 0.8)
        flower = placed(joined([keel, *banner]), (0, 0.9, 0), turn())
        out = placed(
            flower, (0, along, 0), turn(0, 1.45 - 0.6 * along - 0.4 * lot), 0.1 - 0.06 * along
        )
        parts.append(placed(out, 0, turn(roll=2.399963 * index)))
    return joined(parts)


def _in_cup(nut: LeafMesh, width: float, depth: float) -> LeafMesh:
    profile = [
        (-0.06, 0),
        (-0.02, 0.36 * width),
        (0.5 * depth, 0.53 * width),
        (depth, 0.52 * width),
    ]
    return joined([nut, lathe(profile, Tissue.SCALE)])


def _cone(width: float, scales: int) -> LeafMesh:
    parts = [_egg(1, 0.75 * width, Tissue.SCALE)]
    scale = lathe(
        [(0, 0.17 * width), (0.3 * width, 0.1 * width), (0.36 * width, 0)], Tissue.SCALE, 3
    )
    for index, height in enumerate(np.linspace(0.06, 0.86, scales)):
        angle, girth = 2.399963 * index, np.sin(np.pi * height**0.8) ** 0.6
        out = placed(
            scale, (0.25 * width * girth, height, 0), turn(-1.4 + height), 0.4 + 0.6 * girth
        )
        parts.append(placed(out, 0, turn(roll=angle)))
    return joined(parts)


def _bunch(
    one: Callable[[], LeafMesh], count: int, stalk: float, splay: float, draws: Array
) -> LeafMesh:
    """On stalks from one point."""
    stem = lathe([(0, 0.025), (stalk, 0.02)], Tissue.STALK, 3)
    whole = joined([stem, placed(one(), (0, stalk, 0), turn())])
    parts = []
    for index, (around, out, size) in enumerate(draws.reshape(-1, 3)[:count]):
        leaning = placed(whole, 0, turn(splay * (0.6 + 0.6 * out)), 0.85 + 0.25 * size)
        parts.append(placed(leaning, 0, turn(roll=2 * np.pi * (index + 0.5 * around) / count)))
    return joined(parts)


# What hangs, how many of it, the stalks' length and their splay.
_BUNCHES: dict[str, tuple[Callable[[], LeafMesh], int, float, float]] = {
    "FLOWERS": (_flower, 6, 1, 1),
    "CATKINS": (_catkin, 2, 0.1, 0.15),
    "RACEMES": (_raceme, 1, 0.1, 0.03),
    "PANICLES": (_raceme, 1, 0.15, 0.03),
    "CUPS": (_cup, 1, 0.1, 0.1),
    "KEYS": (_key, 7, 0.6, 0.5),
    "BALLS": (partial(_egg, 1, 1, Tissue.SCALE), 2, 2.5, 0.12),
    "APPLES": (partial(_egg, 0.9, 1), 1, 0.3, 0.1),
    "ACORNS": (lambda: _in_cup(_egg(1, 0.62), 0.62, 0.35), 2, 1.2, 0.35),
    "NUTS": (lambda: _in_cup(_egg(1, 0.85), 0.95, 0.6), 3, 0.25, 0.9),
    "CHERRIES": (partial(_egg, 0.95, 1), 2, 2.2, 0.25),
    "OLIVES": (partial(_egg, 1, 0.68), 2, 0.8, 0.45),
    "CONES": (partial(_cone, 0.7, 40), 1, 0.1, 0.3),
    "LONG_CONES": (partial(_cone, 0.3, 80), 1, 0.05, 0.05),
}


@cache
def bunch(shape: str, variant: int, is_simple: bool) -> LeafMesh:
    if not is_simple:
        return _bunch(*_BUNCHES[shape], uniform(24, stream(variant, shape)))
    full = bunch(shape, variant, False)
    # A tetrahedron as large as what hangs on the stalks.
    is_body = full.uvs[:, 1] > 0
    body = full.corners[is_body]
    signs = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)])
    points = body.mean(axis=0) + 1.3 * signs * body.std(axis=0)
    faces = np.array(list(itertools.combinations(range(4), 3)))
    faces[1::2] = faces[1::2, ::-1]
    return LeafMesh(
        points[faces.ravel()], np.tile((0.5, full.uvs[is_body, 1].min() + 0.7), (12, 1))
    )
