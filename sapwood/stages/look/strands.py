"""The Strands stage."""

from ...skeleton import Skeleton
from ...skeleton.rebuilding import with_attributes, with_settings
from ...skeleton.strand_recipe import STAYS_A_TUBE, StrandRecipe
from .. import parameters as p
from ..declaration import Context, Stage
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
