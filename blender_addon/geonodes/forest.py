"""The modifier that instances a forest's trees, and stand-ins for those far from the camera.

Blender lists every spray of every instanced tree, so only the nearest can be the whole plant. In a
render the next ones fade into their stand-ins.
"""

from collections.abc import Mapping
from typing import Any

from ..node_maths import Socket, ceil, dot, floor, length, maximum, minimum, normalized
from .builder import GeometryBuilder
from .leaf_nodes import prototypes
from .modifiers import Inputs, Modifier
from .stand_in_nodes import fading_trees

# The attributes of its points.
VARIANT, TURN, SIZE, SPREAD, TILT = "variant", "turn", "size", "spread", "tilt"
# Where a tree was planted, on the terrain as the viewport has it.
PLANTED = "planted_position"
LEVELS = ("Trees", "Near Stand-ins", "Far Stand-ins")
# Past the whole trees, at most this share more fade into their stand-ins, by number and distance.
_FADING = 0.2
# In a render, a tree beside or behind the camera counts as so many times farther than one in view.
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

    def depth_at(place: Socket, limit: Socket) -> Socket:
        """Unlike a tree's rank, it changes smoothly as the camera moves."""
        own = minimum(b.sample(points, depth, place, "FLOAT"), limit)
        return b.switch("FLOAT", place < b.size(points, "MESH"), own, limit)

    count, limit = ceil(most("Trees") / inputs["Tree Weight"]), inputs["Detail Distance"]
    is_whole, is_near = (depth < limit) * (rank < count), rank < most("Stand-ins")
    last = b.statistic(points, is_whole, "Sum") + floor(count * _FADING)
    start, end = depth_at(count, limit), depth_at(last, limit * (1 + _FADING))
    progress = (depth - start) / (end - start)
    is_fading = (depth < end) * is_near > is_whole + in_viewport
    levels = [prototypes(b, inputs[name]) for name in LEVELS]
    variant = b.attribute(VARIANT, "INT")
    levels.append(fading_trees(b, b.only(points, is_fading), variant, progress, levels))
    level = b.switch("FLOAT", is_whole, 0, 2 - is_near + 2 * is_fading)
    among_fading = b.add("GeometryNodeAccumulateField", {0: is_fading}) - 1
    index = b.switch("INT", is_fading, among_fading, variant)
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
