"""Many trees from a few graphs: which trees are grown, and where each stands."""

from .planning import MAX_TREES, MAX_UNIQUE, MAX_VARIANTS, Plan, Settings, Species, Variant, plan
from .species import Crown, crown_of, suit

__all__ = [
    "MAX_TREES", "MAX_UNIQUE", "MAX_VARIANTS", "Crown", "Plan", "Settings", "Species", "Variant",
    "crown_of", "plan", "suit",
]  # fmt: skip
