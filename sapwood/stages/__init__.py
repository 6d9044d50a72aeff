"""Every stage that a graph can hold. docs/nodes.md is made from these declarations."""

from . import parameters
from .combine.group import Group, GroupInput, GroupOutput
from .combine.merge import Merge
from .combine.output import Output
from .combine.separate import Separate, SeparatePoints
from .combine.switch import Switch
from .combine.transform import Transform
from .declaration import Context, Input, Kind, Socket, Stage
from .direct.avoid import Avoid
from .direct.cut import Cut
from .direct.footing import Footing
from .direct.ground import Ground
from .direct.guides import Guides
from .direct.plant import Plant
from .direct.stay_inside import StayInside
from .field.attribute import Attribute
from .field.constant import Constant
from .field.distance import Distance, Inside
from .field.math import Math, Mix
from .field.noise import Noise, Random
from .field.ranges import MapRange, Ramp
from .field.set_attribute import SetAttribute, SetPointAttribute
from .force.forces import Attract, CurveFlow, Vortex, Wind
from .growth.cling import Cling
from .growth.flow import Flow
from .growth.grow import Grow
from .growth.hang import Hang
from .growth.trace import Trace
from .growth.trunk import Trunk
from .growth.twine import Twine
from .growth.years import Years
from .hand.edits import Bend, DrawnLimb, Snip
from .input.from_curves import FromCurves
from .input.object import Object
from .input.objects import Objects
from .input.root import Root
from .input.shape import Shape
from .input.solid import Solid
from .look.blossom_and_fruit import Blossom, Fruit
from .look.colour import Colour
from .look.dots import Dots
from .look.leaves import Leaves
from .look.litter import Litter
from .look.sprays import Sprays
from .look.strands import Strands
from .points.merge_points import MergePoints
from .points.scatter import Scatter
from .points.transform_points import TransformPoints
from .registry import register, unregister
from .shape.buttresses import Buttresses
from .shape.clip import Clip
from .shape.droop import Droop
from .shape.gnarl import Gnarl
from .shape.prune import Prune
from .shape.smooth import Smooth
from .shape.thickness import Thickness
from .traits import Trait

# In the order of the Add menu, and of the panel's main values.
for _stage in (
    *(Object, Shape, Solid, Root, FromCurves, Scatter, MergePoints, TransformPoints, Trunk),
    *(Years, Grow, Cling, Twine, Hang, Flow, Trace),
    *(Prune, Smooth, Gnarl, Droop, Thickness, Buttresses, Clip),
    *(Leaves, Blossom, Fruit, Litter, Colour, Strands, Sprays, Dots),
    *(Objects, Plant, Footing, Guides, Avoid, StayInside, Cut, Ground),
    *(Snip, Bend, DrawnLimb),
    *(Attribute, Constant, Ramp, MapRange, Math, Mix, Noise, Random, Distance, Inside),
    *(SetAttribute, SetPointAttribute),
    *(Wind, Attract, Vortex, CurveFlow),
    *(Merge, Separate, SeparatePoints, Switch, Transform, Output),
    *(Group, GroupInput, GroupOutput),
):
    register(_stage)

__all__ = [
    "Attract", "Attribute", "Avoid", "Bend", "Blossom", "Buttresses", "Cling", "Clip",
    "Colour", "Constant", "Context", "CurveFlow", "Cut", "Distance", "Dots", "DrawnLimb", "Droop",
    "Flow", "Footing", "FromCurves", "Fruit", "Gnarl", "Ground", "Group", "GroupInput",
    "GroupOutput", "Grow", "Guides", "Hang", "Input", "Inside", "Kind", "Leaves", "Litter",
    "MapRange", "Math", "Merge", "MergePoints", "Mix", "Noise", "Object", "Objects", "Output",
    "Plant", "Prune", "Ramp", "Random", "Root", "Scatter", "Separate",
    "SeparatePoints", "SetAttribute", "SetPointAttribute", "Shape", "Smooth", "Snip", "Socket",
    "Solid", "Sprays", "Stage", "StayInside", "Strands", "Switch", "Thickness", "Trace", "Trait",
    "Transform", "TransformPoints", "Trunk", "Twine", "Vortex", "Wind", "Years",
    "parameters", "register", "unregister",
]  # fmt: skip
