"""The modifier of the Skeleton output."""

from .modifiers import Modifier

# Python must not write a curve's type, and the default would round the segments off.
MODIFIER = Modifier(
    "Sapwood Skeleton",
    "sapwood_skeleton",
    1,
    {},
    lambda b, inputs: b.add(
        "GeometryNodeCurveSplineType", {0: inputs["Geometry"]}, spline_type="POLY"
    ),
)
