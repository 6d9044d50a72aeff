"""Branching growth by space colonization: trees, roots, coral and veins."""

from . import graph_json, presets, stages
from .evaluator import Evaluator
from .geometry import Mesh, Points
from .graph import Graph, GraphError
from .growth import Grower, grow
from .scattering import ScatterWarning, scatter
from .skeleton import Skeleton

__all__ = [
    "Evaluator",
    "Graph",
    "GraphError",
    "Grower",
    "Mesh",
    "Points",
    "ScatterWarning",
    "Skeleton",
    "graph_json",
    "grow",
    "presets",
    "scatter",
    "stages",
]
