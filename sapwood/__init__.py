"""Branching growth by space colonization: trees, roots, coral and veins."""

from . import files, meshing, presets, released_names, stages
from .analysis.advice import advise
from .analysis.readouts import read_out
from .fields import Field
from .geometry import AttributeKind, Mesh, Points, shapes
from .geometry.scattering import ScatterWarning, scatter
from .graph import Graph, GraphError, graph_json, groups, wiring
from .graph.evaluator import Evaluator
from .growth import Grower, grow
from .growth.flow import flow_tree
from .growth.tracing import trace
from .skeleton import Skeleton

__version__ = "0.2.0"

released_names.install()

__all__ = [
    "AttributeKind",
    "Evaluator",
    "Field",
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
    "groups",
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
