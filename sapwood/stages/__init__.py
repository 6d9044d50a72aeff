"""Every stage that a graph can hold. docs/nodes.md is made from these declarations."""

from . import parameters
from .combine.merge import Merge
from .combine.output import Output
from .combine.transform import Transform
from .declaration import Context, Input, Kind, Socket, Stage, Value
from .direct.avoid import Avoid
from .direct.cut import Cut
from .direct.ground import Ground
from .direct.guides import Guides
from .direct.plant import Plant
from .growth.cling import Cling
from .growth.flow import Flow
from .growth.grow import Grow
from .growth.trace import Trace
from .growth.trunk import Trunk
from .growth.years import Years
from .input.object import Object
from .input.objects import Objects
from .input.root import Root
from .input.shape import Shape
from .look.blossom_and_fruit import Blossom, Fruit
from .look.colour import Colour
from .look.dots import Dots
from .look.leaves import Leaves
from .look.litter import Litter
from .look.strands import Strands
from .parameters import Parameter
from .points.merge_points import MergePoints
from .points.scatter import Scatter
from .points.transform_points import TransformPoints
from .registry import STAGES, register, unregister
from .shape.buttresses import Buttresses
from .shape.droop import Droop
from .shape.gnarl import Gnarl
from .shape.prune import Prune
from .shape.smooth import Smooth
from .shape.thickness import Thickness
from .traits import Trait

# In the order of the Add menu, and of the panel's main values.
for _stage in (
    *(Object, Shape, Root, Scatter, MergePoints, TransformPoints, Trunk),
    *(Years, Grow, Cling, Flow, Trace),
    *(Prune, Smooth, Gnarl, Droop, Thickness, Buttresses),
    *(Leaves, Blossom, Fruit, Litter, Colour, Strands, Dots),
    *(Objects, Plant, Guides, Avoid, Cut, Ground),
    *(Merge, Transform, Output),
):
    register(_stage)

__all__ = [
    "STAGES", "Avoid", "Blossom", "Buttresses", "Cling", "Colour", "Context", "Cut", "Dots",
    "Droop", "Flow", "Fruit", "Gnarl", "Ground", "Grow", "Guides", "Input", "Kind", "Leaves",
    "Litter", "Merge", "MergePoints", "Object", "Objects", "Output", "Parameter", "Plant", "Prune",
    "Root", "Scatter", "Shape", "Smooth", "Socket", "Stage", "Strands", "Thickness", "Trace",
    "Trait", "Transform", "TransformPoints", "Trunk", "Value", "Years", "parameters", "register",
    "unregister",
]  # fmt: skip
