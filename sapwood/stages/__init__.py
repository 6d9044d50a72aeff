"""Every stage that a graph can hold. docs/nodes.md is made from these declarations."""

from .combining import Merge, MergePoints, Output, Transform, TransformPoints
from .declaration import Context, Input, Kind, Stage, Value
from .directing import Avoid, Cling, Cut, Guides, Objects, Plant
from .dressing import Colour, Dots, Leaves
from .growing import Grow, Trunk
from .models import Flow, Trace
from .parameters import Parameter
from .shaping import Droop, Gnarl, Prune, Smooth, Thickness
from .sources import Object, Root, Scatter, Shape

# Saved graphs hold these class names.
STAGES: dict[str, type[Stage]] = {
    stage.__name__: stage
    for stage in (
        *(Object, Shape, Root, Scatter, MergePoints, TransformPoints, Trunk, Grow, Flow, Trace),
        *(Prune, Smooth, Gnarl, Droop, Thickness, Leaves, Colour, Dots),
        *(Objects, Plant, Guides, Cling, Avoid, Cut),
        *(Merge, Transform, Output),
    )
}

__all__ = [
    "STAGES", "Avoid", "Cling", "Colour", "Context", "Cut", "Dots", "Droop", "Flow", "Gnarl",
    "Grow", "Guides", "Input", "Kind", "Leaves", "Merge", "MergePoints", "Object", "Objects",
    "Output", "Parameter", "Plant", "Prune", "Root", "Scatter", "Shape", "Smooth", "Stage",
    "Thickness", "Trace", "Transform", "TransformPoints", "Trunk", "Value",
]  # fmt: skip
