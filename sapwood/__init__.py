"""Branching growth by space colonization: trees, roots, coral and veins."""

from . import files, graph_json, meshing, presets, shapes, stages, wiring
from .advice import advise
from .evaluator import Evaluator
from .flow import flow_tree
from .geometry import Mesh, Points
from .graph import Graph, GraphError
from .growth import Grower, grow
from .readouts import read_out
from .scattering import ScatterWarning, scatter
from .skeleton import Skeleton
from .tracing import trace

__all__ = [
    "Evaluator",
    "Graph",
    "GraphError",
    "Grower",
    "Mesh",
    "Points",
    "ScatterWarning",
    "Skeleton",
    "advise",
    "files",
    "flow_tree",
    "graph_json",
    "grow",
    "meshing",
    "presets",
    "read_out",
    "scatter",
    "shapes",
    "stages",
    "trace",
    "wiring",
]
