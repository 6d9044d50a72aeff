"""Lays any stage's result out as one set of curves with attributes, which the mesher takes.

Leaves and dots are short curves in it. `instances` keeps them apart, as Blender stores them.
docs/plants.md lists the attributes.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from ..geometry import Mesh, Points
from ..geometry.attributes import Attributed, Kinds
from ..skeleton import Marker, Skeleton, sway
from ..skeleton.bark import LOOK
from ..skeleton.foliage import LeafForm
from ..skeleton.layers import Layer, layer_of
from ..skeleton.proximity import shares_back
from ..util import checks
from ..util.arrays import Array, Floats, Ints, diagonal, norms, rows
from .age_marks import CloseUp, close_up_of
from .custom_attributes import exportable
from .leaf_meshes import SHAPES, leaf_mesh

# The wood is complete at this growth, and the last leaves open in the rest.
WOOD_GROWN_AT = 0.9
MAX_SHOWN_POINTS = 10_000_000
_NEVER = 2.0


class Part(IntEnum):
    LIMB = 0
    LEAF = 1  # one point
    DOT = 2  # a run of attractors
    LEAF_FORM = 3  # the triangles of a built-in leaf
    SHED = 4  # a branch that has fallen; only among instances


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
    "form_corner": (np.float32, 3),
    "form_uv": (np.float32, 2),
}
CURVE_ATTRIBUTES = {
    "part": (np.int32, 1),
    "bark": (np.float32, 3),
    "leaf_rotation": (np.float32, 4),
    "leaf_size": (np.float32, 1),
    "leaf_lot": (np.float32, 1),
    "leaf_form": (np.int32, 1),
    "form_shape": (np.int32, 1),
    "form_leaves": (np.int32, 1),
    "faces_camera": (np.bool_, 1),
}
# Only plants that have it get it.
OPTIONAL_BY_CURVE = {"bark_look": (np.float32, 3)}

# A custom attribute of one of these names gets a prefix: Sapwood, Blender or a format owns them.
_OWNED_ELSEWHERE = """
    anchor anchor_back point_id written_position prototype flutter_sine flutter_cosine thickness
    shed_time leaf_span layer covered grain bark_look bark_marks bark_repeats bark_v bark_ring
    wood_points smooth_normal bind_rotation limb_id moved_position plant_growth is_wind_proxy
    UVMap PivotXY PivotZStiffness id curve_type cyclic resolution tilt normal_mode custom_normal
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

    def only(self, part: Part) -> "Curves":
        is_kept = self.curves["part"] == part
        curves, points = np.flatnonzero(is_kept), np.flatnonzero(np.repeat(is_kept, self.sizes))
        return Curves(
            self.sizes[curves],
            {name: rows(values, points) for name, values in self.points.items()},
            {name: rows(values, curves) for name, values in self.curves.items()},
            self.kinds,
            self.close_up,
        )

    def plain(self) -> "Curves":
        """The limbs, without what only the skin reads."""
        limbs, internal = self.only(Part.LIMB), ("form_", "leaf_", "faces_", "written_", "part")

        def public(columns: dict[str, Array]) -> dict[str, Array]:
            names = (n for n in columns if n in self.kinds or not n.startswith(internal))
            return {name: columns[name] for name in names}

        return Curves(limbs.sizes, public(limbs.points), public(limbs.curves), self.kinds)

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


def _with_custom(batch: Batch, owner: Attributed, elements: Array | slice) -> Batch:
    values, kinds = exportable(owner, elements, RESERVED_NAMES)
    return Batch(batch.sizes, batch.values | values, {**batch.kinds, **kinds})


def _opaque(colors: Array) -> Floats:
    rgba = np.empty((len(colors), 4), np.float32)
    for index, column in enumerate((*colors.T, 1)[:4]):  # faster than by rows of three
        rgba[:, index] = column
    return rgba


def _bark(skeleton: Skeleton, nodes: Array) -> Columns:
    groups = {"bark": ("bark_scale", "furrows", "marks")}
    groups |= {"bark_look": LOOK} if LOOK[0] in skeleton.attributes else {}
    return {
        group: np.column_stack([skeleton.attribute(name)[nodes] for name in names])
        for group, names in groups.items()
    }


def as_growth(skeleton: Skeleton, times: Array) -> Array:
    return times * (WOOD_GROWN_AT / (skeleton.times.max() or 1))


def _at_nodes(skeleton: Skeleton, nodes: Array) -> Columns:
    return {
        "radius": rows(skeleton.radii, nodes),
        "node": nodes.copy(),
        "birth": rows(skeleton.birth, nodes),
        "branch_order": rows(skeleton.branch_orders, nodes),
        "plant_id": rows(skeleton.plant_ids, nodes),
        "root_distance": rows(skeleton.root_distances, nodes),
        "growth_time": as_growth(skeleton, rows(skeleton.times, nodes)),
    }


def limb_curves(skeleton: Skeleton) -> Curves:
    """Only the wood: the limbs, and then the joins."""
    swaying = sway.at_nodes(skeleton)
    wood = stacked([_limbs(skeleton, swaying), _joins(skeleton, swaying)])
    return replace(wood, close_up=close_up_of(skeleton))


def _limbs(skeleton: Skeleton, swaying: Floats) -> Batch:
    nodes, offsets = skeleton.limbs()
    starts = offsets[:-1]
    # A side limb starts at its fork, but with its own radius, colour and order.
    own = nodes.copy()
    is_side = skeleton.main_children[nodes[starts]] != nodes[starts + 1]
    own[starts[is_side]] = nodes[starts[is_side] + 1]
    values = _at_nodes(skeleton, nodes) | {
        "part": Part.LIMB,
        "position": rows(skeleton.positions, nodes),
        "sway": rows(swaying, nodes),
        "radius": rows(skeleton.radii, own),
        "branch_order": rows(skeleton.branch_orders, own),
        "tint": rows(_opaque(skeleton.attribute("color")), own),
        **_bark(skeleton, own[starts]),
    }
    return _with_custom(Batch(np.diff(offsets), values), skeleton, own)


def _joins(skeleton: Skeleton, swaying: Floats) -> Batch:
    """Each is a limb of two points, like the thinner of its ends, and grows once both are there."""
    ends = skeleton.joins
    if not len(ends):
        return Batch(np.empty(0, np.int32), {})
    thinner = np.where(np.diff(skeleton.radii[ends])[:, 0] < 0, ends[:, 1], ends[:, 0])
    own = np.repeat(thinner, 2)
    values = _at_nodes(skeleton, own)
    lengths = norms(np.diff(skeleton.positions[ends], axis=1)[:, 0])
    along = np.outer(lengths, (0, 1))
    times = skeleton.times[ends].max(axis=1, initial=0)[:, None] + along
    values |= {
        "part": Part.LIMB,
        "position": rows(skeleton.positions, ends.ravel()),
        "node": ends.ravel(),
        "sway": rows(swaying, ends.ravel()),
        "root_distance": values["root_distance"] + along.ravel(),
        "growth_time": np.minimum(as_growth(skeleton, times.ravel()), (1 + WOOD_GROWN_AT) / 2),
        "tint": _opaque(skeleton.attribute("color")[own]),
        **_bark(skeleton, thinner),
    }
    return _with_custom(Batch(np.full(len(ends), 2), values), skeleton, own)


def _leaves(skeleton: Skeleton, swaying: Floats) -> Batch:
    leaves = skeleton.foliage
    back = shares_back(skeleton, leaves.nodes, leaves.positions)
    values = _at_nodes(skeleton, leaves.nodes) | {
        "part": Part.LEAF,
        "position": leaves.positions,
        "sway": sway.along_segments(skeleton, swaying, leaves.nodes, back),
        "anchor_back": back,
        "tint": _opaque(leaves.colors),
        "leaf_rotation": leaves.rotations,
        "leaf_size": leaves.sizes,
        "leaf_lot": leaves.lots,
        "leaf_form": leaves.form_indices,
        "faces_camera": leaves.faces_camera,
    }
    if any(layers := [layer_of(form.shape) for form in leaves.forms]):
        own = np.take(layers, leaves.form_indices)
        times = np.where(own == Layer.FALLEN, WOOD_GROWN_AT, np.asarray(values["growth_time"]))
        values |= {"layer": own, "growth_time": times}
    batch = _with_custom(Batch(np.ones(len(leaves), np.int32), values), skeleton, leaves.nodes)
    return _with_custom(batch, leaves, slice(None))


def form_batches(forms: Iterable[LeafForm], position: Array, radius: float) -> list[Batch]:
    """At a point of the wood, where they add nothing to the plant's bounds."""
    batches = []
    for index, form in enumerate(forms):
        corners, uvs = leaf_mesh(form)
        values: Columns = {"part": Part.LEAF_FORM, "position": position, "radius": radius}
        values |= {"leaf_form": index, "form_corner": corners, "form_uv": uvs}
        values |= {"form_shape": SHAPES.index(form.shape), "form_leaves": form.leaves}
        batches.append(Batch(np.array([len(corners)]), values))
    return batches


def _dots(points: Floats, radius: Array | float, **more: Any) -> Batch:
    """A dot's `growth_time` is when it goes."""
    sizes = np.array([len(points)] if len(points) else [], np.int32)
    values = {"part": Part.DOT, "position": points, "radius": radius, "growth_time": _NEVER}
    return Batch(sizes, values | {"tint": (0.5, 0.5, 0.5, 1)} | more)


def _attractors(skeleton: Skeleton, marker: Marker) -> Batch:
    times = np.append(as_growth(skeleton, skeleton.times), _NEVER)[skeleton.reached_by]
    goes = _NEVER if marker.keeps_reached else times
    return _dots(skeleton.attractors, marker.radius, growth_time=goes, tint=(*marker.color, 1))


def check_showable(value: Mesh | Points | Skeleton) -> None:
    """Skinning takes about a kilobyte a point, and Blender dies if it cannot have that."""
    count = len(value.vertices if isinstance(value, Mesh) else value.positions)
    if isinstance(value, Skeleton):
        count += len(value.foliage) + len(value.attractors) * bool(value.marker)
    checks.room_for(count, MAX_SHOWN_POINTS, "points to show")


class Batches(NamedTuple):
    wood: list[Batch]
    leaves: list[Batch]
    dots: list[Batch]


def batches_of(value: Mesh | Points | Skeleton) -> Batches:
    if isinstance(value, Mesh | Points):
        points = (value.vertices if isinstance(value, Mesh) else value.positions).view()
        dots = _dots(points, (diagonal(points) or 1) / max(len(points), 2000) ** (1 / 3) / 22)
        return Batches([], [], [_with_custom(dots, value, slice(None))])
    unsprouted, swaying = (value.parents < 0) & value.is_tip, sway.at_nodes(value)
    roots = _dots(value.positions[unsprouted], value.radii[unsprouted])
    return Batches(
        [_limbs(value, swaying), _joins(value, swaying)],
        [_leaves(value, swaying)],
        [roots, _attractors(value, value.marker)] if value.marker else [roots],
    )


def to_curves(value: Mesh | Points | Skeleton) -> Curves:
    wood, leaves, dots = batches_of(value)
    if not isinstance(value, Skeleton):
        return stacked(dots)
    leaves += form_batches(value.foliage.forms, value.positions[0], value.radii.min())
    return replace(stacked([*wood, *leaves, *dots]), close_up=close_up_of(value))


def custom_layout(batches: list[Batch]) -> tuple[Layout, Kinds]:
    layout = {
        name: (values.dtype.type, values.shape[1] if values.ndim > 1 else 1)
        for batch in batches
        for name in batch.kinds
        for values in [batch.values[name]]
    }
    return layout, {name: kind for batch in batches for name, kind in batch.kinds.items()}


def stacked(
    batches: list[Batch], by_point: Layout = POINT_ATTRIBUTES, by_curve: Layout = CURVE_ATTRIBUTES
) -> Curves:
    custom, kinds = custom_layout(batches)
    given = {name for batch in batches for name in batch.values}
    by_curve = {**by_curve, **{n: each for n, each in OPTIONAL_BY_CURVE.items() if n in given}}
    return Curves(
        np.concatenate([[], *(batch.sizes for batch in batches)]).astype(np.int32),
        stack(batches, (batch.sizes.sum() for batch in batches), {**by_point, **custom}),
        stack(batches, (len(batch.sizes) for batch in batches), by_curve),
        kinds,
    )
