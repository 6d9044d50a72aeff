"""The modifier that strews a forest's floor round the camera.

Places lie on three grids that are fixed to the ground, each wider and coarser than the last. So a
plant never moves, and a floor costs the same under any size of forest.
"""

import math
from collections.abc import Mapping
from typing import Any

from sapwood.forest.floor import KINDS

from ..node_maths import Operand, Socket, distance, floor, length, maximum, minimum, rounded, sign
from .builder import GeometryBuilder
from .leaf_nodes import prototypes
from .modifiers import Inputs, Modifier

# The attributes of the light's grid: the densities of the larger kinds, and of the smaller.
DENSITIES = ("large_densities", "small_densities")
# In cells of a grid: its side. The finest cells, in metres; and how much coarser the next are.
_SIDE, _FINEST, _STEP, _GRIDS = 160, 0.3, 3, 3
_LARGEST_SIDE = 1000
_USUAL_DISTANCE = _SIDE * _FINEST / 2
# By kind: the finest grid that has it, its size, and how far it leans with the ground.
_FIRST_GRIDS = (2, 2, 1, 1, 0, 0)
_SIZES = (1, 1, 0.9, 0.95, 1.15, 1)
_LEANS = (0, 1, 0.8, 0.4, 0.5, 1)
# In metres: nearer than this, a render has whole plants. The viewport shows a share of the floor.
_WHOLE, _VIEWPORT_SHARE = 12, 0.3


def _hidden(**more: Any) -> dict[str, Any]:
    return {"hide_in_modifier": True, **more}


INPUTS: Inputs = {
    "Floor Distance": (
        "Float",
        "The floor is densest within this of the camera, and thins out over nine times that",
        {"min_value": 0.0, "default_value": _USUAL_DISTANCE, "subtype": "DISTANCE"},
    ),
    "Floor Density": (
        "Float",
        "Of the undergrowth and the litter",
        {"min_value": 0.0, "max_value": 2.0, "default_value": 1.0, "subtype": "FACTOR"},
    ),
    "Light": ("Object", "What the canopy lets grow, on a grid", _hidden()),
    "Terrain": ("Object", "What the floor lies on", _hidden()),
    "Trees": ("Collection", "By variant", _hidden()),
    "Near Stand-ins": ("Collection", "By variant", _hidden()),
    "First Variant": ("Int", "That of the floor's first kind", _hidden()),
    "Metre": ("Float", "Its length here", _hidden(default_value=1.0)),
}


def _noise(b: GeometryBuilder, key: Socket, number: int) -> Socket:
    """Three random numbers for each cell."""
    return b.node("ShaderNodeTexWhiteNoise", {0: key, "W": number}, noise_dimensions="4D")["Color"]


def _by_kind(b: GeometryBuilder, kind: Socket, values: tuple[float, ...]) -> Operand:
    steps = zip(range(1, len(values)), values, values[1:], strict=False)
    rises = [(kind > each - 0.5) * (new - old) for each, old, new in steps if new != old]
    return sum(rises[1:], rises[0]) + values[0]


def _densities(b: GeometryBuilder, grid: Socket, place: Socket) -> list[Socket]:
    """At the nearest point of the grid, whose border has none."""
    position, last = b.add("GeometryNodeInputPosition"), b.size(grid, "MESH") - 1
    low, second, high = (b.sample(grid, position, each, "FLOAT_VECTOR") for each in (0, 1, last))
    cell = distance(low, second)
    x, y, _ = (rounded(each) for each in ((place - low) / cell).xyz)
    columns, rows, _ = (rounded(each) for each in ((high - low) / cell).xyz)
    index = minimum(maximum(y, 0), rows) * (columns + 1) + minimum(maximum(x, 0), columns)
    vectors = (b.attribute(name, "FLOAT_VECTOR") for name in DENSITIES)
    return [each for own in vectors for each in b.sample(grid, own, index, "FLOAT_VECTOR").xyz]


def _build(b: GeometryBuilder, inputs: Mapping[str, Socket]) -> Socket:
    camera = {0: b.add("GeometryNodeInputActiveCamera")}
    eye = b.node("GeometryNodeObjectInfo", camera, transform_space="RELATIVE")["Location"]
    metre, in_viewport = inputs["Metre"], b.add("GeometryNodeIsViewport")
    reach = inputs["Floor Distance"] * b.switch("FLOAT", in_viewport, _VIEWPORT_SHARE, 1)
    side = minimum(rounded(reach / metre / _FINEST), _LARGEST_SIDE / 2) * 2
    index = b.add("GeometryNodeInputIndex")
    row = floor((index + 0.5) / side)
    level = floor((row + 0.5) / side)
    metres = (level * 0 + _STEP) ** level * _FINEST
    cell = metres * metre
    corner = floor(eye * (1, 1, 0) / cell) - b.combine(side / 2, side / 2, 0)
    key = corner + b.combine(index - row * side, row - level * side, level)
    shift, draws = _noise(b, key, 0), _noise(b, key, 1)
    place = (key + shift) * (1, 1, 0) * cell
    lot, turn, size = draws.xyz

    grid, kind = b.geometry_of(inputs["Light"]), level * 0
    chance, area = level * 0, metres * metres * inputs["Floor Density"]
    for density, first in zip(_densities(b, grid, place), _FIRST_GRIDS, strict=True):
        chance += density * area * (level > first - 0.5)
        kind += 1 - (lot < chance)
    away = length(place - eye * (1, 1, 0))
    # Each shrinks away at a distance of its own, so that no ring shows and none pops.
    end = (shift.xyz.z * 0.55 + 0.45) * cell * side / 2
    shown = b.remap(away / end, (0.85, 1), (1, 0)) * (kind < len(KINDS) - 0.5)
    values = {
        "kind": kind,
        "away": away / metre,
        "shown": shown * (size * 0.55 + 0.7),
        "turn": turn,
    }
    points = b.add("GeometryNodePoints", {"Count": side * side * _GRIDS, "Position": place})
    for name, value in values.items():
        points = b.store(points, name, value, "FLOAT", "POINT")
    points = b.when(b.size(grid, "MESH"), b.only(points, b.attribute("shown")))
    return b.join(inputs["Geometry"], _planted(b, points, inputs))


def _planted(b: GeometryBuilder, points: Socket, inputs: Mapping[str, Socket]) -> Socket:
    terrain = b.node("GeometryNodeObjectInfo", {0: inputs["Terrain"]}, transform_space="RELATIVE")
    ground = b.add("GeometryNodeRealizeInstances", {0: terrain["Geometry"]})
    top = b.node("GeometryNodeBoundBox", {0: ground})["Max"].xyz.z + inputs["Metre"]
    start = b.add("GeometryNodeInputPosition") + b.combine(0, 0, top)
    hit = b.node("GeometryNodeRaycast", {0: ground, "Source Position": start, "Ray Length": 1e9})
    normal = hit["Hit Normal"] * sign(hit["Hit Normal"].xyz.z)
    points = b.store(points, "ground", normal * hit["Is Hit"], "FLOAT_VECTOR", "POINT")
    points = b.add("GeometryNodeSetPosition", {0: points, "Position": hit["Hit Position"]})
    normal, kind, away = (
        b.attribute("ground", "FLOAT_VECTOR"),
        b.attribute("kind"),
        b.attribute("away"),
    )
    up = b.mix("VECTOR", _by_kind(b, kind, _LEANS), (0, 0, 1), normal)
    turned = {0: b.combine(0, 0, b.attribute("turn") * math.tau), "Vector": up}
    # Far off, fewer and larger patches of grass and litter cover the ground.
    gain = (kind > 3.5) * b.remap(away, (14, 80), (0, 1.8)) + 1
    whole, near = (prototypes(b, inputs[name]) for name in ("Trees", "Near Stand-ins"))
    is_light = maximum(away > _WHOLE, b.add("GeometryNodeIsViewport"))
    size = b.attribute("shown") * _by_kind(b, kind, _SIZES)
    instancing = {
        "Points": points,
        "Selection": normal.xyz.z > 0.5,
        "Instance": b.join(whole, near),
        "Pick Instance": True,
        "Instance Index": is_light * b.size(whole, "INSTANCES") + inputs["First Variant"] + kind,
        "Rotation": b.add("FunctionNodeAlignRotationToVector", turned, axis="Z"),
        "Scale": b.combine(gain, gain, gain * 0.3 + 0.7) * size,
    }
    return b.add("GeometryNodeInstanceOnPoints", instancing)


MODIFIER = Modifier("Sapwood Floor", "sapwood_floor", 1, INPUTS, _build)
