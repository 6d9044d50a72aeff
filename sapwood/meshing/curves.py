"""A skeleton's wood as curves with attributes, and its leaves and dots as batches of points.

docs/plants.md lists the attributes.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np

from .. import _core
from ..geometry import Mesh, Points
from ..geometry.attributes import Attributed, Kinds, taken
from ..skeleton import Marker, Skeleton, sway
from ..skeleton.bark import LOOK, PATTERN
from ..skeleton.foliage import Foliage
from ..skeleton.layers import Layer, is_attached, layer_of
from ..util import checks
from ..util.arrays import Array, Floats, Ints, Mask, diagonal, dots, norms, rows
from .age_marks import CloseUp, close_up_of
from .custom_attributes import exportable

# The wood is complete at this growth, and the last leaves open in the rest.
WOOD_GROWN_AT = 0.9
MAX_SHOWN_POINTS = 10_000_000
_NEVER = 2.0
# A point is dropped if the wood's surface then moves by less than this share of its radius plus an
# internode. One segment replaces at most this many, so that it still bends in wind.
_BEND_TOLERANCE, _MOST_MERGED = 0.085, 6


class Part(IntEnum):
    LIMB = 0
    LEAF = 1
    DOT = 2


# Name to type and number of columns.
Layout = Mapping[str, tuple[type, int]]

POINT_ATTRIBUTES = {
    "position": (np.float32, 3),
    "radius": (np.float32, 1),
    "node": (np.int32, 1),
    "sway": (np.float32, 3),
    "birth": (np.int32, 1),
    "branch_order": (np.int32, 1),
    "plant_id": (np.int32, 1),
    "root_distance": (np.float32, 1),
    "growth_time": (np.float32, 1),
    "tint": (np.float32, 4),  # not "color", which Cycles reserves for volumes
}
CURVE_ATTRIBUTES = {"part": (np.int32, 1), "bark": (np.float32, 3)}
# Only plants that have it get it.
OPTIONAL_BY_CURVE = {"bark_look": (np.float32, 3), "bark_pattern": (np.float32, 3)}

# A custom attribute of one of these names gets a prefix: Sapwood, Blender or a format owns them.
_OWNED_ELSEWHERE = """
    anchor anchor_back point_id written_position prototype flutter_sine flutter_cosine thickness
    shed_time leaf_span layer covered grain bark_look bark_marks bark_repeats bark_v bark_ring
    bark_pattern wood_points smooth_normal bind_rotation limb_id moved_position plant_growth
    leaf_rotation leaf_size leaf_lot faces_camera spray growth_end growth_share tint_gain leaf_gain
    wind_bone wind_rocking wind_shift wind_turn wind_push made_for fall_start fall_share
    internode is_built_in is_attached UVMap PivotXY PivotZStiffness id curve_type cyclic
    resolution tilt normal_mode custom_normal
    knots_mode nurbs_order nurbs_weight handle_left handle_right handle_type_left handle_type_right
    material_index sharp_face sharp_edge instance_transform surface_uv_coordinate velocity
"""
RESERVED_NAMES = frozenset([*POINT_ATTRIBUTES, *CURVE_ATTRIBUTES, *_OWNED_ELSEWHERE.split()])

# An array, or one value for all.
Columns = dict[str, Any]


@dataclass(frozen=True)
class Curves:
    sizes: Ints
    points: dict[str, Array]
    curves: dict[str, Array]
    # Of the custom attributes, which are among those of the points.
    kinds: Kinds = field(default_factory=dict)
    close_up: CloseUp | None = None

    def only(self, is_kept: Mask) -> "Curves":
        curves, points = np.flatnonzero(is_kept), np.flatnonzero(np.repeat(is_kept, self.sizes))
        by_point, by_curve = taken(self.points, points), taken(self.curves, curves)
        return replace(self, sizes=self.sizes[curves], points=by_point, curves=by_curve)

    def plain(self) -> "Curves":
        """Without what only the skin reads."""
        internal = ("leaf_", "written_", "part")

        def public(columns: dict[str, Array]) -> dict[str, Array]:
            names = (n for n in columns if n in self.kinds or not n.startswith(internal))
            return {name: columns[name] for name in names}

        return Curves(self.sizes, public(self.points), public(self.curves), self.kinds)

    def shares_back(self, anchors: Array, points: Array) -> Floats:
        """Where each point lies along the segment that its anchor ends: 0 there, and 1 at the
        point before. An anchor that starts a curve ends no segment."""
        positions, is_end = self.points["position"], np.ones(self.sizes.sum() + 1, bool)
        is_end[np.cumsum(self.sizes) - self.sizes] = is_end[-1] = False
        ends = rows(positions, anchors)
        back = rows(positions, anchors - is_end[anchors]) - ends
        squares = dots(back, back)
        return np.clip(dots(points - ends, back), 0, squares) / (squares + np.float32(1e-30))

    def custom(self) -> dict[str, Array]:
        return {name: self.points[name] for name in self.kinds}


@dataclass(frozen=True)
class Batch:
    sizes: Array
    values: Columns
    kinds: Kinds = field(default_factory=dict)


def stack(batches: list[Batch], counts: Iterable[int], layout: Layout) -> dict[str, Array]:
    filled = [(batch, count) for batch, count in zip(batches, counts, strict=True) if count]
    ends = np.cumsum([0, *(count for _, count in filled)])
    columns_by_name: dict[str, Array] = {}
    for name, (dtype, columns) in layout.items():
        shape = (ends[-1], columns) if columns > 1 else (ends[-1],)
        only = filled[0][0].values.get(name) if len(filled) == 1 else None
        # An array that was made for this batch need not be copied.
        if isinstance(only, np.ndarray) and only.shape == shape and only.flags.owndata:
            columns_by_name[name] = only.astype(dtype, copy=False)
            continue
        array = columns_by_name[name] = np.zeros(shape, dtype)
        for (batch, _), start, end in zip(filled, ends, ends[1:], strict=False):
            if name in batch.values:
                array[start:end] = batch.values[name]
    return columns_by_name


def with_custom(batch: Batch, owner: Attributed, elements: Array | slice) -> Batch:
    values, kinds = exportable(owner, elements, RESERVED_NAMES)
    return Batch(batch.sizes, batch.values | values, {**batch.kinds, **kinds})


def opaque(colors: Array) -> Floats:
    rgba = np.empty((len(colors), 4), np.float32)
    for index, column in enumerate((*colors.T, 1)[:4]):  # faster than by rows of three
        rgba[:, index] = column
    return rgba


def _bark(skeleton: Skeleton, nodes: Array) -> Columns:
    groups = {"bark": ("bark_scale", "furrows", "marks")}
    groups |= {"bark_look": LOOK} if LOOK[0] in skeleton.attributes else {}
    groups |= {"bark_pattern": PATTERN} if PATTERN[0] in skeleton.attributes else {}
    return {
        group: np.column_stack([skeleton.attribute(name)[nodes] for name in names])
        for group, names in groups.items()
    }


def as_growth(skeleton: Skeleton, times: Array) -> Array:
    return times * (WOOD_GROWN_AT / (skeleton.times.max() or 1))


def at_nodes(skeleton: Skeleton, nodes: Array) -> Columns:
    return {
        "radius": rows(skeleton.radii, nodes),
        "node": nodes.copy(),
        "birth": rows(skeleton.birth, nodes),
        "branch_order": rows(skeleton.branch_orders, nodes),
        "plant_id": rows(skeleton.plant_ids, nodes),
        "root_distance": rows(skeleton.root_distances, nodes),
        "growth_time": as_growth(skeleton, rows(skeleton.times, nodes)),
    }


def limb_curves(skeleton: Skeleton, swaying: Floats | None = None) -> Curves:
    """The limbs, and then the joins."""
    swaying = sway.at_nodes(skeleton) if swaying is None else swaying
    wood = stacked([LimbPoints.of(skeleton).batch(skeleton, swaying), joins(skeleton, swaying)])
    return replace(wood, close_up=close_up_of(skeleton))


@dataclass(frozen=True, eq=False)
class LimbPoints:
    """A skeleton's limbs, one after another. A side limb starts at its fork."""

    nodes: Ints
    # The node whose radius, colour and order each point has: at a fork, the side limb's first.
    own: Ints
    sizes: Ints

    @classmethod
    def of(cls, skeleton: Skeleton) -> "LimbPoints":
        nodes, offsets = skeleton.limbs()
        starts, own = offsets[:-1], nodes.copy()
        sides = starts[skeleton.main_children[nodes[starts]] != nodes[starts + 1]]
        own[sides] = nodes[sides + 1]
        return cls(nodes, own, np.diff(offsets))

    @cached_property
    def starts(self) -> Array:
        return np.cumsum(self.sizes) - self.sizes

    def only(self, is_kept: Mask) -> "LimbPoints":
        sizes = np.add.reduceat(is_kept, self.starts, dtype=np.int32)
        return LimbPoints(self.nodes[is_kept], self.own[is_kept], sizes[sizes > 0])

    def bends(self, skeleton: Skeleton, is_needed: Mask, internode: float) -> Mask:
        """Those points, each limb's ends, and the ones that lie off the line between them."""
        is_needed[self.starts] = is_needed[self.starts + self.sizes - 1] = True
        radii = rows(skeleton.radii, self.own)
        tolerances = np.float32(_BEND_TOLERANCE) * (radii + np.float32(internode))
        positions = rows(skeleton.positions, self.nodes)
        return _core.mark_bends(positions, radii, tolerances, is_needed, _MOST_MERGED)

    def batch(self, skeleton: Skeleton, swaying: Floats) -> Batch:
        values = at_nodes(skeleton, self.nodes) | {
            "position": rows(skeleton.positions, self.nodes),
            "sway": rows(swaying, self.nodes),
            "radius": rows(skeleton.radii, self.own),
            "branch_order": rows(skeleton.branch_orders, self.own),
            "tint": opaque(rows(skeleton.attribute("color"), self.own)),
            **_bark(skeleton, self.own[self.starts]),
        }
        return with_custom(Batch(self.sizes, values), skeleton, self.own)


def joins(skeleton: Skeleton, swaying: Floats) -> Batch:
    """Each is a limb of two points, like the thinner of its ends, and grows once both are there."""
    ends = skeleton.joins
    if not len(ends):
        return Batch(np.empty(0, np.int32), {})
    thinner = np.where(np.diff(skeleton.radii[ends])[:, 0] < 0, ends[:, 1], ends[:, 0])
    own = np.repeat(thinner, 2)
    values = at_nodes(skeleton, own)
    lengths = norms(np.diff(skeleton.positions[ends], axis=1)[:, 0])
    along = np.outer(lengths, (0, 1))
    times = skeleton.times[ends].max(axis=1, initial=0)[:, None] + along
    values |= {
        "position": rows(skeleton.positions, ends.ravel()),
        "node": ends.ravel(),
        "sway": rows(swaying, ends.ravel()),
        "root_distance": values["root_distance"] + along.ravel(),
        "growth_time": np.minimum(as_growth(skeleton, times.ravel()), (1 + WOOD_GROWN_AT) / 2),
        "tint": opaque(skeleton.attribute("color")[own]),
        **_bark(skeleton, thinner),
    }
    return with_custom(Batch(np.full(len(ends), 2), values), skeleton, own)


def leaf_batch(skeleton: Skeleton, leaves: Foliage) -> Batch:
    """Without the values that their wood has."""
    times = as_growth(skeleton, rows(skeleton.times, leaves.nodes))
    values = {
        "position": leaves.positions,
        "growth_time": times,
        "tint": opaque(leaves.colors),
        "leaf_rotation": leaves.rotations,
        "leaf_size": leaves.sizes,
        "leaf_lot": leaves.randoms,
        "prototype": leaves.form_indices,
        "faces_camera": leaves.faces_camera,
    }
    if any(layers := [layer_of(form.shape) for form in leaves.forms]):
        own = np.take(layers, leaves.form_indices)
        values |= {"layer": own, "growth_time": np.where(own == Layer.FALLEN, WOOD_GROWN_AT, times)}
    if any(by_form := [is_attached(form.shape) for form in leaves.forms]):
        values["is_attached"] = np.take(by_form, leaves.form_indices)
    batch = with_custom(Batch(np.ones(len(leaves), np.int32), values), skeleton, leaves.nodes)
    return with_custom(batch, leaves, slice(None))


def _dots(points: Floats, radius: Array | float, **more: Any) -> Batch:
    """A dot's `growth_time` is when it goes."""
    sizes = np.array([len(points)] if len(points) else [], np.int32)
    values = {"position": points, "radius": radius, "growth_time": _NEVER}
    return Batch(sizes, values | {"tint": (0.5, 0.5, 0.5, 1)} | more)


def _attractors(skeleton: Skeleton, marker: Marker) -> Batch:
    times = np.append(as_growth(skeleton, skeleton.times), [_NEVER])[skeleton.reached_by]
    goes = _NEVER if marker.keeps_reached else times
    return _dots(skeleton.attractors, marker.radius, growth_time=goes, tint=(*marker.color, 1))


def check_showable(value: Mesh | Points | Skeleton) -> None:
    """Skinning takes about a kilobyte a point, and Blender dies if it cannot have that."""
    count = len(value.vertices if isinstance(value, Mesh) else value.positions)
    if isinstance(value, Skeleton):
        count += len(value.foliage) + len(value.attractors) * bool(value.marker)
    checks.room_for(count, MAX_SHOWN_POINTS, "points to show")


def dot_batches(value: Mesh | Points | Skeleton) -> list[Batch]:
    if isinstance(value, Mesh | Points):
        points = (value.vertices if isinstance(value, Mesh) else value.positions).view()
        every = _dots(points, (diagonal(points) or 1) / max(len(points), 2000) ** (1 / 3) / 22)
        return [with_custom(every, value, slice(None))]
    unsprouted = np.flatnonzero((value.parents < 0) & value.is_tip)
    roots = _dots(value.positions[unsprouted], value.radii[unsprouted])
    return [roots, _attractors(value, value.marker)] if value.marker else [roots]


def custom_layout(batches: list[Batch]) -> tuple[Layout, Kinds]:
    custom = {name: batch.values[name] for batch in batches for name in batch.kinds}
    layout = {n: (v.dtype.type, v.shape[1] if v.ndim > 1 else 1) for n, v in custom.items()}
    return layout, {name: kind for batch in batches for name, kind in batch.kinds.items()}


def stacked(batches: list[Batch], by_point: Layout = POINT_ATTRIBUTES) -> Curves:
    custom, kinds = custom_layout(batches)
    given = {name for batch in batches for name in batch.values}
    by_curve = CURVE_ATTRIBUTES | {n: each for n, each in OPTIONAL_BY_CURVE.items() if n in given}
    return Curves(
        np.concatenate([[], *(batch.sizes for batch in batches)]).astype(np.int32),
        stack(batches, (batch.sizes.sum() for batch in batches), {**by_point, **custom}),
        stack(batches, (len(batch.sizes) for batch in batches), by_curve),
        kinds,
    )
