"""Branching growth by space colonization: trees, roots, coral and veins.

The public interface is `__all__` here, and in each module that it lists. docs/python.md describes
it. Every other name may change.
"""

from . import analysis, files, forest, meshing, plots, presets, stages
from .analysis.advice import advise
from .analysis.readouts import read_out
from .geometry import Mesh, Points, shapes
from .geometry.scattering import ScatterWarning, scatter
from .graph import Graph, GraphError, graph_json, groups, wiring
from .graph.evaluator import Evaluator
from .growth.adding import add_wood
from .growth.colonization import Grower, grow
from .growth.flow import flow_tree
from .growth.tracing import trace
from .skeleton import Skeleton

__version__ = "0.3.0"

__all__ = [
    "Evaluator", "Graph", "GraphError", "Grower", "Mesh", "Points", "ScatterWarning", "Skeleton",
    "add_wood", "advise", "analysis", "files", "flow_tree", "forest", "graph_json", "groups",
    "grow", "meshing", "plots", "presets", "read_out", "scatter", "shapes", "stages", "trace",
    "wiring",
]  # fmt: skip
