"""The modifier that moves a plant's curves with the surface that they grew on."""

from collections.abc import Mapping

from ..node_maths import Socket
from .builder import GeometryBuilder
from .modifiers import Inputs, Modifier

# How each point has been turned. The skin turns leaves and thick wood by it.
ROTATION = "bind_rotation"
# The columns of the matrix from the surface's space to the plant's.
FRAME = ("X Axis", "Y Axis", "Z Axis", "Origin")

_HIDDEN = {"hide_in_modifier": True}
INPUTS: Inputs = {
    "Surface": ("Object", "What deforms. It must keep its vertices", {}),
    "Rest": ("Object", "The pose that the plant grew on", _HIDDEN),
    **dict.fromkeys(FRAME, ("Vector", "Of the surface, in the plant's space", _HIDDEN)),
    "Rendered Rest": ("Object", "That pose in a render, if it has other vertices there", _HIDDEN),
}


def _placed(b: GeometryBuilder, mesh: Socket, inputs: Mapping[str, Socket]) -> Socket:
    position = inputs["Origin"]
    for part, axis in zip(b.add("GeometryNodeInputPosition").xyz, FRAME, strict=False):
        position += inputs[axis] * part
    return b.add("GeometryNodeSetPosition", {0: mesh, "Position": position})


def _face_frames(b: GeometryBuilder, mesh: Socket) -> Socket:
    """By face index: the rotation that takes Z to its normal, and X along its first side."""
    position, index = b.add("GeometryNodeInputPosition"), b.add("GeometryNodeInputIndex")
    corners = (b.add("GeometryNodeCornersOfFace", {0: index, "Sort Index": i}) for i in (0, 1))
    first, second = (
        b.add(
            "GeometryNodeFieldAtIndex",
            {"Index": each, "Value": position},
            data_type="FLOAT_VECTOR",
            domain="CORNER",
        )
        for each in corners
    )
    axes = {0: b.add("GeometryNodeInputNormal"), 1: second - first}
    frames = {0: mesh, "Value": b.add("FunctionNodeAxesToRotation", axes), "Index": index}
    return b.add("GeometryNodeSampleIndex", frames, data_type="QUATERNION", domain="FACE")


def _build(b: GeometryBuilder, inputs: Mapping[str, Socket]) -> Socket:
    curves, position = inputs["Geometry"], b.add("GeometryNodeInputPosition")
    shown, rendered, posed = (
        b.geometry_of(inputs[n]) for n in ("Rest", "Rendered Rest", "Surface")
    )
    is_as_shown = b.equals(b.size(shown, "MESH"), b.size(posed, "MESH"))
    rest = b.switch("GEOMETRY", is_as_shown, shown, rendered)
    rest, posed = _placed(b, rest, inputs), _placed(b, posed, inputs)
    back = b.add("FunctionNodeInvertRotation", {0: _face_frames(b, rest)})
    turns = b.add("FunctionNodeRotateRotation", {0: back, 1: _face_frames(b, posed)})
    turns = b.add("GeometryNodeFieldOnDomain", {0: turns}, domain="FACE", data_type="QUATERNION")
    rest = b.store(rest, ROTATION, turns, "QUATERNION", "POINT")
    moved = b.sample(posed, position, b.add("GeometryNodeInputIndex"), "FLOAT_VECTOR")
    # Sample Nearest Surface reads its value on corners, where the index is another.
    moved = b.add("GeometryNodeFieldOnDomain", {0: moved}, domain="POINT", data_type="FLOAT_VECTOR")

    def nearest(value: Socket, data_type: str) -> Socket:
        return b.add(
            "GeometryNodeSampleNearestSurface", {0: rest, "Value": value}, data_type=data_type
        )

    turn = b.attribute(ROTATION, "QUATERNION")
    bound = b.store(curves, ROTATION, nearest(turn, "QUATERNION"), "QUATERNION", "POINT")
    above = position - nearest(position, "FLOAT_VECTOR")
    above = b.add("FunctionNodeRotateVector", {0: above, 1: turn})
    place = nearest(moved, "FLOAT_VECTOR") + above
    bound = b.add("GeometryNodeSetPosition", {0: bound, "Position": place})
    count = b.size(rest, "MESH")
    fits = b.equals(count, b.size(posed, "MESH")) * count
    return b.switch("GEOMETRY", fits, bound, curves)


MODIFIER = Modifier("Sapwood Bind", "sapwood_bind", 2, INPUTS, _build)
