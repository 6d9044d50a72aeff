"""All of a plant's wood, with a surface of strands for the thick part and tubes for the rest."""

from dataclasses import replace

import numpy as np

from .. import _core
from ..geometry import surfaces
from ..util.arrays import Array, Floats, Ints, Mask, rows
from .age_marks import CloseUp
from .collars import Stump, sewn
from .limbs import Limbs
from .surface import Surface, joined
from .thick_wood import ThickWood, thick_wood

_LEAST_SIDES_AT_HANDOVER = 8


def _sides(limbs: Limbs, thick: ThickWood, kept: Array, most: int) -> Ints:
    """For the limbs that these points are of. A tube that takes over is as round as the surface."""
    own, firsts = np.unique(limbs.owners[kept], return_index=True)
    sides = limbs.sides(most)[own]
    is_stout = limbs.radii[kept[firsts]] > 0.8 * thick.cell
    return np.where(is_stout, min(most, _LEAST_SIDES_AT_HANDOVER), sides).astype(np.int32)


def _overlapping(limbs: Limbs, thick: ThickWood, most_sides: int) -> list[Surface]:
    kept = np.flatnonzero(thick.covered < 1)
    if not len(kept):
        return []
    sides = _sides(limbs, thick, kept, most_sides)
    slimmed = replace(limbs, radii=limbs.radii * (1 - thick.covered))
    return [slimmed.of_points(kept, np.full((len(sides), 2), -1)).mesh(sides, False)]


def _is_clear(skin: surfaces.Surface, points: Floats, gaps: Array) -> Mask:
    is_near = skin.closest_points(points, float(gaps.max(initial=0))).distances < gaps
    return ~(is_near | skin.holds(points))


def _hidden_and_emerging(limbs: Limbs, is_clear: Mask, is_thick: Mask) -> tuple[Mask, Mask]:
    """Which points the surface hides, and which limbs come out of it."""
    starts, owners, hosts = limbs.offsets[:-1], limbs.owners, limbs.anchors[:, 0]
    so_far = np.cumsum(is_clear)
    is_leading = so_far == so_far[starts][owners]
    emerges = is_thick[starts]
    while True:
        is_hidden = is_leading & emerges[owners]
        more = emerges | (is_hidden[hosts] & (hosts >= 0))
        if np.array_equal(more, emerges):
            return is_hidden, emerges
        emerges = more


def _welded(limbs: Limbs, thick: ThickWood, surface: Surface, most_sides: int) -> Surface:
    skin = surfaces.Surface(surface.vertices, surface.triangles)
    gaps = np.minimum(limbs.radii, thick.cell) + np.float32(0.35 * thick.cell)
    is_thick = thick.covered > 0
    # A tube needs some length before its first clear point, so that is never its start.
    is_clear = _is_clear(skin, limbs.positions, gaps) & (limbs.lengths > 0.01 * thick.cell)
    is_hidden, emerges = _hidden_and_emerging(limbs, is_clear & ~is_thick, is_thick)
    is_last = is_hidden & ~np.roll(is_hidden, -1) & (np.roll(limbs.owners, -1) == limbs.owners)
    kept, exits = np.flatnonzero(~is_hidden | is_last), np.flatnonzero(is_last)
    if not len(kept):
        return surface
    inner, outer = rows(limbs.positions, exits), rows(limbs.positions, exits + 1)
    outer = outer + (inner - outer) * np.float32(0.05)
    for _ in range(7):
        middle = (inner + outer) / 2
        is_clear = _is_clear(skin, middle, gaps[exits + 1])[:, None]
        inner, outer = np.where(is_clear, inner, middle), np.where(is_clear, middle, outer)
    positions = limbs.positions.copy()
    positions[exits] = outer

    anchors = limbs.anchors.copy()
    anchors[emerges, 0] = -1
    anchors = anchors[np.unique(limbs.owners[kept])]
    anchors = np.where((anchors < 0) | is_hidden[anchors], -1, np.searchsorted(kept, anchors))
    rest = replace(limbs, positions=positions).of_points(kept, anchors)
    tubes, places = rest.mesh_with_places(_sides(limbs, thick, kept, most_sides), True)
    # The middle of a tube's flat start is the last vertex that the mesher puts at that place.
    at_points = np.flatnonzero(places == np.rint(places))
    last_vertices = np.full(len(kept), -1)
    np.maximum.at(last_vertices, places[at_points].astype(np.intp), at_points)
    middles = last_vertices[np.searchsorted(kept, exits)]
    quads = skin.closest_points(outer).triangles // 2
    stumps = [
        Stump(middle + len(surface.vertices), quad, radius)
        for middle, quad, radius in zip(middles, quads, limbs.radii[exits], strict=True)
        if middle >= 0  # a join may lie wholly inside the limb at its other end
    ]
    whole = sewn(joined([surface, tubes]), thick.faces, stumps)
    vertices, normals = _core.unfold(whole.vertices, whole.triangles)
    return replace(whole, vertices=vertices, normals=normals)


def mesh(limbs: Limbs, close_up: CloseUp | None, most_sides: int, is_welded: bool) -> Surface:
    thick = close_up and thick_wood(limbs, close_up, is_welded=is_welded)
    if not thick:
        return limbs.mesh(limbs.sides(most_sides), is_welded)
    surface = thick.surface(limbs)
    if is_welded:
        return _welded(limbs, thick, surface, most_sides)
    return joined([surface, *_overlapping(limbs, thick, most_sides)])
