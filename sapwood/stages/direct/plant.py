"""The Plant stage."""

from ...geometry import Mesh, Points
from ...geometry.scattering import Scattering
from ...growth import planting
from ...skeleton import Skeleton
from ...util.work import Work
from .. import parameters as p
from ..declaration import Context, Input, Kind, Stage
from ..traits import Trait

_MAX_ROOTS = 1000


class Plant(Stage):
    """Stands a root at each of some points, or several on a terrain: under the attractors, if it
    is given those."""

    label = "Plant Roots"
    category = "Direct"
    traits = (Trait.SEVERAL_ROOTS,)
    inputs = (
        Input("roots", Kind.SKELETON, is_optional=True),
        Input("ground", Kind.MESH),
        Input("attractors", Kind.POINTS, is_optional=True),
    )

    count: int = p.integer(
        5, "Roots", "How many stand on a terrain or along a curve", (1, _MAX_ROOTS), (1, 50)
    )
    seed: int = p.random_seed("Picks other spots on the terrain")

    def run(
        self, context: Context, roots: Skeleton | None, ground: Mesh, attractors: Points | None
    ) -> Work[Skeleton]:
        if not len(ground.vertices):
            return fallback_roots(roots)
        if len(ground.triangles) and attractors:
            cloud = attractors.positions
            return Skeleton.of_roots(planting.under(cloud, ground.surface, self.count, self.seed))
        mode = "surface" if len(ground.triangles) else "edges"
        spots = yield from Scattering(self.count, mode, self.seed, True, None, 0).work(
            ground, context.warnings.append
        )
        if len(spots) > _MAX_ROOTS:
            raise ValueError(f"There can be at most {_MAX_ROOTS:,} roots, not {len(spots):,}")
        return Skeleton.of_roots(spots)


def fallback_roots(roots: Skeleton | None) -> Skeleton:
    if roots is None:
        raise ValueError("Nothing is picked, and there are no roots to use instead")
    return roots
