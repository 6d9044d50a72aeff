"""Flat growth as a drawing."""

import itertools
from collections.abc import Iterator
from xml.etree import ElementTree

import numpy as np

from .. import _core
from ..geometry import planes
from ..meshing.curves import limb_curves
from ..skeleton import Skeleton
from ..util import checks
from ..util.arrays import Array, as_srgb, norms, rows
from ..util.libraries import library

DRAWINGS = {
    "strokes": "in colour, and about as wide as the wood",
    "tapered": "the same, with each segment at its own width",
    "lines": "one thin line for each limb, for a plotter",
    "outline": "the edge of all the wood, for a cutter",
}
# The longer side: in the drawing's own units, and on paper.
_SIZE, _MILLIMETRES = 1000, 200.0
_PEN_MILLIMETRES = 0.2
# A stroke ends where its limb has narrowed by this factor, or its colour has changed this much.
_NARROWING, _RECOLOURING = 1.6, 0.4
# The pen looks among this many ends first, and only then among all.
_NEIGHBOURS = 16
_BACKGROUND = "#14161c"
_ROUND = {"stroke-linecap": "round", "stroke-linejoin": "round"}


def _flattened(skeleton: Skeleton) -> Array:
    """The drawing's right and down axes, as rows."""
    normal = planes.normal_of(skeleton.positions)
    if normal is None:
        spread = np.linalg.svd(skeleton.positions - skeleton.positions[0], full_matrices=False)
        if len(skeleton) > 2 and spread[1][2] > 1e-3 * spread[1][0]:
            raise ValueError("SVG is for flat growth, and this plant is not flat")
        normal = np.linalg.svd(skeleton.positions[[0, -1]] - skeleton.positions[0])[2][-1]
    # Seen from above, or else from the front.
    facing = normal * (1 if normal @ (0.01, -0.1, 1) > 0 else -1)
    return planes.axes_of(facing)[:2] * [[1], [-1]]


def _hex(colors: Array) -> list[str]:
    return [f"#{color.tobytes().hex()}" for color in as_srgb(colors[:, :3])]


def check(kind: str | None, millimetres: float | None) -> None:
    if kind not in (None, *DRAWINGS):
        raise ValueError(f"drawing must be one of {', '.join(DRAWINGS)}, not {kind!r}")
    if millimetres is not None:
        checks.number("millimetres", millimetres, 1, 1e6)
    if kind == "outline":
        library("shapely")


def _path(points: Array) -> str:
    return "M" + "L".join(f"{x:.2f} {y:.2f}" for x, y in points.tolist())


def _in_pen_order(strokes: list[Array]) -> Iterator[Array]:
    """After each, the one with the nearest end, from that end. Stroke i has ends 2i and 2i + 1."""
    if not strokes:
        return
    ends = checks.in_3d(np.concatenate([each[[0, -1]] for each in strokes])).astype(np.float32)
    neighbours = _core.nearest_points(ends, ends, min(_NEIGHBOURS, len(ends)))
    is_left, left, pen = np.ones(len(ends), bool), np.arange(len(ends)), 0
    for _ in strokes:
        near = neighbours[pen][is_left[neighbours[pen]]]
        near = near if len(near) else (left := left[is_left[left]])
        end = near[norms(rows(ends, near) - ends[pen]).argmin()]
        yield strokes[end // 2][:: -1 if end % 2 else 1]
        is_left[end] = is_left[pen := end ^ 1] = False


def _runs(limb: range, widths: Array, colors: Array, is_tapered: bool) -> Iterator[slice]:
    """Of a limb's points: those that end the segments of one stroke."""
    first = limb[1]
    for point in limb[2:]:
        ratio = max(widths[first], widths[point]) / max(min(widths[first], widths[point]), 1e-9)
        change = np.abs(colors[point] - colors[first]).max()
        if (
            (ratio > 1.001 or change > 0)
            if is_tapered
            else (ratio > _NARROWING or change > _RECOLOURING)
        ):
            yield slice(first, point)
            first = point
    yield slice(first, limb.stop)


def _add_strokes(
    root: ElementTree.Element,
    limbs: list[range],
    points: Array,
    widths: Array,
    colors: Array,
    is_tapered: bool,
) -> None:
    """Strokes of one width and colour share a path."""
    paths: dict[tuple[float, str], list[str]] = {}
    for run in (run for limb in limbs for run in _runs(limb, widths, colors, is_tapered)):
        look = float(f"{widths[run].mean():.3g}"), _hex(colors[run].mean(axis=0)[None])[0]
        paths.setdefault(look, []).append(_path(points[run.start - 1 : run.stop]))
    group = ElementTree.SubElement(root, "g", _ROUND, id="veins", fill="none")
    for (width, color), strokes in sorted(paths.items()):
        ElementTree.SubElement(
            group, "path", {"stroke-width": f"{width:g}"}, stroke=color, d="".join(strokes)
        )


def _outline(limbs: list[range], points: Array, widths: Array) -> str:
    shapely, ends = library("shapely"), np.concatenate([limb[1:] for limb in limbs])
    segments = shapely.linestrings(np.stack([points[ends - 1], points[ends]], axis=1))
    whole = shapely.union_all(shapely.buffer(segments, widths[ends] / 2, quad_segs=4))
    rings = shapely.get_rings(shapely.get_parts(shapely.simplify(whole, 0.01)))
    ordered = _in_pen_order([shapely.get_coordinates(ring) for ring in rings])
    return "".join(_path(ring[:-1]) + "Z" for ring in ordered)


def drawing(skeleton: Skeleton, kind: str | None = None, millimetres: float | None = None) -> bytes:
    """`kind` is one of DRAWINGS, and `millimetres` the longer side."""
    curves, axes, marker = limb_curves(skeleton), _flattened(skeleton), skeleton.marker
    points = curves.points["position"] @ axes.T
    is_dot = (skeleton.reached_by < 0) | bool(marker and marker.keeps_reached)
    dots = skeleton.attractors[is_dot & bool(marker)] @ axes.T
    everything = np.concatenate([points, dots, skeleton.positions[:1] @ axes.T])
    margin = skeleton.radii.max() + 0.03 * np.ptp(everything, axis=0).max()
    low, extent = everything.min(axis=0) - margin, np.ptp(everything, axis=0) + 2 * margin
    scale = _SIZE / extent.max()
    points, dots = ((each - low) * scale for each in (points, dots))

    width, height = (f"{side:.2f}" for side in extent * scale)
    paper = (millimetres or _MILLIMETRES) / _SIZE
    wide, high = (f"{side:.3f}mm" for side in extent * scale * paper)
    root = ElementTree.Element(
        "svg",
        xmlns="http://www.w3.org/2000/svg",
        width=wide,
        height=high,
        viewBox=f"0 0 {width} {height}",
    )
    ends, widths = np.cumsum(curves.sizes).tolist(), 2 * scale * curves.points["radius"]
    limbs = [range(*each) for each in itertools.pairwise([0, *ends]) if each[1] > each[0] + 1]
    if kind in ("lines", "outline"):
        lines = map(_path, _in_pen_order([points[limb] for limb in limbs]))
        pen = _ROUND | {"stroke-width": f"{_PEN_MILLIMETRES / paper:g}"}
        shape = _outline(limbs, points, widths) if kind == "outline" and limbs else "".join(lines)
        ElementTree.SubElement(root, "path", pen, id="veins", fill="none", stroke="black", d=shape)
        return ElementTree.tostring(root, "utf-8", xml_declaration=True)

    ElementTree.SubElement(
        root, "rect", id="background", width=width, height=height, fill=_BACKGROUND
    )
    if marker:
        group = ElementTree.SubElement(
            root, "g", id="attractors", fill=_hex(np.array([marker.color]))[0]
        )
        for x, y in dots:
            ElementTree.SubElement(
                group, "circle", cx=f"{x:.2f}", cy=f"{y:.2f}", r=f"{marker.radius * scale:.3g}"
            )
    _add_strokes(root, limbs, points, widths, curves.points["tint"][:, :3], kind == "tapered")
    return ElementTree.tostring(root, "utf-8", xml_declaration=True)
