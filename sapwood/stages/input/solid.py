"""The Solid stage."""

import numpy as np

from ...geometry import Mesh, solids
from ...geometry.ground import dropped, laid_on
from ...geometry.paths import Path, paths_of
from .. import parameters as p
from ..declaration import Context, Input, Kind, Stage

_MOST_RINGS = 20_000


class Solid(Stage):
    """Gives a bare path or a flat shape a body, such as a hedge's. A solid stays as it is."""

    category = "Input"
    inputs = (Input("mesh", Kind.MESH), Input("ground", Kind.MESH, is_optional=True))
    output = Kind.MESH

    solid_height: float = p.length(
        1.6, "Height", "Over a path, or a shape that lies flat", (0.01, 5), panel="main"
    )
    solid_width: float = p.length(
        0.8, "Width", "Across a path, or a shape that stands upright", (0.01, 3), panel="main"
    )

    def _along(self, path: Path, ground: Mesh | None) -> Mesh:
        if ground:
            step = max(self.solid_width / 2, path.distances[-1] / _MOST_RINGS)
            path = Path(laid_on(ground, path.divided(step).points))
        sides = [path.points + path.sideways() * way * self.solid_width / 2 for way in (1, -1)]
        for side in sides if ground else ():
            side[:, 2] = np.fmin(side[:, 2], dropped(ground, side)[:, 2])  # type: ignore[arg-type]
        return solids.swept(path, sides[0], sides[1], self.solid_height)

    def run(self, context: Context, mesh: Mesh, ground: Mesh | None) -> Mesh:
        ground = ground if ground and len(ground.triangles) else None
        if len(mesh.edges) and not len(mesh.triangles):
            return Mesh.joined([self._along(path, ground) for path in paths_of(mesh)])
        if (normal := solids.flat_normal(mesh)) is None:
            return mesh
        if normal[2] < 0.7:
            return solids.extruded(mesh, *np.outer((-0.5, 0.5), normal * self.solid_width))
        return solids.extruded(mesh, np.zeros(3), normal * self.solid_height)
