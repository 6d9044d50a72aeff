"""How a skeleton's thick wood is to be surfaced. `meshing.thick_wood` follows it."""

from typing import NamedTuple

# The attribute that keeps wood out of the surface.
STAYS_A_TUBE = "stays_a_tube"


class StrandRecipe(NamedTuple):
    """It holds no lengths, so it suits the skeleton whatever later stages do to that."""

    flutes: float
    twist: float
    knots: float
    burls: int
    hollow: float
    triangles: int
    seed: int
    is_lean: bool = False
