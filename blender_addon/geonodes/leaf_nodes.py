"""Geometry Nodes that put an instance on every leaf point."""

from collections.abc import Mapping

from sapwood.meshing.curves import WOOD_GROWN_AT, Part

from ..node_builder import Socket, output
from .builder import GeometryBuilder


def _built_in_forms(b: GeometryBuilder, curves: Socket, material: Socket) -> Socket:
    """One instance for each leaf form. The plant holds their triangles, as runs of points."""
    corners = b.separate(curves, b.equals(b.attribute("part", "INT"), Part.LEAF_FORM))[0]
    count = b.add("GeometryNodeAttributeDomainSize", {0: corners}, component="CURVE")
    triangle = b.add("GeometryNodeMeshCircle", {"Vertices": 3}, fill_type="NGON")
    copies = {0: triangle, "Amount": b.math("DIVIDE", count, 3)}
    mesh = b.add("GeometryNodeDuplicateElements", copies, domain="FACE")

    def sampled(name: str, data_type: str) -> Socket:
        index = b.add("GeometryNodeInputIndex")
        inputs = {0: corners, "Value": b.attribute(name, data_type), "Index": index}
        return b.add("GeometryNodeSampleIndex", inputs, data_type=data_type)

    placed = {0: mesh, "Position": sampled("form_corner", "FLOAT_VECTOR")}
    mesh = b.add("GeometryNodeSetPosition", placed)
    mesh = b.store(mesh, "UVMap", sampled("form_uv", "FLOAT_VECTOR"), "FLOAT2", "CORNER")
    groups = {0: b.with_material(mesh, material), "Group ID": sampled("leaf_form", "INT")}
    forms = b.add("GeometryNodeSplitToInstances", groups)
    forms = b.add("GeometryNodeMergeByDistance", {0: forms, "Distance": 1e-5})
    return b.add("GeometryNodeSetShadeSmooth", {0: forms})


def _own_forms(b: GeometryBuilder, inputs: Mapping[str, Socket]) -> tuple[Socket, Socket]:
    """The artist's object and the members of their collection, and whether there are any."""
    single = output(b.node("GeometryNodeObjectInfo", {0: inputs["Leaf Object"]}), "Geometry")
    each = {0: inputs["Leaf Collection"], "Separate Children": True, "Reset Children": True}
    several = b.add("GeometryNodeCollectionInfo", each)

    def size(geometry: Socket, component: str) -> Socket:
        return b.add("GeometryNodeAttributeDomainSize", {0: geometry}, component=component)

    flat = b.add("GeometryNodeRealizeInstances", {0: single})
    has_single = b.math("ADD", size(flat, "MESH"), size(flat, "CURVE"))
    with_single = b.join(several, b.add("GeometryNodeGeometryToInstance", {0: single}))
    forms = b.switch("GEOMETRY", has_single, with_single, several)
    return forms, size(forms, "INSTANCES")


def _rotation(b: GeometryBuilder, camera: Socket) -> Socket:
    rest = b.attribute("leaf_rotation", "QUATERNION")
    eye = b.node("GeometryNodeObjectInfo", {0: camera}, transform_space="RELATIVE")
    sight = b.vector_math("SUBTRACT", output(eye, "Location"), b.add("GeometryNodeInputPosition"))
    turned = b.add("FunctionNodeAlignRotationToVector", {0: rest, "Vector": sight}, axis="Z")
    return b.switch("ROTATION", b.attribute("faces_camera", "BOOLEAN"), turned, rest)


def leaves(
    b: GeometryBuilder, curves: Socket, inputs: Mapping[str, Socket], shown_share: Socket
) -> Socket:
    own, has_own = _own_forms(b, inputs)
    forms = b.switch("GEOMETRY", has_own, own, _built_in_forms(b, curves, inputs["Leaf Material"]))
    lot = b.attribute("leaf_lot")
    # Pick Instance wraps the index round.
    index = b.switch("INT", has_own, b.math("MULTIPLY", lot, 1e6), b.attribute("leaf_form", "INT"))
    age = b.math("SUBTRACT", inputs["Growth"], b.attribute("growth_time"))
    size = b.math("MULTIPLY", b.attribute("leaf_size"), b.remap(age, (0, 0.999 - WOOD_GROWN_AT)))
    is_shown = b.math("MULTIPLY", size, b.math("LESS_THAN", lot, shown_share))
    instancing = {
        "Points": curves,
        "Selection": is_shown,
        "Instance": forms,
        "Pick Instance": True,
        "Instance Index": index,
        "Rotation": _rotation(b, inputs["Camera"]),
        "Scale": size,
    }
    return b.add("GeometryNodeInstanceOnPoints", instancing)
