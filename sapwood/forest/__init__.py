"""Many trees from a few graphs: which trees are grown, and where each stands."""

from .planning import Settings, Species, plan
from .species import crown_of

__all__ = ["Settings", "Species", "crown_of", "plan"]
