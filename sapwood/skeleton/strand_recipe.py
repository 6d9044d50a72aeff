"""How a skeleton's thick wood is to be surfaced. `meshing.thick_wood` follows it."""

from typing import NamedTuple


class StrandRecipe(NamedTuple):
    """It holds no lengths, so it suits the skeleton whatever later stages do to that."""

    flutes: float
    twist: float
    knots: float
    burls: int
    hollow: float
    triangles: int
    seed: int
