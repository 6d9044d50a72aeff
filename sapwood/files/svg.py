"""Flat growth as a drawing."""

from xml.etree import ElementTree

import numpy as np

from ..geometry import planes
from ..meshing.curves import limb_curves
from ..skeleton import Skeleton
from ..util.arrays import Array, as_srgb

# The longer side, in the drawing's own units.
_SIZE = 1000
_BACKGROUND = "#14161c"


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


def drawing(skeleton: Skeleton) -> bytes:
    """Each segment is as wide as it is thick. Those of one width and colour share a path."""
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
    root = ElementTree.Element(
        "svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}"
    )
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

    ends = np.delete(np.arange(len(points)), np.cumsum(curves.sizes) - curves.sizes)
    looks = zip(
        2 * scale * curves.points["radius"][ends], _hex(curves.points["tint"][ends]), strict=True
    )
    paths: dict[tuple[float, str], list[str]] = {}
    for (x1, y1), (x2, y2), (stroke, color) in zip(
        points[ends - 1], points[ends], looks, strict=True
    ):
        paths.setdefault((float(f"{stroke:.3g}"), color), []).append(
            f"M{x1:.2f} {y1:.2f}L{x2:.2f} {y2:.2f}"
        )
    group = ElementTree.SubElement(root, "g", {"stroke-linecap": "round"}, id="veins", fill="none")
    for (stroke, color), segments in sorted(paths.items()):
        ElementTree.SubElement(
            group, "path", {"stroke-width": f"{stroke:g}"}, stroke=color, d="".join(segments)
        )
    return ElementTree.tostring(root, "utf-8", xml_declaration=True)
