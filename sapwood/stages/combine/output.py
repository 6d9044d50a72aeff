"""The Output stage."""

from typing import cast

from ...meshing.settings import LEAST_BUDGET, LeafDetail, Settings
from ...meshing.surface import MAX_TRIANGLES
from ...skeleton import Skeleton
from ...skeleton.rebuilding import with_settings
from .. import parameters as p
from ..declaration import Context, Stage
from ..traits import Trait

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
