"""Every stage that a graph can hold. docs/nodes.md is made from these declarations."""

from .combining import Merge, MergePoints, Output, Transform, TransformPoints
from .declaration import Context, Input, Kind, Stage, Value
from .dressing import Colour, Leaves
from .growing import Grow, Trunk
from .parameters import Parameter
from .shaping import Droop, Gnarl, Prune, Smooth, Thickness
from .sources import Object, Root, Scatter

# Saved graphs hold these class names.
STAGES: dict[str, type[Stage]] = {
    stage.__name__: stage
    for stage in (
        *(Object, Root, Scatter, MergePoints, TransformPoints, Trunk, Grow),
        *(Prune, Smooth, Gnarl, Droop, Thickness, Leaves, Colour, Merge, Transform, Output),
    )
}

__all__ = [
    "STAGES", "Colour", "Context", "Droop", "Gnarl", "Grow", "Input", "Kind", "Leaves", "Merge",
    "MergePoints", "Object", "Output", "Parameter", "Prune", "Root", "Scatter", "Smooth", "Stage",
    "Thickness", "Transform", "TransformPoints", "Trunk", "Value",
]  # fmt: skip
