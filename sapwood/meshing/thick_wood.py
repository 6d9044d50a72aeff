"""A plant's thick wood as one closed surface. docs/close-ups.md has the method."""

from dataclasses import dataclass

import numpy as np

from .. import _core
from ..geometry.attributes import taken
from ..util.arrays import (
    Array,
    Doubles,
    Floats,
    Ints,
    Mask,
    any_by_row,
    eased,
    means_by,
    norms,
    rows,
)
from ..util.randomness import stream
from .age_marks import CloseUp
from .axes import Axes, at_places, axes_of
from .limbs import Limbs
from .lumps import Lumps, lumps_on
from .surface import Surface

# The surface and a tube overlap for this many cells, and each ends this much thinner in the other.
_OVERLAP, _TUCKED_IN = 3, 0.8
# So many passes blend the colours of limbs that meet.
TINT_BLURS = 3
# A render subdivides at most about this many quads, to give their bark real relief.
_RELIEF_QUADS = 30_000
# In cells, on a lean surface: how far it may move, and its longest edge; and that where relief,
# a scar or a crotch is drawn from its vertices.
_TOLERANCE, _LONGEST, _LONGEST_IF_MARKED = 0.17, 16, 3.3


def _corners_of_triangles(vertices: Floats, faces: Ints) -> Array:
    """Quad i is triangles 2i and 2i + 1, cut along its shorter diagonal."""
    if faces.shape[1] == 3:
        return np.arange(faces.size).reshape(-1, 3)
    a, b, c, d = (rows(vertices, column) for column in faces.T)
    cuts = np.array([(0, 1, 2, 0, 2, 3), (1, 2, 3, 1, 3, 0)], np.int32)
    cuts = rows(cuts, (norms(b - d) < norms(a - c)).astype(np.int32))
    return (cuts + np.arange(0, faces.size, 4, dtype=np.int32)[:, None]).reshape(-1, 3)


@dataclass(frozen=True, eq=False)
class ThickWood:
    vertices: Floats
    faces: Ints  # quads, or triangles if it is lean
    uvs: Floats  # by corner
    # By vertex.
    places: Doubles  # a point of the limbs, plus the share of the way to the next
    radii: Floats
    grains: Floats  # where in the trunk's section its wood runs, and how far along
    marks: Floats  # each from 0 to 1: scar, bark ridge and relief
    # By point of the limbs: the share of its tube's radius that the surface replaces.
    covered: Floats
    cell: float

    @property
    def points(self) -> Array:
        return np.rint(self.places).astype(np.intp)

    def surface(self, limbs: Limbs) -> Surface:
        corners = self.faces.ravel()
        first = np.empty(len(self.vertices), np.intp)
        first[corners] = np.arange(len(corners))
        on_seam = np.flatnonzero((self.uvs != rows(self.uvs, first[corners])).any(axis=1))
        wedges = corners.copy()
        wedges[on_seam] = len(first) + np.arange(len(on_seam))
        sources = np.append(first, on_seam)
        welds, owners = corners[sources], limbs.owners[self.points]
        triangles = wedges[_corners_of_triangles(self.vertices, self.faces)]
        shading = {"grain": self.grains, "bark_marks": self.marks, **taken(limbs.looks, owners)}
        return Surface(
            *_core.unfold(self.vertices, welds[triangles]),
            _smoothed(at_places(limbs.colors, self.places), self.faces, TINT_BLURS),
            barks=rows(limbs.barks, owners),
            pivots=rows(limbs.positions, limbs.offsets[owners]),
            gives=at_places(limbs.gives, self.places),
            welds=welds,
            uvs=rows(self.uvs, sources),
            radii=self.radii[welds],
            wedge_triangles=triangles,
            materials=np.zeros(len(triangles), np.int32),
            attributes=taken(limbs.attributes, self.points),
            shading=taken(shading, welds),
        )


def _covered(limbs: Limbs, axes: Axes) -> Floats:
    owners = limbs.owners
    counts = np.bincount(owners, axes.is_thick).astype(np.intp)
    arcs = np.cumsum(limbs.lengths, dtype=np.float64)
    to_end = arcs[limbs.offsets[:-1] + np.maximum(counts - 1, 0)][owners] - arcs
    is_deep = to_end > _OVERLAP * axes.cell
    is_needless = is_deep & (np.roll(is_deep, -1) & (np.roll(owners, -1) == owners))
    is_needless |= (counts == limbs.sizes)[owners]
    tucked = (1 - _TUCKED_IN) * np.clip(to_end / (_OVERLAP * axes.cell), 0, 1)
    return np.where(is_needless, 1, tucked).astype(np.float32)


def _outer_skins(axes: Axes, quads: Ints, samples: Ints) -> Mask:
    """The vertices of the largest piece on each trunk: no cavity, and no loose lump."""
    links = np.column_stack([np.repeat(quads[:, 0], 3), quads[:, 1:].ravel()])
    pieces = _core.label_groups(links, len(samples))
    trunks = axes.owners[samples]
    on_trunk = np.flatnonzero(axes.hosts[trunks] < 0)
    keys = np.bincount(pieces)[pieces].astype(np.int64) * len(pieces) + pieces
    largest = np.full(len(axes.hosts), -1)
    np.maximum.at(largest, trunks[on_trunk], keys[on_trunk])
    return np.isin(keys, largest)


def _smoothed(values: Floats, faces: Ints, passes: int) -> Floats:
    corners, sides = faces.ravel().astype(np.intp), faces.shape[1]
    for _ in range(passes):
        means = sum(rows(values, corners[i::sides]) for i in range(sides)) / sides
        values = means_by(corners, np.repeat(means, sides, axis=0)).astype(np.float32)
    return values


@dataclass(frozen=True)
class _Frames:
    """Tells where a point lies round and along a sample's limb."""

    limbs: Limbs
    axes: Axes
    alongs: Floats
    acrosses: Floats

    def locate(self, points: Array, samples: Array) -> tuple[Array, Array, Array]:
        """Returns places, turns round the limb, and the texture's v."""
        axes, own = self.axes, self.axes.owners[samples]
        first, last = axes.offsets[own], axes.offsets[own + 1] - 1
        before, after = np.maximum(samples - 1, first), np.minimum(samples + 1, last)
        chords = rows(axes.positions, after) - rows(axes.positions, before)
        offsets = points - rows(axes.positions, samples)
        shares = np.einsum("ij,ij->i", offsets, chords) / np.maximum(norms(chords) ** 2, 1e-9)
        places = axes.places[samples] + shares * (axes.places[after] - axes.places[before])
        # A root's grain runs against it, and its frames with it.
        steps = np.diff(axes.positions, axis=0)[axes.offsets[:-1]]
        is_root = np.einsum("ij,ij->i", steps, self.alongs[axes.offsets[:-1]]) < 0
        others = np.cross(self.alongs, self.acrosses) * (1 - 2 * is_root)[axes.owners, None]
        x, y = (np.einsum("ij,ij->i", offsets, rows(e, samples)) for e in (self.acrosses, others))
        vs = at_places(self.limbs.texture_vs, axes.places)
        return (
            np.clip(places, axes.places[first], axes.places[last]),
            np.arctan2(y, x) / (2 * np.pi),
            vs[samples] + shares * (vs[after] - vs[before]),
        )

    def lay_out(self, vertices: Floats, faces: Ints, samples: Ints) -> tuple[Doubles, Floats]:
        """Returns places by vertex, and UVs by corner. Each face is mapped on one limb."""
        places, turns, vs = self.locate(vertices, samples)
        turns, vs, owners = turns[faces], vs[faces], self.axes.owners[samples][faces]
        mixed, corners = np.nonzero(owners != owners[:, :1])
        strays = rows(vertices, faces[mixed, corners])
        _, turns[mixed, corners], vs[mixed, corners] = self.locate(strays, samples[faces[mixed, 0]])
        turns -= np.rint(turns - turns[:, :1])
        repeats = self.limbs.repeats[self.limbs.owners[np.rint(places).astype(np.intp)]]
        uvs = np.stack([(turns + 0.5) * repeats[faces[:, :1]], vs], axis=2)
        return places, uvs.reshape(-1, 2).astype(np.float32)


def _scars(lumps: Lumps, vertices: Floats) -> Array:
    if not lumps.scars:
        return np.zeros(len(vertices))
    scars = np.array(lumps.scars, np.float32)
    nearest = rows(scars, _core.nearest_points(scars[:, :3].copy(), vertices))
    return np.maximum(1 - norms(vertices - nearest[:, :3]) / nearest[:, 3], 0)


def _relief(vertices: Floats, radii: Floats, scales: Floats) -> Array:
    """On the lowest of the wood whose ridges are coarse enough to show."""
    coarseness = eased(radii, scales, 2 * scales + 1e-9)
    heights = vertices[:, 2][coarseness > 0]
    top = (
        np.partition(heights, _RELIEF_QUADS)[_RELIEF_QUADS] if len(heights) > _RELIEF_QUADS else 1e6
    )
    return coarseness * eased(top - vertices[:, 2], 0, 20)


def _simplified(vertices: Floats, quads: Ints, marks: Floats) -> Ints:
    triangles = quads.ravel()[_corners_of_triangles(vertices, quads)]
    longest = np.where(any_by_row(marks > 0.3), _LONGEST_IF_MARKED, _LONGEST).astype(np.float32)
    triangles, (count,) = _core.simplify(vertices, triangles, longest, _TOLERANCE)
    return triangles[:count]


def thick_wood(limbs: Limbs, close_up: CloseUp, *, is_welded: bool = False) -> ThickWood | None:
    """None if no wood is thick enough. Unless it is to be welded, its ends slip into the tubes."""
    recipe = close_up.recipe
    is_lean = recipe.is_lean and not is_welded  # collars are cut from even quads
    if not len(limbs.sizes) or (axes := axes_of(limbs, recipe.triangles, is_lean)) is None:
        return None
    covered, radii = _covered(limbs, axes), axes.radii.astype(np.float32)
    ends = axes.offsets[1:] - 1
    if not is_welded:
        radii[ends[covered[np.rint(axes.places[ends]).astype(np.intp)] < 1]] *= _TUCKED_IN
    lumps = lumps_on(axes, limbs.nodes, close_up)
    vertices, faces, grains, radii, ridges, samples, alongs, acrosses = _core.mesh_strands(
        axes.positions.astype(np.float32),
        radii,
        axes.offsets,
        axes.hosts,
        np.array(lumps.capsules, np.float32).reshape(-1, 9),
        recipe.flutes,
        recipe.twist,
        stream(recipe.seed, "strands"),
    )
    if (is_far := samples < 0).any():  # as the end of a long stub can be
        samples[is_far] = _core.nearest_points(axes.positions.astype("f"), vertices[is_far])
    faces = faces.compress(_outer_skins(axes, faces, samples)[faces[:, 0]], axis=0)
    if not len(faces):
        return None
    scales = limbs.barks[limbs.owners[axes.places.astype(np.intp)], 0] / np.float32(axes.cell)
    creases = eased(ridges / np.maximum(radii, 1), 0.15, 0.6)
    marks = [_scars(lumps, vertices), creases, _relief(vertices, radii, scales[samples])]
    by_vertex = np.column_stack(marks).astype(np.float32)
    faces = _simplified(vertices, faces, by_vertex) if is_lean else faces
    is_used = np.zeros(len(vertices), bool)
    is_used[faces] = True
    used, faces = np.flatnonzero(is_used), (np.cumsum(is_used, dtype=np.int32) - 1)[faces]
    vertices = rows(vertices, used)
    places, uvs = _Frames(limbs, axes, alongs, acrosses).lay_out(vertices, faces, samples[used])
    return ThickWood(
        (vertices * axes.cell + axes.origin).astype(np.float32),
        faces,
        uvs,
        places,
        radii[used] * np.float32(axes.cell),
        rows(grains, used) * np.float32(axes.cell),
        rows(by_vertex, used),
        covered,
        axes.cell,
    )
