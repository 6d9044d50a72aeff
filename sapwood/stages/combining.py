"""The stages that join, place and end the flows of a graph."""

import math
from dataclasses import replace
from typing import cast

import numpy as np

from .. import checks
from ..arrays import Array, Floats, rotated
from ..geometry import Points
from ..meshing import LEAST_BUDGET, MAX_TRIANGLES, LeafDetail, Settings
from ..rebuilding import merge
from ..skeleton import Skeleton
from . import parameters as p
from .declaration import Context, Input, Kind, Stage


class Merge(Stage):
    """Puts two skeletons into one plant, such as a crown and its roots."""

    category = "Combine"
    inputs = (Input("first", Kind.SKELETON), Input("second", Kind.SKELETON, is_optional=True))

    def run(self, context: Context, first: Skeleton, second: Skeleton | None) -> Skeleton:
        return first if second is None else merge(first, second)


class MergePoints(Stage):
    """Puts two clouds of attractors into one."""

    label = "Merge Points"
    category = "Points"
    inputs = (Input("first", Kind.POINTS), Input("second", Kind.POINTS, is_optional=True))
    output = Kind.POINTS

    def run(self, context: Context, first: Points, second: Points | None) -> Points:
        if second is None:
            return first
        checks.room_for(len(first.positions) + len(second.positions), checks.MAX_POINTS, "points")
        return Points(np.concatenate([first.positions, second.positions]))


def _product(first: Array, second: Array) -> Array:
    """Of one quaternion and one or many; w first."""
    w, x, y, z = first
    return second @ np.array([[w, x, y, z], [-x, w, z, -y], [-y, -z, w, x], [-z, y, -x, w]])


class _Placement(Stage):
    move: tuple[float, float, float] = p.vector(
        (0, 0, 0), "Move", "Shifts the result", 20, unit="length"
    )
    rotate: tuple[float, float, float] = p.vector(
        (0, 0, 0), "Rotate", "Turns it about the plant's origin: X, Y, then Z", 180, unit="angle"
    )
    scale: float = p.real(
        1,
        "Scale",
        "Enlarges it from the plant's origin",
        (0, 1000),
        (0.1, 5),
        must_be_positive=True,
    )

    def _rotation(self) -> Array:
        rotation = np.array([1.0, 0, 0, 0])
        for axis, degrees in zip(np.eye(3), self.rotate, strict=True):
            half = math.radians(degrees) / 2
            rotation = _product(np.append(math.cos(half), axis * math.sin(half)), rotation)
        return rotation

    def _placed(self, points: Floats) -> Floats:
        return (rotated(self._rotation(), points) * self.scale + self.move).astype(np.float32)


class Transform(_Placement):
    """Moves, turns and scales a skeleton, with its leaves."""

    category = "Combine"

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        leaves, marker = skeleton.foliage, skeleton.marker
        lengths = {"time", "bark_scale", "pipe_radius"} & skeleton.attributes.keys()
        scaled = {name: skeleton.attributes[name] * self.scale for name in lengths}
        if "normal" in skeleton.attributes:
            scaled["normal"] = rotated(self._rotation(), skeleton.attributes["normal"]).astype("f")
        return replace(
            skeleton,
            positions=self._placed(skeleton.positions),
            radii=skeleton.radii * self.scale,
            attractors=self._placed(skeleton.attractors),
            attributes={**skeleton.attributes, **scaled},
            barriers=(),  # they stay behind
            marker=marker and marker._replace(radius=marker.radius * self.scale),
            foliage=replace(
                leaves,
                positions=self._placed(leaves.positions),
                rotations=_product(self._rotation(), leaves.rotations).astype(np.float32),
                sizes=leaves.sizes * self.scale,
            ),
        )


class TransformPoints(_Placement):
    """Moves, turns and scales a cloud of attractors."""

    label = "Transform Points"
    category = "Points"
    inputs = (Input("points", Kind.POINTS),)
    output = Kind.POINTS

    def run(self, context: Context, points: Points) -> Points:
        return Points(self._placed(points.positions))


_ONLY_MESH = ("form", ("MESH",))


class Output(Stage):
    """What arrives here is the plant."""

    category = "Combine"

    form: str = p.choice(
        "Give",
        "What the plant is in Blender",
        {
            "TUBES": "Curves skinned by Geometry Nodes: the fastest, with Growth and Wind",
            "CURVE": "A legacy Curve with a bevel, to edit",
            "MESH": "A plain mesh with real leaves, to export",
        },
    )
    welded: bool = p.switch(
        False, "Welded", "Joins the forks: one closed piece for each root", only_if=_ONLY_MESH
    )
    triangles: int = p.integer(
        0,
        "Triangles",
        "The budget that wood and leaves are fitted into; 0 for none",
        (0, MAX_TRIANGLES),
        (0, 500_000),
        only_if=_ONLY_MESH,
    )
    sides: int = p.integer(
        12,
        "Sides",
        "Of the thickest limb, unless a budget decides",
        (3, 64),
        (3, 32),
        only_if=("form", ("CURVE", "MESH")),
    )
    leaves: str = p.choice(
        "Leaves",
        "How finely the built-in leaves are made",
        {
            "AUTO": "Full if they are few, and otherwise simple",
            "SIMPLE": "Two triangles each",
            "FULL": "With their outlines and stalks",
            "NONE": "Only the wood",
        },
        only_if=_ONLY_MESH,
    )

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        return skeleton

    def mesh_settings(self) -> Settings:
        return Settings(
            welded=self.welded,
            sides=self.sides,
            leaves=cast(LeafDetail, self.leaves.lower()),
            triangles=max(self.triangles, LEAST_BUDGET) if self.triangles else None,
        )
