"""Meshes and points: their attributes, queries on them, and scattering."""

from .attributes import AttributeKind
from .mesh import Mesh, Paint
from .points import Points

__all__ = ["AttributeKind", "Mesh", "Paint", "Points"]
