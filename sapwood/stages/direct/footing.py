"""The Footing stage."""

import math

import numpy as np

from ...geometry import Mesh
from ...geometry.ground import dropped
from ...growth import footing
from ...skeleton import Skeleton
from ...skeleton.rebuilding import merge
from ...util.randomness import stream
from .. import parameters as p
from ..declaration import Context, Input, Kind, Stage
from ..traits import Trait


class Footing(Stage):
    """Stands roots along the foot of a mesh: at least one on each separate piece, and more on a
    larger one. Any roots that it is given stay."""

    label = "Roots at Foot"
    category = "Direct"
    traits = (Trait.SEVERAL_ROOTS, Trait.TAKES_SEVERAL)
    inputs = (
        Input("roots", Kind.SKELETON, is_optional=True),
        Input("mesh", Kind.MESH),
        Input("ground", Kind.MESH, is_optional=True),
    )

    spacing: float | None = p.length(
        None,
        "Root Spacing",
        "The least distance between the roots of a piece",
        (0.01, 20),
        auto="One Each",
        manual=4,
        panel="roots",
    )
    side: str = p.choice(
        "Side",
        "Where the roots stand",
        {"OUTSIDE": "Against the walls, for a climber", "INSIDE": "Under the shape, for a hedge"},
    )
    seed: int = p.random_seed("Picks other spots")

    def run(
        self, context: Context, roots: Skeleton | None, mesh: Mesh, ground: Mesh | None
    ) -> Skeleton:
        if not (len(mesh.triangles) and mesh.surface.area):
            raise ValueError("The source has no faces to stand roots on")
        is_inside = self.side == "INSIDE"
        given = roots.positions[roots.parents < 0] if roots else np.empty((0, 3), np.float32)
        feet, seed = footing.feet_of(mesh, not is_inside), stream(self.seed, "footing")
        places = footing.spread(feet, given, self.spacing or math.inf, is_inside, seed)
        if len(places) > footing.MAX_ROOTS:
            raise ValueError(
                f"There can be at most {footing.MAX_ROOTS:,} roots, not {len(places):,}"
            )
        if is_inside and mesh.surface.has_inside:
            depth = 1e-4 * mesh.diagonal
            places = places - mesh.surface.closest_points(places).normals * depth
        if ground and len(ground.triangles):
            places[:, 2] = np.fmin(places[:, 2], dropped(ground, places)[:, 2])
        if roots is None:
            return Skeleton.of_roots(places)
        return merge(roots, Skeleton.of_roots(places)) if len(places) else roots
