"""The stages that say where a plant starts."""

import math

import numpy as np

from ...geometry import Mesh, Points
from ...geometry.ground import dropped
from ...geometry.scattering import Scattering
from ...growth import footing, guides, planting
from ...skeleton import Skeleton
from ...skeleton.grafting import with_pipe_radii
from ...skeleton.rebuilding import merge, with_attributes
from ...util.arrays import diagonal
from ...util.randomness import stream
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
    samples: int = p.integer(
        30_000,
        "Samples",
        "How finely the mesh is searched for its foot. Fewer are quicker",
        (100, 100_000),
        (1000, 50_000),
    )

    def run(
        self, context: Context, roots: Skeleton | None, mesh: Mesh, ground: Mesh | None
    ) -> Skeleton:
        if not (len(mesh.triangles) and mesh.surface.area):
            raise ValueError("The source has no faces to stand roots on")
        is_inside = self.side == "INSIDE"
        given = roots.positions[roots.parents < 0] if roots else np.empty((0, 3), np.float32)
        feet = footing.feet_of(mesh, not is_inside, self.samples)
        seed = stream(self.seed, "footing")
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


class Guides(Stage):
    """Takes drawn curves as the trunk and the main limbs, in place of the roots that come in."""

    category = "Direct"
    traits = (Trait.SEVERAL_ROOTS,)
    inputs = (Input("roots", Kind.SKELETON, is_optional=True), Input("curves", Kind.MESH))

    bare_length: float | None = p.length(
        None, "Bare Length", "No branch starts this near to the root", (0, 10), auto="Auto"
    )
    snap: float | None = p.length(
        None, "Snap", "A curve that ends this near to another is its limb", (0, 2), auto="Auto"
    )

    def run(self, context: Context, roots: Skeleton | None, curves: Mesh) -> Skeleton:
        if not len(curves.edges):
            if len(curves.vertices):
                context.warnings.append("The guides have no curves or loose edges")
            return fallback_roots(roots)
        size = diagonal(curves.vertices) or 1
        snap = context.chosen["snap"] = size / 15 if self.snap is None else self.snap
        drawn = guides.from_edges(curves, size / 80, snap)
        bare = drawn.root_distances.max() / 4 if self.bare_length is None else self.bare_length
        context.chosen["bare_length"] = bare
        drawn = with_attributes(drawn, bare=(drawn.root_distances < bare) & ~drawn.is_tip)
        return with_pipe_radii(drawn, size / 80)
