"""Meshes and points: their attributes, queries on them, and scattering."""

from .mesh import Mesh, Paint
from .points import Points

__all__ = ["Mesh", "Paint", "Points"]
