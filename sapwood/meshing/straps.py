"""The Blade stage's strap or leaflet, as triangles."""

import numpy as np

from ..skeleton.blade_design import BladeDesign
from ..util.arrays import Array, eased
from ..util.randomness import uniform
from .plant_parts import LeafMesh, TintedMesh, Tissue, grid_mesh, joined

VARIANTS = 5
# The material's v along a blade of each tissue. Where that is constant, its veins are parallel.
_V_RANGES = {
    "STRAP": (0.5, 0.5),
    "LEAFLET": (0, 1),
    "PETAL": (Tissue.PETAL + 0.45, Tissue.PETAL + 0.95),
    "HAIR": (Tissue.NEEDLE + 0.5, Tissue.NEEDLE + 0.5),
    "DRY": (Tissue.SCALE + 0.5, Tissue.SCALE + 0.8),
    "HUSK": (Tissue.SCALE + 0.05, Tissue.SCALE + 0.95),
}
_SIMPLE_SEGMENTS = 3


def _rows(design: BladeDesign, segments: int) -> Array:
    """Shares of its length. One is where it is widest."""
    before = min(max(round(segments * design.widest_at), 1), segments - 1) if segments > 1 else 0
    if not before or not 0 < design.widest_at < 1:
        return np.linspace(0, 1, segments + 1)
    # Closer toward a blunt tip, which is round.
    rest = 1 - np.linspace(1, 0, segments - before + 1) ** (1 + design.bluntness)
    first = np.linspace(0, design.widest_at, before, endpoint=False)
    return np.append(first, design.widest_at + (1 - design.widest_at) * rest)


def _half_widths(design: BladeDesign, along: Array) -> Array:
    power, widest = 1 + 2 * design.bluntness, design.widest_at if len(along) > 2 else 0
    inward = np.clip(1 - along / widest, 0, 1) if widest else 0
    outward = np.clip((along - widest) / (1 - widest), 0, 1) if widest < 1 else 0 * along
    shares = (1 - (1 - design.base) * inward**power) * (1 - (1 - design.tip) * outward**power)
    return design.breadth / 2 * shares


def mesh(design: BladeDesign, variant: int, is_simple: bool) -> TintedMesh:
    """The first variant has the very curve and twist of the design, and the others more or less."""
    is_bent = abs(design.curve) > 0.7
    segments = min(design.segments, _SIMPLE_SEGMENTS if is_bent else 2)
    along = _rows(design, segments if is_simple else design.segments)
    more_curve, more_twist = (uniform(2, variant) - 0.5) * (variant > 1)
    more_curve = 0.3 * more_curve + 0.5 * (0, -1, 1, -0.5, 0.5)[(variant - 1) % VARIANTS]
    power, middles = 1 + 3 * design.stiffness, (along[1:] + along[:-1]) / 2
    bends, at_rows = (design.curve * (1 + more_curve) * each**power for each in (middles, along))
    steps = np.column_stack([0 * bends, np.cos(bends), -np.sin(bends)]) * np.diff(along)[:, None]
    midrib = np.vstack([(0, 0, 0), np.cumsum(steps, axis=0)])
    uppers = np.column_stack([0 * along, np.sin(at_rows), np.cos(at_rows)])
    twists = (design.twist * (-1) ** (variant + 1) * (1 + more_twist) * along)[:, None]
    sides = np.cos(twists) * (1, 0, 0) + np.sin(twists) * uppers
    uppers = np.cos(twists) * uppers - np.sin(twists) * (1, 0, 0)
    halves = _half_widths(design, along)[:, None, None]
    is_flat = is_simple or not (design.fold or design.thickness)
    across = np.array([-1, 1] if is_flat else [-1, 0, 1], float)[:, None]
    rises = np.abs(across) * np.sin(design.fold)
    flat = midrib[:, None] + sides[:, None] * halves * across * np.cos(design.fold)
    us = 0.5 + across.T * (halves[..., 0] if design.tissue == "LEAFLET" else 0.4)
    us = us + 0.45 * (design.tissue == "HAIR")
    vs = np.interp(along, (0, 1), _V_RANGES[design.tissue])[:, None]
    # The share of the length rides along as a third coordinate.
    uvs = np.dstack(np.broadcast_arrays(us, vs, along[:, None]))
    top = flat + uppers[:, None] * halves * rises
    faces = [grid_mesh(top, uvs)]
    if design.thickness and not is_flat:
        keel = rises - 2 * design.thickness * (1 - np.abs(across))
        under = flat + uppers[:, None] * halves * keel
        faces.append(grid_mesh(under[:, ::-1], uvs[:, ::-1]))
        # A little short of the end, so that it shares no vertex and its edge stays sharp.
        end = np.stack([top[-1], under[-1]]) - 0.01 * steps[-1]
        faces.append(grid_mesh(end, uvs[[-1, -1]]))
    corners, coordinates = joined(faces)
    gains = np.outer(eased(coordinates[:, 2], 0.45, 1.05), design.tip_gain).astype(np.float32)
    return TintedMesh(LeafMesh(corners, coordinates[:, :2].copy()), gains)
