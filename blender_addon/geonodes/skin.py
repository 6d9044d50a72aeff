"""The modifier that skins a plant."""

from collections.abc import Mapping
from typing import Any

from bpy.types import Object

from sapwood.meshing.curves import Part
from sapwood.meshing.instances import NO_PROTOTYPE

from ..node_maths import Socket
from ..shading import materials
from . import leaf_nodes, life_nodes, motion, spray_nodes, surface_nodes, tube_nodes
from .builder import GeometryBuilder
from .modifiers import Inputs, Modifier
from .skin_cache import Cached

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
    "Viewport Leaves": (
        "Float",
        "The share of leaves shown. Renders show all",
        _share(leaf_nodes.VIEWPORT_LEAVES),
    ),
    "Leaf Object": ("Object", "Your own leaf: one unit long along +Y, facing +Z", {}),
    "Leaf Collection": ("Collection", "Your own leaves, picked at random", {}),
    "Camera": ("Object", "What leaves turn to when Facing is Camera", {}),
    "Bark Material": ("Material", "Follows the plant's first material slot", _HIDDEN),
    "Leaf Material": ("Material", "Follows the plant's second material slot", _HIDDEN),
    "Hide Wood": ("Bool", "On while the Output gives a Curve or a mesh", _HIDDEN),
    "Hide Leaves": ("Bool", "On while the Output gives a mesh", _HIDDEN),
    "Instances": ("Object", "The points at which leaves, sprays and dots are instanced", _HIDDEN),
    "Prototypes": ("Collection", "The built-in leaves and the dot", _HIDDEN),
    "Keep Curves": ("Bool", "On while a particle system instances the plant", _HIDDEN),
    "Viewport Twigs": ("Bool", "", {}),
    "Thick Wood": ("Object", "The surface that a Strands node makes", _HIDDEN),
    "Bark Relief": ("Bool", "On while the bark is the built-in one", _HIDDEN),
    "Blossom Object": ("Object", "Your own blossom: about one unit in size, along +Y", {}),
    "Blossom Collection": ("Collection", "Your own blossom, picked at random", {}),
    "Fruit Object": ("Object", "Your own fruit: about one unit in size, hanging along +Y", {}),
    "Fruit Collection": ("Collection", "Your own fruit, picked at random", {}),
    "Litter Object": ("Object", "Your own fallen leaf: one unit long, facing +Z", {}),
    "Litter Collection": ("Collection", "Your own fallen leaves, picked at random", {}),
    "Spray Wood": ("Object", "The wood of the sprays' prototypes", _HIDDEN),
    "Spray Leaves": ("Object", "The leaves of the sprays' prototypes", _HIDDEN),
    "Shed Wood": ("Object", "The branches that the tree has shed", _HIDDEN),
    "Cache": ("Object", "With Wind: the parts of the skin that it does not change", _HIDDEN),
}


def _dots(b: GeometryBuilder, points: Socket, inputs: Mapping[str, Socket]) -> Socket:
    """Instances; or, where they have no prototype, a point cloud."""
    is_dot = b.equals(b.attribute("part", "INT"), Part.DOT)
    is_gone = b.attribute("growth_time") < inputs["Growth"]
    dots = b.only(points, is_dot > is_gone)
    index, radius = b.attribute("prototype", "INT"), b.attribute("radius")
    is_bare = b.equals(index, NO_PROTOTYPE)
    cloud = b.add("GeometryNodeMeshToPoints", {0: dots, "Selection": is_bare, "Radius": radius})
    instancing = {
        "Points": dots,
        "Selection": 1 - is_bare,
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
    radius = b.add("GeometryNodeInputRadius") * 0.7
    return b.add("GeometryNodeSetCurveRadius", {0: limbs, "Radius": radius})


def _build(b: GeometryBuilder, inputs: Mapping[str, Socket]) -> Socket:
    in_viewport, growth = b.add("GeometryNodeIsViewport"), inputs["Growth"]
    sides = b.switch("INT", in_viewport, inputs["Viewport Sides"], inputs["Render Sides"])
    shown_share = b.switch("FLOAT", in_viewport, inputs["Viewport Leaves"], 1)
    given = b.node("GeometryNodeSeparateComponents", {0: inputs["Geometry"]})
    curves, falling = given[1], given["Point Cloud"]
    points = leaf_nodes.points_of(b, inputs["Instances"])
    inputs = {**inputs, "Geometry": curves}
    limbs, is_young = tube_nodes.plain(b, curves), growth < 1
    with b.grouped("Earlier Years"):
        sprays = leaf_nodes.seated(b, b.only(points, b.attribute("growth_end")), curves)
        prototypes = b.geometry_of(inputs["Spray Wood"])
        every_twig = b.join(limbs, spray_nodes.real_wood(b, sprays, prototypes, curves))
        has_lived = b.sample(limbs, b.attribute("leaf_span"), 0, "FLOAT")
        shed = b.geometry_of(inputs["Shed Wood"])
        with_shed = life_nodes.with_shed_limbs(b, every_twig, shed, curves, growth)
        young = b.switch("GEOMETRY", has_lived, with_shed, every_twig)
        past = life_nodes.past_leaves(b, young, points, growth)
        past = b.join(b.when(has_lived * is_young, past), falling)
        past = b.only(past, leaf_nodes.is_shown(b, growth, shown_share))
    deformation = leaf_nodes.deformation(b, curves)
    cached = Cached.of(b, inputs, deformation)

    def cached_or(part: Socket, made: Socket) -> Socket:
        return b.switch("GEOMETRY", cached.fits, part, made)

    with b.grouped("Wood"):
        surface, presence = surface_nodes.thick_wood(b, curves, inputs["Thick Wood"], growth)
        surface = surface_nodes.finished(b, surface, inputs["Bark Relief"] > in_viewport)
        shown = b.switch("GEOMETRY", is_young, young, limbs)
        tubes = tube_nodes.wood(b, shown, growth, sides, presence)
        wood = b.with_material(b.join(*tubes, surface), inputs["Bark Material"])
        wood = b.without(cached_or(cached.wood, wood), "anchor", "anchor_back")
    forms = leaf_nodes.forms(b, inputs)
    with b.grouped("Leaves and Sprays"):
        spray_wood = cached_or(cached.spray_wood, spray_nodes.wood(b, inputs, sides))
        spray_leaves = spray_nodes.leaves(b, inputs, forms, shown_share, cached.fits)
        shown = cached_or(cached.points, leaf_nodes.shown(b, points, curves, growth, shown_share))
        spray_forms = (spray_wood, spray_leaves)
        leaves = leaf_nodes.leaves(b, shown, past, inputs, forms, spray_forms, deformation)
    table = b.geometry_of(inputs["Instances"])  # any dots are last in it
    last = b.sample(table, b.attribute("anchor", "INT"), b.size(table, "MESH") - 1, "INT")
    dots = b.when(last < 0, _dots(b, points, inputs))
    return b.join(
        b.switch("GEOMETRY", inputs["Hide Wood"], motion.carrier(b, curves, growth), wood),
        b.unless(inputs["Hide Leaves"], leaves),
        dots,
        b.when(inputs["Keep Curves"], _inner_curves(b, every_twig, growth)),
    )


MODIFIER = Modifier("Sapwood Skin", "sapwood_skin", 11, INPUTS, _build, ("Viewport Twigs",))
find, input_property = MODIFIER.find, MODIFIER.input_property
get_input, set_input = MODIFIER.get_input, MODIFIER.set_input


def ensure(plant: Object) -> None:
    """Adds the modifier and the default materials, where they are missing."""
    for make in (materials.bark, materials.leaf)[len(plant.data.materials) :]:
        plant.data.materials.append(make())
    MODIFIER.ensure(plant, "Sapwood")
    copy_material_slots(plant)


def copy_material_slots(plant: Object) -> None:
    """Geometry made by nodes ignores an object's slots, so they are copied to the inputs."""
    for slot, name in zip(plant.material_slots, ("Bark Material", "Leaf Material"), strict=False):
        if slot.material is not None:
            set_input(plant, name, slot.material)
    set_input(plant, "Bark Relief", materials.is_current_bark(get_input(plant, "Bark Material")))
