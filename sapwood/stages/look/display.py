"""The stages that set how wood and attractors are shown: Strands, Sprays and Dots."""

from dataclasses import replace

from ...geometry import Points
from ...skeleton import Marker, Skeleton
from ...skeleton.rebuilding import with_attributes, with_settings
from ...skeleton.spray_recipe import SprayRecipe
from ...skeleton.sprays import kept_whole
from ...skeleton.strand_recipe import STAYS_A_TUBE, StrandRecipe
from .. import parameters as p
from ..declaration import Context, Stage
from ..parameters import Color
from ..traits import Trait


class Strands(Stage):
    """Makes the thick wood one fluted surface, with limbs that flow out of the trunk."""

    category = "Look"
    traits = (Trait.STRANDS,)

    flutes: float = p.factor(0.6, "Flutes", "How deeply the trunk is folded", most=2)
    twist: float = p.real(0.06, "Twist", "The slope of the grain round the trunk", (-2, 2), (-1, 1))
    knots: float = p.factor(0.7, "Knots", "The share of shed branches that leave a knot or a stub")
    burls: int = p.integer(0, "Burls", "Knobbly swellings on the trunk", (0, 100), (0, 10))
    hollow: float = p.factor(0, "Hollow", "Opens a hollow in the trunk, toward -Y")
    triangles: int = p.integer(
        400_000,
        "Triangles",
        "About the most that the surface has. With fewer, more of the wood stays tubes",
        (1000, 5_000_000),
        (20_000, 1_000_000),
    )
    seed: int = p.random_seed("Picks other flutes and marks")
    mask: float = p.mask("A limb is a tube from where this falls below a half")
    is_lean: bool = p.switch(
        False, "Lean", "Keeps faces only where the wood bends, and leaves slim limbs as tubes"
    )

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        is_tube = ~context.selected(self, skeleton)
        if is_tube.all():
            return skeleton
        if is_tube.any():
            skeleton = with_attributes(skeleton, **{STAYS_A_TUBE: is_tube})
        recipe = StrandRecipe(*(getattr(self, name) for name in StrandRecipe._fields))
        return with_settings(skeleton, strands=recipe)


class Sprays(Stage):
    """Shows the finest wood and its leaves as instances of a few of the plant's own sprays, which
    makes it many times lighter. Bypass it for every twig as it grew."""

    category = "Look"

    internodes: float = p.real(
        14, "Internodes", "The longest spray, in internodes. Longer is lighter", (1, 100), (4, 30)
    )
    prototypes: int = p.integer(
        32, "Prototypes", "How many different sprays there are", (1, 256), (8, 96)
    )
    seed: int = p.random_seed("Picks other prototypes")
    mask: float = p.mask("Twigs stay as they grew where this is below a half")

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        is_whole = ~context.selected(self, skeleton)
        if is_whole.all():
            return skeleton
        if is_whole.any():
            skeleton = kept_whole(skeleton, is_whole)
        recipe = SprayRecipe(*(getattr(self, name) for name in SprayRecipe._fields))
        return with_settings(skeleton, sprays=recipe)


class Dots(Stage):
    """Shows the attractors with the plant, in renders too. As it grows, those it reaches go."""

    category = "Look"

    radius: float = p.length(0.015, "Dot Radius", "How large a dot is", (0.0001, 0.2))
    dot_color: Color = p.color((0.12, 0.12, 0.14), "Colour", "Keep it dim, so that veins stand out")
    keeps_reached: bool = p.switch(False, "Keep Reached", "Shows the reached attractors too")
    mask: float = p.mask("Only the attractors that have a half or more stay")

    def run(self, context: Context, skeleton: Skeleton) -> Skeleton:
        if len(skeleton.attractors):
            kept = context.selected(self, Points(skeleton.attractors))
            if not kept.all():
                attractors, reached_by = skeleton.attractors[kept], skeleton.reached_by[kept]
                skeleton = replace(skeleton, attractors=attractors, reached_by=reached_by)
        return replace(skeleton, marker=Marker(self.radius, self.dot_color, self.keeps_reached))
