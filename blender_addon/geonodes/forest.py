"""The modifier that instances a forest's trees, and stand-ins for those far from the camera.

Blender lists every spray of every instanced tree, so only the nearest can be the whole plant.
"""

from collections.abc import Mapping
from typing import Any

from ..node_maths import Socket, distance, length, maximum, minimum
from .builder import GeometryBuilder
from .leaf_nodes import prototypes
from .modifiers import Inputs, Modifier

# The attributes of its points.
VARIANT, TURN, SIZE, SPREAD, TILT = "variant", "turn", "size", "spread", "tilt"
# Where a tree was planted, on the terrain as the viewport has it.
PLANTED = "planted_position"
LEVELS = ("Trees", "Near Stand-ins", "Far Stand-ins")


def _count(default: int) -> dict[str, Any]:
    return {"min_value": 0, "default_value": default}


INPUTS: Inputs = {
    "Detail Distance": (
        "Float",
        "Farther than this from the camera, a tree is a stand-in",
        {"min_value": 0.0, "default_value": 150.0, "subtype": "DISTANCE"},
    ),
    "Render Trees": ("Int", "The most whole trees in a render", _count(160)),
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
    camera = {0: b.add("GeometryNodeInputActiveCamera")}
    eye = b.node("GeometryNodeObjectInfo", camera, transform_space="RELATIVE")["Location"]
    depth = distance(b.add("GeometryNodeInputPosition"), eye)
    rank, in_viewport = b.add("GeometryNodeInputIndex"), b.add("GeometryNodeIsViewport")
    grounded = _on_rendered_ground(b, inputs["Geometry"], inputs["Terrain"])
    points = b.switch("GEOMETRY", in_viewport, inputs["Geometry"], grounded)
    # The id keeps a tree the same instance as the order changes, which motion blur needs.
    points = b.add("GeometryNodeSetID", {0: points, "ID": rank})
    points = b.add("GeometryNodeSortElements", {0: points, "Sort Weight": depth})

    def is_among(kind: str, place: Socket) -> Socket:
        most = b.switch("INT", in_viewport, inputs[f"Viewport {kind}"], inputs[f"Render {kind}"])
        return place < most

    is_whole = depth < inputs["Detail Distance"]
    weighed = rank * inputs["Tree Weight"]
    is_whole *= is_among("Trees", weighed)
    level = b.switch("FLOAT", is_whole, 0, 2 - is_among("Stand-ins", rank))
    levels = [prototypes(b, inputs[name]) for name in LEVELS]
    index = level * b.size(levels[0], "INSTANCES") + b.attribute(VARIANT, "INT")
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


MODIFIER = Modifier("Sapwood Forest", "sapwood_forest", 4, INPUTS, _build)
