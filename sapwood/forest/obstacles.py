"""Houses, roads and paths, which trees and undergrowth keep clear of."""

import numpy as np

from ..geometry import Mesh
from ..geometry.nearest import nearest_on
from ..geometry.surfaces import Surface
from ..util.arrays import Array, Mask, norms

# The heights at which a crown is tried, as shares of the tree's, and its width there.
_CROWN = ((0.3, 0.9), (0.55, 1), (0.8, 0.7))


class Obstacles:
    """A curve with no faces is the middle of a path that is `clearance` wide."""

    def __init__(self, mesh: Mesh, clearance: float) -> None:
        self.mesh, self.clearance = mesh, clearance
        flat = mesh.vertices * np.array([1, 1, 0], np.float32)
        self._footprint = Surface(flat, mesh.triangles) if len(mesh.triangles) else None
        self._lines = Mesh.of(flat, edges=mesh.edges) if len(mesh.edges) else None

    def gaps(self, points: Array, most: float) -> Array:
        """Seen from above, and up to `most`."""
        level = np.pad(points[:, :2], ((0, 0), (0, 1))).astype(np.float32)
        gaps = np.full(len(points), float(most))
        if self._footprint:
            gaps = np.minimum(gaps, self._footprint.closest_points(level, most).distances)
        if self._lines:
            to_middle = norms(nearest_on(self._lines, level).offsets)
            gaps = np.minimum(gaps, to_middle - self.clearance / 2)
        return gaps

    def have_room(self, feet: Array, height: float, radius: float) -> Mask:
        """For a tree of this size. Its crown may hang over what is low, such as a road."""
        is_clear = self.gaps(feet, 2 * self.clearance + 1) > self.clearance
        for rise, width in _CROWN if self._footprint else ():
            middles = np.add(feet, (0, 0, rise * height)).astype(np.float32)
            closest = self.mesh.surface.closest_points(middles, width * radius)
            is_beside = closest.places[:, 2] > feet[:, 2] + 0.1 * height
            is_clear &= ~(np.isfinite(closest.distances) & is_beside)
        return is_clear
