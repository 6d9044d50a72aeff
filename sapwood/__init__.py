"""Branching growth by space colonization: trees, roots, coral and veins."""

from .growth import Grower, grow
from .scattering import ScatterWarning, scatter
from .skeleton import Skeleton

__all__ = ["Grower", "ScatterWarning", "Skeleton", "grow", "scatter"]
