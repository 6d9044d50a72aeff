"""The modifier that instances a forest's trees, and stand-ins for those far from the camera.

Blender lists every spray of every instanced tree, so only the nearest can be the whole plant. In a
render the next ones fade into their stand-ins.
"""

from collections.abc import Mapping
from typing import Any

from sapwood.meshing.mesh_layers import LEAVES_IN_ONE

from ..node_maths import Socket, ceil, dot, floor, fract, length, maximum, minimum, normalized, sign
from .builder import GeometryBuilder
from .leaf_nodes import prototypes
from .modifiers import Inputs, Modifier

# The attributes of its points.
VARIANT, TURN, SIZE, SPREAD, TILT = "variant", "turn", "size", "spread", "tilt"
# Where a tree was planted, on the terrain as the viewport has it.
PLANTED = "planted_position"
LEVELS = ("Trees", "Near Stand-ins", "Far Stand-ins")
# Past the whole trees, this share more fade into their stand-ins: by number, or by distance.
_FADING = 0.2
_GOLDEN_RATIO = 1.618034
# A render cuts each leaf of a near stand-in into so many, and all variants into so many faces.
_MOST_PIECES, _MOST_FACES = 8, 1_200_000
_CLOUD = 1.5  # its width, over the root of the area of a large leaf's face
# In a render, a tree beside or behind the camera ranks as so many times farther than one in view.
_FARTHER_BEHIND, _COSINE_IN_VIEW = 3, 0.8


def _count(default: int) -> dict[str, Any]:
    return {"min_value": 0, "default_value": default}


INPUTS: Inputs = {
    "Detail Distance": (
        "Float",
        "Farther than this from the camera, a tree is a stand-in",
        {"min_value": 0.0, "default_value": 150.0, "subtype": "DISTANCE"},
    ),
    "Render Trees": ("Int", "The most whole trees in a render", _count(100)),
    "Render Stand-ins": ("Int", "The most fine stand-ins in a render", _count(20_000)),
    "Viewport Trees": ("Int", "The most whole trees in the viewport", _count(4)),
    "Viewport Stand-ins": ("Int", "The most fine stand-ins in the viewport", _count(120)),
    **{name: ("Collection", "By variant", {"hide_in_modifier": True}) for name in LEVELS},
    "Tree Weight": (
        "Float",
        "For how many a whole tree counts, if it has many instances",
        {"hide_in_modifier": True, "default_value": 1.0},
    ),
    "Terrain": ("Object", "What the trees stand on", {"hide_in_modifier": True}),
    "Looks Ahead": ("Bool", "Off for a panoramic camera", {"hide_in_modifier": True}),
}


def _on_rendered_ground(b: GeometryBuilder, points: Socket, terrain: Socket) -> Socket:
    """A terrain's modifiers may differ in a render, as Subdivision does by default."""
    ground = b.node("GeometryNodeObjectInfo", {0: terrain}, transform_space="RELATIVE")["Geometry"]
    ground = b.add("GeometryNodeRealizeInstances", {0: ground})
    planted = b.attribute(PLANTED, "FLOAT_VECTOR")
    rays = {0: ground, "Source Position": planted, "Ray Length": 1e9}
    up, down = (b.node("GeometryNodeRaycast", rays | {"Ray Direction": (0, 0, z)}) for z in (1, -1))
    rise = b.switch("FLOAT", up["Hit Distance"] < down["Hit Distance"], 1, -1)
    rise *= minimum(up["Hit Distance"], down["Hit Distance"])
    # A tree that the artist has moved elsewhere stays where it was put.
    is_in_place = length((b.add("GeometryNodeInputPosition") - planted) * (1, 1, 0)) < 1e-3
    is_moved = is_in_place * planted.beside("Exists") * maximum(up["Is Hit"], down["Is Hit"])
    moving = {0: points, "Selection": is_moved, "Offset": b.combine(0, 0, rise)}
    return b.add("GeometryNodeSetPosition", moving)


def _one_of(b: GeometryBuilder, instances: Socket, number: Socket) -> Socket:
    return b.only(instances, b.equals(b.add("GeometryNodeInputIndex"), number), "INSTANCE")


def _with_finer_leaves(b: GeometryBuilder, stand_ins: Socket) -> Socket:
    """Each large leaf becomes a cloud of small ones, of the same area. No file has to hold them."""
    variants, wanted = b.size(stand_ins, "INSTANCES"), b.attribute(LEAVES_IN_ONE, "INT")

    def finer(number: Socket) -> Socket:
        mesh = b.add("GeometryNodeRealizeInstances", {0: _one_of(b, stand_ins, number)})
        leaves, rest = b.separate(mesh, wanted > 1, "FACE")
        room = (variants * b.statistic(leaves, 1, "Sum", "FACE")) ** -1 * _MOST_FACES
        count = minimum(b.sample(leaves, wanted, 0, "INT"), floor(room))
        count = maximum(minimum(count, _MOST_PIECES), 1)
        reach = b.statistic(leaves, b.add("GeometryNodeInputMeshFaceArea"), "Mean", "FACE") ** 0.5
        small = b.add("GeometryNodeScaleElements", {0: leaves, "Scale": count**-0.5})
        copying = {"Points": b.add("GeometryNodePoints", {"Count": count}), "Instance": small}
        copies = b.add("GeometryNodeInstanceOnPoints", copying)
        copies = b.add("GeometryNodeRealizeInstances", {0: copies})
        drawing = {"W": b.add("GeometryNodeInputMeshIsland")}
        draws = b.node("ShaderNodeTexWhiteNoise", drawing, noise_dimensions="1D")["Color"]
        offset = (draws - (0.5, 0.5, 0.5)) * (reach * _CLOUD)
        return b.join(rest, b.add("GeometryNodeSetPosition", {0: copies, "Offset": offset}))

    return b.for_each(0, variants, finer)


def _faded(b: GeometryBuilder, tree: Socket, stand_in: Socket, progress: Socket) -> Socket:
    """The stand-in's wood, that share of its leaves, and the other share of the tree's sprays. So
    the leaf area stays, and no material need be transparent."""
    tree = b.add("GeometryNodeRealizeInstances", {0: tree, "Realize All": False, "Depth": 1})
    sprays = b.node("GeometryNodeSeparateComponents", {0: tree})["Instances"]
    sprays = b.add("GeometryNodeSetID", {0: sprays})  # or motion blur would mix them up
    sprays = b.only(sprays, b.attribute("leaf_lot") > progress, "INSTANCE")
    lot = fract(b.add("GeometryNodeInputMeshIsland") * _GOLDEN_RATIO)
    is_shown = lot * sign(b.attribute(LEAVES_IN_ONE)) < progress + 1e-6
    mesh = b.add("GeometryNodeRealizeInstances", {0: stand_in})
    return b.join(b.only(mesh, is_shown, "FACE"), sprays)


def _fading_trees(
    b: GeometryBuilder, points: Socket, progress: Socket, levels: list[Socket]
) -> Socket:
    """An instance for each of these points."""

    def faded(number: Socket) -> Socket:
        variant = b.sample(points, b.attribute(VARIANT, "INT"), number, "INT")
        tree, stand_in = (_one_of(b, each, variant) for each in levels[:2])
        return _faded(b, tree, stand_in, b.sample(points, progress, number, "FLOAT"))

    return b.for_each(0, b.size(points, "MESH"), faded)


def _progress(value: Socket, start: Socket, end: Socket) -> Socket:
    return (value - start) / maximum(end - start, 1e-6)


def _build(b: GeometryBuilder, inputs: Mapping[str, Socket]) -> Socket:
    active = {0: b.add("GeometryNodeInputActiveCamera")}
    camera = b.node("GeometryNodeObjectInfo", active, transform_space="RELATIVE")
    sight = b.add("GeometryNodeInputPosition") - camera["Location"]
    rank, in_viewport = b.add("GeometryNodeInputIndex"), b.add("GeometryNodeIsViewport")
    ahead = b.add("FunctionNodeRotateVector", {0: (0, 0, -1), 1: camera["Rotation"]})
    is_aside = b.remap(dot(normalized(sight), ahead), (0, _COSINE_IN_VIEW), (1, 0))
    is_aside *= inputs["Looks Ahead"] > in_viewport
    depth = length(sight) * (is_aside * (_FARTHER_BEHIND - 1) + 1)
    grounded = _on_rendered_ground(b, inputs["Geometry"], inputs["Terrain"])
    points = b.switch("GEOMETRY", in_viewport, inputs["Geometry"], grounded)
    # The id keeps a tree the same instance as the order changes, which motion blur needs.
    points = b.add("GeometryNodeSetID", {0: points, "ID": rank})
    points = b.add("GeometryNodeSortElements", {0: points, "Sort Weight": depth})

    def most(kind: str) -> Socket:
        return b.switch("INT", in_viewport, inputs[f"Viewport {kind}"], inputs[f"Render {kind}"])

    def depth_at(place: Socket) -> Socket:
        """Unlike a tree's rank, it changes smoothly as the camera moves."""
        own = b.sample(points, depth, place, "FLOAT")
        return b.switch("FLOAT", place < b.size(points, "MESH"), own, 1e18)

    count, limit = ceil(most("Trees") / inputs["Tree Weight"]), inputs["Detail Distance"]
    last = count + floor(count * _FADING)
    is_whole, is_near = (length(sight) < limit) * (rank < count), rank < most("Stand-ins")
    progress = maximum(
        _progress(length(sight), limit, limit * (1 + _FADING)),
        _progress(depth, depth_at(count), depth_at(last)),
    )
    is_fading = (progress < 1) * (rank < last) * is_near > is_whole + in_viewport
    levels = [prototypes(b, inputs[name]) for name in LEVELS]
    levels[1] = b.switch("GEOMETRY", in_viewport, levels[1], _with_finer_leaves(b, levels[1]))
    levels.append(_fading_trees(b, b.only(points, is_fading), progress, levels))
    level = b.switch("FLOAT", is_whole, 0, 2 - is_near + 2 * is_fading)
    among_fading = b.add("GeometryNodeAccumulateField", {0: is_fading}) - 1
    index = b.switch("INT", is_fading, among_fading, b.attribute(VARIANT, "INT"))
    index += level * b.size(levels[0], "INSTANCES")
    turning = {0: b.combine(0, 0, b.attribute(TURN)), 1: b.attribute(TILT, "FLOAT_VECTOR")}
    instancing = {
        "Points": points,
        "Instance": b.join(*levels),
        "Pick Instance": True,
        "Instance Index": index,
        "Rotation": b.add("FunctionNodeRotateRotation", turning),
        "Scale": (b.attribute(SPREAD) * (1, 1, 0) + (1, 1, 1)) * b.attribute(SIZE),
    }
    return b.add("GeometryNodeInstanceOnPoints", instancing)


MODIFIER = Modifier("Sapwood Forest", "sapwood_forest", 5, INPUTS, _build)
