"""The names that releases had, and where each is now. New code uses none of them."""

from .geometry import surfaces
from .util import aliases

_MOVES: aliases.Moves = {
    "advice": "analysis.advice",
    "arrays": ["util.arrays", "geometry.rotations"],
    "barriers": ["geometry.barriers", "skeleton.clearance"],
    "charts": "analysis.charts",
    "checks": "util.checks",
    "crowns": "geometry.crowns",
    "curves": "meshing.curves",
    "density": "geometry.density",
    "directing": "growth.directing",
    "drafts": "util.atomic_write",
    "evaluator": "graph.evaluator",
    "fitting": "graph.fitting",
    "flow": "growth.flow",
    "foliage": "skeleton.foliage",
    "girths": "growth.radius_fitting",
    "grafting": "skeleton.grafting",
    "graph_json": "graph.graph_json",
    "guides": "growth.guides",
    "kernels": "growth.kernels",
    "leaf_meshes": "meshing.leaf_meshes",
    "measures": ["analysis.measures", "skeleton.proximity"],
    "networks": "geometry.networks",
    "planes": "geometry.planes",
    "planting": "growth.planting",
    "plots": ["analysis.plots"],  # a list, so that matplotlib is imported only on use
    "randomness": "util.randomness",
    "readouts": "analysis.readouts",
    "rebuilding": "skeleton.rebuilding",
    "roadmaps": ["growth.roadmaps", "geometry.barriers"],
    "routing": "growth.routing",
    "scattering": "geometry.scattering",
    "shapes": "geometry.shapes",
    "smoothing": "skeleton.smoothing",
    "stages.combining": ["stages"],
    "stages.directing": ["stages"],
    "stages.dressing": ["stages", "stages.parameters"],
    "stages.growing": ["stages"],
    "stages.models": ["stages"],
    "stages.shaping": ["stages"],
    "stages.sources": ["stages"],
    "surfaces": "geometry.surfaces",
    "sway": "skeleton.sway",
    "thickness": "skeleton.thickness",
    "tracing": "growth.tracing",
    "wiring": "graph.wiring",
    "work": "util.work",
}
# Owner, old name, new name.
_RENAMES = (
    (surfaces, "Feet", "ClosestPoints"),
    (surfaces.Surface, "feet", "closest_points"),
)


def install() -> None:
    aliases.install("sapwood", _MOVES)
    for owner, old, new in _RENAMES:
        setattr(owner, old, getattr(owner, new))
