"""One leaf with its stalk, from its design."""

import math

import numpy as np

from ..skeleton.leaf_design import LeafDesign
from ..util.arrays import Array
from .plant_parts import Curl, LeafMesh, Tissue, blade, joined, placed, tube, turn

DRAWS = 24
# The material draws this many pairs of veins along v.
_VEINS_IN_UV = 8
# Leaflets beyond this many are two triangles a side.
_MOST_SHAPED_LEAFLETS = 9


def _widths(leaf: LeafDesign, along: Array) -> Array:
    warped = along ** (math.log(0.5) / math.log(leaf.widest_at))
    exponents = np.where(warped < 0.5, leaf.base, leaf.tip)
    return leaf.breadth / 2 * np.sin(np.pi * warped).round(9) ** exponents


def _lobed_half(leaf: LeafDesign, draws: Array) -> Array:
    count, points = leaf.lobes, leaf.lobe_points
    own = np.resize(draws, count + 5)
    sinuses = 0.05 + 0.75 * np.linspace(0, 1, count + 1) ** 1.15 + 0.28 / count * (own[:-4] - 0.5)
    lobes = sinuses[:-1, None] + np.diff(sinuses)[:, None] * (0, 0.22, 0.55, 0.85)
    profile = 1 - leaf.lobe_depth * np.array(
        [1, 0.2 + 0.45 * points, -0.3 * points, 0.4 + 0.5 * points]
    )
    depths = np.outer(0.88 + 0.24 * own[4:-1], profile)
    along = np.array([0, *lobes.ravel(), sinuses[-1], 0.9, 0.965, 1])
    ends = [0.92 - leaf.lobe_depth, 0.6, 0.55 - 0.35 * points, 0]
    widths = _widths(leaf, along) * [0, *depths.ravel(), *ends]
    return np.column_stack([along, widths, along + (0.55 + 0.3 * points) * widths * (1.15 - along)])


def _half(leaf: LeafDesign, draws: Array) -> Array:
    """From stalk to tip, as `blade` takes it."""
    if leaf.outline:
        return np.array(leaf.outline) * (0.9, 0.8 + 0.15 * draws[0], 0.9)
    if leaf.lobes:
        half = _lobed_half(leaf, draws)
    else:
        count = max(2 * leaf.teeth + 1, 12 if leaf.breadth > 0.4 else 6)
        along = np.linspace(0, 1, count) ** 1.25
        widths = _widths(leaf, along) * (0.94 + 0.12 * draws[0])
        teeth = (
            (np.arange(count) % 2)
            * (along > 0.12)
            * widths
            * (leaf.teeth and 11 / max(leaf.teeth, 4))
        )
        half = np.column_stack([along, widths + 0.09 * teeth, along + 0.1 * teeth * (1 - along)])
    half[:, 2] -= 1.5 * leaf.heart * half[:, 1] * (1 - half[:, 0]) ** 5
    return half


def _webbed(half: Array, radius: float, angle: float) -> Array:
    """It joins its neighbour along the ray at this angle, as far as the radius."""
    x, y = radius * math.sin(angle), radius * math.cos(angle)
    free = half[half[:, 0] > y + 0.02].copy()
    free[:, 1] = np.minimum(free[:, 1], np.maximum(free[:, 2], 0) * math.tan(angle))
    return np.vstack([(0, 0, 0), (y, x, y), free])


def _palmate(leaf: LeafDesign, halves: tuple[Array, Array], curl: Curl) -> LeafMesh:
    angles = np.linspace(-0.5, 0.5, leaf.fingers) * leaf.fan
    sizes = 0.8 * (1 - 0.58 * np.minimum(np.abs(angles) / 1.86, 1.2) ** 1.8)
    if not leaf.webbing:
        one = blade(halves, curl)
        turns = (turn(each, -0.048 * abs(each)) for each in angles)
        return joined([placed(one, 0, way, size) for way, size in zip(turns, sizes, strict=True)])
    parts, between = [], min(leaf.fan / (leaf.fingers - 1) / 2, 1.2)
    for index, (angle, size) in enumerate(zip(angles, sizes, strict=True)):
        own = [
            _webbed(half, leaf.webbing * min(sizes[other] / size, 1) * 0.97, between)
            if 0 <= other < leaf.fingers
            else half
            for half, other in zip(halves, (index - 1, index + 1), strict=True)
        ]
        parts.append(placed(blade((own[0], own[1]), Curl()), 0, turn(angle), size))
    # Curled as a whole, or the fingers would part.
    return _curled(joined(parts), curl)


def _curled(flat: LeafMesh, curl: Curl) -> LeafMesh:
    x, y, _ = flat.corners.T
    z = curl.fold * np.abs(x) - curl.arch * y * y + curl.twist * x * y
    return LeafMesh(np.column_stack([x, y, z]), flat.uvs)


def _pinnate(
    leaf: LeafDesign, halves: tuple[Array, Array], curl: Curl, draws: Array
) -> tuple[LeafMesh, float]:
    """Also returns where its stalk ends."""
    if leaf.leaflets > _MOST_SHAPED_LEAFLETS:
        halves = (np.array([(0, 0, 0), (0.5, leaf.breadth / 2, leaf.widest_at), (1, 0, 1)]),) * 2
    one, has_last = blade(halves, curl), leaf.leaflets % 2
    end = 1.02 - leaf.leaflet_size if has_last else 0.8
    parts = [placed(one, (0, end, 0), turn(0, -0.3), leaf.leaflet_size)] * has_last
    heights = np.linspace(0.08, end - 0.1 * has_last, leaf.leaflets // 2)
    for index, droop in enumerate(np.resize(draws, 2 * len(heights))):
        y, side = heights[index // 2], 2 * (index % 2) - 1
        way = turn(side * (1.35 - 0.5 * y), -0.3 * droop)
        parts.append(placed(one, (0, y, 0), way, leaf.leaflet_size * (0.83 + 0.33 * y)))
    return joined(parts), end


def _pictured(leaf: LeafDesign, curl: Curl) -> LeafMesh:
    low, high, *xs = np.array(leaf.patches).T
    quads = np.stack(
        [np.column_stack(each) for each in zip(xs, (low, low, high, high), strict=True)], 1
    )
    flat = quads[:, [0, 1, 3, 0, 3, 2]].reshape(-1, 2)
    uvs = np.clip(leaf.frame[:2] + flat * leaf.frame[2:], 0, 1) + np.array([0, Tissue.PICTURE])
    # With no fold, whose crease would open between patches.
    return _curled(LeafMesh(np.pad(flat, ((0, 0), (0, 1))), uvs), curl._replace(fold=0))


def _with_veins(leaf: LeafDesign, part: LeafMesh) -> LeafMesh:
    stretch = (leaf.vein_sweep, leaf.veins / _VEINS_IN_UV)
    return LeafMesh(part.corners, ((part.uvs - (0.5, 0)) * stretch + (0.5, 0)).astype(np.float32))


def whole(leaf: LeafDesign, draws: Array, curling: float) -> LeafMesh:
    """It takes `DRAWS` random numbers."""
    fold, cup, arch, twist, phase = draws[16:21]
    curl = Curl(
        leaf.fold * (0.4 + 1.2 * fold),
        curling * (cup - 0.65),
        curling * (0.05 + 0.25 * arch),
        curling * 0.7 * (twist - 0.5),
        curling * leaf.wave,
        2 * np.pi * phase,
    )
    halves, end = (_half(leaf, draws[:8]), _half(leaf, draws[8:16])), 0.02
    if leaf.patches:
        body = _pictured(leaf, curl)
    elif leaf.leaflets > 1:
        body, end = _pinnate(leaf, halves, curl, draws)
    else:
        body = _palmate(leaf, halves, curl) if leaf.fingers > 1 else blade(halves, curl)
    rise, thickness = leaf.rise * (0.4 + draws[21]), 0.4 if end > 0.02 else 1
    path = [(0, -leaf.stalk, -rise), *[(0, -0.2, -0.15 * rise)] * (leaf.rise > 0), (0, end, -0.003)]
    stalk = tube(path, np.linspace(0.011, 0.007, len(path)) * thickness, Tissue.STALK)
    parts = [body if leaf.patches else _with_veins(leaf, body), stalk]
    return placed(joined(parts), (0, leaf.stalk, rise), turn())


def kite(leaf: LeafDesign) -> LeafMesh:
    """Two triangles of about its area."""
    width = (0.55 if leaf.lobes else 0.65) * leaf.breadth
    if not leaf.patches and (leaf.leaflets > 1 or leaf.fingers > 1 or leaf.outline):
        width = 0.3 if leaf.leaflets > 1 else 0.5
    half = np.array([(0, 0, 0), (0, width, leaf.widest_at), (1, 0, 1)])
    return placed(blade((half, half), Curl(0.3)), (0, leaf.stalk, 0.9 * leaf.rise), turn())
