"""The modifier that skins a plant."""

from collections.abc import Mapping
from typing import Any

from sapwood.meshing.curves import Part
from sapwood.meshing.instances import NO_PROTOTYPE
from sapwood.meshing.wind_proxy import IS_PROXY

from ..node_builder import Socket, output
from ..shading import materials
from . import bind, leaf_nodes, life_nodes, motion, surface_nodes, tube_nodes
from .builder import GeometryBuilder
from .modifiers import Inputs, Modifier

_MANY_LIMBS = 10_000
_HIDDEN = {"hide_in_modifier": True}


def _share(default: float) -> dict[str, Any]:
    return {"min_value": 0.0, "max_value": 1.0, "subtype": "FACTOR", "default_value": default}


def _sides(default: int) -> dict[str, Any]:
    return {"min_value": 3, "max_value": 64, "default_value": default}


# Scripts and keys know an input by its position, so only ever append.
INPUTS: Inputs = {
    "Growth": ("Float", "How far the plant has grown. Keyframe it to animate", _share(1)),
    "Viewport Sides": ("Int", "Sides of a limb in the viewport. Twigs get a third", _sides(8)),
    "Render Sides": ("Int", "Sides of a limb in renders. Twigs get a third", _sides(18)),
    "Viewport Leaves": ("Float", "The share of leaves shown. Renders show all", _share(0.4)),
    "Leaf Object": ("Object", "Your own leaf: one unit long along +Y, facing +Z", {}),
    "Leaf Collection": ("Collection", "Your own leaves, picked at random", {}),
    "Camera": ("Object", "What leaves turn to when Facing is Camera", {}),
    "Bark Material": ("Material", "Follows the plant's first material slot", _HIDDEN),
    "Leaf Material": ("Material", "Follows the plant's second material slot", _HIDDEN),
    "Hide Wood": ("Bool", "On while the Output gives a Curve or a mesh", _HIDDEN),
    "Hide Leaves": ("Bool", "On while the Output gives a mesh", _HIDDEN),
    "Instances": ("Object", "The points at which leaves and dots are instanced", _HIDDEN),
    "Prototypes": ("Collection", "The built-in leaves and the dot", _HIDDEN),
    "Keep Curves": ("Bool", "On while a particle system instances the plant", _HIDDEN),
    "Viewport Twigs": ("Bool", "Show the finest twigs of a large tree. Renders show all", {}),
    "Thick Wood": ("Object", "The surface that a Strands node makes", _HIDDEN),
    "Bark Relief": ("Bool", "On while the bark is the built-in one", _HIDDEN),
    "Blossom Object": ("Object", "Your own blossom: about one unit in size, along +Y", {}),
    "Blossom Collection": ("Collection", "Your own blossom, picked at random", {}),
    "Fruit Object": ("Object", "Your own fruit: about one unit in size, hanging along +Y", {}),
    "Fruit Collection": ("Collection", "Your own fruit, picked at random", {}),
    "Litter Object": ("Object", "Your own fallen leaf: one unit long, facing +Z", {}),
    "Litter Collection": ("Collection", "Your own fallen leaves, picked at random", {}),
    "Wind Proxy": ("Object", "Fewer leaves, while the viewport plays the wind", _HIDDEN),
    "Quick Skin": (
        "Bool",
        "On during a drag in Solid view: tubes without UVs or attributes",
        _HIDDEN,
    ),
}

_NOT_ON_TUBES = (
    *("part", "node", "sway", "point_id", "written_position"),
    *("flutter_sine", "flutter_cosine", bind.ROTATION),
)


def _dots(b: GeometryBuilder, points: Socket, inputs: Mapping[str, Socket]) -> Socket:
    """Instances; or, where they have no prototype, a point cloud."""
    is_dot = b.equals(b.attribute("part", "INT"), Part.DOT)
    is_gone = b.math("LESS_THAN", b.attribute("growth_time"), inputs["Growth"])
    dots = b.only(points, b.math("GREATER_THAN", is_dot, is_gone))
    index, radius = b.attribute("prototype", "INT"), b.attribute("radius")
    is_bare = b.equals(index, NO_PROTOTYPE)
    cloud = b.add("GeometryNodeMeshToPoints", {0: dots, "Selection": is_bare, "Radius": radius})
    instancing = {
        "Points": dots,
        "Selection": b.math("SUBTRACT", 1, is_bare),
        "Instance": leaf_nodes.prototypes(b, inputs["Prototypes"]),
        "Pick Instance": True,
        "Instance Index": index,
        "Scale": radius,
    }
    instances = b.add("GeometryNodeInstanceOnPoints", instancing)
    # Even an empty cloud counts as an instance of the plant.
    count = b.size(cloud, "POINTCLOUD")
    return b.join(instances, b.when(count, b.with_material(cloud, inputs["Bark Material"])))


def _inner_curves(b: GeometryBuilder, limbs: Socket, growth: Socket) -> Socket:
    """A particle shows only an object's own kind of geometry. These lie within the tubes."""
    limbs = tube_nodes.grown(b, b.add("GeometryNodeCurveSplineType", {0: limbs}), growth)
    radius = b.math("MULTIPLY", b.add("GeometryNodeInputRadius"), 0.7)
    return b.add("GeometryNodeSetCurveRadius", {0: limbs, "Radius": radius})


def _thinned(b: GeometryBuilder, limbs: Socket) -> Socket:
    """Without the finest twigs: those that carry no others, which are most of the limbs."""
    base = b.at_index(b.add("GeometryNodeInputRadius"), b.first_point())
    count = b.node("GeometryNodeAttributeDomainSize", {0: limbs}, component="CURVE")
    is_heavy = b.math("GREATER_THAN", output(count, "Spline Count"), _MANY_LIMBS)
    least = b.math("MULTIPLY", b.statistic(limbs, base, "Median", "CURVE"), 1.15)
    kept = b.separate(limbs, b.math("GREATER_THAN", base, least))[0]
    return b.switch("GEOMETRY", is_heavy, kept, limbs)


def _points(b: GeometryBuilder, inputs: Mapping[str, Socket]) -> Socket:
    """The proxy's leaves go with the proxy's wood, which the wind modifier hands on."""
    own, light = (b.geometry_of(inputs[name]) for name in ("Instances", "Wind Proxy"))
    is_light = b.sample(inputs["Geometry"], b.attribute(IS_PROXY, "BOOLEAN"), 0, "BOOLEAN")
    return b.switch("GEOMETRY", is_light, light, own)


def _build(b: GeometryBuilder, inputs: Mapping[str, Socket]) -> Socket:
    in_viewport, growth = b.add("GeometryNodeIsViewport"), inputs["Growth"]
    sides = b.switch("INT", in_viewport, inputs["Viewport Sides"], inputs["Render Sides"])
    shown_share = b.switch("FLOAT", in_viewport, inputs["Viewport Leaves"], 1)
    may_thin = b.math("GREATER_THAN", in_viewport, inputs["Viewport Twigs"])
    points = _points(b, inputs)
    limbs = b.without(inputs["Geometry"], *_NOT_ON_TUBES)
    has_lived = b.sample(limbs, b.attribute("leaf_span"), 0, "FLOAT")
    is_young = b.math("MULTIPLY", has_lived, b.math("LESS_THAN", growth, 1))
    with b.grouped("Viewport Twigs"):
        is_thinned = b.math("MULTIPLY", has_lived, may_thin)
        shown = b.switch("GEOMETRY", is_thinned, _thinned(b, limbs), limbs)
    with b.grouped("Earlier Years"):
        young = life_nodes.with_shed_limbs(b, limbs, points, inputs["Geometry"], growth)
        past = b.when(is_young, life_nodes.past_leaves(b, young, points, growth))
    with b.grouped("Thick Wood"):
        surface, presence = surface_nodes.thick_wood(b, inputs)
    shown = b.switch("GEOMETRY", is_young, young, shown)
    with b.grouped("Wood"):
        is_quick = b.math("MULTIPLY", inputs["Quick Skin"], in_viewport)
        tubes = tube_nodes.wood(b, shown, growth, sides, presence, is_quick)
        parts = (b.without(tubes, "leaf_span", "shed_time"), surface)
        wood = b.join(*(b.with_material(each, inputs["Bark Material"]) for each in parts))
    with b.grouped("Leaves"):
        leaves = leaf_nodes.leaves(b, points, past, inputs, shown_share)
    with b.grouped("Dots"):
        dots = _dots(b, points, inputs)
    return b.join(
        b.switch(
            "GEOMETRY", inputs["Hide Wood"], motion.carrier(b, inputs["Geometry"], growth), wood
        ),
        b.unless(inputs["Hide Leaves"], leaves),
        dots,
        b.when(inputs["Keep Curves"], _inner_curves(b, limbs, growth)),
    )


MODIFIER = Modifier("Sapwood Skin", "sapwood_skin", 4, INPUTS, _build)
find, input_property = MODIFIER.find, MODIFIER.input_property
get_input, set_input = MODIFIER.get_input, MODIFIER.set_input


def ensure(plant: Any) -> None:
    """Adds the modifier and the default materials, where they are missing."""
    for make in (materials.bark, materials.leaf)[len(plant.data.materials) :]:
        plant.data.materials.append(make())
    MODIFIER.ensure(plant, "Sapwood")
    follow_material_slots(plant)


def follow_material_slots(plant: Any) -> None:
    """Geometry made by nodes ignores an object's slots, so they are copied to the inputs."""
    for slot, name in zip(plant.material_slots, ("Bark Material", "Leaf Material"), strict=False):
        if slot.material is not None:
            set_input(plant, name, slot.material)
    set_input(plant, "Bark Relief", materials.is_current_bark(get_input(plant, "Bark Material")))
