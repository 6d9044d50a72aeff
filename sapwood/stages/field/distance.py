"""The Distance and Inside stages."""

import numpy as np

from ...fields import Field
from ...geometry import Mesh
from ...geometry.nearest import nearest_on
from ...util.arrays import Array, eased, norms
from .. import parameters as p
from ..declaration import Context, Input, Kind
from ..field_stage import POSITION, FieldStage, check_picked


class Distance(FieldStage):
    """How far it is to an object's faces; or, if it has none, to its curves or points."""

    inputs = (Input("mesh", Kind.MESH),)

    def run(self, context: Context, mesh: Mesh) -> Field:
        check_picked(mesh)
        return Field.of(lambda points: norms(nearest_on(mesh, points).offsets), POSITION)


class Inside(FieldStage):
    """1 inside a mesh, and 0 outside."""

    inputs = (Input("mesh", Kind.MESH),)

    softness: float = p.length(0, "Softness", "It falls to 0 over this distance outside", (0, 5))

    def run(self, context: Context, mesh: Mesh) -> Field:
        check_picked(mesh)
        if not (len(mesh.triangles) and mesh.surface.has_inside):
            raise ValueError("Its mesh is flat or has no faces, and so has no inside")

        def inside(points: Array) -> Array:
            if not self.softness:
                return mesh.surface.holds(points)
            gaps = mesh.surface.closest_points(points, self.softness).distances
            return np.maximum(mesh.surface.holds(points), 1 - eased(gaps, 0, self.softness))

        return Field.of(inside, POSITION)
