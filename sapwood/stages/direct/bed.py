"""The Bed stage."""

from dataclasses import replace

import numpy as np

from ... import _core
from ...geometry import Mesh, density, shapes
from ...geometry.sampling import points_with_attributes
from ...geometry.scattering import Scattering
from ...skeleton import Skeleton
from ...skeleton.rebuilding import with_attributes, with_nearest_attributes
from ...util import checks
from ...util.arrays import Floats, bounds, rows
from ...util.randomness import stream, uniform
from ...util.work import Work
from .. import parameters as p
from ..declaration import Context, Input, Kind, Stage
from ..traits import Trait
from .roots import fallback_roots

MAX_PLANTS = 100_000
# Plants stand on slopes of up to about 65 degrees.
_LEAST_RISE = 0.42
_CANDIDATES, _FEWEST_CANDIDATES = 4, 256


def _on_top(mesh: Mesh, points: Floats) -> Floats:
    """Those on faces that are not steep, and have no other face over them."""
    size = np.array([0, 0, mesh.diagonal], np.float32)
    is_level = np.abs(mesh.surface.closest_points(points).normals[:, 2]) > _LEAST_RISE
    return points[is_level & ~mesh.surface.blocks(points + 1e-4 * size, points + size)]


def _painted_share(mesh: Mesh) -> float:
    """Paint takes plants away, and does not crowd them together."""
    if mesh.paint is None or not len(mesh.triangles):
        return 1
    closest = mesh.surface.closest_points(mesh.surface.cover(4000)[0])
    return float(np.mean(density.painted(mesh, closest)))


class Bed(Stage):
    """Covers the top of a mesh with roots, or sets them along a curve or on points. With no mesh,
    it hands on its roots."""

    category = "Direct"
    traits = (Trait.COVERS, Trait.TAKES_SEVERAL)
    inputs = (Input("roots", Kind.SKELETON, is_optional=True), Input("mesh", Kind.MESH))

    spacing: float = p.length(
        0.5, "Plant Spacing", "From one plant to the next", (0.01, 10), panel="main"
    )
    size_variation: float = p.factor(0.3, "Plant Variation", "Makes some plants smaller")
    density: float = p.factor(
        1, "Density", "The share of the plants that stay. Wire a field to thin a part", varies=True
    )
    seed: int = p.random_seed("Picks other spots")

    def _spots(self, context: Context, mesh: Mesh) -> Work[Floats]:
        if not (len(mesh.triangles) or len(mesh.edges)):
            checks.room_for(len(mesh.vertices), MAX_PLANTS, "plants")
            return mesh.vertices
        area = mesh if len(mesh.triangles) else shapes.enclosed_by(mesh)
        settings = Scattering(0, "surface" if area else "edges", self.seed, False, None, 0)
        count = settings.count_at(mesh, self.spacing)
        checks.room_for(count, MAX_PLANTS, "plants at this Plant Spacing")
        drawn = max(_CANDIDATES * count, _FEWEST_CANDIDATES)
        points = yield from replace(settings, count=drawn).work(mesh, context.warnings.append)
        if area and not len(points := _on_top(area, points)):
            raise ValueError("The source has no level face for plants to stand on")
        count = round(count * len(points) / drawn * _painted_share(mesh))
        if count > 1:
            return rows(points, _core.thin_evenly(points, count))
        middle = np.mean(bounds(mesh.vertices), axis=0).astype(np.float32)
        middle[2] = points[:, 2].max()
        nearest = points[_core.nearest_points(points, middle[None])]
        centres = _on_top(area, area.surface.closest_points(middle[None]).places) if area else ()
        return np.asarray(centres) if len(centres) else nearest

    def run(self, context: Context, roots: Skeleton | None, mesh: Mesh) -> Work[Skeleton]:
        if not len(mesh.vertices):
            return fallback_roots(roots)
        points = points_with_attributes(mesh, (yield from self._spots(context, mesh)))
        thinning, sizes = (uniform(len(points.positions), stream(self.seed, e)) for e in "ab")
        is_kept = thinning < context.varied(self, points).density
        if not (points := points.subset(is_kept)).element_count:
            raise ValueError("Density is so low that no plant is left")
        bed = Skeleton.of_roots(points.positions)
        bed = with_nearest_attributes(bed, points, np.ones(len(bed), bool))
        scales = 1 - self.size_variation * sizes[is_kept] * (len(bed) > 1)
        return with_attributes(bed, leaf_scale=scales.astype(np.float32))
