"""The stages that join, split, pick and output results."""

from collections.abc import Collection
from typing import cast

from ..geometry import Points
from ..meshing.part_room import without_parts_in_walls
from ..meshing.settings import LEAST_BUDGET, LeafDetail, Settings
from ..meshing.surface import MAX_TRIANGLES
from ..skeleton import Skeleton, separating
from ..skeleton.rebuilding import merge, with_settings
from ..skeleton.separating import rejoined
from ..skeleton.wall_room import clear_of_walls
from . import parameters as p
from .declaration import Context, Input, Kind, Result, Socket, Stage
from .traits import Trait


class Merge(Stage):
    """Puts two skeletons into one plant, such as a crown and its roots. Parts from a
    Separate node grow together again."""

    category = "Combine"
    inputs = (Input("first", Kind.SKELETON), Input("second", Kind.SKELETON, is_optional=True))

    def run(self, context: Context, first: Skeleton, second: Skeleton | None) -> Skeleton:
        return first if second is None else rejoined(merge(first, second))


class _Separating(Stage):
    category = "Combine"

    selection: float = p.factor(1, "Selection", "What has a half or more is selected", varies=True)


class Separate(_Separating):
    """Splits a skeleton by a field. Merge joins the parts again, wherever they have moved."""

    outputs = (Socket("selected", Kind.SKELETON), Socket("rest", Kind.SKELETON))

    def run(self, context: Context, skeleton: Skeleton) -> tuple[Skeleton, Skeleton]:
        return separating.parts(skeleton, context.selected(self, skeleton, "selection"))


class SeparatePoints(_Separating):
    """Splits points by a field."""

    label = "Separate Points"
    inputs = (Input("points", Kind.POINTS),)
    outputs = (Socket("selected", Kind.POINTS), Socket("rest", Kind.POINTS))

    def run(self, context: Context, points: Points) -> tuple[Points, Points]:
        is_selected = context.selected(self, points, "selection")
        return points.subset(is_selected), points.subset(~is_selected)


_BRANCHES = ("first", "second", "third", "fourth")


class Switch(Stage):
    """Hands on one of its inputs. Unless Index is wired, the others are not cooked."""

    category = "Combine"
    inputs = tuple(Input(name, Kind.ANY, is_optional=True) for name in _BRANCHES)
    outputs = (Socket("result", Kind.ANY),)

    index: int = p.integer(0, "Index", "0 is the first input", (0, 3), (0, 3))

    def unused_inputs(self, wired: Collection[str]) -> Collection[str]:
        return () if "index" in wired else {*_BRANCHES} - {_BRANCHES[self.index]}

    def run(self, context: Context, **branches: Result | None) -> Result:
        if (chosen := branches[name := _BRANCHES[self.index]]) is None:
            raise ValueError(f"Index picks its {name.title()} input, which gives nothing")
        return chosen


_ONLY_MESH = ("form", ("MESH",))


class Output(Stage):
    """What arrives here is the plant."""

    category = "Combine"
    traits = (Trait.OUTPUT,)

    form: str = p.choice(
        "Output As",
        "What the plant is in Blender",
        {
            "TUBES": "Curves skinned by Geometry Nodes: the fastest",
            "CURVE": "A legacy Curve with a bevel, to edit",
            "MESH": "A plain mesh with real leaves, to export",
            "SKELETON": "Plain curves with radius and all attributes, for your own nodes",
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
        skeleton = without_parts_in_walls(clear_of_walls(skeleton))
        # The other forms are there to be edited or exported, and so have every twig.
        is_whole = self.form != "TUBES" and skeleton.sprays
        return with_settings(skeleton, sprays=None) if is_whole else skeleton

    def mesh_settings(self) -> Settings:
        return Settings(
            welded=self.welded,
            sides=self.sides,
            leaves=cast(LeafDetail, self.leaves.lower()),
            triangles=max(self.triangles, LEAST_BUDGET) if self.triangles else None,
        )
