"""Every stage that a graph can hold. docs/nodes.md is made from these declarations."""

from . import parameters
from .combine import Merge, Output, Separate, SeparatePoints, Switch
from .declaration import Context, Input, Kind, Socket, Stage
from .direct.avoid import Avoid
from .direct.bed import Bed
from .direct.limits import Cut, Ground, StayInside
from .direct.roots import Footing, Guides, Plant
from .field import (
    Attribute,
    Constant,
    Distance,
    Inside,
    MapRange,
    Math,
    Mix,
    Noise,
    Ramp,
    Random,
    SetAttribute,
    SetPointAttribute,
)
from .force import Attract, CurveFlow, Vortex, Wind
from .group import Group, GroupInput, GroupOutput
from .growth.cling import Cling, Twine
from .growth.flow import Flow
from .growth.grow import Grow
from .growth.hang import Hang
from .growth.trace import Trace
from .growth.trunk import Trunk
from .growth.years import Years
from .hand import Bend, DrawnLimb, Snip
from .input import FromCurves, Object, Objects, Root, Shape, Solid
from .levels.blade import Blade
from .levels.copy import Copy
from .levels.stems import Branch, Stems
from .look.colour import Colour
from .look.display import Dots, Sprays, Strands
from .look.leaf_shape import LeafShape
from .look.leaves import Leaves
from .look.seasonal import Blossom, Fruit, Litter
from .points import MergePoints, Scatter
from .registry import register, unregister
from .shape import Buttresses, Clip, Droop, Gnarl, Prune, Smooth, Thickness
from .traits import Trait
from .transform import Transform, TransformPoints

# In the order of the Add menu, and of the panel's main values.
for _stage in (
    *(Object, Shape, Solid, Root, FromCurves, Scatter, MergePoints, TransformPoints, Trunk),
    *(Years, Grow, Cling, Twine, Hang, Flow, Trace, Stems, Branch),
    *(Prune, Smooth, Gnarl, Droop, Thickness, Buttresses, Clip),
    *(Leaves, LeafShape, Blade, Copy, Blossom, Fruit, Litter, Colour, Strands, Sprays, Dots),
    *(Objects, Plant, Bed, Footing, Guides, Avoid, StayInside, Cut, Ground),
    *(Snip, Bend, DrawnLimb),
    *(Attribute, Constant, Ramp, MapRange, Math, Mix, Noise, Random, Distance, Inside),
    *(SetAttribute, SetPointAttribute),
    *(Wind, Attract, Vortex, CurveFlow),
    *(Merge, Separate, SeparatePoints, Switch, Transform, Output),
    *(Group, GroupInput, GroupOutput),
):
    register(_stage)

__all__ = [
    "Attract", "Attribute", "Avoid", "Bed", "Bend", "Blade", "Blossom", "Branch", "Buttresses",
    "Cling", "Clip", "Colour", "Constant", "Context", "Copy", "CurveFlow", "Cut", "Distance",
    "Dots", "DrawnLimb", "Droop", "Flow", "Footing", "FromCurves", "Fruit", "Gnarl", "Ground",
    "Group", "GroupInput", "GroupOutput", "Grow", "Guides", "Hang", "Input", "Inside", "Kind",
    "LeafShape", "Leaves", "Litter", "MapRange", "Math", "Merge", "MergePoints", "Mix", "Noise",
    "Object", "Objects", "Output", "Plant", "Prune", "Ramp", "Random", "Root", "Scatter",
    "Separate", "SeparatePoints", "SetAttribute", "SetPointAttribute", "Shape", "Smooth", "Snip",
    "Socket", "Solid", "Sprays", "Stage", "StayInside", "Stems", "Strands", "Switch", "Thickness",
    "Trace", "Trait", "Transform", "TransformPoints", "Trunk", "Twine", "Vortex", "Wind", "Years",
    "parameters", "register", "unregister",
]  # fmt: skip
