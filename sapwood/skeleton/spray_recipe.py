"""How a skeleton's finest wood is to be instanced. `skeleton.sprays` follows it."""

from typing import NamedTuple

# The attribute that keeps wood out of any spray.
STAYS_WHOLE = "stays_whole"


class SprayRecipe(NamedTuple):
    """It holds no lengths, so it suits the skeleton whatever later stages do to that."""

    internodes: float
    prototypes: int
    seed: int
